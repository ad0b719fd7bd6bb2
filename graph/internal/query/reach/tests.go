package reach

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// Tests returns the tests that may run the seeds, in the order of their files and lines. The recording may be nil.
func (c *Cache) Tests(ctx context.Context, g *index.Graph, seeds model.Seeds, recorded *evidence.Recorded) ([]model.TestHit, error) {
	chosen, err := c.selectTests(ctx, g, seeds, recorded)
	var hits []model.TestHit
	for _, test := range chosen {
		hits = append(hits, model.TestHit{Symbol: g.Symbol(test.node), Possible: test.possible, FromRun: test.byRun})
	}
	slices.SortFunc(hits, func(a, b model.TestHit) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
	})
	return hits, err
}

// CountTests returns the number of Tests.
func (c *Cache) CountTests(ctx context.Context, g *index.Graph, seeds model.Seeds, recorded *evidence.Recorded) (int, error) {
	chosen, err := c.selectTests(ctx, g, seeds, recorded)
	return len(chosen), err
}

// Counts sum up how tests get to one function.
type Counts struct {
	Tests, PossibleTests int // all that are selected, and those of them that only a guess leads from
	Reach                model.Reach
	Uncounted            bool // see Glance
}

// Count returns a function's Counts.
func (c *Cache) Count(ctx context.Context, g *index.Graph, n index.Node) (Counts, error) {
	known := &c.byTopology.For(g).counts
	if counts, ok := known.Load(n); ok {
		return counts.(Counts), nil
	}
	counts, err := c.CountByRun(ctx, g, n, nil)
	if err == nil {
		known.Store(n, counts)
	}
	return counts, err
}

// CountByRun is Count with a recording, which may be nil. The reach is still the graph's.
func (c *Cache) CountByRun(ctx context.Context, g *index.Graph, n index.Node, recorded *evidence.Recorded) (Counts, error) {
	nodes := nodesToRun(g, model.Seeds{Changed: []model.Symbol{g.Symbol(n)}})
	s := c.solvedFor(g, n)
	if s == nil || recorded != nil && s.Graph != g { // A recording is related to this very graph's nodes.
		var err error
		s, err = c.solveTests(ctx, g, nodes, ownSliceLimit(g))
		if err == nil {
			defer s.release()
		} else if errors.Is(err, errTooLarge) {
			s, err = c.solveComponent(ctx, g, n)
		}
		if err != nil {
			return Counts{}, err
		}
	}
	return s.count(n, nodes, recorded), nil
}

// count reads a function's Counts off a solved slice of its nodesToRun.
func (s *backwardSlice) count(n index.Node, nodes []index.Node, recorded *evidence.Recorded) Counts {
	counts := Counts{Reach: s.level(n).reach()}
	for _, test := range s.chooseByRun(nodes, recorded) {
		counts.Tests++
		if test.possible {
			counts.PossibleTests++
		}
	}
	return counts
}

// nodesToRun returns the declarations whose running shows a change.
func nodesToRun(g *index.Graph, seeds model.Seeds) []index.Node {
	nodes := walk.Seeds(g, seeds)
	for _, use := range seeds.Users {
		lostField := use.From.Kind == model.KindClass && use.To.Kind == model.KindVariable
		if !use.Possible || lostField {
			nodes = append(nodes, walk.Seeds(g, model.Seeds{Changed: []model.Symbol{use.From}})...)
		}
	}
	for _, n := range nodes {
		nodes = append(nodes, showIn(g, n)...)
	}
	for _, use := range slices.Concat(seeds.Former, seeds.Users) {
		nodes = append(nodes, g.NodesOf(use.From)...)
	}
	return nodes
}

