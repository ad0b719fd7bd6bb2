package reach

import (
	"math"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/index"
)

// Closeness returns, by vertex, how directly and how exclusively it leads to some groups of declarations.
//
// Each group starts with a weight of 1, which flows back along the edges. It fades at each step, more so on a guess, and
// thins where it divides among many callers. So the only test of a rarely used function gets more than one of a hundred
// tests that pass through a hub, and a test that gets to several groups has the sum.
func (s *Slice) Closeness(groups [][]index.Node) []float64 {
	const steps, fading = 14, 0.7
	total, arriving := make([]float64, len(s.Vertices)), make([]float64, len(s.Vertices))
	if len(s.tests) == 0 {
		return total
	}
	for _, group := range groups {
		for _, n := range group {
			arriving[s.Find(n)] += 1 / float64(len(group))
		}
	}
	behind := s.newBehindJunctions()
	shares := s.sharesOfEdges(behind)
	for range steps {
		next := make([]float64, len(s.Vertices)+len(behind.parts))
		for vertex, weight := range arriving {
			total[vertex] += weight
			for i := s.starts[vertex]; weight > 0 && i < s.starts[vertex+1]; i++ {
				next[shares[i].taker] += weight * fading * shares[i].size
			}
		}
		for _, p := range behind.parts { // A junction is no step, and all before it take its whole share.
			for _, from := range p.vertices {
				next[from] += next[p.number]
			}
		}
		arriving = next[:len(s.Vertices)]
	}
	return total
}

// A share is the portion of a vertex's weight that goes back along one edge.
type share struct {
	taker int32 // The number of a vertex or of a part.
	size  float64
}

// sharesOfEdges returns the share that each edge takes. A vertex that leads to another in several ways counts once, by its
// first edge of its own or else by a junction.
func (s *Slice) sharesOfEdges(behind *behindJunctions) []share {
	shares := make([]share, len(s.edges))
	counted := make([]int32, len(s.Vertices)) // By vertex: the last one that it was found to lead to, plus 1.
	var joining, own []int32                  // The edges that count, from junctions and from other vertices.
	isJoined := func(vertex int32) bool { return s.Vertices[vertex].IsJunction() && behind.reached[vertex] != nil }
	for vertex := range int32(len(s.Vertices)) {
		joining, own = joining[:0], own[:0]
		for i := s.starts[vertex]; i < s.starts[vertex+1] && !isJoined(vertex); i++ {
			from := s.edges[i].from
			if counted[from] == vertex+1 || s.row(from)[0] == 0 {
				continue
			}
			counted[from] = vertex + 1
			if isJoined(from) {
				joining = append(joining, i)
			} else {
				own = append(own, i)
			}
		}
		sum := s.shareOut(shares, behind, joining, own)
		for i := s.starts[vertex]; i < s.starts[vertex+1]; i++ {
			shares[i].size /= math.Sqrt(max(1, sum))
		}
	}
	return shares
}

// shareOut sets the shares of some edges into one vertex to their strengths, and returns the sum of what all vertices take.
func (s *Slice) shareOut(shares []share, behind *behindJunctions, joining, own []int32) (sum float64) {
	size := func(i int32) int { return len(behind.reached[s.edges[i].from]) }
	slices.SortStableFunc(joining, func(a, b int32) int { return size(b) - size(a) })
	p := &behind.root
	for _, i := range joining {
		p = behind.partAfter(p, s.edges[i].from)
		shares[i] = share{p.number, s.strengthOf(s.edges[i])}
		sum += shares[i].size * float64(len(p.vertices))
	}
	for _, i := range own {
		from := s.edges[i].from
		shares[i] = share{from, s.strengthOf(s.edges[i])}
		if at := slices.IndexFunc(joining, func(j int32) bool { return behind.leadsTo(from, s.edges[j].from) }); at >= 0 {
			shares[i].size -= shares[joining[at]].size // It gets that much through the junction.
		}
		sum += shares[i].size
	}
	return sum
}

func (s *Slice) strengthOf(e edge) float64 {
	switch {
	case e.doubts&(loading|distant) != 0:
		return 0.25
	case !s.takenByOneTest(e):
		return 0
	case e.doubts&guessed != 0, e.required != e.from:
		return 0.5
	}
	return 1
}
