package selection

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/evidence/recording"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
)

// A runChoice chooses tests by a recording.
//
// It walks back from the change only as far as the nearest recorded functions, and takes the tests that ran those. For
// example, if total reads RATE, a change to RATE takes the tests that ran total. Of the tests that the graph would
// choose, it keeps those for which the recording cannot speak.
type runChoice struct {
	*reach.Slice
	recorded *evidence.Recorded
	traces   map[int32]evidence.Trace
	visited  map[step]bool
	families map[string]bool // The languages of the recorded functions that were met.

	ran     map[index.Node]int32 // The tests that ran the change, with the vertex that each ran.
	allowed map[index.Node]bool  // Further tests, which are taken if the graph chooses them too.
	static  []index.Node         // All the tests that the graph chooses for these are allowed.
	loaded  bool                 // The change ran outside any test.
}

// A step is a vertex, and whether running it surely runs or reads the change.
type step struct {
	vertex int32
	sure   bool
	// cached says that it can only have had the change's result from a cache. A test filled that, so what the vertex did
	// while loading does not matter.
	cached bool
}

// choose returns the tests of a solved slice that may run any of the nodes. The recording may be nil.
func choose(s *reach.Slice, nodes []index.Node, recorded *evidence.Recorded) []chosenTest {
	var static []chosenTest
	for _, test := range s.Tests(nodes) {
		static = append(static, chosenTest{Test: test})
	}
	if recorded == nil {
		return static
	}
	c := runChoice{
		Slice: s, recorded: recorded, traces: map[int32]evidence.Trace{}, visited: map[step]bool{}, families: map[string]bool{},
		ran: map[index.Node]int32{}, allowed: map[index.Node]bool{},
	}
	var queue []step
	for _, n := range nodes {
		queue = append(queue, step{vertex: s.Find(n), sure: true})
		c.noteSeed(n)
	}
	for i := 0; i < len(queue); i++ {
		if !c.visited[queue[i]] {
			c.visited[queue[i]] = true
			queue = append(queue, c.visit(queue[i])...)
		}
	}
	for _, test := range s.Tests(c.static) {
		c.allowed[test.Node] = true
	}
	return c.finish(static)
}

// noteSeed handles what holds of a changed declaration, though not of those that lead to it.
func (c *runChoice) noteSeed(n index.Node) {
	trace := c.traceOf(c.Find(n))
	if trace.Unchecked || c.Graph.At(n.File).SyntaxErrors() || !trace.Complete && c.IsOnlyShared(n) {
		c.static = append(c.static, n)
	}
	if trace.Complete && trace.Loaded {
		c.loaded = true
		c.families[c.familyOf(n)] = true
	}
	if c.Graph.Info(n).Kind != facts.Class {
		return
	}
	for id, d := range c.Graph.Infos(n.File) { // A method may read an attribute that the graph does not tie to it.
		if d.Parent == n.Decl && d.Visible() {
			c.take(c.recorded.Trace(c.Graph.At(n.File).SymbolID(facts.DeclID(id))).Tests, step{vertex: c.Find(n), sure: true})
		}
	}
}

func (c *runChoice) traceOf(vertex int32) evidence.Trace {
	trace, known := c.traces[vertex]
	if !known {
		id := ""
		if at := c.Vertices[vertex]; !at.File.IsBucket() {
			id = c.Graph.Symbol(at.Node).ID
		}
		trace = c.recorded.Trace(id)
		c.traces[vertex] = trace
	}
	return trace
}

func (c *runChoice) familyOf(n index.Node) string { return c.Graph.At(n.File).Language().Family }

// visit takes a vertex's tests, and returns the steps that are still needed behind it.
func (c *runChoice) visit(at step) []step {
	vertex, trace := c.Vertices[at.vertex], c.traceOf(at.vertex)
	if !vertex.File.IsBucket() && c.Graph.Info(vertex.Node).Kind == facts.Test {
		c.allowed[vertex.Node] = true
		return c.stepsBefore(step{vertex: at.vertex, cached: at.cached})
	}
	c.take(trace.Tests, step{vertex: at.vertex, sure: at.sure && !vertex.Dispatch})
	switch {
	case vertex.Dispatch:
		return c.stepsBefore(at)
	case trace.Reshaped, trace.Complete && trace.Loaded && !at.cached:
		c.static = append(c.static, vertex.Node)
		return nil
	case trace.Complete:
		c.families[c.familyOf(vertex.Node)] = true
		return c.cachesAround(at.vertex)
	}
	return c.stepsBefore(at)
}

func (c *runChoice) stepsBefore(at step) []step {
	var steps []step
	for from, surely := range c.Before(at.vertex) {
		steps = append(steps, step{from, at.sure && surely, at.cached})
	}
	return steps
}

func (c *runChoice) take(tests *big.Int, at step) {
	for test := range c.recorded.Tests(tests) {
		if _, taken := c.ran[test]; at.sure && !taken {
			c.ran[test] = at.vertex
		}
		c.allowed[test] = true
	}
}

// cachesAround allows the tests of the caches that may hold what a function gave. Only the first test to ask a cache
// runs the function, though all depend on it. That test ran the whole way from the cache to the function.
func (c *runChoice) cachesAround(function int32) (callers []step) {
	fillers := map[int32]*big.Int{function: c.traceOf(function).Ever} // The tests that ran all of a way from a vertex.
	for queue := []int32{function}; len(queue) > 0; queue = queue[1:] {
		for from := range c.Before(queue[0]) {
			tests := new(big.Int).Set(fillers[queue[0]])
			if trace := c.traceOf(from); trace.Complete && !c.Vertices[from].Dispatch {
				tests.And(tests, trace.Ever)
			}
			known := cmp.Or(fillers[from], new(big.Int))
			if tests.Or(tests, known); tests.Cmp(known) != 0 {
				fillers[from] = tests
				queue = append(queue, from)
			}
		}
	}
	for _, vertex := range slices.Sorted(maps.Keys(fillers)) {
		trace := c.traceOf(vertex)
		c.take(trace.Served, step{vertex: vertex})
		if trace.Memoized {
			callers = append(callers, c.stepsBefore(step{vertex: vertex, cached: true})...)
		}
	}
	return callers
}

