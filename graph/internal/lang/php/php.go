// Package php reads PHP, with the conventions of PHPUnit and Pest.
//
// A namespace is a shared space, so a class is found by the name that it declares, wherever PSR-4 or any other
// autoloader would look for it. A property's name keeps its "$", which holds it apart from a method's.
package php

import (
	"path"
	"regexp"
	"slices"
	"strings"

	grammar "github.com/smacker/go-tree-sitter/php"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// Language is PHP.
var Language = &lang.Language{
	Name:         "php",
	Family:       "php",
	Extensions:   []string{".php"},
	IsTest:       isTest,
	Extract:      extract,
	IsManifest:   func(file string) bool { return path.Base(file) == composer },
	ReadManifest: readComposer,
	Resolve: func(p lang.Project, from, spec string) lang.Module {
		return lang.FirstFile(p, path.Join(path.Dir(from), spec))
	},
	Sees:     lang.TestsApart(isTest), // tests stub built-in functions
	Ambient:  ambient,
	Commands: commands,
	Rules:    lang.Rules{Dynamic: true, Call: "__invoke", Index: "offsetGet", Iterate: []string{"getIterator"}, Next: "current"},
}

const composer = "composer.json"

var php = syntax.NewGrammar(grammar.GetLanguage)

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	text      string
	namespace facts.DeclID
	space     string          // the dotted name of the namespace
	imported  map[string]expr // the classes and namespaces that `use` names
	this      expr
	parent    expr
	locals    map[string]bool
	pest      facts.DeclID
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	x := &extractor{Walker: lang.Walker{Builder: b}, text: text, imported: map[string]expr{}, locals: map[string]bool{}}
	x.Visit = x.visit
	b.Publish(0, "")
	return walk(b, text, func(root node) {
		for n := range root.Children() {
			if n.Is("namespace_definition") {
				x.enterNamespace(n)
			} else {
				x.Visit(n)
			}
		}
	})
}

// enterNamespace opens a namespace, which lasts until the next.
func (x *extractor) enterNamespace(n node) {
	if x.namespace != 0 {
		x.Leave()
	}
	x.space, x.imported = strings.ReplaceAll(n.Field("name").Text(), `\`, "."), map[string]expr{}
	x.namespace = x.Define(facts.Namespace, node{}, n, 0)
	x.Publish(x.namespace, x.space)
	x.Enter(x.namespace)
	x.Children(n.Field("body"))
}

func (x *extractor) use(n node) {
	x.Skip(lang.Span(n))
	prefix := n.Find("namespace_name").Text()
	for clause := range n.Find("namespace_use_group").Or(n).Children() {
		full, want := strings.TrimLeft(prefix+`\`+clause.Child(0).Text(), `\`), facts.WantType
		if n.Has("function", "const") || clause.Has("function", "const") {
			want = facts.WantAny
		}
		at := lastName(clause.Child(0))
		target := x.Use(facts.UseImport, x.rooted(full, want), lang.Span(at))
		name := clause.Find("namespace_aliasing_clause").Child(0).Or(at)
		if want == facts.WantType {
			x.imported[name.Text()] = target
			x.imported[name.Text()+`\`] = x.Space(strings.ReplaceAll(full, `\`, "."))
		} else {
			x.Alias(name.Text(), facts.Private, lang.Span(name), target)
		}
	}
}

func lastName(n node) node { return n.Last().Or(n) }

// rooted is what a name means that starts at the global namespace.
func (x *extractor) rooted(full string, want facts.Want) expr {
	cut := strings.LastIndexByte(full, '\\')
	return x.Member(x.Space(strings.Trim(strings.ReplaceAll(full[:cut+1], `\`, "."), ".")), full[cut+1:], want)
}

// named is what a name means in the current namespace. Only a bare function or constant may be the global one.
func (x *extractor) named(name string, want facts.Want) expr {
	first, rest, qualified := strings.Cut(name, `\`)
	switch space, aliased := x.imported[first+`\`]; {
	case !qualified && want != facts.WantType:
		return x.Global(name, x.namespace, want)
	case first == "":
		return x.rooted(rest, want)
	case first == "namespace":
		name = rest
	case aliased && !qualified:
		return x.imported[name]
	case aliased:
		for part := range strings.SplitSeq(rest, `\`) {
			space = x.Member(space, part, facts.WantAny)
		}
		return space
	}
	return x.rooted(x.space+`\`+name, want)
}

// class is the class that a name spells.
func (x *extractor) class(name string) expr {
	switch name {
	case "self", "static", "$this":
		return x.TypeOf(x.this)
	case "parent":
		return x.TypeOf(x.parent)
	}
	return x.named(name, facts.WantType)
}

// classAt reads what stands where a class is expected: its name, or a value.
func (x *extractor) classAt(n node, kind facts.UseKind) expr {
	switch {
	case n.Is("relative_scope") || n.Text() == "self" || n.Text() == "static" || n.Text() == "parent":
		return x.class(n.Text())
	case n.Is("name", "qualified_name"):
		return x.Use(kind, x.class(n.Text()), lang.Span(lastName(n)))
	}
	return x.Visit(n)
}

func isTest(file string) bool {
	return lang.InFolder(file, "test", "tests", "Tests", "spec") || strings.HasSuffix(lang.Stem(file), "Test") && !lang.InFolder(file, "src", "app", "lib")
}

func readComposer(_, text string) ([]facts.Setting, error) {
	if strings.Contains(text, `"pestphp/pest"`) {
		return []facts.Setting{{Key: "runner", Values: []string{"pest"}}}, nil
	}
	return nil, nil
}

// ambient is the file in which Pest is set up.
func ambient(p lang.Project, from string) []string {
	if setup := lang.Nearest(p, from, "Pest.php"); setup != "" && setup != from {
		return []string{setup}
	}
	return nil
}

func commands(p lang.Project, tests []lang.TestCase) []lang.Command {
	var all []lang.Command
	for manifest, tests := range lang.Group(tests, func(t lang.TestCase) string { return lang.Nearest(p, t.File, composer) }) {
		dir, argv := path.Dir(manifest), []string{"vendor/bin/phpunit"}
		if p.Setting(manifest, "runner") != nil {
			argv[0] = "vendor/bin/pest"
		}
		names := lang.Selection(tests, func(t lang.TestCase) string { return strings.ReplaceAll(regexp.QuoteMeta(t.Name), "/", `\/`) })
		if names != nil && !slices.ContainsFunc(tests, func(t lang.TestCase) bool { return t.Name == untitled }) {
			argv = append(argv, "--filter", "/"+strings.Join(names, "|")+"/")
		}
		// A test that subclasses inherit runs from their files, and before version 10 PHPUnit takes one path.
		if !slices.ContainsFunc(tests, func(t lang.TestCase) bool { return t.Shared || t.File != tests[0].File }) {
			argv = append(argv, lang.Within(dir, tests[0].File))
		}
		all = append(all, lang.Command{Dir: dir, Argv: argv})
	}
	return all
}
