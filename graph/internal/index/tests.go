package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/all"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A TestHit is a test that may run changed code.
type TestHit struct {
	Symbol
	Possible bool // only by way of a guess or of code outside the repository
}

// Each test's gates are followed by a bit of its own, up to exactSize bytes of facts: about 200,000 lines of code.
// Beyond it, the tests of a file share one of sharedBits, which can only select more.
const (
	exactSize  = 3 << 20
	sharedBits = 256
)

// runSeeds returns the declarations whose running shows a change. Naming a changed type counts as running it.
func (g *Graph) runSeeds(seeds Seeds) []Node {
	nodes := g.seedNodes(seeds)
	for _, n := range nodes {
		for _, a := range g.arcs(n) {
			if a.kind == link.Mentions && !g.decl(n).Callable() {
				nodes = append(nodes, a.from)
			} else if a.kind == link.Overrides && g.role(n).flags&facts.HasBody == 0 {
				nodes = append(nodes, g.other(n, a))
			}
		}
	}
	for _, former := range seeds.Former {
		if n, ok := g.Node(former.From.File, former.From.ID); ok {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// solve finds which tests get to each stop. What an initial value or a decorator calls shows in the tests that use
// that value, not in all that load its file.
func (c *cone) solve() {
	size, count := 0, len(c.tests)
	for _, f := range c.g.all() {
		size += len(f.data)
	}
	c.testBits = zeroed(c.testBits, len(c.tests))
	for i, id := range c.tests {
		if c.testBits[i] = int32(i); size > exactSize {
			c.testBits[i], count = int32(c.g.files[c.stops[id].slot].hash%sharedBits), sharedBits
		}
	}
	c.flow(1 + (count+63)/64)
}

// choose returns the tests that may run any of the nodes, and marks the stops from which a resolved way leads there.
func (c *cone) choose(nodes []Node) (chosen []int32, sure []bool) {
	if len(c.tests) == 0 {
		return nil, nil
	}
	arrived := make([]uint64, len(c.words(0))-1)
	for _, n := range nodes {
		for i, word := range c.words(c.find(n))[1:] {
			arrived[i] |= word
		}
	}
	open := func(r route) bool {
		if r.gate == r.from {
			return r.class&loading == 0
		}
		from, gate, shared := c.words(r.from), c.words(r.gate), uint64(0)
		for i := 1; i < len(from); i++ {
			shared |= from[i] & gate[i]
		}
		return shared != 0
	}
	leads := c.back(nodes, open)
	for i, id := range c.tests {
		if leads[id] && arrived[c.testBits[i]/64]&(1<<(c.testBits[i]%64)) != 0 {
			chosen = append(chosen, id)
		}
	}
	if chosen == nil {
		// The code runs only on loading, or one test constructs what another calls through state that they share.
		leads = c.back(nodes, func(r route) bool { return c.words(r.from)[0]&c.words(r.gate)[0] != 0 })
		chosen = slices.DeleteFunc(slices.Clone(c.tests), func(id int32) bool { return !leads[id] })
	}
	return chosen, c.back(nodes, func(r route) bool { return r.class&guessed == 0 && open(r) })
}

func (g *Graph) eachTest(seeds Seeds, visit func(test Node, possible bool)) {
	nodes := g.runSeeds(seeds)
	c := g.cone(nodes, 0)
	defer c.release()
	c.solve()
	chosen, sure := c.choose(nodes)
	for _, id := range chosen {
		visit(c.stops[id].Node, !sure[id])
	}
}

// Tests returns the tests that may run the seeds, in the order of their files and lines.
func (g *Graph) Tests(seeds Seeds) []TestHit {
	var hits []TestHit
	g.eachTest(seeds, func(test Node, possible bool) { hits = append(hits, TestHit{g.Symbol(test), possible}) })
	slices.SortFunc(hits, func(a, b TestHit) int {
		return cmp.Or(strings.Compare(a.File, b.File), int(a.Pos.Line-b.Pos.Line), strings.Compare(a.ID, b.ID))
	})
	return hits
}

// CountTests returns the number of Tests.
func (g *Graph) CountTests(seeds Seeds) (n int) {
	g.eachTest(seeds, func(Node, bool) { n++ })
	return n
}

// Commands returns what runs just the given tests.
func (g *Graph) Commands(tests []Node) []lang.Command {
	cases := map[*lang.Language][]lang.TestCase{}
	for _, n := range tests {
		f := g.files[n.slot]
		u := f.unit()
		t := lang.TestCase{File: f.path, Scope: scope(u.File, n.decl, true), Name: u.Decls[n.decl].Name}
		t.Shared = slices.ContainsFunc(g.arcs(Node{n.slot, u.Decls[n.decl].Parent}), func(a arc) bool { return a.kind == link.Inherits })
		for in := n.decl; in != 0 && t.Space == ""; {
			if in = u.Decls[in].Parent; !u.Decls[in].HoldsMethods() {
				t.Space = strings.TrimPrefix(u.Decls[in].Inner, ".")
			}
		}
		cases[f.lang] = append(cases[f.lang], t)
	}
	var commands []lang.Command
	for _, l := range all.Languages {
		if cases[l] != nil && l.Commands != nil {
			commands = append(commands, l.Commands(link.NewProject(world{g}, l), cases[l])...)
		}
	}
	return commands
}
