package index

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Counts sum up one function's dependents.
type Counts struct {
	Callers, PossibleCallers int
	Impacted, Files          int // the functions and methods outside tests, and their files
	Tests, PossibleTests     int // all that are selected, and those of them that only a guess leads from
	Reach                    Reach
}

// Count returns the sizes of the answers about a function without building them.
func (g *Graph) Count(n Node) Counts {
	known, ok := g.shape.counts.Load(n)
	if !ok {
		known = g.countWalks(n)
		g.shape.counts.Store(n, known)
	}
	c := known.(Counts)
	c.Callers, c.PossibleCallers = g.countCallers(n)
	return c
}

func (g *Graph) countWalks(n Node) (c Counts) {
	seeds := Seeds{Nodes: []Node{n}}
	c.Impacted, c.Files = g.CountImpact(seeds)
	nodes, cone := g.runSeeds(seeds), g.solved(n)
	if cone == nil {
		if cone = g.cone(nodes, smallCone); cone != nil {
			defer cone.release()
			cone.solve()
		} else {
			cone = g.solveIsland(n)
		}
	}
	chosen, sure := cone.choose(nodes)
	c.Tests, c.Reach = len(chosen), cone.reach(n)
	for _, id := range chosen {
		if !sure[id] {
			c.PossibleTests++
		}
	}
	return c
}

// CountImpact returns the number of functions and methods outside tests that surely depend on the seeds, and of their files.
func (g *Graph) CountImpact(seeds Seeds) (functions, files int) {
	seen := make([]bool, len(g.files))
	g.spread(seeds, 0, false).reached(func(_ int32, n Node) {
		if r := g.role(n); (r.kind == facts.Function || r.kind == facts.Method) && r.flags&facts.InTest == 0 {
			if functions++; !seen[n.slot] {
				seen[n.slot], files = true, files+1
			}
		}
	})
	return functions, files
}

func (g *Graph) countCallers(n Node) (sure, possible int) {
	callers := map[Node]bool{}
	count := func(of Node, through bool) {
		for _, a := range g.arcs(of) {
			if a.kind <= link.Implies && (!through || dispatches(a.kind, a.flags)) {
				from := g.user(a.from, a.kind)
				callers[from] = callers[from] || a.flags&link.Possible == 0
			}
		}
	}
	count(n, false)
	for _, base := range g.bases(n) {
		count(base, true)
	}
	g.guesses(n, func(guess Node) { count(guess, false) })
	for _, certain := range callers {
		if certain {
			sure++
		}
	}
	return sure, len(callers) - sure
}
