package reach

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// Tests returns the tests that may run the seeds, in the order of their files and lines.
func (c *Cache) Tests(ctx context.Context, g *index.Graph, seeds model.Seeds) ([]model.TestHit, error) {
	chosen, err := c.selectTests(ctx, g, seeds)
	var hits []model.TestHit
	for _, test := range chosen {
		hits = append(hits, model.TestHit{Symbol: g.Symbol(test.node), Possible: test.possible})
	}
	slices.SortFunc(hits, func(a, b model.TestHit) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
	})
	return hits, err
}

// CountTests returns the number of Tests.
func (c *Cache) CountTests(ctx context.Context, g *index.Graph, seeds model.Seeds) (int, error) {
	chosen, err := c.selectTests(ctx, g, seeds)
	return len(chosen), err
}

// Counts sum up how tests get to one function.
type Counts struct {
	Tests, PossibleTests int // all that are selected, and those of them that only a guess leads from
	Reach                model.Reach
}

// Count returns a function's Counts.
func (c *Cache) Count(ctx context.Context, g *index.Graph, n index.Node) (Counts, error) {
	known := &c.byTopology.For(g).counts
	if counts, ok := known.Load(n); ok {
		return counts.(Counts), nil
	}
	nodes := nodesToRun(g, model.Seeds{Changed: []model.Symbol{g.Symbol(n)}})
	s := c.solvedFor(g, n)
	if s == nil {
		var err error
		s, err = c.solveTests(ctx, g, nodes, SmallSlice)
		if err == nil {
			defer s.release()
		} else if errors.Is(err, errTooLarge) {
			s, err = c.solveComponent(ctx, g, n)
		}
		if err != nil {
			return Counts{}, err
		}
	}
	counts := Counts{Reach: s.level(n).reach()}
	for _, test := range s.choose(nodes) {
		counts.Tests++
		if test.possible {
			counts.PossibleTests++
		}
	}
	known.Store(n, counts)
	return counts, nil
}

// nodesToRun returns the declarations whose running shows a change. Naming a changed type counts as running it, and a
// changed abstract method shows in its implementations.
func nodesToRun(g *index.Graph, seeds model.Seeds) []index.Node {
	nodes := walk.Seeds(g, seeds)
	for _, n := range nodes {
		d := g.Info(n)
		for _, e := range g.Incoming(n) {
			if e.Kind == link.Mentions && !d.Kind.Callable() {
				nodes = append(nodes, e.From)
			} else if e.Kind == link.Overrides && !d.Has(facts.HasBody) {
				nodes = append(nodes, g.Other(n, e))
			}
		}
	}
	for _, former := range seeds.Former {
		nodes = append(nodes, g.NodesOf(former.From)...)
	}
	return nodes
}

type chosenTest struct {
	node     index.Node
	possible bool
}

func (c *Cache) selectTests(ctx context.Context, g *index.Graph, seeds model.Seeds) ([]chosenTest, error) {
	nodes := nodesToRun(g, seeds)
	s, err := c.solveTests(ctx, g, nodes, 0)
	if err != nil {
		return nil, err
	}
	defer s.release()
	return s.choose(nodes), nil
}

func (c *Cache) solveTests(ctx context.Context, g *index.Graph, nodes []index.Node, limit int) (*backwardSlice, error) {
	s, err := c.newSlice(ctx, g, nodes, limit)
	if err != nil {
		return nil, err
	}
	return s, s.solveTests(ctx)
}

// choose returns the tests of a solved slice that may run any of the nodes.
func (s *backwardSlice) choose(nodes []index.Node) []chosenTest {
	if len(s.tests) == 0 {
		return nil
	}
	arrived := make([]uint64, s.width-1)
	for _, n := range nodes {
		for i, word := range s.row(s.Find(n))[1:] {
			arrived[i] |= word
		}
	}
	// Where tests share a bit, its arrival is not enough: there must also be a way from this very test.
	leads := s.leadingTo(nodes, s.takenByOneTest)
	var tests []int32
	for i, test := range s.tests {
		if leads[test] && arrived[s.testBits[i]/64]&(1<<(s.testBits[i]%64)) != 0 {
			tests = append(tests, test)
		}
	}
	if tests == nil {
		// The code runs only on loading, or one test constructs what another calls through state that they share.
		leads = s.leadingTo(nodes, s.takenBySuite)
		tests = slices.DeleteFunc(slices.Clone(s.tests), func(test int32) bool { return !leads[test] })
	}
	sure := s.leadingTo(nodes, func(e edge) bool { return e.doubts&guessed == 0 && s.takenByOneTest(e) })
	chosen := make([]chosenTest, len(tests))
	for i, test := range tests {
		chosen[i] = chosenTest{s.Vertices[test].Node, !sure[test]}
	}
	return chosen
}

// takenByOneTest reports whether a single test can take an edge, by getting both to its start and to its required class.
func (s *backwardSlice) takenByOneTest(e edge) bool {
	if e.required == e.from {
		return e.doubts&loading == 0
	}
	from, required := s.row(e.from), s.row(e.required)
	for i := 1; i < len(from); i++ {
		if from[i]&required[i] != 0 {
			return true
		}
	}
	return false
}

// takenBySuite reports whether the tests between them get to an edge's start and to its required class.
func (s *backwardSlice) takenBySuite(e edge) bool { return s.row(e.from)[0]&s.row(e.required)[0] != 0 }
