package java

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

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

func (x *extractor) typeParams(list node) {
	for param := range list.Children() {
		name := param.Find("type_identifier")
		id := x.TypeParam(name.Text(), lang.Span(name))
		if bounds := lang.Each(param.Find("type_bound"), x.typ); bounds != nil {
			x.Decl(id).Type = x.All(bounds...)
		}
	}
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
