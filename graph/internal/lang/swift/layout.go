package swift

import (
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	Comments:   []string{"comment", "multiline_comment"},
	Directives: lang.Directives("swift-tools-version"),
	Literals:   []string{"line_string_literal", "multi_line_string_literal", "raw_string_literal", "regex_literal"},
	Leaves:     lang.Leaves{",": lang.TrailingComma(), ";": lang.Optional},
}
