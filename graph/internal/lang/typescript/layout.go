package typescript

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var ownDirectives = []string{"@jsx", "@flow", "<reference ", "@ts-ignore", "@ts-expect-error", "@ts-nocheck", "@ts-check"}

func newLayout(directives []string) *syntax.Layout {
	return &syntax.Layout{
		Comments:   []string{"comment", "html_comment"},
		Directives: lang.Directives(slices.Concat(directives, ownDirectives)...),
		Literals:   []string{"string", "template_string", "template_literal_type", "regex"},
		Markup:     map[string]func(string) string{"jsx_element": jsxText},
		Inline:     []string{"jsx_text", "html_character_reference"},
		Leaves: lang.Leaves{
			",": comma, ";": semicolon, "(": parenthesis, ")": parenthesis, "'": lang.AnyQuote,
			"<": afterMarkup, "</": afterMarkup, "{": afterMarkup,
		},
	}
}

var (
	trailingComma = lang.TrailingComma()
	aroundOperand = lang.OptionalParentheses("parenthesized_expression", "return_statement", "assignment_expression",
		"variable_declarator", "arrow_function", "pair", "arguments", "jsx_expression", "ternary_expression")
)

// comma also knows that a comma, a semicolon and a line break all separate the members of a type.
func comma(n node) string {
	if n.Parent().Is("object_type", "interface_body") {
		return ""
	}
	return trailingComma(n)
}

// semicolon keeps only those in the head of a loop, where `for (a;;)` is not `for (;a;)`.
func semicolon(n node) string {
	statement := n.Parent()
	if statement.Is("for_statement") || statement.Parent().Is("for_statement") && statement.Role() != "body" {
		return ";"
	}
	return ""
}

// parenthesis also knows that `(x) => x` is `x => x`.
func parenthesis(n node) string {
	list := n.Parent()
	if list.Is("formal_parameters") && list.Parent().Is("arrow_function") && list.Child(0).OK() && !list.Child(1).OK() {
		return ""
	}
	return aroundOperand(n)
}

// afterMarkup is for the tokens that, inside a JSX element, take in the white space before them.
func afterMarkup(n node) string { return jsxText(n.Text()) }

// jsxText applies JSX's rule: white space that holds a line break is dropped at the ends, and is one space elsewhere.
func jsxText(text string) string {
	if !strings.ContainsAny(text, "\r\n") {
		return text
	}
	if strings.TrimLeft(text, " \t\r\n") == "" {
		return ""
	}
	lines := strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
	for i := range lines {
		if i > 0 {
			lines[i] = strings.TrimLeft(lines[i], " \t")
		}
		if i < len(lines)-1 {
			lines[i] = strings.TrimRight(lines[i], " \t")
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), " ")
}