// finish joins the tests that ran the change to those of the graph's that remain.
func (c *runChoice) finish(static []chosenTest) []chosenTest {
	var chosen []chosenTest
	for test, vertex := range c.ran {
		chosen = append(chosen, chosenTest{Test: reach.Test{Node: test}, byRun: true, via: vertex})
	}
	listed := map[index.Node]bool{}
	add := func(test chosenTest) {
		if _, ran := c.ran[test.Node]; !ran && !listed[test.Node] {
			listed[test.Node] = true
			chosen = append(chosen, test)
		}
	}
	for _, test := range static {
		unwatched := len(c.families) > 0 && !c.families[c.familyOf(test.Node)] // It calls a server in another language, for example.
		if c.allowed[test.Node] || unwatched || c.recorded.Doubt(c.Graph.Symbol(test.Node).ID) != "" {
			add(test)
		}
	}
	if !c.loaded {
		return chosen
	}
	// It ran in a process that a test started, or else in one that served all tests, whatever the graph shows.
	doubts := []recording.Doubt{recording.Spawns}
	if len(chosen) == 0 && c.recorded.TestsWith(recording.Spawns).Sign() == 0 {
		doubts = []recording.Doubt{"", recording.Partial, recording.Outdated}
	}
	for _, doubt := range doubts {
		for test := range c.recorded.Tests(c.recorded.TestsWith(doubt)) {
			if c.families[c.familyOf(test)] {
				add(chosenTest{Test: reach.Test{Node: test, Possible: true}})
			}
		}
	}
	return chosen
}

// withGone adds the tests that ran symbols which no longer exist.
func withGone(chosen []chosenTest, gone []string, recorded *evidence.Recorded) []chosenTest {
	if recorded == nil || len(gone) == 0 {
		return chosen
	}
	listed := map[index.Node]bool{}
	for _, test := range chosen {
		listed[test.Node] = true
	}
	for _, id := range slices.Sorted(slices.Values(gone)) {
		for test := range recorded.Tests(recorded.Trace(id).Tests) {
			if !listed[test] {
				listed[test] = true
				chosen = append(chosen, chosenTest{Test: reach.Test{Node: test}, byRun: true, gone: id})
			}
		}
	}
	return chosen
}

// Outdated returns the tests that may run something else than they did when they were recorded: those that the edits
// since then select. The ignored files, such as coverage reports, do not count as edited.
func (s Selector) Outdated(ctx context.Context, ignored []string) ([]model.TestHit, error) {
	drift := s.Recorded.Drift
	data := slices.DeleteFunc(slices.Concat(drift.Data, drift.NewData), func(file string) bool { return slices.Contains(ignored, file) })
	slices.Sort(data)
	leads, err := Follow(ctx, s.View, data, func([]string) map[string]string { return nil })
	if err != nil {
		return nil, err
	}
	// A new file that nothing is known to read, such as a log, would otherwise outdate every test.
	groups := slices.DeleteFunc(leads.Tests, func(g model.TestGroup) bool { return g.IsFallback() && slices.Contains(drift.NewData, g.Cause) })
	// Nor is the selection widened for code: the recording itself knows the ways to it that the graph lacks.
	seeds := model.Seeds{Gone: drift.Gone, Users: leads.Users, Tests: groups, Paths: slices.Concat(data, drift.Sources)}
	seeds.Changed = slices.DeleteFunc(slices.Clone(drift.Edited), func(of model.Symbol) bool { return s.Recorded.Verdict(of.ID) == evidence.Never })
	seeds, guesses := s.withoutGuessedReaders(seeds)
	outdated := newList(newSuite(s.View), false)
	slice, err := s.addKnown(ctx, outdated, seeds, thingsOf(s.View.Graph, seeds))
	if err == nil {
		slice.Release()
	}
	for _, fallback := range fallbacksOf(seeds.Tests) {
		outdated.addWidening(fallback)
	}
	if err == nil {
		err = s.addReaders(ctx, outdated, seeds, guesses)
	}
	return outdated.hits, err
}

// inDoubt narrows some widenings by the recording. If that watched a function, the tests that ran it are chosen already,
// so of the others only those remain for which it cannot speak.
func (s Selector) inDoubt(tests *suite, widenings []widening) []widening {
	if s.Recorded == nil {
		return widenings
	}
	for i, w := range widenings {
		trace := s.Recorded.Trace(w.of.ID)
		if !trace.Complete || trace.Unchecked || trace.Reshaped || tests.graph.File(w.of.File).SyntaxErrors() {
			continue
		}
		all := newList(tests, true)
		all.addWidening(w)
		widenings[i].tests, widenings[i].groups = nil, nil
		for _, hit := range all.hits {
			if s.Recorded.Doubt(hit.ID) == "" && tests.areOfOneFamily(w.of.File, hit.File) {
				continue
			}
			if hit.Kind == model.KindFile {
				widenings[i].groups = append(widenings[i].groups, widerGroup{[]string{hit.File}, hit.Way})
			} else {
				n, _ := tests.graph.Node(hit.File, hit.ID)
				widenings[i].tests = append(widenings[i].tests, chosenTest{Test: reach.Test{Node: n}, way: hit.Way})
			}
		}
	}
	return widenings
}
