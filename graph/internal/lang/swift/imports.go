package swift

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func (x *extractor) importLine(n node) {
	x.Skip(lang.Span(n))
	name := n.Find("identifier").Child(0).Text()
	x.Mark(importMark(x.Path(), name))
	if strings.Contains(n.Find("modifiers").Text(), "@_exported") {
		x.Mark(exportMark(name))
	}
}
