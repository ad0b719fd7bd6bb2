package cpp

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	Comments:    []string{"comment"},
	Literals:    []string{"string_literal", "raw_string_literal", "char_literal"},
	Unparsed:    []string{"preproc_arg"},
	Leaves:      lang.Leaves{",": lang.TrailingComma(), "\n": lang.Optional},
	Terminator:  ";",
	BlanksLines: true,
}

// isIncludeGuard reports whether a conditional starts as `#ifndef A_H` and `#define A_H` do.
func (s *source) isIncludeGuard(n node) bool {
	return n.Has("#ifndef") && s.guards[n.Field("name").Start()]
}
