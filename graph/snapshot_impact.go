package graph

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// Seeds are what changed.
type Seeds struct {
	Changed    []Symbol
	WholeFiles []string // All their symbols count as changed, and their importers as impacted.
	Former     []Edge   // Uses of removed symbols, from Changes.
}

// Impact is what depends on a change.
type Impact struct {
	Symbols         []Impacted // By depth, then id.
	Files           []string
	PossibleOmitted int // Symbols that only a guess leads to.
}

// Impacted is a symbol that depends on a change.
type Impacted struct {
	Symbol
	Depth    int
	Via      string // The id of the symbol one step nearer the change.
	Site     Site   // Where it uses that one.
	Possible bool
}

// Counts sum up the answers about one function.
type Counts struct {
	Callers, PossibleCallers int
	Impacted, Files          int // Functions and methods outside tests, and their files.
	Tests, PossibleTests     int // All that are selected, and those of them that only a guess leads from.
	Reach                    Reach
}

// TestHit is a test that may run changed code.
type TestHit struct {
	Symbol
	Possible bool
}

// Command is a program to run in a folder that is relative to the root.
type Command struct {
	Dir  string
	Argv []string
}

func (s *Snapshot) seeds(seeds Seeds) index.Seeds {
	former := convert(seeds.Former, func(e Edge) index.Edge {
		return index.Edge{
			From: index.Symbol{ID: e.From.ID, File: e.From.File}, To: index.Symbol{ID: e.To.ID}, Possible: e.Possible,
			Pos: facts.Pos{Line: int32(e.Site.Line), Column: int32(e.Site.Column), Width: int32(e.Site.EndColumn - e.Site.Column)},
		}
	})
	return index.Seeds{Nodes: s.nodes(seeds.Changed...), Files: seeds.WholeFiles, Former: former}
}

// Impact returns what depends on the seeds, to a depth or, with 0, to any. With possible, guesses are followed too.
func (s *Snapshot) Impact(seeds Seeds, depth int, possible bool) Impact {
	found := s.graph.Impact(s.seeds(seeds), depth, possible)
	return Impact{convert(found.Symbols, func(i index.Impacted) Impacted {
		return Impacted{symbolOf(i.Symbol), i.Depth, i.Via, siteOf(i.File, i.Pos), i.Possible}
	}), found.Files, found.PossibleOmitted}
}

// Count returns the sizes of the answers about a function, at less cost than the answers.
func (s *Snapshot) Count(of Symbol) Counts {
	n, ok := s.graph.Node(of.File, of.ID)
	if !ok {
		return Counts{Reach: ReachNone}
	}
	c := s.graph.Count(n)
	return Counts{c.Callers, c.PossibleCallers, c.Impacted, c.Files, c.Tests, c.PossibleTests, reaches[c.Reach]}
}

// Reach returns how tests get to a function.
func (s *Snapshot) Reach(of Symbol) Reach { return s.ReachOf([]Symbol{of})[0] }

// ReachOf is Reach for several symbols, which share the work.
func (s *Snapshot) ReachOf(symbols []Symbol) []Reach {
	found := s.graph.Reach(s.nodes(symbols...)...)
	return convert(symbols, func(of Symbol) Reach {
		if s.nodes(of) == nil {
			return ReachNone
		}
		reach := found[0]
		found = found[1:]
		return reaches[reach]
	})
}

// Reaches is Reach for most of the symbols: it makes one pass over the whole graph.
func (s *Snapshot) Reaches() func(Symbol) Reach {
	reach := s.graph.Reaches()
	return func(of Symbol) Reach {
		if n, ok := s.graph.Node(of.File, of.ID); ok {
			return reaches[reach(n)]
		}
		return ReachNone
	}
}

// Tests returns the tests that may run the seeds, by file and line. A changed test is among them.
func (s *Snapshot) Tests(seeds Seeds) []TestHit {
	return convert(s.graph.Tests(s.seeds(seeds)), func(t index.TestHit) TestHit { return TestHit{symbolOf(t.Symbol), t.Possible} })
}

// CountTests returns the number of Tests.
func (s *Snapshot) CountTests(seeds Seeds) int { return s.graph.CountTests(s.seeds(seeds)) }

// CountImpact returns the number of functions and methods outside tests that surely depend on the seeds, and of their files.
func (s *Snapshot) CountImpact(seeds Seeds) (functions, files int) {
	return s.graph.CountImpact(s.seeds(seeds))
}

// Warm does ahead of time the work that the first walk of the graph would.
func (s *Snapshot) Warm() { s.graph.Warm() }

// TestCommands returns what runs just those tests, as nearly as each ecosystem's runner allows.
func (s *Snapshot) TestCommands(tests []Symbol) []Command {
	return convert(s.graph.Commands(s.nodes(tests...)), func(c lang.Command) Command { return Command(c) })
}
