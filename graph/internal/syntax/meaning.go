package syntax

import "strings"

// Meaning yields the tokens of the file in order, without what a formatter or a comment can change: white space,
// trailing commas, optional semicolons, the kind of quote, and parentheses around a whole operand.
// Each token comes with the range that it belongs to.
func (t *Tree) Meaning(yield func(token string, start, end int32)) {
	t.meaning(t.Root(), yield)
}

func (t *Tree) meaning(n Node, yield func(string, int32, int32)) {
	s := t.symbol(n.at)
	if s.comment {
		return
	}
	if t.nodes[n.at].after == n.at+1 {
		if token := n.token(s); token != "" {
			yield(token, n.Start(), n.End())
		}
		return
	}
	at := n.Start()
	gap := func(end int32) { // text that belongs to no child, such as a string's between its escapes
		if at >= end {
			return
		}
		if text := t.text[at:end]; s.literal || strings.Trim(text, " \t\r\n\f\\;") != "" {
			yield(text, at, end)
		}
	}
	for c := range n.Tokens() {
		gap(c.Start())
		t.meaning(c, yield)
		at = c.End()
	}
	gap(n.End())
	if s.name == "block" && !n.Has("{") { // indentation closes it
		yield("}", n.Parent().Start(), n.Parent().End())
	}
}

// token returns a leaf's text in its normal form, or "" if it is layout.
func (n Node) token(s *symbol) string {
	switch s.name {
	case ";":
		if !n.Parent().Is("for_statement") {
			return ""
		}
	case ",":
		if n.trailing() {
			return ""
		}
	case "(", ")":
		if n.Parent().optionalParentheses() {
			return ""
		}
	case "'", "string_start", "string_end":
		return strings.ReplaceAll(n.Text(), "'", `"`)
	case "jsx_text":
		return strings.Join(strings.Fields(n.Text()), " ")
	}
	if n.at == 0 {
		return ""
	}
	return n.Text()
}

// trailing reports whether a comma ends a list that means the same without it.
func (n Node) trailing() bool {
	parent := n.Parent()
	if parent.Is("tuple", "tuple_expression", "expression_list", "pattern_list", "subscript") && !parent.Child(1).OK() {
		return false
	}
	nodes := n.tree.nodes
	for i := n.at + 1; i < nodes[parent.at].after; i = nodes[i].after {
		if next := n.tree.symbol(i); !next.comment {
			return next.name == ")" || next.name == "]" || next.name == "}" || next.name == ">" || next.name == ";"
		}
	}
	return true
}

func (n Node) optionalParentheses() bool {
	switch n.Type() {
	case "parenthesized_expression":
		return n.Parent().Is("return_statement", "assignment", "augmented_assignment", "variable_declarator", "if_statement",
			"elif_clause", "while_statement", "assert_statement", "arrow_function", "pair", "keyword_argument", "argument_list")
	case "formal_parameters":
		return n.Parent().Is("arrow_function")
	}
	return false
}
