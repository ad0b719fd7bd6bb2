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

// Each test's gates are followed by a bit of its own while that takes no more than flowBudget bits on all routes
// together. Beyond it, neighbouring tests share a bit, which can only select more.
const (
	flowBudget  = 40 << 20
	minTestBits = 192
)

// A selection is the tests among a cone's stops that may run its seeds.
type selection struct {
	*cone
	chosen []int32
	sure   []bool // by number
}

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

// selectTests returns a selection that the caller releases.
func (g *Graph) selectTests(seeds Seeds) selection {
	nodes := g.runSeeds(seeds)
	c := g.cone(nodes)
	c.sortTests()
	groups := min(len(c.tests), max(minTestBits, flowBudget/(len(c.routes)+1)&^63))
	bit := func(test int) (word int, mask uint64) {
		group := test * groups / len(c.tests)
		return group / 64, 1 << (group % 64)
	}
	// What an initial value or a decorator calls shows in the tests that use that value, not in all that load its file.
	c.flow(1+(groups+63)/64, func(test int, words []uint64) {
		word, mask := bit(test)
		words[word] |= mask
	})
	arrived := make([]uint64, (groups+63)/64)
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
	s, leads := selection{cone: c}, c.back(nodes, open)
	for i, id := range c.tests {
		if word, mask := bit(i); leads[id] && arrived[word]&mask != 0 {
			s.chosen = append(s.chosen, id)
		}
	}
	if s.sure = c.back(nodes, func(r route) bool { return r.class&guessed == 0 && open(r) }); s.chosen == nil {
		// The code runs only on loading, or one test constructs what another calls through state that they share.
		leads = c.back(nodes, func(r route) bool { return c.words(r.from)[0]&c.words(r.gate)[0] != 0 })
		s.chosen = slices.DeleteFunc(slices.Clone(c.tests), func(id int32) bool { return !leads[id] })
	}
	return s
}

// sortTests puts the tests in the order of their files' paths and their declarations.
func (c *cone) sortTests() {
	var files []slot
	listed := make([]bool, len(c.g.files))
	for _, id := range c.tests {
		if at := c.stops[id].slot; !listed[at] {
			listed[at], files = true, append(files, at)
		}
	}
	slices.SortFunc(files, c.g.byPath)
	c.tests = c.tests[:0]
	for _, at := range files {
		for decl, r := range c.g.inbox(at).roles {
			if id := c.find(Node{at, facts.DeclID(decl)}); r.kind == facts.Test && id >= 0 {
				c.tests = append(c.tests, id)
			}
		}
	}
}

// Tests returns the tests that may run the seeds, in the order of their files and lines.
func (g *Graph) Tests(seeds Seeds) []TestHit {
	s := g.selectTests(seeds)
	defer s.release()
	hits := make([]TestHit, len(s.chosen))
	for i, id := range s.chosen {
		hits[i] = TestHit{g.Symbol(s.stops[id].Node), !s.sure[id]}
	}
	slices.SortStableFunc(hits, func(a, b TestHit) int { return cmp.Or(strings.Compare(a.File, b.File), int(a.Pos.Line-b.Pos.Line)) })
	return hits
}

// CountTests returns the number of Tests.
func (g *Graph) CountTests(seeds Seeds) int {
	s := g.selectTests(seeds)
	defer s.release()
	return len(s.chosen)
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
