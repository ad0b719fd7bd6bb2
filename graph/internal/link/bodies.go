package link

import (
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// bodies are what only framework packs read of another file: what its declarations do, and how their values are written.
// An edit of a body changes only these, so it relinks no other file unless a pack has looked there.
type bodies struct {
	uses    [][]facts.Use    // by owner
	members [][]facts.DeclID // by parent
	written func() facts.Hasher
}

func newBodies(f *facts.File) *bodies {
	b := &bodies{uses: make([][]facts.Use, len(f.Decls)), members: make([][]facts.DeclID, len(f.Decls))}
	b.written = sync.OnceValue(func() facts.Hasher { return facts.NewWrittenHasher(f) })
	for start, end := 0, 0; start < len(f.Uses); start = end {
		owner := f.Uses[start].Owner
		for end < len(f.Uses) && f.Uses[end].Owner == owner {
			end++
		}
		if b.uses[owner] == nil { // Most functions have their uses in one row, which needs no copy.
			b.uses[owner] = f.Uses[start:end:end]
		} else {
			b.uses[owner] = append(b.uses[owner], f.Uses[start:end]...)
		}
	}
	for id := 1; id < len(f.Decls); id++ {
		b.members[f.Decls[id].Parent] = append(b.members[f.Decls[id].Parent], facts.DeclID(id))
	}
	return b
}

func bodyKey(ref Ref) uint64 { return facts.Mix(facts.Mix(7, ref.Unit.pathHash), ref.decl().Key) }

// ChangedBodies is Changed for the keys that Tracer.Body reads.
func ChangedBodies(before, after *Unit) []uint64 {
	return differing(before.bodyHashes(), after.bodyHashes())
}

func (u *Unit) bodyHashes() map[uint64]uint64 {
	if u == nil {
		return nil
	}
	written := facts.NewWrittenHasher(u.File)
	sums := make([]uint64, len(u.Decls))
	for _, use := range u.Uses {
		sums[use.Owner] = facts.Mix(sums[use.Owner]+uint64(use.Kind), written.Of(use.Expr)+u.Decls[use.Closure].Key)
	}
	hashes := make(map[uint64]uint64, len(u.Decls))
	for id := len(u.Decls) - 1; id >= 0; id-- { // Members come after their parent, whose hash covers them.
		d := &u.Decls[id]
		sum := facts.Mix(sums[id], written.Of(d.Type, d.Value))
		if d.Kind.OwnsUses() {
			hashes[bodyKey(Ref{u, facts.DeclID(id)})] = sum
			sum = 0
		}
		sums[d.Parent] = facts.Mix(sums[d.Parent]+d.Key, sum+hashFlags(d.Flags))
	}
	return hashes
}
