package selection

import (
	"context"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// A Cache keeps the Counts of functions for as long as the graph's edges stay the same. The zero Cache is empty.
type Cache struct {
	byTopology walk.Cache[sync.Map] // index.Node to *keptCounts
}

// keptCounts are those of one function. Of two questions that come together, the second waits for the first.
type keptCounts struct {
	mu      sync.Mutex
	isKnown bool
	Counts
}

// Counts sum up the selection for one function, as its lens shows it.
type Counts struct {
	Tests, PossibleTests int         // All that are selected, and those of them that only a guess leads from.
	Reach                model.Reach // By the source alone.
	Uncounted            bool        // The graph is huge, and too much code leads to the function to count on every save.
}

// Count returns a function's Counts, at less cost than Select.
func (s Selector) Count(ctx context.Context, n index.Node) (Counts, error) {
	if s.Recorded != nil {
		return s.count(ctx, n)
	}
	entry, _ := s.Counts.byTopology.For(s.View.Graph).LoadOrStore(n, new(keptCounts))
	kept := entry.(*keptCounts)
	kept.mu.Lock()
	defer kept.mu.Unlock()
	if kept.isKnown {
		return kept.Counts, nil
	}
	counts, err := s.count(ctx, n)
	kept.Counts, kept.isKnown = counts, err == nil
	return counts, err
}

func (s Selector) count(ctx context.Context, n index.Node) (counts Counts, err error) {
	g := s.View.Graph
	nodes := nodesToRun(g, model.Seeds{Changed: []model.Symbol{g.Symbol(n)}})
	read := func(slice *reach.Slice) {
		counts.Reach = slice.Reach(n)
		counts.Tests, counts.PossibleTests = s.countChosen(choose(slice, nodes, s.Recorded))
	}
	if !g.IsHuge() {
		anyGraph := s.Recorded == nil // A recording is related to this very graph's nodes.
		err = s.Reach.Around(ctx, g, n, nodes, anyGraph, read)
		return counts, err
	}
	slice, err := s.Reach.SolveQuickly(ctx, g, nodes)
	if slice == nil || err != nil {
		return Counts{Reach: s.Reach.Estimate(g, n), Uncounted: true}, err
	}
	defer slice.Release()
	read(slice)
	return counts, nil
}

// countChosen returns the number of tests that some chosen ones stand for, and of those that are only possible.
func (s Selector) countChosen(chosen []chosenTest) (all, possible int) {
	tests := newSuite(s.View)
	all = tests.size(widening{tests: chosen})
	sure := tests.size(widening{tests: slices.DeleteFunc(chosen, func(test chosenTest) bool { return test.Possible })})
	return all, all - sure
}
