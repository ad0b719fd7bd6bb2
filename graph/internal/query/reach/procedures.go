package reach

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// A test that names the procedures which it calls, as `{ books }` and `client.AddItem()` do, runs only those. One that gets
// to their server and names none may call any, by means that are not understood.

// addServers adds the edges into what a procedure runs from the code that hands it to a server.
func (s *Slice) addServers(number int32) {
	g := s.Graph
	for _, server := range nodesOf(g, g.Wiring().Servers(symbolOf(g, s.Vertices[number].Node))) {
		s.add(number, walk.Vertex{Node: server}, guessed|distant|unnamed)
	}
}

// maxStepsToCall bounds the variables and helpers between a test and its call of a procedure.
const maxStepsToCall = 2

// callersByName returns the code that calls a procedure by its name, and the code just behind that. A fixture does not count
// for its tests: the query that logs in says nothing of those that follow. For a slice with no procedure it returns nil.
func (s *Slice) callersByName() map[index.Node]bool {
	if !slices.ContainsFunc(s.edges, func(e edge) bool { return e.doubts&unnamed != 0 }) {
		return nil
	}
	g := s.Graph
	found := map[index.Node]bool{}
	var last []index.Node
	add := func(e index.InEdge) {
		if !found[e.From] && !g.Info(e.From).Has(facts.Fixture|facts.Setup) {
			found[e.From] = true
			last = append(last, e.From)
		}
	}
	if calls, ok := g.Named(link.ProcedureCallKey); ok {
		for _, e := range g.Incoming(calls) {
			add(e)
		}
	}
	for range maxStepsToCall {
		used := last
		last = nil
		for _, n := range used {
			for _, e := range g.Incoming(n) {
				if link.Using.Has(e.Kind) && !e.Possible() {
					add(e)
				}
			}
		}
	}
	return found
}
