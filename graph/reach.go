package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
)

// ReachOfContext returns how tests get to each of some functions, which share the work.
func (s *Snapshot) ReachOfContext(ctx context.Context, symbols []Symbol) ([]Reach, error) {
	return s.reachOf(ctx, symbols, s.caches.reach.Reach)
}

// GlanceAtReach is [Snapshot.ReachOfContext] for a question that is asked on every save. A function whose tests
// [Snapshot.Glance] leaves Uncounted is no gap.
func (s *Snapshot) GlanceAtReach(ctx context.Context, symbols []Symbol) ([]Reach, error) {
	if s.graph.IsHuge() {
		return s.reachOf(ctx, symbols, s.caches.reach.GlanceAtReach)
	}
	return s.ReachOfContext(ctx, symbols)
}

func (s *Snapshot) reachOf(ctx context.Context, symbols []Symbol, find func(context.Context, *index.Graph, []index.Node) ([]Reach, error)) ([]Reach, error) {
	found, err := find(ctx, s.graph, s.graph.NodesOf(symbols...))
	if err != nil {
		return nil, err
	}
	observed, err := s.observe(ctx, symbols)
	if err != nil {
		return nil, err
	}
	var reaches []Reach
	for _, of := range symbols {
		if _, ok := s.graph.Node(of.File, of.ID); ok {
			reaches = append(reaches, s.withEntryPoints(of, withVerdict(found[0], observed[of.ID])))
			found = found[1:]
		} else {
			reaches = append(reaches, ReachNone)
		}
	}
	return reaches, nil
}

// ReachesContext is ReachOfContext for most of the symbols: it makes one pass over the whole graph.
func (s *Snapshot) ReachesContext(ctx context.Context) (func(Symbol) Reach, error) {
	reach, err := s.caches.reach.All(ctx, s.graph)
	if err != nil {
		return nil, err
	}
	observed, err := s.observeAll(ctx)
	if err != nil {
		return nil, err
	}
	return func(of Symbol) Reach {
		if n, ok := s.graph.Node(of.File, of.ID); ok {
			return s.withEntryPoints(of, withVerdict(reach(n), observed[of.ID]))
		}
		return ReachNone
	}, nil
}

// withEntryPoints keeps a function from being a gap if the settings say that it is run from outside.
func (s *Snapshot) withEntryPoints(of Symbol, found Reach) Reach {
	if found == ReachNone && s.scan.config.IsEntryPoint(of.File) {
		return ReachPossible
	}
	return found
}

// ReachReasons says in a few words, by id, why the reach of each of some functions is [ReachPossible].
func (s *Snapshot) ReachReasons(ctx context.Context, symbols []Symbol) (map[string]string, error) {
	nodes := s.graph.NodesOf(symbols...)
	if len(nodes) == 0 {
		return nil, nil
	}
	found, err := s.caches.reach.Reasons(ctx, s.graph, nodes)
	reasons := make(map[string]string, len(found))
	for i, reason := range found {
		of := s.graph.Symbol(nodes[i])
		if reason == "" && s.scan.config.IsEntryPoint(of.File) {
			reason = "the settings call it an entry point"
		}
		reasons[of.ID] = reason
	}
	return reasons, err
}

// TestsContext returns the tests that may run the seeds, by file and line. A changed test is among them.
func (s *Snapshot) TestsContext(ctx context.Context, seeds Seeds) ([]TestHit, error) {
	return s.caches.reach.Tests(ctx, s.graph, seeds, s.recorded())
}

// CountTestsContext returns the number of those tests.
func (s *Snapshot) CountTestsContext(ctx context.Context, seeds Seeds) (int, error) {
	return s.caches.reach.CountTests(ctx, s.graph, seeds, s.recorded())
}

func (s *Snapshot) countTests(ctx context.Context, n index.Node) (reach.Counts, error) {
	if s.recorded() == nil {
		return s.caches.reach.Count(ctx, s.graph, n)
	}
	return s.caches.reach.CountByRun(ctx, s.graph, n, s.recorded())
}

// Ways returns, by the id of each of those tests, the ids and files on a shortest way from it to the change.
func (s *Snapshot) Ways(ctx context.Context, seeds Seeds) (map[string][]string, error) {
	return s.caches.reach.Ways(ctx, s.graph, seeds, s.recorded())
}

// GroupSize returns the number of tests in a group.
func (s *Snapshot) GroupSize(group TestGroup) int { return len(reach.TestsOf(s.graph, group)) }
