package csharp

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	LacksIdeographs: true,
	Comments:        []string{"comment"},
	Literals: []string{
		"string_literal", "raw_string_literal", "character_literal", "interpolated_string_expression", "interpolation_format_clause",
	},
	Unparsed:   []string{"preproc_arg"},
	Leaves:     lang.Leaves{",": lang.TrailingComma()},
	Terminator: ";",
}
