package kotlin

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	LacksIdeographs: true,
	Comments:        []string{"line_comment", "multiline_comment"},
	Literals:        []string{"string_literal", "character_literal"},
	Leaves: lang.Leaves{
		",": lang.TrailingComma(), ";": lang.Optional,
		"+": lang.LineSensitive("additive_expression"), "-": lang.LineSensitive("additive_expression"),
		"(": lang.LineSensitive("value_arguments"), "[": lang.LineSensitive("indexing_suffix"),
	},
}
