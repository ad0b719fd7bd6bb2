package lang

import (
	"iter"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// Indexed yields the named children of n with their positions.
func Indexed(n syntax.Node) iter.Seq2[int, syntax.Node] {
	return slices.All(slices.Collect(n.Children()))
}
