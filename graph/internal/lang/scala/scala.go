// Package scala reads Scala 2 and 3, with the conventions of ScalaTest and MUnit.
//
// It shares Java's packages. An object is a class that is its own instance, a method with no parameter list is a
// property, and a further parameter list is a function that the method returns. Implicit arguments are not looked for.
package scala

import (
	_ "embed" // the prelude
	"slices"
	"strings"

	grammar "github.com/smacker/go-tree-sitter/scala"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

//go:embed prelude.txt
var prelude string

// Language is Scala.
var Language = &lang.Language{
	Name:       "scala",
	Family:     jvm.Family,
	Extensions: []string{".scala"},
	IsTest: func(file string) bool {
		return jvm.IsTest(file) || !strings.Contains(file, "src/main/") && (strings.HasSuffix(file, "Spec.scala") || strings.HasSuffix(file, "Suite.scala"))
	},
	Extract:      extract,
	Prelude:      prelude,
	IsManifest:   func(file string) bool { return file == sbt || strings.HasSuffix(file, "/"+sbt) },
	ReadManifest: jvm.ReadManifest,
	Resolve:      resolve,
	Commands:     commands,
	Rules:        rules(),
}

func rules() lang.Rules {
	r := jvm.Rules()
	r.Call = "apply"
	return r
}

var scala = syntax.NewGrammar(grammar.GetLanguage)

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	packages []string        // those whose members are in scope, outermost first
	named    map[string]bool // what the file's top level has imported or declared
	// extended is the parameter that the methods being read take as their receiver.
	extended node
	// holes is the function literal whose parameters are the underscores being read.
	holes facts.DeclID
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	x := &extractor{Walker: lang.Walker{Builder: b}, packages: []string{""}, named: map[string]bool{}}
	x.Visit, b.ImplicitSelf = x.visit, true
	return lang.Walk(scala, b, text, func(root node) {
		b.Publish(0, "")
		for n := range root.Children() {
			x.named[name(n.Field("name"))] = n.Is("object_definition")
		}
		x.Children(root)
	})
}

func name(n node) string { return jvm.Unescaped(n.Text()) }

func (x *extractor) packageClause(n node) {
	outer := x.packages[len(x.packages)-1]
	full := strings.TrimPrefix(outer+"."+strings.ReplaceAll(n.Field("name").Text(), "`", ""), ".")
	x.packages = append(x.packages, full)
	if !n.Field("body").OK() && n.Is("package_clause") {
		x.Skip(lang.Span(n))
		x.Alias(facts.Star, facts.Private, lang.Point(n), x.Space(outer))
		x.Publish(0, full)
		return
	}
	id := x.Declare(facts.Namespace, "", 0, lang.Span(n.Field("name")), lang.Span(n))
	x.Publish(id, full)
	x.Enter(id)
	for super := range n.Field("extend").Fields("type") {
		x.Alias(facts.Star, 0, lang.Span(super), x.typ(super))
	}
	x.Children(n.Field("body"))
	x.Leave()
	x.packages = x.packages[:len(x.packages)-1]
}

// resolve finds the package that an import starts with. The specifier lists what it may be, innermost first.
func resolve(p lang.Project, _, spec string) lang.Module {
	for dotted := range strings.FieldsSeq(spec) {
		if space := facts.SpaceName(dotted); p.Marked(space) {
			return lang.Module{Space: space}
		}
	}
	return lang.Module{}
}

// importRoot returns what the first name of an import denotes. A package is not looked up through the other imports.
func (x *extractor) importRoot(n node) expr {
	text := name(n)
	switch {
	case text == "_root_":
		return x.Space("")
	case text == "this":
		return x.Self()
	case x.Current() != 0 || lang.Capitalised(text) || x.named[text]:
		return x.Name(text, n.Start(), facts.WantAny)
	}
	var candidates []string
	for _, outer := range slices.Backward(x.packages) {
		candidates = append(candidates, strings.TrimPrefix(outer+"."+text, "."))
	}
	return x.Module(strings.Join(candidates, " "))
}

