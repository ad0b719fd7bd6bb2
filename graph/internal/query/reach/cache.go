package reach

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// A Cache answers the package's questions for one line of updated graphs, and keeps what can serve again.
// It is safe for concurrent use.
//
// In a large repository most functions have much the same slice, since guesses tie most code together. So the slice of
// a whole component, which is all the files that edges connect, is solved once and serves the lenses of all its
// functions. It also outlives edits. No way to a function leads through what that function uses, so while its own edges
// are all that differ, as when it is being written, the earlier solution is exact for it. See also Prepare.
type Cache struct {
	limits     limits.Limits
	isEntry    IsEntry
	byTopology walk.Cache[answers]
	connected  connected

	solving  sync.Mutex // Two questions that come together solve a component once.
	mu       sync.Mutex
	solved   []*Slice // of whole components, latest first
	prepared *Slice   // or nil
}

// NewCache returns an empty Cache.
func NewCache(limits limits.Limits, isEntry IsEntry) *Cache {
	return &Cache{limits: limits, isEntry: isEntry}
}

// answers are what holds for all graphs of one topology.
type answers struct {
	exact, quick sync.Map // index.Node to model.Reach

	findCodebases sync.Once
	codebases     []codebase // by file

	mu      sync.Mutex
	reaches [][]level // by file and declaration
}

const keptSlices = 2

// ownSliceLimit returns the number of vertices beyond which a function's whole component is solved instead. The larger
// the graph, the more that costs.
func (c *Cache) ownSliceLimit(g *index.Graph) int {
	const bytesPerVertex = 2000
	return max(c.limits.OwnSliceVertices, g.Bytes()/bytesPerVertex)
}

// Around calls use with a slice that answers for a function and for the nodes that go with it, such as its hidden parts.
// That is a kept slice where one is exact, and else the function's own, unless that is too large. A kept slice may be of
// an earlier graph, which anyGraph allows.
func (c *Cache) Around(ctx context.Context, g *index.Graph, n index.Node, nodes []index.Node, anyGraph bool, use func(*Slice)) error {
	s := c.solvedFor(g, n)
	if s == nil || !anyGraph && s.Graph != g {
		var err error
		s, err = c.solveTests(ctx, g, nodes, c.ownSliceLimit(g))
		if err == nil {
			defer s.Release()
		} else if errors.Is(err, errTooLarge) {
			s, err = c.solveComponent(ctx, g, n)
		}
		if err != nil {
			return err
		}
	}
	c.byTopology.For(g).exact.Store(n, s.Reach(n))
	use(s)
	return nil
}

// solvedFor returns a kept slice that is exact for n, or nil.
func (c *Cache) solvedFor(g *index.Graph, n index.Node) *Slice {
	c.mu.Lock()
	solved := append(slices.Clip(c.solved), c.prepared)
	c.mu.Unlock()
	for _, s := range solved {
		if s != nil && s.isFor(n.File) && g.SameApartFrom(s.Graph, n) && s.Find(n) >= 0 {
			return s
		}
	}
	return nil
}

// isFor reports whether the slice of a component is that of a file's. A guess may lead it into another too, of which it
// then holds only a part.
func (s *Slice) isFor(file index.FileID) bool {
	number := s.Find(index.Node{File: file})
	return number >= 0 && number < s.seeds
}

// solveComponent solves and keeps the slice of all that is connected to n.
func (c *Cache) solveComponent(ctx context.Context, g *index.Graph, n index.Node) (*Slice, error) {
	c.solving.Lock()
	defer c.solving.Unlock()
	if s := c.solvedFor(g, n); s != nil && s.Graph == g {
		return s, nil
	}
	s, err := c.solveTests(ctx, g, c.componentOf(g, n), 0)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(c.solved), func(old *Slice) bool { return old.isFor(n.File) })
	c.solved = append([]*Slice{s}, others[:min(len(others), keptSlices-1)]...)
	return s, nil
}

// Prepare solves the largest component while no one waits. The first edit of any function in it then needs no new
// solution, nor does one that follows an undo.
func (c *Cache) Prepare(ctx context.Context, g *index.Graph) error {
	c.mu.Lock()
	isCurrent := c.prepared != nil && c.prepared.Graph.Topology() == g.Topology()
	c.mu.Unlock()
	if isCurrent {
		return nil
	}
	var files []index.Node
	for id := range g.Files() {
		files = append(files, index.Node{File: id})
	}
	if files == nil {
		return nil
	}
	s, err := c.solveTests(ctx, g, c.componentOf(g, c.inLargestComponent(g, files)), 0)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.prepared = s
	c.solved = slices.DeleteFunc(slices.Clone(c.solved), func(old *Slice) bool { return old.isFor(s.Vertices[0].File) })
	return nil
}
