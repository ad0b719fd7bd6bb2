package facts

import "sync"

// buffers are the slices that a Builder fills, and that the finished facts do not share. Passing them from one
// Builder to the next saves growing them for every file.
type buffers struct {
	decls []Decl
	spans []declSpans
	exprs []Expr
	lists []ExprID
	uses  []draftUse
	sites []site
}

var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

// release passes the buffers on. The Builder has no further use.
func (b *Builder) release() {
	clear(b.draft.Decls) // They refer to the text.
	spareBuffers.Put(&buffers{b.draft.Decls[:0], b.spans[:0], b.draft.Exprs[:0], b.draft.Lists[:0], b.uses[:0], b.sites[:0]})
	*b = Builder{}
}