func (x *extractor) importLine(n node) {
	x.Skip(lang.Span(n))
	from := facts.Nothing
	var pending node // the last name, which is imported unless more follows
	step := func() {
		if from == facts.Nothing {
			from = x.importRoot(pending)
		} else if pending.OK() {
			from = x.Member(from, name(pending), facts.WantAny)
		}
		pending = node{}
	}
	for part := range n.Tokens() {
		switch {
		case part.Is("."):
			step()
		case part.Is(","):
			x.selector(from, pending)
			from, pending = facts.Nothing, node{}
		case part.Is("namespace_selectors"):
			for selector := range part.Children() {
				x.selector(from, selector)
			}
		case part.Named():
			pending = part
		}
	}
	x.selector(from, pending)
}

func (x *extractor) selector(from expr, n node) {
	token := n.Field("name").Or(n)
	bound := name(n.Field("alias").Or(n))
	switch {
	case !n.OK() || from == facts.Nothing:
	case n.Is("namespace_wildcard"):
		x.Alias(facts.Star, facts.Private, lang.Span(n), x.Use(facts.UseImport, from, lang.Span(n)))
	case bound != "_":
		x.named[bound] = true
		// A name may be both a type's and an object's.
		x.Alias(bound, facts.Private|jvm.Singleton, lang.Span(token), x.Use(facts.UseImport, x.Member(from, name(token), facts.WantAny), lang.Span(token)))
		if lang.Capitalised(name(token)) {
			x.Alias(bound, facts.Private|facts.TypeOnly, lang.Span(token), x.Use(facts.UseImport, x.Member(from, name(token), facts.WantType), lang.Span(token)))
		}
	}
}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "type_identifier", "stable_type_identifier", "generic_type", "projected_type":
		if java := jvm.JavaName(n.Text()); java != "" {
			return x.Builtin(java)
		}
		return x.Instance(x.class(n, facts.UseType))
	case "lazy_parameter_type", "repeated_parameter_type", "annotated_type", "upper_bound":
		return x.typ(n.Child(0))
	case "compound_type":
		return x.All(lang.Each(n, x.typ)...)
	case "singleton_type":
		return x.Visit(n.Child(0))
	case "tuple_type":
		if !n.Child(1).OK() {
			return x.typ(n.Child(0))
		}
		return x.Tuple(lang.Each(n, x.typ)...)
	case "function_type":
		id := x.Define(facts.Closure, node{}, n, facts.Private)
		x.Enter(id)
		defer x.Leave()
		for p := range n.Field("parameter_types").Children() {
			x.Param(facts.Param{Type: x.typ(p)})
		}
		x.Returns(x.typ(n.Field("return_type")))
		return x.Ref(id)
	}
	lang.Each(n, x.typ)
	return facts.Unknown
}

// class returns the class that a type's name denotes.
func (x *extractor) class(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "generic_type":
		return x.Generic(x.class(n.Field("type"), kind), lang.Each(n.Field("type_arguments"), x.typ)...)
	case "stable_type_identifier", "projected_type":
		return x.Use(kind, x.Member(x.operand(n.Child(0), facts.UseReceiver), name(n.Last()), facts.WantType), lang.Span(n.Last()))
	}
	return x.Use(kind, x.Name(name(n), n.Start(), facts.WantType), lang.Span(n))
}

// typeName returns the token that names a type.
func typeName(n node) node {
	if n.Is("generic_type") {
		n = n.Field("type")
	}
	return n.Last().Or(n)
}

func (x *extractor) typeParams(n node) {
	var id facts.DeclID
	for p := range n.Find("type_parameters").Children() {
		if token := p.Field("name").Or(p); token.Is("identifier", "wildcard") {
			id = x.TypeParam(name(token), lang.Span(token))
		}
		if bound := p.Find("upper_bound").Or(p); bound.Is("upper_bound") && id != 0 {
			value := x.typ(bound)
			x.Decl(id).Type = value
		} else if p.Is("context_bound") {
			x.typ(p.Child(0))
		}
	}
}
