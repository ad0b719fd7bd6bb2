package reach

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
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

	findComponents sync.Once
	components     []index.FileID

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
		if s != nil && g.SameApartFrom(s.Graph, n) && s.Find(n) >= 0 {
			return s
		}
	}
	return nil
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
	others := slices.DeleteFunc(slices.Clone(c.solved), func(old *Slice) bool { return old.Met(n.File) })
	c.solved = append([]*Slice{s}, others[:min(len(others), keptSlices-1)]...)
	return s, nil
}

// componentOf returns all code that is connected to n.
func (c *Cache) componentOf(g *index.Graph, n index.Node) []index.Node {
	components := c.components(g)
	var all []index.Node
	for id := range g.Files() {
		if components[id] != components[n.File] {
			continue
		}
		for i := range g.NodeCount(id) {
			if n := (index.Node{File: id, Decl: facts.DeclID(i)}); walk.CanRun(g, n) {
				all = append(all, n)
			}
		}
	}
	return all
}

// Prepare solves the largest component while no one waits. The first edit of any function in it then needs no new
// solution, nor does one that follows an undo.
func (c *Cache) Prepare(ctx context.Context, g *index.Graph) error {
	c.mu.Lock()
	isCurrent := c.prepared != nil && c.prepared.Graph.Topology() == g.Topology()
	c.mu.Unlock()
	var files []index.Node
	for id := range g.Files() {
		files = append(files, index.Node{File: id})
	}
	if isCurrent || files == nil {
		return nil
	}
	s, err := c.solveTests(ctx, g, c.componentOf(g, c.inLargestComponent(g, files)), 0)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.prepared = s
	c.solved = slices.DeleteFunc(slices.Clone(c.solved), func(old *Slice) bool { return old.Met(s.Vertices[0].File) })
	return nil
}

// inLargestComponent returns the node whose component has the most files.
func (c *Cache) inLargestComponent(g *index.Graph, nodes []index.Node) index.Node {
	components, sizes := c.components(g), make([]int, g.Size())
	for _, component := range components {
		sizes[component]++
	}
	return slices.MaxFunc(nodes, func(a, b index.Node) int { return sizes[components[a.File]] - sizes[components[b.File]] })
}

// components returns, for each file, one file that stands for all that edges connect it to, guesses aside.
func (c *Cache) components(g *index.Graph) []index.FileID {
	known := c.byTopology.For(g)
	known.findComponents.Do(func() { known.components = findComponents(g) })
	return known.components
}

// findComponents is a union-find over the files.
func findComponents(g *index.Graph) []index.FileID {
	parents := make([]index.FileID, g.Size())
	for id := range parents {
		parents[id] = index.FileID(id)
	}
	root := func(id index.FileID) index.FileID {
		for parents[id] != id {
			parents[id] = parents[parents[id]]
			id = parents[id]
		}
		return id
	}
	for id := range g.Files() {
		for _, from := range g.Sources(id) {
			parents[root(from)] = root(id)
		}
	}
	for id := range parents {
		parents[id] = root(index.FileID(id))
	}
	return parents
}
