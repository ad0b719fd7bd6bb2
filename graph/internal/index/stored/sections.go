package stored

import (
	"context"
	"math/bits"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// This file reads the edges that codec.go writes.

// sections are a file's edges, split by the file or bucket that they lead to, and still encoded.
type sections struct {
	targets []FileID
	data    []byte
	starts  []int32    // beside targets
	senders [][]Sender // by bundle
}

func readSections(data []byte, ids *fileIDs) (*sections, error) {
	r := wire.Reader{Data: data}
	s := &sections{targets: readEnds(&r, ids), data: data}
	s.starts = make([]int32, len(s.targets))
	for i := range s.starts {
		s.starts[i] = int32(len(data) - len(r.Data))
		r.Bytes()
	}
	s.senders = readSenders(&r)
	return s, r.Err
}

func readEnds(r *wire.Reader, ids *fileIDs) []FileID {
	mask := r.Hash()
	files := r.Count()
	ends := make([]FileID, 0, files+bits.OnesCount64(mask))
	for ; mask != 0; mask &= mask - 1 {
		ends = append(ends, FileID(bits.TrailingZeros64(mask)))
	}
	ids.mu.RLock()
	defer ids.mu.RUnlock()
	for range files {
		id, ok := ids.byHash[r.Hash()]
		if !ok {
			r.Fail()
			break
		}
		ends = append(ends, id)
	}
	return ends
}

// A Section is the edges from one file into another, still encoded.
type Section struct {
	From  FileID
	to    FileID
	start int32
	of    *sections
}

func (s *sections) at(from FileID, place int) Section {
	return Section{from, s.targets[place], s.starts[place], s}
}

// into returns the section that leads into a file, if there is one.
func (s *sections) into(from, to FileID) (Section, bool) {
	place := slices.Index(s.targets, to)
	if place < 0 {
		return Section{}, false
	}
	return s.at(from, place), true
}

// Size returns the number of its bytes. It is 0 for a file that edges name only as their Other.
func (s Section) Size() int {
	r := wire.Reader{Data: s.of.data[s.start:]}
	return r.Int()
}

// AppendEdges decodes the section. The edges are in the order of their targets' keys.
func (s Section) AppendEdges(edges []Edge) []Edge {
	r := wire.Reader{Data: s.of.data[s.start:]}
	r.Data = r.Bytes()
	e := Edge{To: Target{File: s.to}}
	for len(r.Data) > 0 {
		h := unpackHeader(r.Below(headerLimit))
		e.Kind, e.Flags, e.Origin = h.kind, h.flags, h.origin
		if h.newTarget {
			e.To.Key = r.Hash()
		}
		e.From += facts.DeclID(r.Delta())
		e.Other, e.Bundle = Target{}, 0
		if h.bundled {
			e.Bundle = int32(r.Below(len(s.of.senders) + 1))
		}
		if link.HasOther(e.Kind, e.Flags) {
			other := r.Below(len(s.of.targets))
			e.Other = Target{s.of.targets[other], r.Hash()}
		}
		if link.Positioned.Has(e.Kind) {
			e.Pos.Line += r.Delta()
			e.Pos.Column = int32(r.Int())
			e.Pos.Width = int32(r.Int())
		}
		edges = append(edges, e)
	}
	return must(edges, r.Err)
}

// SectionsInto returns the sections that lead into a file, in the order of their files' paths.
func SectionsInto(g *Graph, to FileID) []Section {
	sources := g.Sources(to)
	found := make([]Section, 0, len(sources))
	for _, from := range sources {
		if section, ok := g.links[from].sections().into(from, to); ok {
			found = append(found, section)
		}
	}
	return found
}

// AllSections is SectionsInto for every file, by FileID. It passes each file once, and so costs less than asking for many.
func AllSections(ctx context.Context, g *Graph) ([][]Section, error) {
	var sources []FileID
	for id := range g.Files() {
		sources = append(sources, id)
	}
	g.SortByPath(sources)
	split, err := parallel.Map(ctx, len(sources), func(i int) *sections { return g.links[sources[i]].sections() })
	if err != nil {
		return nil, err
	}
	counts, total := make([]int, g.Size()), 0
	for _, s := range split {
		total += len(s.targets)
		for _, to := range s.targets {
			counts[to]++
		}
	}
	byTarget, room := make([][]Section, g.Size()), make([]Section, total)
	for to, count := range counts {
		byTarget[to], room = room[:0:count], room[count:]
	}
	for i, s := range split {
		for place, to := range s.targets {
			byTarget[to] = append(byTarget[to], s.at(sources[i], place))
		}
	}
	return byTarget, nil
}
