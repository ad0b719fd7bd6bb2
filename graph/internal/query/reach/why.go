package reach

import (
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// Ways returns, by a selected test's id, the ids and files on a shortest way from it to the change. The test comes first.
func (c *Cache) Ways(ctx context.Context, g *index.Graph, seeds model.Seeds, recorded *evidence.Recorded) (map[string][]string, error) {
	nodes := nodesToRun(g, seeds)
	s, err := c.solveTests(ctx, g, nodes, 0)
	if err != nil {
		return nil, err
	}
	defer s.release()
	// A way with no guess on it explains more than a shorter one with.
	trees := [][]int32{s.shortestWays(nodes, func(edge) bool { return true })}
	if len(s.tests) > 0 {
		trees = slices.Insert(trees, 0,
			s.shortestWays(nodes, func(e edge) bool { return e.doubts&guessed == 0 && s.takenByOneTest(e) }),
			s.shortestWays(nodes, s.takenByOneTest),
			s.shortestWays(nodes, s.takenBySuite))
	}
	causes := causesOf(g, seeds)
	ways := map[string][]string{}
	for _, test := range withGone(s.chooseByRun(nodes, recorded), seeds.Gone, recorded) {
		start := s.Find(test.node)
		if test.byRun {
			start = test.via
		}
		way := []string{g.Symbol(test.node).ID}
		switch i := slices.IndexFunc(trees, func(next []int32) bool { return test.gone == "" && start >= 0 && next[start] >= 0 }); {
		case test.gone != "":
			way = append(way, test.gone)
		case i < 0: // The change ran while loading.
			way = append(way, g.Symbol(nodes[0]).ID)
		default:
			way = append(way, s.describeWay(start, trees[i])...)
		}
		ways[way[0]] = slices.Compact(append(way, causes[way[len(way)-1]]...))
	}
	for _, group := range seeds.Tests {
		for _, n := range TestsOf(g, group) {
			if id := g.Symbol(n).ID; ways[id] == nil {
				ways[id] = []string{id, group.Cause}
			}
		}
	}
	return ways, nil
}

// causesOf maps each symbol where a way may end, but which has not itself changed, to the rest of the way.
func causesOf(g *index.Graph, seeds model.Seeds) map[string][]string {
	causes := map[string][]string{}
	for _, use := range slices.Concat(seeds.Users, seeds.Former) {
		causes[use.From.ID] = []string{use.To.ID}
	}
	for _, changed := range seeds.Changed {
		causes[changed.ID] = nil
	}
	for _, n := range nodesToRun(g, seeds) {
		id := g.Symbol(n).ID
		for _, other := range showIn(g, n) {
			if _, known := causes[g.Symbol(other).ID]; !known {
				causes[g.Symbol(other).ID] = append([]string{id}, causes[id]...)
			}
		}
	}
	return causes
}

// shortestWays gives each vertex the next on its way to the nodes, by the edges that pass. A node gets itself, and a
// vertex with no such way gets -1.
func (s *backwardSlice) shortestWays(nodes []index.Node, pass func(edge) bool) []int32 {
	next := slices.Repeat([]int32{-1}, len(s.Vertices))
	var queue []int32
	for _, n := range nodes {
		next[s.Find(n)] = s.Find(n)
		queue = append(queue, s.Find(n))
	}
	for i := 0; i < len(queue); i++ {
		for _, e := range s.into(queue[i]) {
			if next[e.from] < 0 && pass(e) {
				next[e.from] = e.to
				queue = append(queue, e.from)
			}
		}
	}
	return next
}

func (s *backwardSlice) describeWay(vertex int32, next []int32) []string {
	var ids []string
	for {
		if at := s.Vertices[vertex]; !at.File.IsBucket() {
			ids = append(ids, s.Graph.Symbol(at.Node).ID)
		}
		if next[vertex] == vertex {
			return ids
		}
		vertex = next[vertex]
	}
}
