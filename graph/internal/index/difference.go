package index

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A Difference compares the edges of two graphs that share their ids. Edges are the same if they have the same kind and the
// same ends. Two bundles are compared once for all their senders. It is not safe for concurrent use.
type Difference struct {
	first, second *Graph
	counts        func(Edge) bool
	bundles       map[uint64]bundle // By key.
	lacking       map[string][]Edge // See lackedBy.
}

// A bundle holds those of its edges that count.
type bundle map[edgeEnd]Edge

// NewDifference returns a Difference that looks only at the edges that count.
func NewDifference(first, second *Graph, counts func(Edge) bool) *Difference {
	return &Difference{first, second, counts, map[uint64]bundle{}, map[string][]Edge{}}
}

// Of returns the edges of a file that only the first graph has, and those that only the second has. Of several same ones in
// one graph it returns the first.
func (d *Difference) Of(file FileID) (onlyFirst, onlySecond []Edge) {
	same := d.sameSections(file)
	a, b := d.newEdgeSet(d.first, file, same), d.newEdgeSet(d.second, file, same)
	return d.without(a, b), d.without(b, a)
}

// sameSections marks the files into which one has the same edges in both graphs. After an edit most are. It marks none if
// the file sends other bundles, as those may lead anywhere.
func (d *Difference) sameSections(file FileID) map[FileID]bool {
	firstDecls, secondDecls := d.first.At(file).Outline().Decls, d.second.At(file).Outline().Decls
	sameStart := func(a, b facts.DeclID) bool { return firstDecls[a].Key == secondDecls[b].Key }
	sameSenders := func(a, b []stored.Sender) bool {
		return slices.EqualFunc(a, b, func(x, y stored.Sender) bool { return sameStart(x.From, y.From) })
	}
	if !slices.Equal(d.first.BundleKeys(file), d.second.BundleKeys(file)) || !slices.EqualFunc(d.first.Bundles(file), d.second.Bundles(file), sameSenders) {
		return nil
	}
	same := map[FileID]bool{}
	others := maps.Collect(bySection(d.second.Edges(file)))
	for to, edges := range bySection(d.first.Edges(file)) {
		same[to] = slices.EqualFunc(edges, others[to], func(a, b Edge) bool {
			isSame := sameStart(a.From, b.From)
			a.From = b.From
			return isSame && a.SameButForPosition(b)
		})
	}
	return same
}

// bySection yields a file's edges by the file that they lead to.
func bySection(edges []Edge) iter.Seq2[FileID, []Edge] {
	return func(yield func(FileID, []Edge) bool) {
		for start, end := 0, 0; start < len(edges); start = end {
			for end < len(edges) && edges[end].To.File == edges[start].To.File {
				end++
			}
			if !yield(edges[start].To.File, edges[start:end]) {
				return
			}
		}
	}
}

// An edgeEnd is an edge without its start.
type edgeEnd struct {
	kind      link.Kind
	to, other Target
}

// An edgeKey identifies an edge in both graphs.
type edgeKey struct {
	from uint64
	edgeEnd
}

// An edgeSet holds the edges of one file. Its bundles stay whole.
type edgeSet struct {
	graph  *Graph
	single map[edgeKey]Edge
	joined map[uint64][]sending // By a declaration's key, and then by rank.
}

// newEdgeSet leaves out the single edges into some files.
func (d *Difference) newEdgeSet(g *Graph, file FileID, leftOut map[FileID]bool) *edgeSet {
	decls := g.At(file).Outline().Decls
	s := &edgeSet{graph: g, single: map[edgeKey]Edge{}, joined: map[uint64][]sending{}}
	for _, sent := range g.sendingsOf(file, nil) {
		key := decls[sent.From].Key
		s.joined[key] = append(s.joined[key], sent)
	}
	for to, edges := range bySection(g.Edges(file)) {
		if leftOut[to] {
			continue
		}
		for _, e := range slices.Backward(edges) {
			if e.Bundle == 0 && d.counts(e) {
				s.single[edgeKey{decls[e.From].Key, endOf(e)}] = e
			}
		}
	}
	return s
}

func endOf(e Edge) edgeEnd { return edgeEnd{e.Kind, e.To, e.Other} }

// without returns the edges of one set that another lacks.
func (d *Difference) without(s, other *edgeSet) []Edge {
	found := map[edgeKey]Edge{}
	for from, sendings := range s.joined {
		for _, sent := range slices.Backward(sendings) {
			for _, e := range d.lackedBy(other, from, s.graph, sent.bundle) {
				found[edgeKey{from, endOf(e)}] = SentBy(e, sent.Sender)
			}
		}
	}
	for key, e := range s.single {
		if bundled, ok := found[key]; !ok || !isBefore(bundled.Pos, e.Pos) {
			found[key] = e
		}
	}
	maps.DeleteFunc(found, func(key edgeKey, _ Edge) bool {
		_, isSingle := other.single[key]
		return isSingle || d.isBundled(other, key)
	})
	return slices.Collect(maps.Values(found))
}

// lackedBy returns the edges of a graph's bundle that a declaration has in none of its bundles in a set. Most senders of one
// bundle have the same others, so the answer is kept by the keys of them all.
func (d *Difference) lackedBy(s *edgeSet, from uint64, g *Graph, b BundleID) []Edge {
	keys := []uint64{g.BundleKey(b)}
	for _, sent := range s.joined[from] {
		keys = append(keys, s.graph.BundleKey(sent.bundle))
	}
	if slices.Contains(keys[1:], keys[0]) {
		return nil
	}
	name := fmt.Sprint(keys)
	if _, known := d.lacking[name]; !known {
		d.lacking[name] = slices.DeleteFunc(slices.Collect(maps.Values(d.edgesOf(g, b))), func(e Edge) bool {
			return d.isBundled(s, edgeKey{from, endOf(e)})
		})
	}
	return d.lacking[name]
}

// isBundled reports whether a set has an edge in a bundle.
func (d *Difference) isBundled(s *edgeSet, key edgeKey) bool {
	return slices.ContainsFunc(s.joined[key.from], func(sent sending) bool {
		_, ok := d.edgesOf(s.graph, sent.bundle)[key.edgeEnd]
		return ok
	})
}

// edgesOf reads all bundles of a holder when the first is asked for.
func (d *Difference) edgesOf(g *Graph, held BundleID) bundle {
	if known, ok := d.bundles[g.BundleKey(held)]; ok {
		return known
	}
	read := map[uint64]bundle{}
	for _, e := range g.Edges(held.File) {
		if e.Bundle == 0 {
			continue
		}
		key := g.BundleKey(BundleID{File: held.File, Number: e.Bundle})
		if read[key] == nil {
			read[key] = bundle{}
		}
		if d.counts(e) {
			read[key][endOf(e)] = e
		}
	}
	maps.Copy(d.bundles, read)
	return read[g.BundleKey(held)]
}

func isBefore(a, b facts.Pos) bool { return cmp.Or(a.Line-b.Line, a.Column-b.Column) < 0 }
