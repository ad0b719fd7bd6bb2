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

	grammar "github.com/smacker/go-tree-sitter/ruby"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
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
	Sees:         lang.TestsApart(isTest),
	Ambient:      ambient,
	Commands:     commands,
	Rules:        lang.Rules{Dynamic: true, ImplicitSelf: true, SeparateStatics: true, ImportsByUse: true, Index: "[]"},
}

const gemfile = "Gemfile"

var ruby = syntax.NewGrammar(grammar.GetLanguage)

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	place
	// fields are the instance variables that are assigned outside classes, by their suite or file.
	fields map[field]facts.DeclID
	// shared are the names that hooks and helpers call, which a nested suite may define for them.
	shared map[string]bool
}

// A place is what the code being read can see. It is restored on leaving a body.
type place struct {
	self      expr
	class     facts.DeclID // whose methods `def` declares
	space     string       // the dotted name of the module around
	method    string       // what `super` calls
	singleton bool         // methods, those declared and the one being read, are the class's own
	locals    *names
	helpers   *names // what the suites around define
	described expr
}

// names is a set that also has the names of those around it.
type names struct {
	own   map[string]bool
	outer *names
}

func within(outer *names) *names { return &names{map[string]bool{}, outer} }

func (s *names) has(name string) bool { return s != nil && (s.own[name] || s.outer.has(name)) }

type field struct {
	owner facts.DeclID
	name  string
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	x := &extractor{Walker: lang.Walker{Builder: b}, fields: map[field]facts.DeclID{}, shared: map[string]bool{}}
	x.Visit, x.locals, b.ImplicitSelf = x.visit, within(nil), true
	b.Publish(0, "")
	return lang.Walk(ruby, b, text, func(root node) { x.Children(root) })
}

// open enters a declaration, and returns what leaves it.
func (x *extractor) open(id facts.DeclID, locals *names) (leave func()) {
	outer := x.place
	x.Enter(id)
	x.locals = within(locals)
	return func() {
		x.Leave()
		x.place = outer
	}
}

func isTest(file string) bool {
	name := lang.Stem(file)
	if lang.InFolder(file, "test", "tests", "spec", "specs") && !strings.HasPrefix(file, "lib/") && !strings.HasPrefix(file, "app/") {
		return true
	}
	return !lang.InFolder(file, "lib", "app") && (strings.HasSuffix(name, "_spec") || strings.HasSuffix(name, "_test") || strings.HasPrefix(name, "test_"))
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

// ambient is the helper that RSpec's options load for every spec.
func ambient(p lang.Project, from string) []string {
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
