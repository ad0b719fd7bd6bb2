package index

import (
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Reach says how tests get to a function.
type Reach uint8

// The kinds of reach, weakest first.
const (
	ReachNone Reach = iota
	ReachPossible
	ReachIndirect
	ReachDirect
)

// A cone is all that may run before some declarations do, and the routes between those stops.
//
// A route from a dispatch or a guess to a method has a gate: the method's class. It is open only for a test that also
// gets to the class, by constructing it or a subclass. That keeps one call of an interface from reaching every
// implementation.
type cone struct {
	numbering
	starts []int32 // by number: the routes into each stop
	routes []route
	order  []int32 // those before a stop come first, cycles aside
}

type route struct {
	from, gate int32 // gate is -1 for none
	possible   bool
	loads      bool // it is taken merely by loading a file
}

// runners visits what may make a stop run.
func (g *Graph) runners(at stop, visit func(from stop, gate Node, r route)) {
	for _, a := range g.arcs(at.Node) {
		switch {
		case a.kind == implements && at.dispatch:
			visit(stop{g.node(a.other), true}, Node{}, route{})
		case a.kind == implements:
			visit(stop{g.node(a.other), true}, a.from, route{})
		case at.dispatch && (!dispatches(a.kind, a.flags) || a.kind == link.Runs), a.kind == link.Mentions, a.kind == link.Overrides:
		case a.kind == link.PartOf:
			visit(stop{Node: g.node(a.other)}, Node{}, route{})
		default:
			visit(stop{Node: a.from}, Node{}, route{possible: a.flags&link.Possible != 0, loads: a.kind == link.Loads})
		}
	}
	if at.dispatch || at.slot < guessSlots {
		return
	}
	gate := Node{at.slot, g.role(at.Node).parent}
	if g.role(gate).kind == facts.Extension && len(g.arcs(gate)) == 0 || g.role(at.Node).flags&facts.Receives != 0 {
		gate = Node{} // it extends a library's type, which anyone may have
	}
	g.guesses(at.Node, func(guess Node) { visit(stop{Node: guess}, gate, route{possible: true}) })
}

func (g *Graph) cone(seeds []Node) *cone {
	c := &cone{numbering: newNumbering(g), starts: []int32{0}}
	for _, n := range seeds {
		c.number(stop{Node: n})
	}
	add := func(from stop, gate Node, r route) {
		r.gate = -1
		r.from, _ = c.number(from)
		if gate != (Node{}) {
			r.gate, _ = c.number(stop{Node: gate})
		}
		c.routes = append(c.routes, r)
	}
	for i := 0; i < len(c.stops); i++ {
		g.runners(c.stops[i], add)
		c.starts = append(c.starts, int32(len(c.routes)))
	}
	c.sort()
	return c
}

func (c *cone) into(id int32) []route { return c.routes[c.starts[id]:c.starts[id+1]] }

// sort finds the order by a depth-first walk, without recursion, since a chain of calls can be any length.
func (c *cone) sort() {
	next := slices.Clone(c.starts)
	seen := make([]bool, len(c.stops))
	c.order = make([]int32, 0, len(c.stops))
	var stack []int32
	for root := range seen {
		if !seen[root] {
			seen[root], stack = true, append(stack, int32(root))
		}
		for len(stack) > 0 {
			id := stack[len(stack)-1]
			if next[id] == c.starts[id+1] {
				c.order, stack = append(c.order, id), stack[:len(stack)-1]
			} else if r := c.routes[next[id]]; r.gate >= 0 && !seen[r.gate] {
				seen[r.gate], stack = true, append(stack, r.gate)
			} else if next[id]++; !seen[r.from] {
				seen[r.from], stack = true, append(stack, r.from)
			}
		}
	}
}

// tests returns the numbers of the tests in the cone.
func (c *cone) tests() []int32 {
	var tests []int32
	for id, at := range c.stops {
		if at.slot >= guessSlots && !at.dispatch && c.g.role(at.Node).kind == facts.Test {
			tests = append(tests, int32(id))
		}
	}
	return tests
}

// flow carries bits along the routes until nothing changes. Each stop has width words of them. A gate passes only the
// bits that it has itself, a guess only those in guessed, and loading only those in loaded.
func (c *cone) flow(bits []uint64, width int, guessed, loaded uint64) {
	changed := make([]int32, len(c.stops)) // the last pass in which a stop gained bits
	for id := range changed {
		if slices.ContainsFunc(bits[id*width:(id+1)*width], func(word uint64) bool { return word != 0 }) {
			changed[id] = 1
		}
	}
	for pass, again := int32(1), true; again; pass++ {
		again = false
		since := max(1, pass-1)
		for _, id := range c.order {
			to, gained := bits[int(id)*width:][:width], uint64(0)
			for _, r := range c.into(id) {
				if changed[r.from] < since && (r.gate < 0 || changed[r.gate] < since) {
					continue
				}
				from, mask := bits[int(r.from)*width:][:width], ^uint64(0)
				gate := from
				if r.gate >= 0 {
					gate = bits[int(r.gate)*width:][:width]
				}
				if r.possible {
					mask = guessed
				}
				if r.loads {
					mask &= loaded
				}
				for i, word := range to {
					more := from[i] & gate[i] & mask &^ word
					to[i], gained = word|more, gained|more
				}
			}
			if gained != 0 {
				changed[id], again = pass, true
			}
		}
	}
}

// reaches holds how the whole suite gets to each stop of a cone.
type reaches struct {
	*cone
	bits []uint64
}

const (
	somehow = 1 << iota
	surely
)

func (c *cone) reaches() *reaches {
	r := &reaches{c, make([]uint64, len(c.stops))}
	for _, id := range c.tests() {
		r.bits[id] = somehow | surely
	}
	c.flow(r.bits, 1, somehow, somehow|surely)
	return r
}

func (r *reaches) of(n Node) Reach {
	switch id := r.find(n); {
	case id < 0 || r.bits[id] == 0:
		return ReachNone
	case r.bits[id]&surely == 0:
		return ReachPossible
	case r.g.calledByTest(n):
		return ReachDirect
	}
	return ReachIndirect
}

func (g *Graph) calledByTest(n Node) bool {
	return slices.ContainsFunc(g.arcs(n), func(a arc) bool {
		return a.kind <= link.Implies && a.flags&link.Possible == 0 && g.decl(a.from).Kind == facts.Test
	})
}

// nearby bounds the search for an easy answer in Reach.
const nearby = 200

// Reach returns how tests get to one declaration.
func (g *Graph) Reach(n Node) Reach {
	if g.calledByTest(n) {
		return ReachDirect
	}
	queue, found := []Node{n}, false
	for i := 0; i < len(queue) && i < nearby && !found; i++ {
		for _, a := range g.arcs(queue[i]) {
			if a.kind <= link.References && a.flags&link.Possible == 0 && len(queue) < nearby && !slices.Contains(queue, a.from) {
				queue, found = append(queue, a.from), found || g.decl(a.from).Kind == facts.Test
			}
		}
	}
	if found {
		return ReachIndirect
	}
	return g.cone([]Node{n}).reaches().of(n)
}

// Reaches returns Reach for all declarations, found in one pass.
func (g *Graph) Reaches() func(Node) Reach {
	g.shape.once.Do(func() {
		_ = parallel(context.Background(), len(g.files), func(at int) error { // the work returns no error
			if at < guessSlots || g.files[at] != nil {
				g.inbox(slot(at))
			}
			return nil
		})
		var all []Node
		for at := range g.all() {
			for id, r := range g.inbox(at).roles {
				if r.visible() {
					all = append(all, Node{at, facts.DeclID(id)})
				}
			}
		}
		g.shape.reaches = g.cone(all).reaches()
	})
	return g.shape.reaches.of
}
