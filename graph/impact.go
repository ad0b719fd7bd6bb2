package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/impact"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
)

// ImpactContext returns what depends on the seeds, to a depth or, with 0, to any. With possible, guesses are followed too.
func (s *Snapshot) ImpactContext(ctx context.Context, seeds Seeds, depth int, possible bool) (Impact, error) {
	return impact.Of(ctx, s.graph, seeds, depth, possible)
}

// CountImpactContext returns the number of functions and methods outside tests that surely depend on the seeds, and of
// their files.
func (s *Snapshot) CountImpactContext(ctx context.Context, seeds Seeds) (functions, files int, err error) {
	size, err := impact.Count(ctx, s.graph, seeds)
	return size.Functions, size.Files, err
}

// CountContext returns the sizes of the answers about a function, at less cost than the answers.
func (s *Snapshot) CountContext(ctx context.Context, of Symbol) (Counts, error) {
	n, ok := s.graph.Node(of.File, of.ID)
	if !ok {
		return Counts{Reach: ReachNone}, nil
	}
	size, err := s.caches.impact.Count(ctx, s.graph, n)
	if err != nil {
		return Counts{}, err
	}
	tests, err := s.countTests(ctx, n)
	if err != nil {
		return Counts{}, err
	}
	observed, err := s.observe(ctx, []Symbol{of})
	c := Counts{Impacted: size.Functions, Files: size.Files, Tests: tests.Tests, PossibleTests: tests.PossibleTests, Reach: tests.Reach}
	c.Reach, c.FromRun = s.withEntryPoints(of, withVerdict(c.Reach, observed[of.ID])), isKnown(observed[of.ID])
	c.Recorded = s.recorded() != nil && s.recorded().Trace(of.ID).Complete
	c.Callers, c.References, c.PossibleCallers = navigate.CountUsers(s.graph, n)
	return c, err
}

// WarmContext does ahead of time the work that the first walk of the graph would.
// It leaves alone a graph that is too large to hold, of which each question reads its own part.
func (s *Snapshot) WarmContext(ctx context.Context) error {
	if s.graph.Bytes() > index.MaxDecodedBytes/4 {
		return ctx.Err()
	}
	return s.graph.Warm(ctx)
}
