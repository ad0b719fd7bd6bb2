package lang

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// eachPiece visits the parts of a string literal in order: its text, and each node that is computed.
// The pieces of f"/users/{id}" are "/users/" and the node of {id}.
func eachPiece(n syntax.Node, text func(string), computed func(syntax.Node)) {
	whole := n.Text()
	open := strings.IndexAny(whole, "\"'`")
	if open < 0 {
		return
	}
	quotes := 1
	if len(whole) >= open+6 && whole[open+1] == whole[open] && whole[open+2] == whole[open] {
		quotes = 3
	}
	at, end := open+quotes, strings.LastIndexByte(whole, whole[open])+1-quotes
	for c := range n.Children() {
		start := int(c.Start() - n.Start())
		if !isComputed(c) || start < at || start > end {
			continue
		}
		// PHP's "{$id}" and Kotlin's "${id}" leave their marks outside the node.
		text(strings.TrimRight(whole[at:start], "{$"))
		computed(c)
		at = int(c.End() - n.Start())
		if at < end && whole[at] == '}' && whole[start-1] == '{' {
			at++
		}
	}
	if at < end {
		text(whole[at:end])
	}
}

// isComputed tells code inside a string from its text, by the words that all the grammars use for the latter.
func isComputed(part syntax.Node) bool {
	if strings.HasPrefix(part.Type(), "string") { // This is so for nearly all.
		return false
	}
	for _, word := range []string{"string", "escape", "content", "text", "quote", "start", "end"} {
		if strings.Contains(part.Type(), word) {
			return false
		}
	}
	return true
}

// String reads a string literal of the given type, and visits the code inside it.
func (w *Walker) String(n syntax.Node, typ facts.ExprID) facts.ExprID {
	var parts []facts.ExprID
	computes := false
	eachPiece(n, func(text string) {
		if text != "" {
			parts = append(parts, w.Literal(typ, strings.ReplaceAll(text, "\r", "")))
		}
	}, func(part syntax.Node) {
		computes = true
		parts = append(parts, w.interpolated(part))
	})
	switch {
	case computes:
		return w.Join(typ, parts...)
	case parts == nil:
		return w.Literal(typ, "")
	}
	return parts[0]
}

// interpolated returns the value of the code in `{id:>4}` or `${id}`.
func (w *Walker) interpolated(part syntax.Node) facts.ExprID {
	if !strings.Contains(part.Type(), "interpolation") && !strings.Contains(part.Type(), "substitution") {
		return w.Visit(part)
	}
	value := facts.Nothing
	for c := range part.Children() {
		visited := w.Visit(c)
		if value == facts.Nothing && !strings.Contains(c.Type(), "brace") {
			value = visited
		}
	}
	return value
}

// mentionStrings records the file's string literals that may name a file or a symbol.
func mentionStrings(b *facts.Builder, tree *syntax.Tree) {
	for n := range tree.Literals() {
		mentionIncluded(b, n)
		if strings.Contains(n.Text(), "}") {
			QuoteSnippet(b, withoutCode(n), n.Start())
		}
		if text := n.Text(); len(text) > 400 || strings.Contains(text, " ") && !strings.ContainsAny(text, "./") {
			continue
		}
		value := ""
		eachPiece(n, func(text string) { value += text }, func(syntax.Node) { value += facts.Hole })
		b.Mention(value, Span(n))
	}
}

var inclusion = lazy.Regexp(`\{%[-+]?\s*(?:include|extends|import|from|embed)\s+\\?["']([^"'\\]+)`)

// mentionIncluded records the templates that a template in a string names, as "{% include 'cart/row.html' %}" does.
func mentionIncluded(b *facts.Builder, literal syntax.Node) {
	if !strings.Contains(literal.Text(), "{%") {
		return
	}
	for _, match := range inclusion().FindAllStringSubmatch(literal.Text(), -1) {
		b.Mention(match[1], Span(literal))
	}
}
