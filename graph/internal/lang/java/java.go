// Package java reads Java, with the conventions of JUnit and TestNG.
//
// A package is a shared space, so classes are found by what they declare and not by the layout of folders.
package java

import (
	"strings"

	grammar "github.com/smacker/go-tree-sitter/java"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// Language is Java.
var Language = &lang.Language{
	Name:         "java",
	Family:       jvm.Family,
	Extensions:   []string{".java"},
	IsTest:       jvm.IsTest,
	Extract:      extract,
	Prelude:      jvm.Prelude,
	IsManifest:   jvm.IsManifest,
	ReadManifest: jvm.ReadManifest,
	Commands:     jvm.Commands,
	Rules: lang.Rules{
		ImplicitSelf: true, Overloads: true, SingleMethodTypes: true, ImportsByUse: true, LazyStatics: true,
		Iterate: []string{"iterator"}, Top: "Object",
		Converts: map[string][]string{
			"byte":    strings.Fields("short int long float double Byte Number Comparable Serializable"),
			"short":   strings.Fields("int long float double Short Number Comparable Serializable"),
			"char":    strings.Fields("int long float double Character Comparable Serializable"),
			"int":     strings.Fields("long float double Integer Number Comparable Serializable"),
			"long":    strings.Fields("float double Long Number Comparable Serializable"),
			"float":   strings.Fields("double Float Number Comparable Serializable"),
			"double":  strings.Fields("Double Number Comparable Serializable"),
			"boolean": strings.Fields("Boolean Comparable Serializable"),
			"array":   strings.Fields("Cloneable Serializable"),
			"Byte":    strings.Fields("byte short int long float double"), "Short": strings.Fields("short int long float double"),
			"Integer": strings.Fields("int long float double"), "Long": strings.Fields("long float double"),
			"Float": {"float", "double"}, "Double": {"double"}, "Boolean": {"boolean"}, "Character": {"char", "int", "long"}, "String": {},
		},
	},
}

var java = syntax.NewGrammar(grammar.GetLanguage)

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct{ lang.Walker }

func extract(b *facts.Builder, text string) (*facts.File, error) {
	x := &extractor{lang.Walker{Builder: b}}
	x.Visit, b.ImplicitSelf = x.visit, true
	return lang.Walk(java, b, text, func(root node) {
		b.Publish(0, strings.Join(strings.Fields(root.Find("package_declaration").Last().Text()), ""))
		b.Alias(facts.Star, facts.Private, facts.Span{}, b.Space(""))
		x.Children(root)
	})
}

func (x *extractor) importLine(n node) {
	path := n.Child(0)
	target := x.qualified(path)
	if n.Has("asterisk") {
		x.Alias(facts.Star, facts.Private, lang.Span(path), x.Use(facts.UseImport, target, lang.Span(path)))
		return
	}
	name := path.Field("name").Or(path)
	x.Alias(name.Text(), facts.Private, lang.Span(name), x.Use(facts.UseImport, target, lang.Span(name)))
}

func (x *extractor) qualified(n node) expr {
	if n.Is("scoped_identifier") {
		return x.Member(x.qualified(n.Field("scope")), n.Field("name").Text(), facts.WantAny)
	}
	return x.Member(x.Space(""), n.Text(), facts.WantAny)
}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr { return x.typeAs(n, facts.UseType) }

func (x *extractor) typeAs(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "integral_type", "floating_point_type", "boolean_type":
		return x.Builtin(n.Text())
	case "void_type":
		return facts.Nothing
	case "array_type":
		return x.arrayOf(x.typ(n.Field("element")), n.Field("dimensions"))
	case "wildcard", "annotated_type":
		if n.Last().Is("annotation", "marker_annotation") {
			return facts.Unknown
		}
		return x.typeAs(n.Last(), kind)
	case "type_identifier", "scoped_type_identifier", "generic_type":
		return x.Instance(x.class(n, kind))
	}
	return facts.Unknown
}

func (x *extractor) arrayOf(element expr, dimensions node) expr {
	for range strings.Count(dimensions.Text(), "[") {
		element = x.Builtin("array", element)
	}
	return element
}

// class returns the class that a type's name denotes.
func (x *extractor) class(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "generic_type":
		return x.Generic(x.class(n.Child(0), kind), lang.Each(n.Find("type_arguments"), x.typ)...)
	case "scoped_type_identifier", "scoped_identifier":
		return x.Use(kind, x.Member(x.class(n.Child(0), facts.UseType), n.Last().Text(), facts.WantType), lang.Span(n.Last()))
	case "annotated_type":
		return x.class(n.Last(), kind)
	}
	return x.Use(kind, x.Ident(n, facts.WantType), lang.Span(n))
}

// typeName returns the token that names a type.
func typeName(n node) node {
	for n.Is("generic_type", "scoped_type_identifier", "annotated_type") {
		if n.Is("generic_type") {
			n = n.Child(0)
		} else {
			n = n.Last()
		}
	}
	return n
}

func (x *extractor) typeParams(list node) {
	for param := range list.Children() {
		name := param.Find("type_identifier")
		id := x.TypeParam(name.Text(), lang.Span(name))
		if bounds := lang.Each(param.Find("type_bound"), x.typ); bounds != nil {
			x.Decl(id).Type = x.All(bounds...)
		}
	}
}
