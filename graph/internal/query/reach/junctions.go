package reach

import (
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// A junction stands between many vertices that each lead to the same many others. So 100 tests that may each request any
// of 500 routes add 600 edges to a slice, and not 50,000. See walk.Numbering.Junction.
type junctions struct {
	ofBundle map[index.BundleID]walk.Vertex
	isBundle map[walk.Vertex]bool
	ofGroup  map[index.Node]walk.Vertex    // By the method of the leader of some equal interfaces.
	joined   map[walk.Vertex][]walk.Vertex // By junction: the vertices that lead to it.
}

func newJunctions() junctions {
	return junctions{map[index.BundleID]walk.Vertex{}, map[walk.Vertex]bool{}, map[index.Node]walk.Vertex{}, map[walk.Vertex][]walk.Vertex{}}
}

// join returns a new junction to which some vertices lead.
func (s *Slice) join(starts []walk.Vertex) walk.Vertex {
	junction := s.Junction()
	s.joined[junction] = starts
	return junction
}

// onlyJoins reports whether a vertex was made by join. Any other junction stands for a name, and is a step as that is.
func (s *Slice) onlyJoins(vertex int32) bool {
	return s.Vertices[vertex].IsJunction() && s.joined[s.Vertices[vertex]] != nil
}

// addJoined adds the edges into a junction.
func (s *Slice) addJoined(number int32) {
	for _, from := range s.joined[s.Vertices[number]] {
		s.add(number, from, 0)
	}
}

// startOf returns the vertex that an edge comes from. For a bundled edge, that is the junction of its senders.
func (s *Slice) startOf(e index.InEdge) walk.Vertex {
	bundle, isBundled := e.Bundle()
	if !isBundled {
		return walk.Vertex{Node: e.From}
	}
	if _, known := s.ofBundle[bundle]; !known {
		var senders []walk.Vertex
		for in, sender := range s.Graph.Senders(bundle) {
			senders = append(senders, walk.Vertex{Node: index.Node{File: in, Decl: sender.From}})
		}
		s.ofBundle[bundle] = s.join(senders)
		s.isBundle[s.ofBundle[bundle]] = true
	}
	return s.ofBundle[bundle]
}

// dispatchOf returns the dispatch of what a method overrides by one edge. For a group of interfaces, that is a junction.
func (s *Slice) dispatchOf(method index.Node, e index.InEdge) walk.Vertex {
	base := s.Graph.Other(method, e)
	if e.Flags&link.ForGroup == 0 {
		return walk.Vertex{Node: base, Dispatch: true}
	}
	if _, known := s.ofGroup[base]; !known {
		var dispatches []walk.Vertex
		for _, member := range s.Graph.Group(base) {
			dispatches = append(dispatches, walk.Vertex{Node: member, Dispatch: true})
		}
		s.ofGroup[base] = s.join(dispatches)
	}
	return s.ofGroup[base]
}
