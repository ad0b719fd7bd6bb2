package index

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A cone is all that may run before some declarations do, and the routes between those stops.
//
// A route from a dispatch or a guess to a method has a gate: the method's class. It is open only for a test that also
// gets to the class, by constructing it or a subclass. That keeps one call of an interface from reaching every
// implementation.
type cone struct {
	numbering
	starts []int32 // by number: where the routes into each stop start
	routes []route
	tests  []int32
	order  []int32 // those before a stop come first, cycles aside

	// The routes that leave each stop or have it as their gate.
	exitStarts, exits []int32
	testBits          []int32 // beside tests
	bits              []uint64
}

type route struct {
	from, to, gate int32 // gate is from, for a route that has none
	class          routeClass
}

// A routeClass is a set of the ways in which a route is less than certain.
type routeClass uint8

const (
	guessed routeClass = 1 << iota
	loading            // taken merely by loading a file
)

// cones keeps the memory of finished walks, of which an editor asks for several on each save.
var cones = sync.Pool{New: func() any { return new(cone) }}

func (c *cone) release() {
	c.g = nil
	cones.Put(c)
}

// cone returns nil if there are more stops than a limit that is not 0.
func (g *Graph) cone(seeds []Node, limit int) *cone {
	c := cones.Get().(*cone)
	c.reset(g)
	c.starts, c.routes, c.tests = append(c.starts[:0], 0), c.routes[:0], c.tests[:0]
	islands := g.islands()
	near := make([]bool, len(islands))
	for _, n := range seeds {
		c.number(stop{Node: n})
		near[islands[n.slot]] = true
	}
	for id := int32(0); int(id) < len(c.stops); id++ {
		if at := c.stops[id]; at.slot >= keySlots {
			c.runners(id, at)
		} else {
			for _, a := range g.arcs(at.Node) {
				if a.flags&link.Possible == 0 {
					c.add(id, stop{Node: a.from}, Node{}, 0)
				} else if near[islands[a.from.slot]] { // no test elsewhere can open a gate here
					c.add(id, stop{Node: a.from}, Node{}, guessed)
				}
			}
		}
		c.starts = append(c.starts, int32(len(c.routes)))
		if limit > 0 && len(c.stops) > limit {
			c.release()
			return nil
		}
	}
	return c
}

func (c *cone) add(to int32, from stop, gate Node, class routeClass) {
	r := route{to: to, class: class}
	r.from, _ = c.number(from)
	r.gate = r.from
	if gate != (Node{}) && c.g.anyoneMayHave(gate) {
		r.class |= guessed
	} else if gate != (Node{}) {
		r.gate, _ = c.number(stop{Node: gate})
	}
	c.routes = append(c.routes, r)
}

// anyoneMayHave reports whether a class is one that a framework constructs, or an extension is of a library's type.
func (g *Graph) anyoneMayHave(class Node) bool {
	r := g.role(class)
	return r.flags&facts.Callback != 0 || r.kind == facts.Extension && len(g.arcs(class)) == 0
}

// runners adds the routes from what may make a stop run.
func (c *cone) runners(id int32, at stop) {
	g, in := c.g, c.g.inbox(at.slot)
	own := in.roles[at.decl]
	for _, a := range in.arcs[in.starts[at.decl]:in.starts[at.decl+1]] {
		class := routeClass(0)
		if a.flags&link.Possible != 0 {
			class = guessed
		}
		switch {
		case a.kind == implements && at.dispatch:
			c.add(id, stop{g.other(at.Node, a), true}, Node{}, 0)
		case a.kind == implements:
			c.add(id, stop{g.other(at.Node, a), true}, a.from, 0)
		case at.dispatch && (!dispatches(a.kind, a.flags) || a.kind == link.Runs), a.kind == link.Overrides:
		case a.kind == link.PartOf:
			c.add(id, stop{Node: g.other(at.Node, a)}, Node{}, 0)
		case a.kind == link.Loads:
			c.add(id, stop{Node: a.from}, Node{}, class|loading)
		case a.kind != link.Mentions:
			c.add(id, stop{Node: a.from}, Node{}, class)
		case own.kind == facts.Class && own.flags&facts.Callback != 0:
			c.add(id, stop{Node: a.from}, Node{}, guessed)
		}
	}
	if at.dispatch {
		return
	}
	if own.kind == facts.Test {
		c.tests = append(c.tests, id)
	}
	g.guesses(at.Node, func(guess Node) {
		if at.decl == 0 { // its package
			c.add(id, stop{Node: guess}, Node{}, 0)
			return
		}
		gate := Node{at.slot, own.parent}
		if own.flags&facts.Receives != 0 {
			gate = Node{}
		}
		c.add(id, stop{Node: guess}, gate, guessed)
	})
}

