package java

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func (x *extractor) importLine(n node) {
	path := n.Child(0)
	target := x.qualified(path)
	if n.Has("asterisk") {
		x.ImportLine(facts.Star, path, n)
		x.Alias(facts.Star, facts.Private, lang.Span(path), x.Use(facts.UseImport, target, lang.Span(path)))
		return
	}
	name := path.Field("name").Or(path)
	x.ImportLine(name.Text(), name, n)
	x.Alias(name.Text(), facts.Private, lang.Span(name), x.Use(facts.UseImport, target, lang.Span(name)))
}

func (x *extractor) qualified(n node) expr {
	if n.Is("scoped_identifier") {
		return x.Member(x.qualified(n.Field("scope")), n.Field("name").Text(), facts.WantAny)
	}
	return x.Member(x.Space(""), n.Text(), facts.WantAny)
}
