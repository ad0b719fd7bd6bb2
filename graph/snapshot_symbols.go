package graph

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

func (s *Snapshot) symbols(nodes []index.Node) []Symbol {
	return convert(nodes, func(n index.Node) Symbol { return symbolOf(s.graph.Symbol(n)) })
}

// nodes returns the symbols that the snapshot has.
func (s *Snapshot) nodes(symbols ...Symbol) []index.Node {
	var nodes []index.Node
	for _, symbol := range symbols {
		if n, ok := s.graph.Node(symbol.File, symbol.ID); ok {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Files returns the sorted paths of the source files.
func (s *Snapshot) Files() []string { return s.graph.Paths() }

// Symbols returns a file's own symbol and then what it declares, by line. It returns nil if the file is not in the graph.
func (s *Snapshot) Symbols(file string) []Symbol { return s.symbols(s.graph.Nodes(file)) }

// Find returns what a name means: `save`, `Store.save`, an id or a path. An id without `#n` means all its repeats.
func (s *Snapshot) Find(name string) []Symbol { return s.symbols(s.graph.Find(name)) }

// Names returns the distinct bare names of all symbols, sorted.
func (s *Snapshot) Names() []string { return s.graph.Names() }

// At returns the symbols that are declared or used at a position.
func (s *Snapshot) At(file string, line, column int) []Symbol {
	return s.symbols(s.graph.At(file, line, column))
}

// Enclosing returns the innermost symbol around a line, or else the file's. It is zero if the file is not in the graph.
func (s *Snapshot) Enclosing(file string, line int) Symbol {
	if n, ok := s.graph.Enclosing(file, line); ok {
		return symbolOf(s.graph.Symbol(n))
	}
	return Symbol{}
}

// Incoming returns the uses of a symbol. They include guesses, uses of the methods that it overrides, and as Calls
// those that nobody writes, such as a constructor's or a property's.
func (s *Snapshot) Incoming(of Symbol) []Edge { return s.edges(of, s.graph.Incoming) }

// Outgoing returns the uses that a symbol makes.
func (s *Snapshot) Outgoing(of Symbol) []Edge { return s.edges(of, s.graph.Outgoing) }

func (s *Snapshot) edges(of Symbol, find func(index.Node) []index.Edge) []Edge {
	if n, ok := s.graph.Node(of.File, of.ID); ok {
		return convert(find(n), edgeOf)
	}
	return nil
}

// Edges returns every edge whose site is in a file. Only what is written as a call is among its Calls.
func (s *Snapshot) Edges(file string) []Edge {
	return convert(s.graph.Edges(file), func(e index.Edge) Edge {
		if e.Kind == link.Implies {
			e.Kind = link.References
		}
		return edgeOf(e)
	})
}

// Dependent is a file that imports another.
type Dependent struct {
	File    string
	Imports []string // The ids that it names, and the path if it imports the whole.
	Via     string   // The file whose re-export it uses, if it does not import the other directly.
	Sites   []Site
}

// Dependents returns the importers of a file, sorted.
func (s *Snapshot) Dependents(file string) []Dependent {
	return convert(s.graph.Dependents(file), func(d index.Dependent) Dependent {
		return Dependent{d.File, d.Imports, d.Via, convert(d.Sites, func(p facts.Pos) Site { return siteOf(d.File, p) })}
	})
}
