package graph

import "context"

// ReachOfContext returns how tests get to each of some functions, which share the work.
func (s *Snapshot) ReachOfContext(ctx context.Context, symbols []Symbol) ([]Reach, error) {
	found, err := s.caches.reach.Reach(ctx, s.graph, s.graph.NodesOf(symbols...))
	if err != nil {
		return nil, err
	}
	var reaches []Reach
	for _, of := range symbols {
		if _, ok := s.graph.Node(of.File, of.ID); ok {
			reaches = append(reaches, found[0])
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
	return func(of Symbol) Reach {
		if n, ok := s.graph.Node(of.File, of.ID); ok {
			return reach(n)
		}
		return ReachNone
	}, nil
}

// TestsContext returns the tests that may run the seeds, by file and line. A changed test is among them.
func (s *Snapshot) TestsContext(ctx context.Context, seeds Seeds) ([]TestHit, error) {
	return s.caches.reach.Tests(ctx, s.graph, seeds)
}

// CountTestsContext returns the number of those tests.
func (s *Snapshot) CountTestsContext(ctx context.Context, seeds Seeds) (int, error) {
	return s.caches.reach.CountTests(ctx, s.graph, seeds)
}
