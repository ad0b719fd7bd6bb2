package swift

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

func (x *extractor) importLine(n node) {
	x.ImportLine(facts.Star, n.Find("identifier"), n)
	name := n.Find("identifier").Child(0).Text()
	x.Mark(importMark(x.Path(), name))
	if strings.Contains(n.Find("modifiers").Text(), "@_exported") {
		x.Mark(exportMark(name))
	}
}
