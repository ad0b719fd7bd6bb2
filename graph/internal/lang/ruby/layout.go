package ruby

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	Comments:   []string{"comment"},
	Directives: lang.Directives("frozen_string_literal:", "frozen-string-literal:", "coding:", "shareable_constant_value:", "#!"),
	Literals:   []string{"string", "heredoc_body", "regex", "subshell", "delimited_symbol", "bare_string", "bare_symbol"},
	Leaves: lang.Leaves{
		",": lang.TrailingComma("left_assignment_list", "destructured_left_assignment", "destructured_parameter", "array_pattern"),
		";": lang.Optional, `"`: quote,
	},
}

// quote makes 'a' and "a" the same, unless the string holds something that only double quotes would expand.
func quote(n node) string {
	if strings.ContainsAny(n.Parent().Text(), `\#`) {
		return n.Text()
	}
	return lang.AnyQuote(n)
}
