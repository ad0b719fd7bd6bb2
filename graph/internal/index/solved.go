package index

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// In a large repository most functions have much the same cone, since guesses tie most code together. So the cone of
// a whole island is solved once and serves the lenses of all its functions.
//
// It also outlives edits. No way to a function leads through what that function uses, so while its own edges are all
// that differ, as when it is being written, the earlier solution is exact for it.

// solutions are the latest solved cones of a line of graphs.
type solutions struct {
	mu     sync.Mutex
	recent []*cone
}

const (
	keptSolutions = 2
	// smallCone is the number of stops up to which solving a function's own cone is no trouble.
	smallCone = 3000
)

// solved returns a kept cone that is exact for n, or nil.
func (g *Graph) solved(n Node) *cone {
	g.solutions.mu.Lock()
	recent := g.solutions.recent
	g.solutions.mu.Unlock()
	for _, c := range recent {
		if g.agrees(c.g, n) && c.find(n) >= 0 {
			return c
		}
	}
	return nil
}

// solveIsland solves and keeps the cone of all that is connected to n.
func (g *Graph) solveIsland(n Node) *cone {
	var all []Node
	for at, islands := slot(keySlots), g.islands(); int(at) < len(g.files); at++ {
		for decl := 0; g.files[at] != nil && islands[at] == islands[n.slot] && decl < len(g.inbox(at).roles); decl++ {
			if r := g.inbox(at).roles[decl]; r.kind <= facts.Field || r.kind == facts.Suite {
				all = append(all, Node{at, facts.DeclID(decl)})
			}
		}
	}
	c := g.cone(all, 0)
	c.solve()
	g.solutions.mu.Lock()
	defer g.solutions.mu.Unlock()
	recent := append([]*cone{c}, slices.DeleteFunc(slices.Clone(g.solutions.recent), func(old *cone) bool {
		return int(n.slot) < len(old.bases) && old.bases[n.slot] != 0
	})...)
	g.solutions.recent = recent[:min(len(recent), keptSolutions)]
	return c
}

// agrees reports whether two graphs differ in nothing but positions and the edges that leave n.
func (g *Graph) agrees(other *Graph, n Node) bool {
	if len(g.files) != len(other.files) {
		return false
	}
	for at := 0; at < len(g.files) && g.shape != other.shape; at++ {
		if !sameOutline(g.files[at], other.files[at]) {
			return false
		}
		others := func(l *links) []edge {
			return slices.DeleteFunc(slices.Clone(l.edges()), func(e edge) bool { return Node{slot(at), e.from} == n })
		}
		if g.links[at] != other.links[at] && !slices.EqualFunc(others(g.links[at]), others(other.links[at]), sameRoute) {
			return false
		}
	}
	return true
}
