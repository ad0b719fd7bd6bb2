package stored

import (
	"slices"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// An Edge is a stored edge. From is a declaration of the file that holds it.
type Edge struct {
	To, Other Target // see link.Edge for Other
	From      facts.DeclID
	Pos       facts.Pos
	// Bundle, unless it is 0, says that this is an edge which all senders of the file's bundle of that number have,
	// in any file. From and Pos are then those of the first.
	Bundle int32
	Kind   link.Kind
	Flags  link.Flags
	Origin link.Origin
}

// SameButForPosition reports whether two edges differ at most in where they are written.
func (e Edge) SameButForPosition(other Edge) bool {
	e.Pos = other.Pos
	return e == other
}

// Possible reports whether the edge is a guess.
func (e Edge) Possible() bool { return e.Flags&link.Possible != 0 }

// links are the edges that start in one file, and the keys that were read to find them.
type links struct {
	body   body
	wiring wiringHead
	ids    *fileIDs
	budget budget

	readSet cachedSet
	split   cached[sections]
	whole   cached[decodedLinks]
	asked   atomic.Int32 // see into
}

type decodedLinks struct {
	targets []FileID // the files that edges lead to
	starts  []int32  // beside targets: where the edges into each start
	edges   []Edge   // by target
}

func (l *links) reads() wire.Set { return l.readSet.of(&l.body, partReads, l.budget) }

func (l *links) sections() *sections {
	return l.split.get(l.budget, func() (*sections, int) {
		s := must(readSections(l.body.read(partEdges), l.ids))
		return s, len(s.data) + 8*len(s.targets)
	})
}

func (l *links) decoded() *decodedLinks {
	return l.whole.get(l.budget, func() (*decodedLinks, int) {
		s := l.sections()
		d := &decodedLinks{targets: s.targets, starts: make([]int32, len(s.targets)+1), edges: make([]Edge, 0, len(s.data)/BytesPerStoredEdge)}
		for place := range s.targets {
			d.edges = s.at(0, place).AppendEdges(d.edges)
			d.starts[place+1] = int32(len(d.edges))
		}
		return d, bytesPerEdge * cap(d.edges)
	})
}

func (l *links) targetsOrNil() []FileID {
	if l == nil {
		return nil
	}
	return l.sections().targets
}

// It pays to decode and keep all of a file's edges only after some questions about sections that are not small.
const (
	fewQuestions = 4
	smallSection = 512 // Bytes.
)

// BytesPerStoredEdge is about what an edge takes in a section.
const BytesPerStoredEdge = 8

// into returns the edges that lead into a file.
func (l *links) into(id FileID) []Edge {
	if l.whole.peek() == nil {
		section, ok := l.sections().into(0, id)
		if !ok {
			return nil
		}
		if section.Size() <= smallSection || l.asked.Add(1)%(fewQuestions+1) != 0 {
			return section.AppendEdges(make([]Edge, 0, section.Size()/BytesPerStoredEdge+1))
		}
	}
	d := l.decoded()
	place := slices.Index(d.targets, id)
	if place < 0 {
		return nil
	}
	return d.edges[d.starts[place]:d.starts[place+1]]
}

// Edges returns the edges that start in a file. Those with one target stand together. A bundled one is there once, and
// only in the bundle's holder.
func (g *Graph) Edges(from FileID) []Edge { return g.links[from].decoded().edges }

// Supertypes returns the Inherits edges that start in a file. It keeps no others, and does not decode the guesses, since
// a supertype is never one.
func (g *Graph) Supertypes(from FileID) (found []Edge) {
	s := g.links[from].sections()
	var edges []Edge
	for place, to := range s.targets {
		if to.IsBucket() {
			continue
		}
		edges = s.at(from, place).AppendEdges(edges[:0])
		for i := range edges {
			if edges[i].Kind == link.Inherits {
				found = append(found, edges[i])
			}
		}
	}
	return found
}

// Sources returns the files that have edges into a file, in the order of their paths.
func (g *Graph) Sources(to FileID) []FileID {
	if g.sources[to] == nil && g.keys.archived != nil {
		return g.keys.archived.sourcesOf(to)
	}
	return g.sources[to]
}

// SourcesOf returns the Sources that may have an edge which users see to one target. Nearly every file has an edge into each
// bucket, so those of a name are looked up by its nameUseKey.
func (g *Graph) SourcesOf(t Target) []FileID {
	if t.File.IsBucket() {
		return g.SortByPath(g.directReaders([]uint64{nameUseKey(t.Key)}))
	}
	return g.Sources(t.File)
}

// nameUseKey is among the reads of each file that has such an edge to a name. No change ever has that key.
func nameUseKey(name uint64) uint64 { return facts.Mix(11, name) }

// EdgesBetween returns the edges from one file into another, in the order of their targets' keys.
func (g *Graph) EdgesBetween(from, to FileID) []Edge { return g.links[from].into(to) }

// HasEdges reports whether one file has any edge into another, and decodes none.
func (g *Graph) HasEdges(from, to FileID) bool {
	section, ok := g.links[from].sections().into(from, to)
	return ok && section.Size() > 0
}

// SameEdges reports whether a file has the same edges, at the same places, in another graph that SharesIDs with this one.
func (g *Graph) SameEdges(other *Graph, from FileID) bool {
	return g.links[from] == other.links[from] || g.links[from].body.digest == other.links[from].body.digest
}
