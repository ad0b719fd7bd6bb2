package scala

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	LacksIdeographs: true,
	Comments:        []string{"comment", "block_comment"},
	Directives:      lang.Directives("//> using"),
	Literals:        []string{"string", "interpolated_string", "interpolated_string_expression", "interpolation"},
	Leaves:          lang.Leaves{",": lang.TrailingComma(), ";": lang.Optional},
}

// ordinal makes the order of an enum's cases a part of the enum, although a case with parameters is a symbol of its own.
func (x *extractor) ordinal(enumCase node) {
	enum := x.Current()
	x.enumCases[enum]++
	x.Fold(enum, facts.Mix(x.enumCases[enum], lang.Digest(enumCase.Field("name"))))
}
