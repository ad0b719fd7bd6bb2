package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
)

func (s *Snapshot) symbols(nodes []index.Node) []Symbol {
	var symbols []Symbol
	for _, n := range nodes {
		symbols = append(symbols, s.view.Graph.Symbol(n))
	}
	return symbols
}

// Symbols returns a file's own symbol and then what it declares, by line. It returns nil if the file is not in the graph.
func (s *Snapshot) Symbols(file string) []Symbol { return s.symbols(s.view.Graph.Nodes(file)) }

// Symbol returns the symbol with exactly this id.
func (s *Snapshot) Symbol(id string) (Symbol, bool) {
	if n, ok := s.view.Graph.Node(FileOf(id), id); ok {
		return s.view.Graph.Symbol(n), true
	}
	return Symbol{}, false
}

// Find returns what a name means: `save`, `Store.save`, an id or a path. An id without `#n` means all its repeats.
func (s *Snapshot) Find(ctx context.Context, name string) ([]Symbol, error) {
	nodes, err := navigate.Find(ctx, s.view.Graph, name)
	return s.symbols(nodes), err
}

// Names returns the distinct bare names of all symbols, sorted.
func (s *Snapshot) Names(ctx context.Context) ([]string, error) {
	return navigate.Names(ctx, s.view.Graph)
}

// At returns the symbols that are declared or used at a position.
func (s *Snapshot) At(file string, line, column int) []Symbol {
	return s.symbols(navigate.At(s.view.Graph, file, line, column))
}

// Enclosing returns the innermost symbol around a line, or else the file's. It is zero if the file is not in the graph.
func (s *Snapshot) Enclosing(file string, line int) Symbol {
	if n, ok := navigate.Enclosing(s.view.Graph, file, line); ok {
		return s.view.Graph.Symbol(n)
	}
	return Symbol{}
}

// Incoming returns the uses of a symbol. They include guesses, uses of the methods that it overrides, and as
// Calls those that nobody writes, such as a constructor's or a property's.
func (s *Snapshot) Incoming(ctx context.Context, of Symbol) ([]Edge, error) {
	if n, ok := s.view.Graph.Node(of.File, of.ID); ok {
		return navigate.Incoming(ctx, s.view.Graph, n)
	}
	return nil, nil
}

// FirstUses returns the first limit callers, other users and possible callers of some symbols, and how many there are.
// Users outside tests come first, then they go by file and line. It costs far less than all uses of many namesakes do.
func (s *Snapshot) FirstUses(ctx context.Context, of []Symbol, limit int) (FirstUses, error) {
	return navigate.FirstUses(ctx, s.view.Graph, s.view.Graph.NodesOf(of...), limit)
}

// UsersOf counts the users of some symbols, by id. It costs far less than all uses of many namesakes do.
func (s *Snapshot) UsersOf(ctx context.Context, symbols []Symbol) (map[string]Users, error) {
	nodes := s.view.Graph.NodesOf(symbols...)
	counts, err := navigate.UsersOf(ctx, s.view.Graph, nodes)
	byID := make(map[string]Users, len(counts))
	for i, users := range counts {
		byID[s.view.Graph.Symbol(nodes[i]).ID] = users
	}
	return byID, err
}

// Outgoing returns the uses that a symbol makes.
func (s *Snapshot) Outgoing(of Symbol) []Edge {
	if n, ok := s.view.Graph.Node(of.File, of.ID); ok {
		return navigate.Outgoing(s.view.Graph, n)
	}
	return nil
}

// Edges returns every edge whose site is in a file. Only what is written as a call is among its Calls.
func (s *Snapshot) Edges(file string) []Edge { return navigate.Edges(s.view.Graph, file) }

// Dependents returns the importers of a file, sorted.
func (s *Snapshot) Dependents(ctx context.Context, file string) ([]Dependent, error) {
	return navigate.Dependents(ctx, s.view.Graph, file)
}

// MayServe reports cheaply whether a symbol may be the handler or the middleware of a route.
func (s *Snapshot) MayServe(symbol Symbol) bool {
	n, ok := s.view.Graph.Node(symbol.File, symbol.ID)
	return ok && navigate.MayServe(s.view.Graph, n)
}

// Routes returns the repository's routes, by path and method.
func (s *Snapshot) Routes() []Route { return navigate.Routes(s.view.Graph) }

// RoutesThrough returns the Routes whose handler or middleware is in any of some files.
func (s *Snapshot) RoutesThrough(files ...string) []Route {
	return navigate.RoutesThrough(s.view.Graph, files)
}

// UnresolvedImports returns the imports that look like the project's own and lead to nothing, in the order of their files.
func (s *Snapshot) UnresolvedImports() []Site { return navigate.UnresolvedImports(s.view.Graph) }
