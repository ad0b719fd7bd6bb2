package cpp

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func isAuto(t node) bool { return t.Is("placeholder_type_specifier", "auto") }

func isName(n node) bool {
	return n.Is("type_identifier", "identifier", "qualified_identifier", "template_type")
}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "type_descriptor":
		return x.declared(n.Field("type"), x.typ(n.Field("type")), unwrap(n.Field("declarator")))
	case "primitive_type", "sized_type_specifier":
		if n.Text() == "void" {
			return facts.Nothing
		}
		return x.Builtin(primitive(n.Text()))
	case "class_specifier", "struct_specifier", "union_specifier", "enum_specifier":
		if n.Field("body").OK() {
			return x.record(n)
		}
		return x.typ(n.Field("name"))
	case "dependent_type":
		return x.typ(n.Child(0))
	case "decltype":
		return x.Visit(n.Child(0))
	}
	if isName(n) {
		return x.Instance(x.path(n, facts.UseType, facts.WantType))
	}
	x.Children(n)
	return facts.Unknown
}

// primitive sorts the built-in types into the few kinds by which overloads mostly differ.
func primitive(text string) string {
	switch {
	case text == "bool":
		return text
	case strings.Contains(text, "char"):
		return "char"
	case strings.Contains(text, "double") || text == "float":
		return "double"
	case strings.Contains(text, "long") || strings.Contains(text, "64") || strings.Contains(text, "size"):
		return "long"
	}
	return "int"
}

// declared applies a declarator to base, the value of the type t.
func (x *extractor) declared(t node, base expr, d declarator) expr {
	switch {
	case d.function.OK():
		id := x.Define(facts.Closure, node{}, d.function, facts.Private)
		x.Enter(id)
		defer x.Leave()
		x.parameters(d.function)
		x.Returns(base)
		return x.Ref(id)
	case d.pointer && base == facts.Nothing:
		return facts.Unknown
	case d.pointer && t.Is("primitive_type", "sized_type_specifier"):
		return x.Builtin("pointer", base)
	}
	return base
}

// path returns what a name denotes, with its qualifiers and template arguments.
func (x *extractor) path(n node, kind facts.UseKind, want facts.Want) expr {
	return x.within(facts.Nothing, n, kind, want)
}

// within is path inside a namespace or class, or in the open scopes if that is Nothing.
func (x *extractor) within(scope expr, n node, kind facts.UseKind, want facts.Want) expr {
	switch n.Type() {
	case "":
		return facts.Unknown
	case "qualified_identifier":
		if outer := n.Field("scope"); outer.OK() {
			scope = x.within(scope, outer, facts.UseType, facts.WantType)
		} else {
			scope = x.Space("")
		}
		return x.within(scope, n.Field("name"), kind, want)
	case "nested_namespace_specifier", "dependent_name":
		for part := range n.Children() {
			scope = x.within(scope, part, kind, want)
		}
		return scope
	case "template_type", "template_function", "template_method":
		return x.Generic(x.within(scope, n.Field("name"), kind, want), lang.Each(n.Field("arguments"), x.typ)...)
	}
	if scope == facts.Nothing {
		return x.Use(kind, x.Name(spelling(n), n.Start(), want), lang.Span(n))
	}
	return x.Use(kind, x.Member(scope, spelling(n), want), lang.Span(n))
}
