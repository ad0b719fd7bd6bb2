package graph

import (
	"context"
	"errors"

	"github.com/knockon-lsp/knockon/graph/internal/query/selection"
	"github.com/knockon-lsp/knockon/graph/internal/query/testplan"
	runners "github.com/knockon-lsp/knockon/graph/internal/runner/all"
)

// staticSelector selects by the source alone.
func (s *Snapshot) staticSelector() selection.Selector {
	return selection.Selector{View: s.view, Reach: s.caches.reach, Counts: &s.caches.counts}
}

func (s *Snapshot) selector() selection.Selector {
	selector := s.staticSelector()
	selector.Recorded = s.overlay.Recorded
	return selector
}

// Follow finds what some changed files lead to beyond the graph's edges: the code that reads a data file, the importers
// of a bumped library, or the tests of a snapshot. With a nil diff, a manifest counts as changed throughout.
func (s *Snapshot) Follow(ctx context.Context, diff *Diff, files []string) (Leads, error) {
	return selection.Follow(ctx, s.view, files, func(wanted []string) map[string]string {
		if diff == nil {
			return nil
		}
		texts, _ := diff.Texts(ctx, wanted) // A file that git cannot give counts as changed throughout.
		return texts
	})
}

// SelectTests returns the tests that a change selects. A changed test is among them.
func (s *Snapshot) SelectTests(ctx context.Context, seeds Seeds, options SelectOptions) (Selection, error) {
	return s.selector().Select(ctx, seeds, options)
}

// AllTests returns the whole suite. A file that a runner collects is among them if no test in it is recognised.
func (s *Snapshot) AllTests() []Symbol { return selection.AllTests(s.view) }

// Projects returns the folders of the packages, modules and crates that hold a changed file or depend on one.
func (s *Snapshot) Projects(files []string, seeds Seeds) []string {
	return selection.Projects(s.view, files, seeds)
}

// Trials sets selection from source alone beside the recording, for the functions that tests ran. It is nil without one.
func (s *Snapshot) Trials(ctx context.Context) ([]Trial, error) {
	if s.overlay.Recorded == nil {
		return nil, nil
	}
	return s.selector().Trials(ctx)
}

// PlanTests returns what runs those tests as the project would, and as few others as is safe. It reads the runners'
// configuration as it is saved now, and runs nothing.
func (s *Snapshot) PlanTests(ctx context.Context, tests []Symbol) (TestPlan, error) {
	return testplan.New(ctx, s.view, tests)
}

// CountNotCollected returns the length of a [TestPlan]'s NotCollected, at less cost than the plan.
func (s *Snapshot) CountNotCollected(ctx context.Context, tests []Symbol) (int, error) {
	return testplan.CountNotCollected(ctx, s.view, tests)
}

// RollCall prepares to run some tests, in such a way that each is known to have run.
func (s *Snapshot) RollCall(ctx context.Context, tests []Symbol, options RollCallOptions) (*RollCall, error) {
	return testplan.NewRollCall(ctx, s.view, tests, options)
}

// ServeRecorder is the part of a recorder that runs as a process of its own. It returns the exit status.
func ServeRecorder(args []string) (int, error) {
	if len(args) == 0 {
		return 0, errors.New("only `knockon tests --record` starts this")
	}
	return runners.Serve(args[0], args[1:])
}
