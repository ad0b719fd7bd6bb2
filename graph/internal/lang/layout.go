package lang

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// Leaves is the type of syntax.Layout.Leaves. This file has the rules for it that languages share.
type Leaves = map[string]func(syntax.Node) string

// Optional is the rule for a token that only shapes the tree, such as a semicolon that a line break can replace.
func Optional(syntax.Node) string { return "" }

// TrailingComma returns the rule for commas, by which one at the end of a list is layout. In a node of one of the
// types tuples it still counts if it is the only one, since `(a,)` is not `(a)`.
func TrailingComma(tuples ...string) func(syntax.Node) string {
	return func(comma syntax.Node) string {
		next, list := comma.NextToken(), comma.Parent()
		switch {
		case next.OK() && !next.Is(")", "]", "}", ">", ";"), !list.Child(0).OK():
			return ","
		case list.Is(tuples...) && list.Find(",") == comma:
			return ","
		}
		return ""
	}
}

// OptionalParentheses returns the rule for parentheses, by which those around a whole operand of one of the
// contexts are layout, as in `return (a + b)`.
func OptionalParentheses(group string, contexts ...string) func(syntax.Node) string {
	return func(n syntax.Node) string {
		if n.Parent().Is(group) && n.Parent().Parent().Is(contexts...) {
			return ""
		}
		return n.Text()
	}
}

// LineSensitive returns the rule for a token that starts a new statement if it starts a line, where the grammar reads it
// as going on with one of the given nodes either way. In Kotlin, `a` and `-b` on two lines are not `a - b`.
func LineSensitive(parents ...string) func(syntax.Node) string {
	return func(n syntax.Node) string {
		if n.Parent().Is(parents...) && n.StartsLine() {
			return "\n" + n.Text()
		}
		return n.Text()
	}
}

// AnyQuote is the rule for the quotes of a language in which 'a' and "a" are the same.
func AnyQuote(n syntax.Node) string {
	if text := n.Text(); text != "'" && text != `"` { // It may have a prefix, or be tripled.
		return strings.ReplaceAll(text, "'", `"`)
	}
	return `"`
}

// Directives returns a Layout's Directives for which a comment's line is code if it holds one of the markers.
func Directives(markers ...string) func(comments string) (here, next string) {
	return func(comments string) (here, next string) {
		if !slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(comments, marker) }) {
			return "", ""
		}
		var words []string
		for line := range strings.Lines(comments) {
			if i := slices.IndexFunc(markers, func(marker string) bool { return strings.Contains(line, marker) }); i >= 0 {
				directive := strings.TrimSpace(line[strings.Index(line, markers[i]):])
				words = append(words, strings.Fields(strings.TrimSuffix(directive, "*/"))...)
			}
		}
		return strings.Join(words, " "), ""
	}
}
