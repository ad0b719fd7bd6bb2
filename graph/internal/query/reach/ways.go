package reach

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/index"
)

// Ways returns a function that gives the declarations on a shortest way from a vertex to any of some nodes, or nil if
// there is none. A way with no guess on it explains more than a shorter one with, and is preferred.
func (s *Slice) Ways(nodes []index.Node) func(start int32) []index.Node {
	var trees [][]int32
	if len(s.tests) > 0 {
		trees = append(trees,
			s.shortestWays(nodes, func(e edge) bool { return e.doubts&guessed == 0 && s.takenByOneTest(e) }),
			s.shortestWays(nodes, s.takenByOneTest),
			s.shortestWays(nodes, s.takenBySuite))
	}
	trees = append(trees, s.shortestWays(nodes, func(edge) bool { return true }))
	return func(start int32) []index.Node {
		for _, next := range trees {
			if start >= 0 && next[start] >= 0 {
				return s.follow(start, next)
			}
		}
		return nil
	}
}

// follow lists the declarations from a vertex to the end of its way.
func (s *Slice) follow(vertex int32, next []int32) []index.Node {
	var way []index.Node
	for {
		if at := s.Vertices[vertex]; !at.File.IsBucket() {
			way = append(way, at.Node)
		}
		if next[vertex] == vertex {
			return way
		}
		vertex = next[vertex]
	}
}

// shortestWays gives each vertex the next on its way to the nodes, by the edges that pass. A node gets itself, and a
// vertex with no such way gets -1.
func (s *Slice) shortestWays(nodes []index.Node, pass func(edge) bool) []int32 {
	next := slices.Repeat([]int32{-1}, len(s.Vertices))
	var queue []int32
	for _, n := range nodes {
		next[s.Find(n)] = s.Find(n)
		queue = append(queue, s.Find(n))
	}
	var stepBack func(vertex int32) (passedBundle bool)
	stepBack = func(vertex int32) (passedBundle bool) {
		for _, e := range s.into(vertex) {
			if next[e.from] >= 0 || !pass(e) {
				continue
			}
			next[e.from] = e.to
			if s.onlyJoins(e.from) { // It makes no way longer.
				stepBack(e.from)
				passedBundle = passedBundle || s.isBundle[s.Vertices[e.from]]
			} else {
				queue = append(queue, e.from)
			}
		}
		return passedBundle
	}
	for i := 0; i < len(queue); i++ {
		queued := len(queue)
		if stepBack(queue[i]) {
			s.SortByFile(queue[queued:])
		}
	}
	return next
}
