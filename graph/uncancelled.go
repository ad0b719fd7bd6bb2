package graph

import "context"

// Each method here is its namesake that ends in Context, for a caller that never cancels. A question that costs no
// more than one file, such as Symbols, has only this form.

// must passes on a worker's panic, which is the only error of a question that is not cancelled.
func must[T any](answer T, err error) T {
	if err != nil {
		panic(err)
	}
	return answer
}

// Find is [Snapshot.FindContext] without a context.
func (s *Snapshot) Find(name string) []Symbol { return must(s.FindContext(context.Background(), name)) }

// Names is [Snapshot.NamesContext] without a context.
func (s *Snapshot) Names() []string { return must(s.NamesContext(context.Background())) }

// Incoming is [Snapshot.IncomingContext] without a context.
func (s *Snapshot) Incoming(of Symbol) []Edge {
	return must(s.IncomingContext(context.Background(), of))
}

// Dependents is [Snapshot.DependentsContext] without a context.
func (s *Snapshot) Dependents(file string) []Dependent {
	return must(s.DependentsContext(context.Background(), file))
}

// Impact is [Snapshot.ImpactContext] without a context.
func (s *Snapshot) Impact(seeds Seeds, depth int, possible bool) Impact {
	return must(s.ImpactContext(context.Background(), seeds, depth, possible))
}

// CountImpact is [Snapshot.CountImpactContext] without a context.
func (s *Snapshot) CountImpact(seeds Seeds) (functions, files int) {
	functions, files, err := s.CountImpactContext(context.Background(), seeds)
	return must(functions, err), files
}

// Count is [Snapshot.CountContext] without a context.
func (s *Snapshot) Count(of Symbol) Counts { return must(s.CountContext(context.Background(), of)) }

// Reach is [Snapshot.ReachOf] for one function.
func (s *Snapshot) Reach(of Symbol) Reach { return s.ReachOf([]Symbol{of})[0] }

// ReachOf is [Snapshot.ReachOfContext] without a context.
func (s *Snapshot) ReachOf(symbols []Symbol) []Reach {
	return must(s.ReachOfContext(context.Background(), symbols))
}

// Reaches is [Snapshot.ReachesContext] without a context.
func (s *Snapshot) Reaches() func(Symbol) Reach { return must(s.ReachesContext(context.Background())) }

// Tests is [Snapshot.TestsContext] without a context.
func (s *Snapshot) Tests(seeds Seeds) []TestHit {
	return must(s.TestsContext(context.Background(), seeds))
}

// CountTests is [Snapshot.CountTestsContext] without a context.
func (s *Snapshot) CountTests(seeds Seeds) int {
	return must(s.CountTestsContext(context.Background(), seeds))
}

// Warm is [Snapshot.WarmContext] without a context. A fault is left for the walk that meets it.
func (s *Snapshot) Warm() { _ = s.WarmContext(context.Background()) }
