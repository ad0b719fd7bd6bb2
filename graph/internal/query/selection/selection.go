// Package selection is the one place that says which tests a change selects, and why.
//
// It holds one invariant: a changed thing selects no test only if it is known to be harmless, or no test's process can
// load it.
//
// A changed symbol selects the tests that can run it, or that can notice it without running it (observers.go). With a
// recording, it selects those that did run it, and the others for which the recording cannot speak (recorded.go).
// A changed file that is not code is followed to the code and tests that use it (files.go). Where that finds no test, the
// selection is widened until it does (widen.go). Some tests are taken since no graph could show their ways (unseen.go).
// Last, the tests that are likeliest to fail are put first (order.go).
//
// The package must never know git, a language, a framework or a test runner.
package selection

import (
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// A Selector selects tests in one view of the working tree.
type Selector struct {
	View     *scan.View
	Reach    *reach.Cache
	Counts   *Cache
	Recorded *evidence.Recorded // Nil without a recording.
}

// A chosenTest is a selected test.
type chosenTest struct {
	reach.Test
	// byRun says that a recording chose it, since it ran the vertex via, or else the symbol gone.
	byRun     bool
	via       int32
	gone      string
	way       []string // See model.TestHit.
	closeness float64  // See reach.Slice.Closeness.
}

// isEntry reports whether it is a file that a runner or a build runs. See reach.IsEntry.
func (t chosenTest) isEntry() bool { return t.Decl == 0 }

// Select returns the tests that a change selects.
func (s Selector) Select(ctx context.Context, seeds model.Seeds, options model.SelectOptions) (model.Selection, error) {
	seeds, guesses := s.withoutGuessedReaders(withoutOverruled(seeds))
	things := thingsOf(s.View.Graph, seeds)
	selected := newList(newSuite(s.View), options.Why)
	selected.isOrdered = !options.Unordered
	slice, err := s.addKnown(ctx, selected, seeds, things)
	if err != nil {
		return model.Selection{}, err
	}
	wider := newWidener(selected.suite, s.Reach, seeds)
	err = wider.search(ctx, s.unfound(seeds, things, slice), slice)
	slice.Release()
	if err != nil {
		return model.Selection{}, err
	}
	if err := s.addReaders(ctx, selected, seeds, guesses); err != nil {
		return model.Selection{}, err
	}
	widenings, err := wider.widen(ctx, options.Why)
	if err != nil {
		return model.Selection{}, err
	}
	unseen, unrunnable := selected.unseenWays(affectingFiles(seeds, things))
	result := model.Selection{Unrunnable: unrunnable}
	for _, w := range slices.Concat(fallbacksOf(seeds.Tests), s.inDoubt(selected.suite, widenings), unseen) {
		fallback := model.Fallback{File: w.of.File, Reason: w.reason, Tests: selected.size(w)}
		if w.of.Kind != model.KindFile {
			fallback.Symbol = w.of.ID
		}
		if fallback.Tests > 0 {
			result.Fallbacks = append(result.Fallbacks, fallback)
		}
		if !options.NoFallback {
			selected.addWidening(w)
		}
	}
	if options.Cautious {
		selected.addWidening(widening{groups: selected.cautiously(seeds)})
	}
	if selected.isOrdered {
		selected.order(seeds)
	}
	result.Tests = selected.hits
	return result, nil
}

// addKnown adds the tests that the graph, the recording or a convention ties to a change. It returns the change's slice,
// which the caller releases.
func (s Selector) addKnown(ctx context.Context, selected *list, seeds model.Seeds, things []thing) (*reach.Slice, error) {
	nodes := nodesToRun(s.View.Graph, model.Seeds{WholeFiles: seeds.WholeFiles, Users: seeds.Users})
	for _, t := range things {
		nodes = append(nodes, t.nodes...)
	}
	slice, err := s.Reach.Solve(ctx, s.View.Graph, nodes)
	if err != nil {
		return nil, err
	}
	chosen := withGone(choose(slice, nodes, s.Recorded), seeds.Gone, s.Recorded)
	if selected.why {
		explain(slice, nodes, seeds, things, chosen)
	}
	if selected.isOrdered {
		weigh(slice, things, chosen)
	}
	selected.addChosen(chosen)
	for _, group := range seeds.Tests {
		if !group.IsFallback() {
			selected.addFiles(group.Files, false, []string{group.Cause})
		}
	}
	return slice, nil
}

// unfound returns the things for which the invariant does not hold after addKnown.
func (s Selector) unfound(seeds model.Seeds, things []thing, slice *reach.Slice) []thing {
	hasGroup := map[string]bool{}
	for _, group := range seeds.Tests {
		hasGroup[group.Cause] = true
	}
	return slices.DeleteFunc(slices.Clone(things), func(t thing) bool {
		isHarmlessData := !s.View.Graph.File(t.File).IsSource() && isHarmless(t.File)
		return hasGroup[t.File] || isHarmlessData || slices.ContainsFunc(t.nodes, slice.IsReached)
	})
}

// fallbacksOf returns the groups that stand in for files which could not be followed.
func fallbacksOf(groups []model.TestGroup) []widening {
	var widenings []widening
	for _, group := range groups {
		if group.IsFallback() {
			tests := []widerGroup{{group.Files, []string{group.Cause}}}
			widenings = append(widenings, widening{of: index.FileSymbol(group.Cause), reason: group.Fallback, groups: tests})
		}
	}
	return widenings
}

// affectingFiles returns the changed files that are not known to be harmless.
func affectingFiles(seeds model.Seeds, things []thing) []string {
	files := slices.Clone(seeds.Files)
	for _, t := range things {
		files = append(files, t.File)
	}
	for _, group := range seeds.Tests {
		files = append(files, group.Cause)
	}
	return slices.DeleteFunc(sorted(files), isHarmless)
}

// withoutOverruled drops the seeds in the files whose tests the settings choose.
func withoutOverruled(seeds model.Seeds) model.Seeds {
	overruled := map[string]bool{}
	for _, file := range seeds.Overruled {
		overruled[file] = true
	}
	causedThere := func(e model.Edge) bool { return overruled[e.To.File] }
	seeds.Changed = slices.DeleteFunc(slices.Clone(seeds.Changed), func(s model.Symbol) bool { return overruled[s.File] })
	seeds.WholeFiles = slices.DeleteFunc(slices.Clone(seeds.WholeFiles), func(file string) bool { return overruled[file] })
	seeds.Unused = slices.DeleteFunc(slices.Clone(seeds.Unused), func(s model.Symbol) bool { return overruled[s.File] })
	seeds.Files = slices.DeleteFunc(slices.Clone(seeds.Files), func(file string) bool { return overruled[file] })
	seeds.Former = slices.DeleteFunc(slices.Clone(seeds.Former), causedThere)
	seeds.Users = slices.DeleteFunc(slices.Clone(seeds.Users), causedThere)
	seeds.Gone = slices.DeleteFunc(slices.Clone(seeds.Gone), func(id string) bool { return overruled[model.FileOf(id)] })
	return seeds
}
