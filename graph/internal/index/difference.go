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

// DifferingEdges compares the edges of a file in two graphs that share their ids, and returns those that only the first has
// and those that only the second has. It looks only at the edges that count. Edges are the same if they have the same
// kind and the same ends, and of several such in one graph it returns the first.
func DifferingEdges(first, second *Graph, file FileID, counts func(Edge) bool) (onlyFirst, onlySecond []Edge) {
	same := sameSections(first, second, file)
	mayDiffer := func(e Edge) bool { return !same[e.To.File] && counts(e) }
	a, b := newEdgeSet(first, file, mayDiffer), newEdgeSet(second, file, mayDiffer)
	return a.without(b), b.without(a)
}

// sameSections marks, by FileID, the files into which one has the same edges in two graphs. After an edit most are.
func sameSections(first, second *Graph, file FileID) []bool {
	same := make([]bool, max(first.Size(), second.Size()))
	firstDecls, secondDecls := first.At(file).Outline().Decls, second.At(file).Outline().Decls
	sameStart := func(a, b facts.DeclID) bool { return firstDecls[a].Key == secondDecls[b].Key }
	sameBundles := slices.EqualFunc(first.Bundles(file), second.Bundles(file), func(a, b []stored.Sender) bool {
		return slices.EqualFunc(a, b, func(x, y stored.Sender) bool { return sameStart(x.From, y.From) })
	})
	others := maps.Collect(bySection(second.Edges(file)))
	for to, edges := range bySection(first.Edges(file)) {
		same[to] = slices.EqualFunc(edges, others[to], func(a, b Edge) bool {
			isSame := sameStart(a.From, b.From) && (a.Bundle == 0 || sameBundles)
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
	decls   []facts.Decl
	single  map[edgeKey]Edge
	bundles []bundle
	joined  map[uint64][]int // By a declaration's key: the places of its bundles.
}

type bundle struct {
	senders []stored.Sender
	edges   map[edgeEnd]Edge
}

func newEdgeSet(g *Graph, file FileID, counts func(Edge) bool) *edgeSet {
	s := &edgeSet{decls: g.At(file).Outline().Decls, single: map[edgeKey]Edge{}, joined: map[uint64][]int{}}
	for place, senders := range g.Bundles(file) {
		s.bundles = append(s.bundles, bundle{senders, map[edgeEnd]Edge{}})
		for _, sender := range senders {
			key := s.decls[sender.From].Key
			s.joined[key] = append(s.joined[key], place)
		}
	}
	for _, e := range slices.Backward(g.Edges(file)) {
		switch end := (edgeEnd{e.Kind, e.To, e.Other}); {
		case !counts(e):
		case e.Bundle == 0:
			s.single[edgeKey{s.decls[e.From].Key, end}] = e
		default:
			s.bundles[e.Bundle-1].edges[end] = e
		}
	}
	return s
}

func (s *edgeSet) has(key edgeKey) bool {
	_, isSingle := s.single[key]
	return isSingle || s.anyHas(s.joined[key.from], key.edgeEnd)
}

// anyHas reports whether any of the bundles at some places has an edge.
func (s *edgeSet) anyHas(places []int, end edgeEnd) bool {
	return slices.ContainsFunc(places, func(place int) bool {
		_, ok := s.bundles[place].edges[end]
		return ok
	})
}

// without returns the edges that another set lacks. The senders of a bundle are mostly in the same bundles of the other
// set, so the two are compared once for them all.
func (s *edgeSet) without(other *edgeSet) []Edge {
	found := map[edgeKey]Edge{}
	for _, b := range slices.Backward(s.bundles) {
		if len(b.edges) == 0 {
			continue
		}
		lacking := map[string][]edgeEnd{} // By the places of a sender's bundles in the other set.
		for _, sender := range b.senders {
			from := s.decls[sender.From].Key
			places := fmt.Sprint(other.joined[from])
			if _, known := lacking[places]; !known {
				lacking[places] = slices.DeleteFunc(slices.Collect(maps.Keys(b.edges)), func(end edgeEnd) bool {
					return other.anyHas(other.joined[from], end)
				})
			}
			for _, end := range lacking[places] {
				found[edgeKey{from, end}] = sentBy(b.edges[end], sender)
			}
		}
	}
	for key, e := range s.single {
		if bundled, ok := found[key]; !ok || !isBefore(bundled.Pos, e.Pos) {
			found[key] = e
		}
	}
	maps.DeleteFunc(found, func(key edgeKey, _ Edge) bool { return other.has(key) })
	return slices.Collect(maps.Values(found))
}

func isBefore(a, b facts.Pos) bool { return cmp.Or(a.Line-b.Line, a.Column-b.Column) < 0 }
