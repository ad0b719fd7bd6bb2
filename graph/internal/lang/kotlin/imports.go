package kotlin

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func (x *extractor) importLine(n node) {
	target, last := x.Space(""), n.Child(0).Last()
	for part := range n.Child(0).Children() {
		target = x.Member(target, name(part), facts.WantAny)
	}
	bound := name(n.Find("import_alias").Child(0).Or(last))
	if n.Has("wildcard_import") {
		bound = facts.Star
	}
	x.ImportLine(bound, last, n)
	x.Alias(bound, facts.Private, lang.Span(last), x.Use(facts.UseImport, target, lang.Span(last)))
}
