package cpp

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func (x *extractor) include(n node) {
	file := n.Field("path")
	x.ImportLine(facts.Star, file, n)
	if text := strings.TrimSpace(file.Text()); len(text) > 2 && file.Is("string_literal", "system_lib_string") {
		target := x.UseBy(0, facts.UseImport, x.Module(text[:len(text)-1]), lang.Span(file))
		x.Decl(x.DeclareIn(0, facts.Alias, facts.IncludeName, facts.Private, lang.Span(file), lang.Span(file))).Type = target
	}
}

func (x *extractor) using(n node) {
	target := n.Last()
	flags := facts.Static | lang.If(!x.header, facts.Private)
	switch {
	case x.inClass(): // the base's members are found anyway
	case n.Is("namespace_alias_definition"):
		x.ImportLine(n.Field("name").Text(), n.Field("name"), n)
		x.Alias(n.Field("name").Text(), flags, lang.Span(n.Field("name")), x.path(target, facts.NoUse, facts.WantType))
	case n.Has("namespace"):
		x.ImportLine(facts.Star, target, n)
		x.Alias(facts.Star, flags, lang.Span(target), x.path(target, facts.NoUse, facts.WantType))
	default:
		x.ImportLine(spelling(lastName(target)), lastName(target), n)
		x.Alias(spelling(lastName(target)), flags, lang.Span(lastName(target)), x.path(target, facts.NoUse, facts.WantAny))
	}
}
