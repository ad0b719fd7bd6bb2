package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
)

func (s *Snapshot) symbols(nodes []index.Node) []Symbol {
	var symbols []Symbol
	for _, n := range nodes {
		symbols = append(symbols, s.graph.Symbol(n))
	}
	return symbols
}

// Files returns the sorted paths of the source files.
func (s *Snapshot) Files() []string { return s.graph.Paths() }

// Symbols returns a file's own symbol and then what it declares, by line. It returns nil if the file is not in the graph.
func (s *Snapshot) Symbols(file string) []Symbol { return s.symbols(s.graph.Nodes(file)) }

// FindContext returns what a name means: `save`, `Store.save`, an id or a path. An id without `#n` means all its repeats.
func (s *Snapshot) FindContext(ctx context.Context, name string) ([]Symbol, error) {
	nodes, err := navigate.Find(ctx, s.graph, name)
	return s.symbols(nodes), err
}

// NamesContext returns the distinct bare names of all symbols, sorted.
func (s *Snapshot) NamesContext(ctx context.Context) ([]string, error) {
	return navigate.Names(ctx, s.graph)
}

// At returns the symbols that are declared or used at a position.
func (s *Snapshot) At(file string, line, column int) []Symbol {
	return s.symbols(navigate.At(s.graph, file, line, column))
}

// Enclosing returns the innermost symbol around a line, or else the file's. It is zero if the file is not in the graph.
func (s *Snapshot) Enclosing(file string, line int) Symbol {
	if n, ok := navigate.Enclosing(s.graph, file, line); ok {
		return s.graph.Symbol(n)
	}
	return Symbol{}
}

// IncomingContext returns the uses of a symbol. They include guesses, uses of the methods that it overrides, and as
// Calls those that nobody writes, such as a constructor's or a property's.
func (s *Snapshot) IncomingContext(ctx context.Context, of Symbol) ([]Edge, error) {
	if n, ok := s.graph.Node(of.File, of.ID); ok {
		return navigate.Incoming(ctx, s.graph, n)
	}
	return nil, nil
}

// FirstUses returns the first limit callers, other users and possible callers of some symbols, and how many there are.
// Users outside tests come first, then they go by file and line. It costs far less than all uses of many namesakes do.
func (s *Snapshot) FirstUses(ctx context.Context, of []Symbol, limit int) (FirstUses, error) {
	return navigate.FirstUses(ctx, s.graph, s.graph.NodesOf(of...), limit)
}

// UsersOf counts the users of some symbols, by id. It costs far less than all uses of many namesakes do.
func (s *Snapshot) UsersOf(ctx context.Context, symbols []Symbol) (map[string]Users, error) {
	nodes := s.graph.NodesOf(symbols...)
	counts, err := navigate.UsersOf(ctx, s.graph, nodes)
	byID := make(map[string]Users, len(counts))
	for i, users := range counts {
		byID[s.graph.Symbol(nodes[i]).ID] = users
	}
	return byID, err
}

// Outgoing returns the uses that a symbol makes.
func (s *Snapshot) Outgoing(of Symbol) []Edge {
	if n, ok := s.graph.Node(of.File, of.ID); ok {
		return navigate.Outgoing(s.graph, n)
	}
	return nil
}

// Edges returns every edge whose site is in a file. Only what is written as a call is among its Calls.
func (s *Snapshot) Edges(file string) []Edge { return navigate.Edges(s.graph, file) }

// DependentsContext returns the importers of a file, sorted.
func (s *Snapshot) DependentsContext(ctx context.Context, file string) ([]Dependent, error) {
	return navigate.Dependents(ctx, s.graph, file)
}

// Routes returns the repository's HTTP routes, by path and method.
func (s *Snapshot) Routes() []Route { return navigate.Routes(s.graph) }
