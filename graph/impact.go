package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/query/changes"
	"github.com/knockon-lsp/knockon/graph/internal/query/impact"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
)

// Impact returns what depends on the seeds, to a depth or, with 0, to any. With possible, guesses are followed too.
func (s *Snapshot) Impact(ctx context.Context, seeds Seeds, depth int, possible bool) (Impact, error) {
	return impact.Of(ctx, s.view.Graph, seeds, depth, possible)
}

// SketchImpact walks what surely depends on the seeds, to any depth, and lists none of it. The caller releases the sketch.
func (s *Snapshot) SketchImpact(ctx context.Context, seeds Seeds) (Sketch, error) {
	return impact.NewSketch(ctx, s.view.Graph, seeds, false)
}

// Sketch is an impact that answers single questions.
type Sketch = impact.Sketch

// CountImpact returns the number of functions and methods outside tests that surely depend on the seeds, and of their files.
func (s *Snapshot) CountImpact(ctx context.Context, seeds Seeds) (functions, files int, err error) {
	size, err := impact.Count(ctx, s.view.Graph, seeds, 0)
	return size.Functions, size.Files, err
}

// Count returns the sizes of the answers about a function, cheaply enough to ask on every save. It stops counting
// impacted functions at enough, unless that is 0. In a repository of many millions of lines it may leave the tests Uncounted.
func (s *Snapshot) Count(ctx context.Context, of Symbol, enough int) (Counts, error) {
	g := s.view.Graph
	n, ok := g.Node(of.File, of.ID)
	if !ok {
		return Counts{Reach: ReachNone}, nil
	}
	size, err := s.caches.impact.Count(ctx, g, n, enough)
	if err != nil {
		return Counts{}, err
	}
	tests, err := s.selector().Count(ctx, n)
	if err != nil {
		return Counts{}, err
	}
	verdicts, err := s.overlay.Verdicts(ctx, []Symbol{of})
	c := Counts{
		Impacted: size.Functions, Files: size.Files, Tests: tests.Tests, PossibleTests: tests.PossibleTests, Uncounted: tests.Uncounted,
		Reach: s.gaps().Join(of, tests.Reach, verdicts[of.ID]), FromRun: verdicts[of.ID].IsKnown(),
		Recorded: s.overlay.Recorded != nil && s.overlay.Recorded.Trace(of.ID).Complete,
	}
	c.Callers, c.References, c.PossibleCallers = navigate.CountUsers(g, n)
	return c, err
}

// PrepareCounts does ahead of time the work of Count for the first function of a file that differs from an earlier snapshot.
// An editor asks for that next, and it need not wait for the diff. It changes no answer.
func (s *Snapshot) PrepareCounts(ctx context.Context, earlier *Snapshot, file string) error {
	n, ok := changes.FirstEditedFunction(earlier.view.Graph, s.view.Graph, file)
	if !ok {
		return nil
	}
	_, err := s.staticSelector().Count(ctx, n)
	return err
}
