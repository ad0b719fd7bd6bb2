package index

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// An inbox holds the edges into one slot, turned round for walks towards the dependents. It has no positions,
// so it outlives edits that only move code. It is filled on first use.
type inbox struct {
	once    sync.Once
	filled  atomic.Bool // cheaper to ask than once
	starts  []int32     // by declaration, or by guess
	arcs    []arc
	others  []target
	guesses []uint32 // of a guess slot: the keys, sorted
	keys    []uint32 // of a file: those by which edges may mean its declarations
	roles   []role   // of a file: by declaration
}

type arc struct {
	from  Node
	other int32 // indexes the inbox's others
	kind  link.Kind
	flags link.Flags
}

// A role is what walks need to know of a declaration, packed close.
type role struct {
	parent   facts.DeclID
	keys     int32 // where its own start in the inbox's
	keyCount uint8
	kind     facts.Kind
	flags    facts.Flags
}

func (r role) visible() bool { return r.kind <= facts.Variable && r.flags&facts.Hidden == 0 }

func (g *Graph) inbox(at slot) *inbox {
	in := g.inboxes[at]
	if !in.filled.Load() {
		in.fillOnce(g, at)
	}
	return in
}

func (in *inbox) fillOnce(g *Graph, at slot) {
	in.once.Do(func() { in.fill(g, at) })
	in.filled.Store(true)
}

func (g *Graph) role(n Node) role { return g.inbox(n.slot).roles[n.decl] }

// arcs returns the edges into a declaration or guess.
func (g *Graph) arcs(n Node) []arc {
	in := g.inbox(n.slot)
	return in.arcs[in.starts[n.decl]:in.starts[n.decl+1]]
}

// other returns the third declaration of an edge into n.
func (g *Graph) other(n Node, a arc) Node { return g.node(g.inbox(n.slot).others[a.other]) }

// guesses visits the nodes of the guesses that may mean a declaration.
func (g *Graph) guesses(n Node, visit func(guess Node)) {
	in := g.inbox(n.slot)
	for _, key := range in.keys[in.roles[n.decl].keys:][:in.roles[n.decl].keyCount] {
		if i, ok := slices.BinarySearch(g.inbox(keySlot(key)).guesses, key); ok {
			visit(Node{keySlot(key), facts.DeclID(i)})
		}
	}
}

type placedArc struct {
	arc
	to facts.DeclID
}

var staging = sync.Pool{New: func() any { return new([]placedArc) }}

func (in *inbox) fill(g *Graph, at slot) {
	place, size := in.prepare(g, at)
	staged := staging.Get().(*[]placedArc)
	all := (*staged)[:0]
	in.starts = make([]int32, size+2)
	for _, from := range g.sources[at] {
		var last placedArc
		edges := g.links[from].into(at)
		for i := range edges {
			e := &edges[i]
			next := placedArc{arc{Node{from, e.from}, 0, e.kind, e.flags}, last.to}
			if i == 0 || e.to.key != edges[i-1].to.key {
				next.to = place(e.to.key)
			}
			if hasOther(e.kind) && e.kind != link.ImportsName {
				next.other, in.others = int32(len(in.others)), append(in.others, e.other)
			}
			if next != last && e.kind != link.ImportsName {
				all = append(all, next)
				in.starts[next.to+2]++
			}
			last = next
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
	*staged = all
	staging.Put(staged)
}

// prepare returns the number of nodes in the slot, and how to find one by its key.
func (in *inbox) prepare(g *Graph, at slot) (place func(uint32) facts.DeclID, size int) {
	if at < keySlots {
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
	in.roles = make([]role, len(decls))
	for id := range decls {
		d := &decls[id]
		keys := f.edgeKeys(facts.DeclID(id))
		in.roles[id] = role{d.Parent, int32(len(in.keys)), uint8(min(len(keys), math.MaxUint8)), d.Kind, d.Flags}
		in.keys = append(in.keys, keys...)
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
	bases []int32 // by slot: where its stops start in ids, or 0 before the first is met
	ids   []int32 // 0 for none, else the number plus 1
	stops []stop
}

func (m *numbering) reset(g *Graph) {
	m.g, m.bases, m.ids, m.stops = g, zeroed(m.bases, len(g.files)), append(m.ids[:0], 0), m.stops[:0]
}

// number returns a stop's number, and whether it is new.
func (m *numbering) number(s stop) (int32, bool) {
	if m.bases[s.slot] == 0 {
		m.bases[s.slot] = int32(len(m.ids))
		m.ids = append(m.ids, make([]int32, 2*len(m.g.inbox(s.slot).starts))...)
	}
	at := m.bases[s.slot] + 2*int32(s.decl)
	if s.dispatch {
		at++
	}
	if m.ids[at] != 0 {
		return m.ids[at] - 1, false
	}
	m.stops = append(m.stops, s)
	m.ids[at] = int32(len(m.stops))
	return m.ids[at] - 1, true
}

// find returns a declaration's number, or -1.
func (m *numbering) find(n Node) int32 {
	if m.bases[n.slot] == 0 {
		return -1
	}
	return m.ids[m.bases[n.slot]+2*int32(n.decl)] - 1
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
