package syntax

import "iter"

// Literals yields the nodes that the grammar's Layout calls literals, without those that are a direct part of another.
func (t *Tree) Literals() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := int32(1); int(i) < len(t.nodes); i++ {
			if t.symbol(i).literal && !t.symbol(t.nodes[i].parent).literal && !yield(Node{t, i}) {
				return
			}
		}
	}
}
