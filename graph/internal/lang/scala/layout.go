package scala

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	Comments:   []string{"comment", "block_comment"},
	Directives: lang.Directives("//> using"),
	Literals:   []string{"string", "interpolated_string", "interpolated_string_expression", "interpolation"},
	Leaves:     lang.Leaves{",": lang.TrailingComma(), ";": lang.Optional},
}
