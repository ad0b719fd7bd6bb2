package graph

import (
	"path"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Symbol is a file or a named declaration. Lines count from 1 and columns are byte offsets from 0.
type Symbol struct {
	ID, Name, File          string
	Kind                    Kind
	Line, Column, EndColumn int // The name token.
	StartLine, EndLine      int
	InTest, HasBody         bool
}

// Kind says what a Symbol is.
type Kind string

// The kinds of symbol.
const (
	KindFile     Kind = "File"
	KindFunction Kind = "Function"
	KindMethod   Kind = "Method"
	KindClass    Kind = "Class"
	KindVariable Kind = "Variable"
	KindTest     Kind = "Test"
)

// Site is where a name is written.
type Site struct {
	File                    string
	Line, Column, EndColumn int
}

// Edge is a use of one symbol by another.
type Edge struct {
	Kind     EdgeKind
	From, To Symbol
	Site     Site
	Possible bool   // A guess.
	Via      string // The id of the interface or base method that the site names, if that is not To.
}

// EdgeKind says what an Edge means.
type EdgeKind string

// The kinds of edge.
const (
	Calls      EdgeKind = "calls"
	References EdgeKind = "references"
	Imports    EdgeKind = "imports"
	Inherits   EdgeKind = "inherits"
	Overrides  EdgeKind = "overrides"
)

// Reach says how tests get to a function.
type Reach string

// The kinds of reach.
const (
	ReachDirect   Reach = "direct"   // A test calls it.
	ReachIndirect Reach = "indirect" // A resolved path leads from a test to it.
	ReachPossible Reach = "possible" // Only a guess, or code outside the repository, leads to it.
	ReachNone     Reach = "none"
)

// Language returns the name of a source file's language, or "" for any other file.
func Language(file string) string { return index.Language(file) }

var (
	kinds = [...]Kind{
		facts.FileKind: KindFile, facts.Function: KindFunction, facts.Method: KindMethod,
		facts.Test: KindTest, facts.Class: KindClass, facts.Variable: KindVariable,
	}
	edgeKinds = [...]EdgeKind{
		link.Calls: Calls, link.Implies: Calls, link.References: References, link.Mentions: References,
		link.Inherits: Inherits, link.Imports: Imports, link.ImportsName: References, link.Overrides: Overrides,
	}
	reaches = [...]Reach{
		index.ReachNone: ReachNone, index.ReachPossible: ReachPossible, index.ReachIndirect: ReachIndirect, index.ReachDirect: ReachDirect,
	}
)

func symbolOf(s index.Symbol) Symbol {
	at := siteOf(s.File, s.Pos)
	out := Symbol{
		ID: s.ID, Name: s.Name, File: s.File, Kind: kinds[s.Kind],
		Line: at.Line, Column: at.Column, EndColumn: at.EndColumn, StartLine: int(s.StartLine), EndLine: int(s.EndLine),
		InTest: s.Has(facts.InTest), HasBody: s.Callable() && s.Has(facts.HasBody),
	}
	if s.Kind == facts.FileKind {
		out.Name = path.Base(s.File)
	}
	return out
}

func siteOf(file string, p facts.Pos) Site {
	return Site{file, int(p.Line), int(p.Column), int(p.Column + p.Width)}
}

func edgeOf(e index.Edge) Edge {
	return Edge{edgeKinds[e.Kind], symbolOf(e.From), symbolOf(e.To), siteOf(e.File, e.Pos), e.Possible, e.Via}
}

func convert[A, B any](items []A, f func(A) B) []B {
	if items == nil {
		return nil
	}
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
