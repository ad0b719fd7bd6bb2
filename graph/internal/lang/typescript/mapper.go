package typescript

import (
	"path"
	"regexp"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// nameMapper is jest's table from regular expressions for specifiers to the files that they mean.
const nameMapper = "moduleNameMapper"

// noteNameMapper keeps the table in a jest.config.js as the settings that package.json would give.
func (x *extractor) noteNameMapper(n node) {
	text := func(n node) string { return strings.ReplaceAll(lang.Unquote(n), `\\`, `\`) }
	switch key := lang.Unquote(n.Field("key")); {
	case key == "rootDir" && n.Field("value").Is("string"):
		x.Set("jest root", text(n.Field("value")))
	case key == nameMapper:
		var patterns []string
		for entry := range n.Field("value").Children() {
			pattern, target := text(entry.Field("key")), entry.Field("value")
			if target.Is("array") {
				target = target.Child(0)
			}
			if target.Is("string") {
				patterns = append(patterns, pattern)
				x.Set(nameMapper+" "+pattern, text(target))
			}
		}
		x.Set(nameMapper, patterns...)
	}
	for c := range n.Children() {
		x.noteNameMapper(c)
	}
}

var groupNumber = regexp.MustCompile(`\$(\d)`)

// byNameMapper applies the table of the nearest package. A pattern that Go's syntax lacks, as with a lookahead, is passed over.
func byNameMapper(p lang.Project, from, spec string) lang.Module {
	dir := path.Dir(lang.Nearest(p, from, "package.json"))
	for _, name := range []string{"package.json", "jest.config.js", "jest.config.ts", "jest.config.mjs", "jest.config.cjs"} {
		config := path.Join(dir, name)
		for _, pattern := range p.Setting(config, nameMapper) {
			matcher, err := regexp.Compile(pattern)
			if err != nil || !matcher.MatchString(spec) {
				continue
			}
			root := path.Join(append([]string{dir}, p.Setting(config, "jest root")...)...)
			for _, target := range p.Setting(config, nameMapper+" "+pattern) {
				template := groupNumber.ReplaceAllString(strings.TrimPrefix(target, "<rootDir>"), "$${$1}")
				file := matcher.ExpandString(nil, template, spec, matcher.FindStringSubmatchIndex(spec))
				if m := asPath(p, path.Join(root, string(file))); m.File != "" {
					return m
				}
			}
		}
	}
	return lang.Module{}
}
