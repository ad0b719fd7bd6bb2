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

// reach reads one of its declarations' reach off a cone after flow.
func (c *cone) reach(n Node) Reach {
	switch id := c.find(n); {
	case id < 0 || c.words(id)[0] == 0:
		return ReachNone
	case c.words(id)[0]&surely == 0:
		return ReachPossible
	case c.g.calledByTest(n):
		return ReachDirect
	}
	return ReachIndirect
}

func (g *Graph) suiteCone(nodes []Node) *cone {
	c := g.cone(nodes, 0)
	c.flow(1)
	return c
}

func (g *Graph) calledByTest(n Node) bool {
	return slices.ContainsFunc(g.arcs(n), func(a arc) bool {
		return a.kind <= link.Implies && a.flags&link.Possible == 0 && g.decl(a.from).Kind == facts.Test
	})
}

// nearby bounds the search for an easy answer.
const nearby = 200

// evident returns a declaration's reach if a few resolved steps lead to it from a test.
func (g *Graph) evident(n Node) (Reach, bool) {
	if g.calledByTest(n) {
		return ReachDirect, true
	}
	for queue, i := []Node{n}, 0; i < len(queue); i++ {
		for _, a := range g.arcs(queue[i]) {
			if a.kind > link.References || a.flags&link.Possible != 0 {
				continue
			}
			if g.decl(a.from).Kind == facts.Test {
				return ReachIndirect, true
			}
			if len(queue) < nearby && !slices.Contains(queue, a.from) {
				queue = append(queue, a.from)
			}
		}
	}
	return ReachNone, false
}

// Reach returns how tests get to each of some declarations.
func (g *Graph) Reach(nodes ...Node) []Reach {
	reaches := make([]Reach, len(nodes))
	var hard []Node
	for i, n := range nodes {
		var ok bool
		if known, counted := g.shape.counts.Load(n); counted {
			reaches[i] = known.(Counts).Reach
		} else if reaches[i], ok = g.evident(n); ok {
			continue
		} else if c := g.solved(n); c != nil {
			reaches[i] = c.reach(n)
		} else {
			hard = append(hard, n)
		}
	}
	if hard == nil {
		return reaches
	}
	if len(hard) == 1 { // an editor asks for its counts next, or for its neighbours' reach
		g.Count(hard[0])
		return g.Reach(nodes...)
	}
	c := g.suiteCone(hard)
	defer c.release()
	for i, n := range nodes {
		reaches[i] = max(reaches[i], c.reach(n))
	}
	return reaches
}

// Warm turns all edges round ahead of the first walk, on all cores.
func (g *Graph) Warm() {
	_ = parallel(context.Background(), len(g.files), func(at int) error { // a fault is left for the walk that meets it
		if at < keySlots || g.files[at] != nil {
			g.inbox(slot(at))
		}
		return nil
	})
}

// Reaches returns Reach for all declarations, found in one pass.
func (g *Graph) Reaches() func(Node) Reach {
	g.shape.once.Do(func() {
		g.Warm()
		var all []Node
		for at := range g.all() {
			for id, r := range g.inbox(at).roles {
				if r.visible() {
					all = append(all, Node{at, facts.DeclID(id)})
				}
			}
		}
		c := g.suiteCone(all)
		defer c.release()
		g.shape.reaches = make([][]Reach, len(g.files))
		for _, n := range all {
			if g.shape.reaches[n.slot] == nil {
				g.shape.reaches[n.slot] = make([]Reach, len(g.inbox(n.slot).roles))
			}
			g.shape.reaches[n.slot][n.decl] = c.reach(n)
		}
	})
	return func(n Node) Reach { return g.shape.reaches[n.slot][n.decl] }
}
