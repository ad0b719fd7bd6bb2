package reach

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// Registering is not running. This file says when a test gets to what is registered under a path or a name.

// addRequest adds the edges for a request that may lead to a declaration.
//
// A test's request whose route is only guessed counts if the test also gets to the code that registers the route. So one
// that is built by hand and given straight to one handler reaches no other. A server may also have been started outside
// the tests, so a request that can leave the process remains as a distant guess.
func (s *Slice) addRequest(number int32, e index.InEdge) {
	g, at := s.Graph, s.Vertices[number].Node
	if !g.Info(e.From).Has(facts.InTest) {
		s.addAs(number, e, doubtsOf(e)|network)
		return
	}
	var registrars []index.Node
	if e.Possible() && g.At(e.From.File).Language().Family == g.At(at.File).Language().Family {
		s.requested.find(g, at)
		if e.Flags&link.InProcess != 0 || !s.requested.isUnseen { // Else reflection may call it, as any server starts.
			registrars = s.requested.registrars
		}
	}
	for _, registrar := range registrars {
		if registrar != at { // It only stands for a library's handler.
			s.addAs(number, e, guessed)
			s.edges[len(s.edges)-1].required, _ = s.Number(walk.Vertex{Node: registrar})
		}
	}
	if registrars == nil {
		s.addAs(number, e, doubtsOf(e))
	} else if e.Flags&link.InProcess == 0 {
		s.addAs(number, e, guessed|distant)
	}
}

// A requested is the declaration that a request was last found to lead to. Thousands may lead to one.
type requested struct {
	node       index.Node
	registrars []index.Node
	isUnseen   bool // Nothing is known to call one of them.
}

func (r *requested) find(g *index.Graph, n index.Node) {
	if r.node == n {
		return
	}
	r.node, r.registrars = n, nodesOf(g, g.Wiring().Registrars(symbolOf(g, n)))
	r.isUnseen = slices.ContainsFunc(r.registrars, func(registrar index.Node) bool {
		return !g.Info(registrar).Has(facts.InTest) && !hasKnownCaller(g, registrar)
	})
}

// addInvocations adds the edges into a command from the tests that have its name in a string, or that use the very code
// which registers it.
func (s *Slice) addInvocations(number int32) {
	g, at := s.Graph, s.Vertices[number].Node
	if !g.Info(at).Kind.Callable() && g.Info(at).Kind != facts.Closure {
		return
	}
	for _, offer := range g.Wiring().Commands(symbolOf(g, at)) {
		var uses []index.InEdge
		if word, ok := g.Named(facts.WordKey("", offer.Name)); ok {
			uses = g.Incoming(word)
		}
		for _, registrar := range nodesOf(g, []wiring.Symbol{offer.By}) {
			uses = slices.Concat(uses, slices.DeleteFunc(slices.Clone(g.Incoming(registrar)), func(e index.InEdge) bool {
				return !link.Using.Has(e.Kind) || g.Wiring().RegistersSeveral(offer.By)
			}))
		}
		for _, e := range uses {
			if g.Info(e.From).Has(facts.InTest) {
				s.addFromString(number, walk.Vertex{Node: e.From}, guessed|byName, g.Info(at).Kind == facts.Method)
			}
		}
	}
}

// hasWayIn reports whether a framework is known to run a function by a path, a name or an event.
func hasWayIn(g *index.Graph, n index.Node) bool {
	return isWired(g, n.File) && g.Wiring().HasWayIn(symbolOf(g, n))
}

// isWired reports whether any offer leads into a file. Most have none, and need not be decoded to tell.
func isWired(g *index.Graph, file index.FileID) bool {
	return g.HasOffers() && g.Wiring().LeadsInto(g.At(file).Path())
}

func symbolOf(g *index.Graph, n index.Node) wiring.Symbol {
	return wiring.Symbol{Path: g.At(n.File).Path(), Key: g.Decl(n).Key}
}

func nodesOf(g *index.Graph, symbols []wiring.Symbol) []index.Node {
	var nodes []index.Node
	for _, s := range symbols {
		if id, ok := g.ID(s.Path); ok {
			nodes = append(nodes, g.Resolve(index.Target{File: id, Key: s.Key}))
		}
	}
	return nodes
}

// isOffline returns a test of whether a test replaces the network with a mock, itself or in its file.
func (s *Slice) isOffline() func(test index.Node) bool {
	g := s.Graph
	mockers := map[index.Node]bool{}
	if mock, ok := g.Named(link.MockedNetworkKey); ok {
		for _, e := range g.Incoming(mock) {
			if g.Info(e.From).Kind == facts.Test {
				mockers[e.From] = true
			} else {
				mockers[index.Node{File: e.From.File}] = true
			}
		}
	}
	return func(test index.Node) bool { return mockers[test] || mockers[index.Node{File: test.File}] }
}
