package typescript

import (
	"maps"
	"slices"

	"github.com/smacker/go-tree-sitter/javascript"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// Conventions are what one test runner, bundler or framework adds to the language. Every field is optional.
type Conventions struct {
	// Tests and Suites are the functions that define one, and Modifiers are the members that may follow those, as in
	// `it.only`. Spies take an object and the name of a member to replace. Each is a list of words.
	Tests, Suites, Modifiers, Spies string
	// These methods and functions return a new test function, as in `const dbTest = test.extend({})`.
	TestExtenders, TestMergers []string
	// TestGuards are the conditions under which any file may define tests, as in `if (import.meta.tests) { … }`.
	TestGuards []string
	// Directives mark the comments that count as code.
	Directives []string

	// AliasConfigs are the files, without their extensions, that may have a table called alias.
	AliasConfigs []string
	// DefaultAliases need no configuration. For example, {"@": {"src"}} finds "@/cart" in the package's src folder.
	DefaultAliases map[string][]string
	// PlatformSuffixes are tried last. For example, with ".ios" the import ./button may mean button.ios.ts.
	PlatformSuffixes []string

	// ReadConfig is shown each file, and PackageSettings each package.json. They keep the settings that Paths needs.
	ReadConfig      func(b *facts.Builder, root syntax.Node)
	PackageSettings func(doc any) []facts.Setting
	// Paths returns the paths that a specifier may mean, with or without an extension. They must be the same for all
	// files of a folder.
	Paths func(p lang.Project, from, spec string) []string
	// Component returns the file of a component that a template uses without importing it, or "".
	Component func(p lang.Project, from, name string) string
	// BuildsMethod reports whether the value of an object's property is a chain of calls that makes a method.
	BuildsMethod func(value syntax.Node) bool
}

// A family is what the dialects share: the union of some Conventions, and the grammars.
type family struct {
	Conventions
	each                                     []Conventions
	testWords, suiteWords, modifiers, spies  map[string]bool
	typedGrammar, tsxGrammar, untypedGrammar *syntax.Grammar
}

func newFamily(each []Conventions) *family {
	f := &family{each: each}
	f.DefaultAliases = map[string][]string{}
	for _, c := range each {
		f.Tests += " " + c.Tests
		f.Suites += " " + c.Suites
		f.Modifiers += " " + c.Modifiers
		f.Spies += " " + c.Spies
		f.TestExtenders = append(f.TestExtenders, c.TestExtenders...)
		f.TestMergers = append(f.TestMergers, c.TestMergers...)
		f.TestGuards = append(f.TestGuards, c.TestGuards...)
		f.Directives = append(f.Directives, c.Directives...)
		f.AliasConfigs = append(f.AliasConfigs, c.AliasConfigs...)
		f.PlatformSuffixes = append(f.PlatformSuffixes, c.PlatformSuffixes...)
		maps.Copy(f.DefaultAliases, c.DefaultAliases)
	}
	f.testWords, f.suiteWords, f.modifiers, f.spies = lang.Words(f.Tests), lang.Words(f.Suites), lang.Words(f.Modifiers), lang.Words(f.Spies)

	layout := newLayout(f.Directives)
	f.typedGrammar = syntax.NewGrammar(syntax.Own(typescript.LanguageTypescript), layout)
	f.tsxGrammar = syntax.NewGrammar(syntax.Own(typescript.LanguageTSX), layout)
	f.untypedGrammar = syntax.NewGrammar(javascript.GetLanguage, layout)
	return f
}

func (f *family) buildsMethod(value syntax.Node) bool {
	return value.Is("call_expression") && slices.ContainsFunc(f.each, func(c Conventions) bool { return c.BuildsMethod != nil && c.BuildsMethod(value) })
}

// byTools returns the first of the tools' Paths that leads to a file.
func (f *family) byTools(p lang.Project, from, spec string) lang.Module {
	for _, c := range f.each {
		if c.Paths == nil {
			continue
		}
		for _, base := range c.Paths(p, from, spec) {
			if m := asPath(p, base); m.File != "" {
				return m
			}
		}
	}
	return lang.Module{}
}

func (f *family) component(p lang.Project, from, name string) (m lang.Module) {
	for _, c := range f.each {
		if c.Component != nil && m.File == "" {
			m.File = c.Component(p, from, name)
		}
	}
	return m
}
