package csharp

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func (x *extractor) using(n node) {
	target, flags := n.Last(), lang.If(!n.Has("global"), facts.Private)
	name := facts.Star
	var value expr
	if alias := n.Field("name"); alias.OK() && alias != target {
		name = alias.Text()
	}
	switch {
	case !target.Is("identifier", "generic_name", "qualified_name", "alias_qualified_name"):
		value = x.TypeOf(x.typ(target))
	case x.Current() == 0: // other usings play no part in it
		value = x.rooted(target)
	default:
		value = x.class(target, facts.NoUse)
	}
	x.ImportLine(name, target, n)
	x.Alias(name, flags, lang.Span(target), x.Use(facts.UseImport, value, lang.Span(target)))
}

func (x *extractor) rooted(n node) expr {
	outer := x.Space("")
	if n.Is("qualified_name") {
		outer = x.rooted(n.Child(0))
	}
	args := lang.Each(n.Field("name").Or(n).Find("type_argument_list"), x.typ)
	return x.Generic(x.Member(outer, withArity(lastName(n).Text(), len(args)), facts.WantType), args...)
}
