package scala

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
)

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

// typeName returns the token that names a type.
func typeName(n node) node {
	if n.Is("generic_type") {
		n = n.Field("type")
	}
	return n.Last().Or(n)
}
