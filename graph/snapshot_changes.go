package graph

import "github.com/knockon-lsp/knockon/graph/internal/index"

// Changes are how a snapshot's symbols differ from the base's.
type Changes struct {
	Symbols []Change
	Former  []Edge // Uses of symbols that are gone.
	Broken  []Broken
}

// Change is a symbol whose syntax differs from the base's, comments and layout aside. A file is listed when its code
// outside any symbol differs, imports aside.
type Change struct {
	Symbol        // For a removed one, as it was at the base.
	Change string // added, modified, signature, renamed, moved or removed.
	OldID  string // For a renamed or moved one.
}

// Broken is a use that the change has certainly broken.
type Broken struct {
	From   Symbol
	Site   Site
	Target string // The id of what it uses.
	Reason string
}

// compare finds the changes since the given versions of files. A nil version says that the file is new.
func (s *Snapshot) compare(before map[string]*index.File) Changes {
	found := s.graph.Compare(before)
	return Changes{
		Symbols: convert(found.Symbols, func(c index.Change) Change {
			change := Change{Symbol: symbolOf(c.Symbol), Change: c.How}
			if c.How == index.Renamed || c.How == index.Moved {
				change.OldID = c.Old.ID
			}
			return change
		}),
		Former: convert(found.Former, edgeOf),
		Broken: convert(found.Broken, func(b index.Broken) Broken {
			return Broken{symbolOf(b.From), siteOf(b.File, b.Pos), b.To.ID, b.Reason}
		}),
	}
}
