package index

import (
	"iter"
	"sync"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// An incoming holds the edges into one file or bucket, reversed for walks towards the dependents. For example,
// if main calls save, the edge is stored with main's file, and this is how a walk gets from save to main.
//
// It has no positions, so it outlives edits that only move code. It is filled on first use.
type incoming struct {
	mu     sync.Mutex
	filled atomic.Bool
	starts []int32 // by node: where its edges start
	edges  []InEdge
	others []Target
	names  []uint64                // of a bucket: its keys, sorted
	places map[uint64]facts.DeclID // of a bucket: where each is among the names
	decls  []DeclInfo              // of a file

	// keys are the NameKeys of a file's declarations, and keyStarts says where those of each start. Both are nil if there are none.
	keys      []uint64
	keyStarts []int32

	hasBundles bool
	leaders    map[facts.DeclID]Target   // see Leader
	groups     map[facts.DeclID][]Target // see Group
}

// An InEdge is an edge as its target sees it.
type InEdge struct {
	From    Node
	other   int32 // indexes the incoming's others, or is the number of a bundle
	Kind    link.Kind
	Flags   link.Flags
	Origin  link.Origin
	bundled bool
}

// Possible reports whether the edge is a guess.
func (e InEdge) Possible() bool { return e.Flags&link.Possible != 0 }

// Dispatches reports whether a use of a method may mean an override of it. `shape.area()` may, `super.area()` not.
func Dispatches(kind link.Kind, flags link.Flags) bool {
	return link.Dispatching.Has(kind) && flags&link.Exact == 0
}

// A DeclInfo is what walks need to know of a declaration, packed close. A walk of a huge graph meets more files than
// the budget holds outlines of, so it should not ask for the Decl at every step.
type DeclInfo struct {
	Flags    facts.Flags
	NameHash uint64
	Parent   facts.DeclID
	Kind     facts.Kind
}

// Has reports whether the declaration has any of the flags.
func (d DeclInfo) Has(flags facts.Flags) bool { return d.Flags&flags != 0 }

// Visible reports whether users see the declaration as a symbol.
func (d DeclInfo) Visible() bool { return d.Kind.Listed() && !d.Has(facts.Hidden) }

// Info describes a declaration.
func (g *Graph) Info(n Node) DeclInfo { return g.incomingOf(n.File).decls[n.Decl] }

// Infos describes all declarations of a file.
func (g *Graph) Infos(id FileID) []DeclInfo { return g.incomingOf(id).decls }

// NodeCount returns the number of declarations in a file, or of names in a bucket.
func (g *Graph) NodeCount(id FileID) int {
	if id.IsBucket() {
		return len(g.incomingOf(id).names)
	}
	return g.At(id).DeclCount()
}

// IncomingBundled is Incoming with a bundled edge there only once, from its first sender. It is for a walk that passes each
// bundle once, or that asks only whether there is an edge of some kind.
func (g *Graph) IncomingBundled(n Node) []InEdge {
	in := g.incomingOf(n.File)
	return in.edges[in.starts[n.Decl]:in.starts[n.Decl+1]]
}

// Other returns the third declaration of an edge into n.
func (g *Graph) Other(n Node, e InEdge) Node { return g.Resolve(g.incomingOf(n.File).others[e.other]) }

// Names yields the nodes of the names that may mean a declaration, if any edge leads to them.
func (g *Graph) Names(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for _, key := range g.nameKeys(n) {
			if name, used := g.Named(key); used && !yield(name) {
				return
			}
		}
	}
}

func (g *Graph) nameKeys(n Node) []uint64 {
	if n.Decl == 0 { // A file's are known without its declarations.
		return g.At(n.File).NameKeys(0)
	}
	in := g.incomingOf(n.File)
	if in.keys == nil {
		return nil
	}
	return in.keys[in.keyStarts[n.Decl]:in.keyStarts[n.Decl+1]]
}

// unfilledIncomingOf returns a file's incoming, which may be yet to fill.
func (g *Graph) unfilledIncomingOf(id FileID) *incoming {
	if g.incoming[id].Load() == nil {
		g.incoming[id].CompareAndSwap(nil, new(incoming))
	}
	return g.incoming[id].Load()
}

// filledIncomingOf returns a file's incoming if that costs nothing, and else nil.
func (g *Graph) filledIncomingOf(id FileID) *incoming {
	if in := g.incoming[id].Load(); in != nil && in.filled.Load() {
		return in
	}
	return nil
}

func (g *Graph) incomingOf(id FileID) *incoming {
	if in := g.filledIncomingOf(id); in != nil {
		return in
	}
	in := g.unfilledIncomingOf(id)
	in.fill(g, id, stored.SectionsInto(g.Graph, id))
	return in
}

// Named returns the node of a name by its key, if any edge leads to it.
func (g *Graph) Named(key uint64) (Node, bool) {
	bucket := stored.NameTarget(key).File
	place, used := g.incomingOf(bucket).places[key]
	return Node{bucket, place}, used
}

// trimIncoming forgets the reversed edges of a new graph if they have outgrown the budget. A walk may need them all, so
// this is done between walks and not during one.
func (g *Graph) trimIncoming() {
	if g.incomingBytes.Load() <= int64(g.World().Limits().DecodedBytes/2) || !g.IsHuge() {
		return
	}
	g.incomingBytes = new(atomic.Int64)
	for id := range g.incoming {
		g.incoming[id].Store(nil)
	}
}
