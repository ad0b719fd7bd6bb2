package java

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	Comments:   []string{"line_comment", "block_comment"},
	Literals:   []string{"string_literal", "multiline_string_fragment"},
	Leaves:     lang.Leaves{",": lang.TrailingComma()},
	Terminator: ";",
}