// showIn returns the other declarations that show a change to one. Naming a changed type, or one that holds it, counts as
// running it, and a changed abstract method shows in its implementations. A variable that no code uses, such as pytest's
// `pytestmark`, is there for a library to find, and shows wherever its file is loaded.
func showIn(g *index.Graph, n index.Node) []index.Node {
	var nodes []index.Node
	d := g.Info(n)
	used := false
	for _, e := range g.Incoming(n) {
		used = used || link.Depending.Has(e.Kind)
		if e.Kind == link.Overrides && !d.Has(facts.HasBody) {
			nodes = append(nodes, g.Other(n, e))
		}
	}
	if !d.Kind.Callable() {
		for _, named := range withHolders(g, n) {
			nodes = append(nodes, namers(g, named)...)
		}
	}
	if d.Kind == facts.Variable && !d.Has(facts.Wraps) && !used {
		nodes = append(nodes, index.Node{File: n.File})
	}
	if d.Visible() && (d.Kind == facts.Field || d.Has(facts.Case)) {
		nodes = append(nodes, showMemberIn(g, n, used)...)
	}
	return nodes
}

// namers returns the declarations that name a type.
func namers(g *index.Graph, n index.Node) []index.Node {
	var nodes []index.Node
	for _, e := range g.Incoming(n) {
		if e.Kind == link.Mentions && walk.CanRun(g, e.From) {
			nodes = append(nodes, e.From)
		} else if e.Kind == link.Mentions {
			nodes = append(nodes, g.Shown(e.From))
		}
	}
	return nodes
}

type chosenTest struct {
	node     index.Node
	possible bool
	// byRun says that a recording chose it, since it ran the vertex via, or else the symbol gone.
	byRun bool
	via   int32
	gone  string
}

func (c *Cache) selectTests(ctx context.Context, g *index.Graph, seeds model.Seeds, recorded *evidence.Recorded) ([]chosenTest, error) {
	nodes := nodesToRun(g, seeds)
	s, err := c.solveTests(ctx, g, nodes, 0)
	if err != nil {
		return nil, err
	}
	defer s.release()
	return withGroups(g, withGone(s.chooseByRun(nodes, recorded), seeds.Gone, recorded), seeds.Tests), nil
}

// withGroups adds the tests that changed files select as a whole.
func withGroups(g *index.Graph, chosen []chosenTest, groups []model.TestGroup) []chosenTest {
	places := map[index.Node]int{}
	for i, test := range chosen {
		places[test.node] = i
	}
	for _, group := range groups {
		for _, n := range TestsOf(g, group) {
			if i, ok := places[n]; ok {
				chosen[i].possible = chosen[i].possible && group.Fallback != ""
			} else {
				places[n] = len(chosen)
				chosen = append(chosen, chosenTest{node: n, possible: group.Fallback != ""})
			}
		}
	}
	return chosen
}

// TestsOf returns the tests of a group.
func TestsOf(g *index.Graph, group model.TestGroup) []index.Node {
	var tests []index.Node
	for _, file := range group.Files {
		tests = append(tests, slices.DeleteFunc(g.Nodes(file), func(n index.Node) bool { return g.Decl(n).Kind != facts.Test })...)
	}
	return tests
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
	var shared []index.Node
	for _, n := range nodes {
		for i, word := range s.row(s.Find(n))[1:] {
			arrived[i] |= word
		}
		if s.isOnlyShared(n) {
			shared = append(shared, n)
		}
	}
	// Where tests share a bit, its arrival is not enough: there must also be a way from this very test.
	leads := s.leadingTo(nodes, s.takenByOneTest)
	leadsToShared := s.leadingTo(shared, s.takenBySuite)
	var tests []int32
	for i, test := range s.tests {
		if leadsToShared[test] || leads[test] && arrived[s.testBits[i]/64]&(1<<(s.testBits[i]%64)) != 0 {
			tests = append(tests, test)
		}
	}
	sure := s.leadingTo(nodes, func(e edge) bool { return e.doubts&guessed == 0 && s.takenByOneTest(e) })
	chosen := make([]chosenTest, len(tests))
	for i, test := range tests {
		chosen[i] = chosenTest{node: s.Vertices[test].Node, possible: !sure[test]}
	}
	return chosen
}

// isOnlyShared reports whether the suite gets to a declaration though no single test does. It runs only on loading, or
// one test constructs what another calls through state that they share.
func (s *backwardSlice) isOnlyShared(n index.Node) bool {
	row := s.row(s.Find(n))
	return row[0] != 0 && !slices.ContainsFunc(row[1:], func(word uint64) bool { return word != 0 })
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
