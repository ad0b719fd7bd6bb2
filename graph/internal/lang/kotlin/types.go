package kotlin

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
)

var typeNodes = []string{"user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type"}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "nullable_type", "parenthesized_type", "type_projection", "parameter", "not_nullable_type":
		return x.typ(n.Find(typeNodes...))
	case "function_type":
		id := x.Define(facts.Closure, node{}, n, facts.Private)
		x.Enter(id)
		defer x.Leave()
		for p := range n.Find("function_type_parameters").Children() {
			x.Param(facts.Param{Type: x.typ(p)})
		}
		if n.Has(".") {
			x.Param(facts.Param{Name: "this", Type: x.literalReceiver(n.Child(0)), Flags: facts.KeywordOnly | facts.Optional})
		}
		x.Returns(x.typ(n.Last()))
		return x.Ref(id)
	case "user_type", "type_identifier":
		if java := jvm.JavaName(n.Text()); java != "" {
			return x.Builtin(java)
		}
		return x.Instance(x.class(n, facts.UseType))
	}
	return facts.Unknown
}

// literalReceiver reads the T of T.() -> R. The grammar takes only a simple name, so a repair may have hidden a dot.
func (x *extractor) literalReceiver(n node) expr {
	outer, inner, dotted := strings.Cut(x.source[n.Start():n.End()], ".")
	if !dotted {
		return x.typ(n)
	}
	class := x.Member(x.Name(outer, n.Start(), facts.WantType), inner, facts.WantType)
	return x.Instance(x.Use(facts.UseType, class, lang.Span(n)))
}

// class returns the class that a type's name denotes.
func (x *extractor) class(n node, kind facts.UseKind) expr {
	if n.Is("type_identifier") {
		return x.Use(kind, x.Name(name(n), n.Start(), facts.WantType), lang.Span(n))
	}
	class := facts.Unknown
	for i, part := range lang.Indexed(n) {
		switch {
		case part.Is("type_arguments"):
			class = x.Generic(class, lang.Each(part, x.typ)...)
		case i == 0:
			class = x.class(part, kind)
		default:
			class = x.Use(kind, x.Member(class, name(part), facts.WantType), lang.Span(part))
		}
	}
	return class
}

func (x *extractor) typeParams(n node) {
	for p := range n.Find("type_parameters").Children() {
		token, bound := p.Find("type_identifier"), p.Find(typeNodes...)
		for constraint := range n.Find("type_constraints").Children() {
			if constraint.Child(0).Text() == token.Text() {
				bound = constraint.Last()
			}
		}
		id := x.TypeParam(token.Text(), lang.Span(token))
		if bound.Text() != "Any" {
			value := x.typ(bound)
			x.Decl(id).Type = value
		}
	}
}

// typeName returns the token that names a type.
func typeName(n node) (last node) {
	for part := range n.Children() {
		if part.Is("type_identifier") {
			last = part
		}
	}
	return last.Or(n)
}
