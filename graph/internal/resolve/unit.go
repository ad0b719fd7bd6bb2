package resolve

import (
	"math"
	"math/bits"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A Unit is a file's facts, filed for lookup.
type Unit struct {
	*facts.File
	Lang *lang.Language
	// Outside marks a prelude: its declarations are not the repository's and get no edges.
	Outside bool

	pathHash       uint64
	heads          []int32 // by the last bits of a key: the first entry of a chain, plus 1
	entries        []entry
	dependencyKeys []uint64 // for each declaration, the key that a reader of its flags, parameters or supertypes depends on
	exports        facts.DeclID
	bodies         func() *bodies
	barrels        []facts.DeclID // the containers with many stars; see Tables
	starHolders    []facts.DeclID // the containers with stars that are parts of a space
	hashing        sync.Once
	hashed         map[uint64]uint64 // see contents
	// These are built on first use, for callers.go.
	callsByName         func() map[string][]facts.ExprID
	membersOfParameters func() map[facts.Expr][]string
}

// An entry files a declaration under a key. Keys that end alike share a chain.
type entry struct {
	key  uint64
	decl facts.DeclID
	next int32
}

// A Ref is a declaration in a file.
type Ref struct {
	Unit *Unit
	ID   facts.DeclID
}

func (r Ref) Decl() *facts.Decl { return &r.Unit.Decls[r.ID] }
func (r Ref) Parent() Ref       { return Ref{r.Unit, r.Decl().Parent} }

// Hash returns a hash of the Ref, for a hashmap.
func (r Ref) Hash() uint64 { return r.Unit.pathHash + uint64(r.ID) }

// NewPrelude returns the unit of a language's standard declarations.
func NewPrelude(f *facts.File, l *lang.Language) *Unit {
	u := NewUnit(f, l, math.MaxInt16)
	u.Outside = true
	return u
}

// NewUnit indexes a file's facts. With barrelStars star imports or more, the file is a barrel: see Tables.
func NewUnit(f *facts.File, l *lang.Language, barrelStars int) *Unit {
	u := &Unit{File: f, Lang: l, pathHash: facts.HashText(f.Path), dependencyKeys: make([]uint64, len(f.Decls))}
	u.bodies = sync.OnceValue(func() *bodies { return newBodies(f) })
	u.callsByName, u.membersOfParameters = sync.OnceValue(u.indexCalls), sync.OnceValue(u.indexMembersOfParameters)
	u.entries = make([]entry, 0, 2*len(f.Decls))
	for id := facts.DeclID(len(f.Decls) - 1); id >= 0; id-- { // backwards, so that chains are in source order
		u.dependencyKeys[id] = lookupKeys(u, id, func(key uint64, _ bool) { u.entries = append(u.entries, entry{key: key, decl: id}) })
		if f.Decls[id].Has(facts.Exports) {
			u.exports = id
		}
	}
	u.heads = make([]int32, 1<<bits.Len(uint(len(u.entries))))
	for i := range u.entries {
		head := u.head(u.entries[i].key)
		u.entries[i].next, *head = *head, int32(i+1)
	}
	u.findBarrels(barrelStars)
	return u
}

// filed appends the declarations under a key. Keys are hashes, so a caller that looks for a name checks it.
func (u *Unit) filed(to []Ref, key uint64) []Ref {
	for at := *u.head(key); at != 0; at = u.entries[at-1].next {
		if u.entries[at-1].key == key {
			to = append(to, Ref{u, u.entries[at-1].decl})
		}
	}
	return to
}

// head returns the start of the chain for a key. The number of chains is a power of two.
func (u *Unit) head(key uint64) *int32 { return &u.heads[key&uint64(len(u.heads)-1)] }

// Ref returns one of the file's declarations. The file itself is number 0.
func (u *Unit) Ref(id facts.DeclID) Ref { return Ref{u, id} }

// HasExportList reports whether importers see only what the file exports, as in JavaScript, and not all that it declares.
func (u *Unit) HasExportList() bool { return u.exports != 0 }
