package resolve

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// bodies are what only framework packs read of another file: what its declarations do, and how their values are written.
// An edit of a body changes only these, so it relinks no other file unless a pack has looked there.
type bodies struct {
	rows    [][]facts.Use  // the uses of each owner; the first row is empty
	rowOf   []int32        // by owner
	members []facts.DeclID // in the order of their parents
	starts  []int32        // by parent, with one more: where its members start
	written func() facts.Hasher
}

func newBodies(f *facts.File) *bodies {
	b := &bodies{rows: [][]facts.Use{nil}, rowOf: make([]int32, len(f.Decls))}
	b.written = sync.OnceValue(func() facts.Hasher { return facts.NewWrittenHasher(f) })
	for start, end := 0, 0; start < len(f.Uses); start = end {
		owner := f.Uses[start].Owner
		for end < len(f.Uses) && f.Uses[end].Owner == owner {
			end++
		}
		if row := b.rowOf[owner]; row == 0 { // Most functions have their uses in one row, which needs no copy.
			b.rowOf[owner] = int32(len(b.rows))
			b.rows = append(b.rows, f.Uses[start:end:end])
		} else {
			b.rows[row] = append(b.rows[row], f.Uses[start:end]...)
		}
	}
	b.sortMembers(f.Decls)
	return b
}

// sortMembers groups declarations by parent. It counts where each group ends, and then fills the groups from their ends.
func (b *bodies) sortMembers(decls []facts.Decl) {
	b.members, b.starts = make([]facts.DeclID, len(decls)-1), make([]int32, len(decls)+1)
	for id := 1; id < len(decls); id++ {
		b.starts[decls[id].Parent]++
	}
	for parent := range decls {
		b.starts[parent+1] += b.starts[parent]
	}
	for id := len(decls) - 1; id > 0; id-- {
		start := &b.starts[decls[id].Parent]
		*start--
		b.members[*start] = facts.DeclID(id)
	}
}

func bodyKey(ref Ref) uint64 { return facts.Mix(facts.Mix(7, ref.Unit.pathHash), ref.Decl().Key) }

// Body returns what a declaration holds: its uses, those of its function literals too, and its members.
func (u *Unit) Body(id facts.DeclID) (uses []facts.Use, members []facts.DeclID) {
	b := u.bodies()
	return b.rows[b.rowOf[id]], slices.Clip(b.members[b.starts[id]:b.starts[id+1]])
}

// Fingerprint returns a hash of an expression as it was written.
func (u *Unit) Fingerprint(id facts.ExprID) uint64 { return u.bodies().written().Of(id) }
