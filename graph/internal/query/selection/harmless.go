package selection

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var (
	harmlessFolders = []string{
		".github", ".gitlab", ".circleci", ".buildkite", ".woodpecker", ".ci", ".husky", ".changeset", ".devcontainer", ".vscode", ".idea",
		".zed", ".cursor",
	}
	proseFolders    = []string{"docs", "doc", "documentation", "man", "changelog.d", "news"}
	proseExtensions = lang.Words(".md .markdown .rst .adoc .asciidoc .rdoc .org .textile .gitignore")
	proseStems      = lang.Words("license licence unlicense copying readme authors contributors notice changelog changes history codeowners")
	harmlessNames   = strings.Fields(`.gitattributes .gitkeep .git-blame-ignore-revs .mailmap .editorconfig .dockerignore .npmignore
		.knockon.toml .gitlab-ci.yml .travis.yml *appveyor.yml azure-pipelines.yml bitbucket-pipelines.yml .cirrus.yml .drone.yml jenkinsfile
		*codecov.y*ml .readthedocs.y*ml mkdocs.yml .goreleaser.y*ml renovate.json* .renovaterc* .pre-commit-config.yaml citation.cff
		.golangci.* .eslintrc* .eslintignore .prettierrc* .prettierignore .stylelintrc* .markdownlint* .yamllint* biome.json* .lintstagedrc*
		.flake8 *pylintrc *mypy.ini *ruff.toml .rubocop*.yml .clang-format .clang-tidy *rustfmt.toml .scalafmt.conf .swiftlint.yml
		eslint.config.* prettier.config.* .prettierrc.* stylelint.config.* commitlint.config.* .commitlintrc* lint-staged.config.*
		cspell.* .cspell* .codespellrc *typos.toml .vale.ini .wordlist.txt spelling_wordlist.txt
		*.code-workspace *.sublime-project *.iml`)
)

// IsProse reports whether a file is by its name only for people or for git, as README.md, LICENSE-MIT and .gitignore are.
// Markdown among a test's data is not.
func IsProse(file string) bool {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	stem, _, _ := strings.Cut(strings.TrimSuffix(name, extension), "-")
	return (proseExtensions[extension] || (extension == "" || extension == ".txt") && proseStems[stem]) && !inTestData(file)
}

// isHarmless reports whether a file is prose, or a setting for CI, an editor or a linter, on which no test depends.
func isHarmless(file string) bool {
	if lang.InFolder(file, "templates", "views", "content") { // Prose there is a part of the product.
		return false
	}
	return IsProse(file) || lang.InFolder(file, harmlessFolders...) ||
		lang.InFolder(file, proseFolders...) && !lang.InFolder(file, "src", "app", "lib") ||
		hasHarmlessName(strings.ToLower(path.Base(file)))
}

func hasHarmlessName(name string) bool {
	return slices.ContainsFunc(harmlessNames, func(pattern string) bool {
		if pattern[0] != '*' && pattern[0] != name[0] { // This is quick, and rules out most.
			return false
		}
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// isProseAmongCode reports whether prose stands where a program keeps its data, as src/prompts/system.md does. A name in
// capitals, such as src/DESIGN.md, is by custom for people.
func (s *suite) isProseAmongCode(file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	isForPeople := stem == strings.ToUpper(stem) || proseStems[strings.ToLower(stem)]
	if !IsProse(file) || isForPeople || lang.InFolder(file, slices.Concat(harmlessFolders, proseFolders)...) {
		return false
	}
	project := s.projectOf(file)
	top, _, isInFolder := strings.Cut(strings.TrimPrefix(file, project+"/"), "/")
	return isInFolder && !programFolders[top] && slices.ContainsFunc(s.sourcesOf(path.Join(project, top), nil), func(source string) bool {
		return s.graph.File(source).IsSource()
	})
}
