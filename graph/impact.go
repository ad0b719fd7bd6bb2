package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/impact"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
)

// ImpactContext returns what depends on the seeds, to a depth or, with 0, to any. With possible, guesses are followed too.
func (s *Snapshot) ImpactContext(ctx context.Context, seeds Seeds, depth int, possible bool) (Impact, error) {
	return impact.Of(ctx, s.graph, seeds, depth, possible)
}

// SketchImpact is a cheaper [Snapshot.ImpactContext], to any depth. It gives only the Symbols and Through, and those without
// their sites. With possible, all of them count as guesses.
func (s *Snapshot) SketchImpact(ctx context.Context, seeds Seeds, possible bool) (Impact, error) {
	return impact.Sketch(ctx, s.graph, seeds, possible)
}

// CountImpactContext returns the number of functions and methods outside tests that surely depend on the seeds, and of
// their files.
func (s *Snapshot) CountImpactContext(ctx context.Context, seeds Seeds) (functions, files int, err error) {
	size, err := impact.Count(ctx, s.graph, seeds, 0)
	return size.Functions, size.Files, err
}

// CountContext returns the sizes of the answers about a function, at less cost than the answers.
func (s *Snapshot) CountContext(ctx context.Context, of Symbol) (Counts, error) {
	return s.count(ctx, of, 0, s.countTests)
}

// Glance is [Snapshot.CountContext] for a question that is asked on every save. It may stop counting impacted functions once
// they are enough. In a repository of many millions of lines, it may leave the tests Uncounted.
func (s *Snapshot) Glance(ctx context.Context, of Symbol, enough int) (Counts, error) {
	if !s.graph.IsHuge() {
		return s.count(ctx, of, enough, s.countTests)
	}
	return s.count(ctx, of, enough, func(ctx context.Context, n index.Node) (reach.Counts, error) {
		return s.caches.reach.Glance(ctx, s.graph, n, s.recorded())
	})
}

func (s *Snapshot) count(ctx context.Context, of Symbol, enough int, countTests func(context.Context, index.Node) (reach.Counts, error)) (Counts, error) {
	n, ok := s.graph.Node(of.File, of.ID)
	if !ok {
		return Counts{Reach: ReachNone}, nil
	}
	size, err := s.caches.impact.Count(ctx, s.graph, n, enough)
	if err != nil {
		return Counts{}, err
	}
	tests, err := countTests(ctx, n)
	if err != nil {
		return Counts{}, err
	}
	observed, err := s.observe(ctx, []Symbol{of})
	c := Counts{Impacted: size.Functions, Files: size.Files, Tests: tests.Tests, PossibleTests: tests.PossibleTests, Uncounted: tests.Uncounted}
	c.Reach, c.FromRun = s.withEntryPoints(of, withVerdict(tests.Reach, observed[of.ID])), isKnown(observed[of.ID])
	c.Recorded = s.recorded() != nil && s.recorded().Trace(of.ID).Complete
	c.Callers, c.References, c.PossibleCallers = navigate.CountUsers(s.graph, n)
	return c, err
}

// WarmContext does ahead of time the work that the first walk of the graph would.
// It leaves alone a graph that is too large to hold, of which each question reads its own part.
func (s *Snapshot) WarmContext(ctx context.Context) error {
	if s.graph.IsHuge() {
		return ctx.Err()
	}
	return s.graph.Warm(ctx)
}
