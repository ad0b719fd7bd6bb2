package index

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// An inbox holds the edges into one slot, turned round for walks towards the dependents. It has no positions,
// so it outlives edits that only move code. It is filled on first use.
type inbox struct {
	once    sync.Once
	starts  []int32 // by declaration, or by guess
	arcs    []arc
	guesses []uint32   // of a guess slot: the keys, sorted
	guessed [][]uint32 // of a file: by declaration, the guesses that may mean it
	roles   []role     // of a file: by declaration
}

type arc struct {
	from  Node
	other target
	kind  link.Kind
	flags link.Flags
}

// A role is what walks need to know of a declaration, packed close.
type role struct {
	parent facts.DeclID
	kind   facts.Kind
	flags  facts.Flags
}

func (r role) visible() bool { return r.kind <= facts.Variable && r.flags&facts.Hidden == 0 }

func (g *Graph) inbox(at slot) *inbox {
	in := g.inboxes[at]
	in.once.Do(func() { in.fill(g, at) })
	return in
}

func (g *Graph) role(n Node) role { return g.inbox(n.slot).roles[n.decl] }

// arcs returns the edges into a declaration or guess.
func (g *Graph) arcs(n Node) []arc {
	in := g.inbox(n.slot)
	return in.arcs[in.starts[n.decl]:in.starts[n.decl+1]]
}

// guesses visits the nodes of the guesses that may mean a declaration.
func (g *Graph) guesses(n Node, visit func(guess Node)) {
	for _, key := range g.inbox(n.slot).guessed[n.decl] {
		if i, ok := slices.BinarySearch(g.inbox(guessSlot(key)).guesses, key); ok {
			visit(Node{guessSlot(key), facts.DeclID(i)})
		}
	}
}

func (in *inbox) fill(g *Graph, at slot) {
	place, size := in.prepare(g, at)
	type placed struct {
		arc
		to facts.DeclID
	}
	var all []placed
	in.starts = make([]int32, size+2)
	for _, from := range g.sources[at] {
		var last placed
		lastKey, first := uint32(0), true
		for _, e := range g.links[from].into(at) {
			next := placed{arc{Node{from, e.from}, e.other, e.kind, e.flags}, last.to}
			if first || e.to.key != lastKey {
				next.to = place(e.to.key)
			}
			if next != last && e.kind != link.ImportsName {
				all = append(all, next)
				in.starts[next.to+2]++
			}
			last, lastKey, first = next, e.to.key, false
		}
	}
	for i := 1; i < len(in.starts); i++ {
		in.starts[i] += in.starts[i-1]
	}
	in.arcs = make([]arc, len(all))
	for _, p := range all {
		in.arcs[in.starts[p.to+1]] = p.arc
		in.starts[p.to+1]++
	}
}

// prepare returns the number of nodes in the slot, and how to find one by its key.
func (in *inbox) prepare(g *Graph, at slot) (place func(uint32) facts.DeclID, size int) {
	if at < guessSlots {
		for _, from := range g.sources[at] {
			for _, e := range g.links[from].into(at) {
				in.guesses = append(in.guesses, e.to.key)
			}
		}
		slices.Sort(in.guesses)
		in.guesses = slices.Clone(slices.Compact(in.guesses))
		return func(key uint32) facts.DeclID {
			i, _ := slices.BinarySearch(in.guesses, key)
			return facts.DeclID(i)
		}, len(in.guesses)
	}
	f := g.files[at]
	decls := f.outline().Decls
	in.guessed, in.roles = make([][]uint32, len(decls)), make([]role, len(decls))
	for id := range decls {
		d := &decls[id]
		in.guessed[id], in.roles[id] = link.GuessKeys(f.lang, d), role{d.Parent, d.Kind, d.Flags}
	}
	return func(key uint32) facts.DeclID { return f.byKey()[key] }, len(decls)
}

// A stop is a place in a walk: a declaration itself, or its dispatch, which is the calls that name a method and
// may run an override of it.
type stop struct {
	Node
	dispatch bool
}

// numbering gives the stops of one walk dense numbers, in the order in which they are met.
type numbering struct {
	g     *Graph
	ids   [][]int32 // by slot and declaration; 0 for none, else the number plus 1
	stops []stop
}

func newNumbering(g *Graph) numbering { return numbering{g: g, ids: make([][]int32, len(g.files))} }

func (s stop) index() int {
	if s.dispatch {
		return 2*int(s.decl) + 1
	}
	return 2 * int(s.decl)
}

// number returns a stop's number, and whether it is new.
func (m *numbering) number(s stop) (int32, bool) {
	if m.ids[s.slot] == nil {
		m.ids[s.slot] = make([]int32, 2*len(m.g.inbox(s.slot).starts))
	}
	id := &m.ids[s.slot][s.index()]
	if *id != 0 {
		return *id - 1, false
	}
	m.stops = append(m.stops, s)
	*id = int32(len(m.stops))
	return *id - 1, true
}

// find returns a declaration's number, or -1.
func (m *numbering) find(n Node) int32 {
	if m.ids[n.slot] == nil {
		return -1
	}
	return m.ids[n.slot][2*n.decl] - 1
}

// withParts returns the nodes and the declarations that are hidden parts of them, such as a class's fields.
func (g *Graph) withParts(nodes []Node) []Node {
	all := slices.Clone(nodes)
	for _, n := range nodes {
		roles := g.inbox(n.slot).roles
		for id := n.decl + 1; int(id) < len(roles) && roles[id].parent >= n.decl; id++ {
			if r := roles[id]; !r.visible() && (r.kind <= facts.Field || r.kind == facts.Suite) && g.shown(Node{n.slot, id}) == n {
				all = append(all, Node{n.slot, id})
			}
		}
	}
	return all
}
