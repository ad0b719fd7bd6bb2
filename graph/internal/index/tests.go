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

// maxTestBits is the number of tests whose gates are followed one by one. Beyond it, neighbouring tests share
// their gates, which can only select more.
const maxTestBits = 1024

type selection struct {
	reaches *reaches
	tests   []int32
	sure    []bool // by number
}

// runSeeds returns the declarations whose running shows a change. Naming a changed type counts as running it.
func (g *Graph) runSeeds(seeds Seeds) []Node {
	nodes := g.seedNodes(seeds)
	for _, n := range nodes {
		for _, a := range g.arcs(n) {
			if a.kind == link.Mentions && !g.decl(n).Callable() {
				nodes = append(nodes, a.from)
			} else if a.kind == link.Overrides && g.role(n).flags&facts.HasBody == 0 {
				nodes = append(nodes, g.node(a.other))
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

func (g *Graph) selectTests(seeds Seeds) selection {
	nodes := g.runSeeds(seeds)
	c := g.cone(nodes)
	s := selection{reaches: c.reaches()}
	tests := c.tests()
	slices.SortFunc(tests, func(a, b int32) int {
		x, y := c.stops[a], c.stops[b]
		if x.slot == y.slot {
			return int(x.decl - y.decl)
		}
		return g.byPath(x.slot, y.slot)
	})
	groups := min(len(tests), maxTestBits)
	width := groups/64 + 1
	bits := make([]uint64, len(c.stops)*width)
	bit := func(i int) (word int, mask uint64) {
		return i * groups / len(tests) / 64, 1 << (i * groups / len(tests) % 64)
	}
	for i, id := range tests {
		word, mask := bit(i)
		bits[int(id)*width+word] |= mask
	}
	// What an initial value or a decorator calls shows in the tests that use that value, not in all that load its file.
	c.flow(bits, width, ^uint64(0), 0)
	arrived := make([]uint64, width)
	for _, n := range nodes {
		for i, word := range bits[int(c.find(n))*width:][:width] {
			arrived[i] |= word
		}
	}
	open := func(r route) bool {
		for i := 0; r.gate >= 0 && i < width; i++ {
			if bits[int(r.from)*width+i]&bits[int(r.gate)*width+i] != 0 {
				return true
			}
		}
		return r.gate < 0 && !r.loads
	}
	leads := c.back(nodes, open)
	for i, id := range tests {
		if word, mask := bit(i); leads[id] && arrived[word]&mask != 0 {
			s.tests = append(s.tests, id)
		}
	}
	if s.sure = c.back(nodes, func(r route) bool { return !r.possible && open(r) }); s.tests == nil {
		// The code runs only on loading, or one test constructs what another calls through state that they share.
		leads = c.back(nodes, func(r route) bool { return s.reaches.bits[r.from] != 0 && (r.gate < 0 || s.reaches.bits[r.gate] != 0) })
		s.tests = slices.DeleteFunc(tests, func(id int32) bool { return !leads[id] })
	}
	return s
}

// back marks the stops from which the routes that pass lead to any of the nodes.
func (c *cone) back(nodes []Node, pass func(route) bool) []bool {
	seen := make([]bool, len(c.stops))
	var queue []int32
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

// Tests returns the tests that may run the seeds, in the order of their files and lines.
func (g *Graph) Tests(seeds Seeds) []TestHit {
	s := g.selectTests(seeds)
	hits := make([]TestHit, len(s.tests))
	for i, id := range s.tests {
		hits[i] = TestHit{g.Symbol(s.reaches.stops[id].Node), !s.sure[id]}
	}
	slices.SortStableFunc(hits, func(a, b TestHit) int { return cmp.Or(strings.Compare(a.File, b.File), int(a.Pos.Line-b.Pos.Line)) })
	return hits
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
