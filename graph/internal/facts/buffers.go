package facts

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
)

// buffers are the slices and tables that a Builder fills, and that the finished facts do not share. Passing them from
// one Builder to the next saves growing them for every file.
type buffers struct {
	draft    File
	names    hashmap.Map[string, int32] // the indexes of draft.Names
	spans    []declSpans                // beside draft.Decls
	values   [][]ExprID                 // beside draft.Decls: what is assigned to a variable or returned by a function
	uses     []draftUse
	words    []draftWord
	texts    []draftText
	imports  []draftImport
	skips    []Span
	merged   hashmap.Map[member, DeclID]
	plain    hashmap.Map[int32, ExprID] // by name, the Builtin that has no arguments
	scopes   []scope
	sites    []site
	bindings hashmap.Map[scopedName, []binding]
	assigns  []assignment

	// These are for Finish.
	lines     lineTable
	copier    copier
	namesakes hashmap.Map[uint64, uint64]
	owners    []owner
}

var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

// release passes the buffers on. The Builder has no further use.
func (b *Builder) release() {
	b.draft = File{Decls: emptied(b.draft.Decls), Exprs: b.draft.Exprs[:0], Lists: b.draft.Lists[:0], Names: emptied(b.draft.Names)}
	b.spans, b.values = b.spans[:0], emptied(b.values)
	b.uses, b.words, b.skips = b.uses[:0], b.words[:0], b.skips[:0]
	b.texts, b.imports = emptied(b.texts), emptied(b.imports)
	b.scopes, b.sites, b.assigns = b.scopes[:0], b.sites[:0], b.assigns[:0]
	b.names.Reset()
	b.merged.Reset()
	b.plain.Reset()
	b.bindings.Reset()
	b.namesakes.Reset()
	b.copier.reset()
	spareBuffers.Put(b.buffers)
	*b = Builder{}
}

// emptied returns a slice for reuse whose old items keep nothing alive, such as the text of their file.
func emptied[T any](items []T) []T {
	clear(items)
	return items[:0]
}

// zeroed returns a slice for reuse with so many items, all zero.
func zeroed[T any](items []T, count int) []T {
	items = slices.Grow(items[:0], count)[:count]
	clear(items)
	return items
}
