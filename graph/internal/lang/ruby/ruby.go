// Package ruby reads Ruby, with the conventions of RSpec and Minitest.
//
// Every class and module is a shared space under its full name, so a constant is found by the nesting around it whether
// its file is required or autoloaded, and a reopened class is one class.
package ruby

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// Language is Ruby.
var Language = &lang.Language{
	Name:         "ruby",
	Family:       "ruby",
	Extensions:   []string{".rb", ".rake", ".ru"},
	IsTest:       isTest,
	Extract:      extract,
	IsManifest:   func(file string) bool { return path.Base(file) == gemfile },
	ReadManifest: readGemfile,
	Resolve:      resolve,
	Visible:      lang.TestsApart(isTest),
	FixtureFiles: fixtureFiles,
	Commands:     commands,
	Rules: lang.Dynamic(lang.Rules{
		ImplicitSelf: true, OrderedStars: true, ImportsShadow: true, ClassNamespaces: true, ImportsByUse: true,
		SeparateStatics: true, Index: "[]",
	}),
}

const gemfile = "Gemfile"

func isTest(file string) bool {
	name := lang.Stem(file)
	if lang.InFolder(file, "test", "tests", "spec", "specs") && !strings.HasPrefix(file, "lib/") && !strings.HasPrefix(file, "app/") {
		return true
	}
	return !lang.InFolder(file, "lib", "app") &&
		(strings.HasSuffix(name, "_spec") || strings.HasSuffix(name, "_test") || strings.HasPrefix(name, "test_"))
}

func readGemfile(_, text string) ([]facts.Setting, error) {
	if strings.Contains(text, "minitest") && !strings.Contains(text, "rspec") {
		return []facts.Setting{{Key: "runner", Values: []string{"minitest"}}}, nil
	}
	return nil, nil
}

// resolve finds a required file beside the one that asks, or under a folder that is on the load path by convention.
func resolve(p lang.Project, from, spec string) lang.Module {
	file := strings.TrimSuffix(spec, ".rb") + ".rb"
	if strings.HasPrefix(spec, ".") {
		m := lang.FirstFile(p, path.Join(path.Dir(from), file))
		m.Missing = m.File == ""
		return m
	}
	return lang.Module{File: lang.Closest(from, slices.DeleteFunc(slices.Clone(p.Named(path.Base(file))), func(found string) bool {
		root, ok := strings.CutSuffix("/"+found, "/"+file)
		return !ok || path.Base(root) != "lib" && (!isTest(from) || !slices.Contains([]string{".", "test", "spec"}, path.Base(root)))
	}))}
}

// fixtureFiles is the helper that RSpec's options load for every spec.
func fixtureFiles(p lang.Project, from string) []string {
	if helper := lang.Nearest(p, from, "spec_helper.rb"); helper != "" && helper != from {
		return []string{helper}
	}
	return nil
}

func commands(p lang.Project, tests []lang.TestCase) []lang.Command {
	var all []lang.Command
	for manifest, tests := range lang.Group(tests, func(t lang.TestCase) string { return lang.Nearest(p, t.File, gemfile) }) {
		dir := path.Dir(manifest)
		run := func(argv ...string) {
			if manifest != "" {
				argv = append([]string{"bundle", "exec"}, argv...)
			}
			all = append(all, lang.Command{Dir: dir, Argv: argv})
		}
		var specs []lang.TestCase
		for file, tests := range lang.Group(tests, func(t lang.TestCase) string { return t.File }) {
			if strings.HasSuffix(file, "_spec.rb") && !lang.InFolder(file, "test") && p.Setting(manifest, "runner") == nil {
				specs = append(specs, tests...)
				continue
			}
			argv := []string{"ruby", "-Ilib", "-Itest", "-Ispec", lang.Within(dir, file)}
			if titles := titles(tests); titles != nil { // a title's blanks may have become underscores
				for i, title := range titles {
					titles[i] = strings.ReplaceAll(regexp.QuoteMeta(title), " ", "[ _]")
				}
				argv = append(argv, "-n", "/"+strings.Join(titles, "|")+"/")
			}
			run(argv...)
		}
		if specs != nil {
			argv := append([]string{"rspec"}, lang.Selection(specs, func(t lang.TestCase) string { return lang.Within(dir, t.File) })...)
			for _, title := range titles(specs) {
				argv = append(argv, "--example="+title)
			}
			run(argv...)
		}
	}
	return all
}

// titles returns the names by which a runner can pick the tests, or nil if one is worked out at run time.
func titles(tests []lang.TestCase) []string {
	if len(tests) > 100 || slices.ContainsFunc(tests, func(t lang.TestCase) bool {
		return t.Name == untitled || strings.HasPrefix(t.Name, sharedTitle) || strings.ContainsAny(t.Name, "{\\\n")
	}) {
		return nil
	}
	return lang.Selection(tests, func(t lang.TestCase) string { return t.Name })
}