func (c *cone) into(id int32) []route { return c.routes[c.starts[id]:c.starts[id+1]] }

// zeroed returns n zeros, in the memory of s if that has room.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// sort finds the order by a depth-first walk, without recursion, since a chain of calls can be any length.
func (c *cone) sort() {
	next, seen := slices.Clone(c.starts), make([]bool, len(c.stops))
	c.order = c.order[:0]
	var stack []int32
	for root := range seen {
		if !seen[root] {
			seen[root], stack = true, append(stack, int32(root))
		}
		for len(stack) > 0 {
			id := stack[len(stack)-1]
			at, end := next[id], c.starts[id+1]
			for at < end && seen[c.routes[at].from] && seen[c.routes[at].gate] {
				at++
			}
			if next[id] = at; at == end {
				c.order, stack = append(c.order, id), stack[:len(stack)-1]
				continue
			}
			before := c.routes[at].gate
			if seen[before] {
				before = c.routes[at].from
			}
			seen[before], stack = true, append(stack, before)
		}
	}
}

func (c *cone) findExits() {
	starts := zeroed(c.exitStarts, len(c.stops)+2)
	for _, r := range c.routes {
		if starts[r.from+2]++; r.gate != r.from {
			starts[r.gate+2]++
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	c.exitStarts, c.exits = starts, zeroed(c.exits, int(starts[len(starts)-1]))
	for i, r := range c.routes {
		c.exits[starts[r.from+1]] = int32(i)
		if starts[r.from+1]++; r.gate != r.from {
			c.exits[starts[r.gate+1]] = int32(i)
			starts[r.gate+1]++
		}
	}
}

// The first word of a stop's bits says how the suite as a whole gets there.
const (
	somehow = 1 << iota
	surely
)

// flow carries bits from the tests along the routes until nothing changes. Each stop has width words, and a gate passes
// only the bits that it has itself. The words after the first hold the testBits, and do not pass by mere
// loading.
func (c *cone) flow(width int) {
	c.bits = zeroed(c.bits, len(c.stops)*width)
	if len(c.tests) == 0 {
		return
	}
	c.sort()
	c.findExits()
	bits, waiting := c.bits, make([]bool, len(c.stops))
	for i, id := range c.tests {
		words := bits[int(id)*width:][:width]
		words[0], waiting[id] = somehow|surely, true
		if width > 1 {
			words[1+c.testBits[i]/64] |= 1 << (c.testBits[i] % 64)
		}
	}
	for again := true; again; {
		again = false
		for _, id := range c.order {
			if !waiting[id] {
				continue
			}
			waiting[id], again = false, true
			for _, exit := range c.exits[c.exitStarts[id]:c.exitStarts[id+1]] {
				r := &c.routes[exit]
				from, gate, to := bits[int(r.from)*width:][:width], bits[int(r.gate)*width:][:width], bits[int(r.to)*width:][:width]
				gained := from[0] & gate[0] &^ (uint64(r.class&guessed) * surely) &^ to[0]
				to[0] |= gained
				for i := 1; i < len(to) && r.class&loading == 0; i++ {
					more := from[i] & gate[i] &^ to[i]
					to[i], gained = to[i]|more, gained|more
				}
				if gained != 0 {
					waiting[r.to] = true
				}
			}
		}
	}
}

// words returns a stop's bits after flow.
func (c *cone) words(id int32) []uint64 {
	width := len(c.bits) / len(c.stops)
	return c.bits[int(id)*width:][:width]
}

// back marks the stops from which the routes that pass lead to any of the nodes.
func (c *cone) back(nodes []Node, pass func(route) bool) []bool {
	seen, queue := make([]bool, len(c.stops)), make([]int32, 0, len(c.stops))
	for _, n := range nodes {
		seen[c.find(n)], queue = true, append(queue, c.find(n))
	}
	for i := 0; i < len(queue); i++ {
		for _, r := range c.into(queue[i]) {
			if !seen[r.from] && pass(r) {
				seen[r.from], queue = true, append(queue, r.from)
			}
		}
	}
	return seen
}

// findIslands gives one number to all files that edges connect, guesses aside.
func findIslands(links []*links) []slot {
	islands := make([]slot, len(links))
	for at := range islands {
		islands[at] = slot(at)
	}
	root := func(at slot) slot {
		for islands[at] != at {
			islands[at], at = islands[islands[at]], islands[at]
		}
		return at
	}
	for at, l := range links {
		for _, to := range l.targetsOrNil() {
			if to >= keySlots {
				islands[root(to)] = root(slot(at))
			}
		}
	}
	for at := range islands {
		islands[at] = root(slot(at))
	}
	return islands
}

func lazyIslands(links []*links) func() []slot {
	return sync.OnceValue(func() []slot { return findIslands(links) })
}
