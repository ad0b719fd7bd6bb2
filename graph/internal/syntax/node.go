package syntax

import (
	"iter"
	"slices"
	"strings"
)

// A Node is a place in a Tree. The zero Node stands for an absent one and answers every method, so that
// n.Field("a").Field("b").Text() is safe on broken source.
type Node struct {
	tree *Tree
	at   int32
}

var errorSymbol = symbol{name: "ERROR", named: true, hash: 1}

func (t *Tree) symbol(at int32) *symbol {
	if s := int(t.nodes[at].symbol); s < len(t.grammar.symbols) {
		return &t.grammar.symbols[s]
	}
	return &errorSymbol
}

// OK reports whether the node exists.
func (n Node) OK() bool { return n.tree != nil }

// Type returns the grammar's name for the node; for a keyword or punctuation, its text.
func (n Node) Type() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.symbol(n.at).name
}

// Is reports whether the node has one of the types.
func (n Node) Is(types ...string) bool { return slices.Contains(types, n.Type()) }

// Named reports whether the node is neither a keyword, punctuation nor a comment.
func (n Node) Named() bool {
	return n.tree != nil && n.tree.symbol(n.at).named && !n.tree.symbol(n.at).comment
}

// Start returns the offset of the node's first byte.
func (n Node) Start() int32 {
	if n.tree == nil {
		return 0
	}
	return n.tree.nodes[n.at].start
}

// End returns the offset after the node's last byte.
func (n Node) End() int32 {
	if n.tree == nil {
		return 0
	}
	return n.tree.nodes[n.at].end
}

// Text returns the node's source.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.text[n.Start():n.End()]
}

// Role returns the name of the parent's field that holds the node, or "".
func (n Node) Role() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.grammar.fields[n.tree.nodes[n.at].field]
}

// Parent returns the node that contains this one.
func (n Node) Parent() Node {
	if n.tree == nil || n.at == 0 {
		return Node{}
	}
	return Node{n.tree, n.tree.nodes[n.at].parent}
}

// Tokens yields every child, keywords, punctuation and comments included.
func (n Node) Tokens() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.tree == nil {
			return
		}
		nodes := n.tree.nodes
		for i := n.at + 1; i < nodes[n.at].after && yield(Node{n.tree, i}); i = nodes[i].after {
		}
	}
}

// Children yields the named children.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for c := range n.Tokens() {
			if c.Named() && !yield(c) {
				return
			}
		}
	}
}

// Fields yields the children in the named field.
func (n Node) Fields(name string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for c := range n.Tokens() {
			if c.Role() == name && !c.tree.symbol(c.at).comment && !yield(c) {
				return
			}
		}
	}
}

// Field returns the first child in the named field.
func (n Node) Field(name string) Node {
	if n.tree == nil {
		return Node{}
	}
	nodes, fields := n.tree.nodes, n.tree.grammar.fields
	for i, end := n.at+1, nodes[n.at].after; i < end; i = nodes[i].after {
		if fields[nodes[i].field] == name && !n.tree.symbol(i).comment {
			return Node{n.tree, i}
		}
	}
	return Node{}
}

// Find returns the first child, named or not, of one of the types.
func (n Node) Find(types ...string) Node {
	for c := range n.Tokens() {
		if c.Is(types...) {
			return c
		}
	}
	return Node{}
}

// Has reports whether the node has a child of one of the types.
func (n Node) Has(types ...string) bool { return n.Find(types...).OK() }

// Child returns the i-th named child.
func (n Node) Child(i int) Node {
	for c := range n.Children() {
		if i == 0 {
			return c
		}
		i--
	}
	return Node{}
}

// Last returns the last named child.
func (n Node) Last() (last Node) {
	for last = range n.Children() {
	}
	return last
}

// Next returns the following named sibling.
func (n Node) Next() Node {
	next := n.NextToken()
	for next.OK() && !next.Named() {
		next = next.NextToken()
	}
	return next
}

// NextToken returns the following sibling that is no comment, named or not.
func (n Node) NextToken() Node {
	parent := n.Parent()
	if !parent.OK() {
		return Node{}
	}
	nodes := n.tree.nodes
	for i := nodes[n.at].after; i < nodes[parent.at].after; i = nodes[i].after {
		if !n.tree.symbol(i).comment {
			return Node{n.tree, i}
		}
	}
	return Node{}
}

// StartsLine reports whether only white space stands before the node on its line.
func (n Node) StartsLine() bool {
	return n.OK() && strings.HasSuffix(strings.TrimRight(n.tree.text[:n.Start()], " \t"), "\n")
}

// Broken reports whether the grammar had to skip or invent a token within the node.
func (n Node) Broken() bool {
	if n.tree == nil || !n.tree.HasError {
		return false
	}
	for i := n.at; i < n.tree.nodes[n.at].after; i++ {
		if n.tree.symbol(i) == &errorSymbol || (Node{n.tree, i}).missing() {
			return true
		}
	}
	return false
}

// Errors yields, in order, the innermost places within the node where the grammar skipped or invented tokens.
func (n Node) Errors(yield func(Node) bool) {
	if n.tree == nil || !n.tree.HasError {
		return
	}
	var last Node
	for i := n.at; i < n.tree.nodes[n.at].after; i++ {
		here := Node{n.tree, i}
		if n.tree.symbol(i) != &errorSymbol && !here.missing() {
			continue
		}
		if last.OK() && i >= n.tree.nodes[last.at].after && !yield(last) {
			return
		}
		last = here
	}
	if last.OK() {
		yield(last)
	}
}

// WholeErrors is Errors for the outermost places.
func (n Node) WholeErrors(yield func(Node) bool) {
	if n.tree == nil || !n.tree.HasError {
		return
	}
	for i := n.at; i < n.tree.nodes[n.at].after; i++ {
		here := Node{n.tree, i}
		if n.tree.symbol(i) != &errorSymbol && !here.missing() {
			continue
		}
		if !yield(here) {
			return
		}
		i = n.tree.nodes[i].after - 1
	}
}

// missing reports whether the node is punctuation or a keyword that the grammar invented.
func (n Node) missing() bool {
	return n.tree.HasError && n.Start() == n.End() && !n.tree.symbol(n.at).named
}

// Or returns the node, or other if it is absent.
func (n Node) Or(other Node) Node {
	if n.tree == nil {
		return other
	}
	return n
}

// String shows the named nodes with their fields, and the text of the leaves.
func (n Node) String() string {
	var parts []string
	for c := range n.Children() {
		if role := c.Role(); role != "" {
			parts = append(parts, role+":"+c.String())
		} else {
			parts = append(parts, c.String())
		}
	}
	if parts == nil {
		parts = []string{"`" + n.Text() + "`"}
	}
	return "(" + n.Type() + " " + strings.Join(parts, " ") + ")"
}
