package reach

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// connected holds the components of the graph that was last asked about. Most edits leave them as they are.
type connected struct {
	mu          sync.Mutex
	connections *index.Connections
	components  []index.FileID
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
	known := &c.connected
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.connections != g.Connections() {
		known.components, known.connections = findComponents(g), g.Connections()
	}
	return known.components
}

// A codebase is a component that stands by itself, as it has both tests and other code, or is a program that a build or a runner
// starts, such as a build.rs. It is named by one of its files.
//
// Any other component may be part of any codebase. For example, a file that only extends String, or a test that loads its
// subject by name, is tied to the rest by guesses alone.
type codebase index.FileID

const noCodebase = ^codebase(0)

// codebases returns the codebase of each file.
func (c *Cache) codebases(g *index.Graph) []codebase {
	known := c.byTopology.For(g)
	known.findCodebases.Do(func() { known.codebases = c.findCodebases(g) })
	return known.codebases
}

func (c *Cache) findCodebases(g *index.Graph) []codebase {
	components := c.components(g)
	hasTests, hasOtherCode := make([]bool, g.Size()), make([]bool, g.Size()) // by component
	for id := range g.Files() {
		if g.At(id).HasTests() {
			hasTests[components[id]] = true
		}
		if !g.At(id).InTest() {
			hasOtherCode[components[id]] = true
		}
	}
	for id, file := range g.Files() {
		if !hasTests[components[id]] && !file.InTest() && c.isEntry(g, id) {
			hasTests[components[id]] = true // A slice takes such a file for a test.
		}
	}
	codebases := slices.Repeat([]codebase{noCodebase}, g.Size())
	for id, component := range components {
		if hasTests[component] && hasOtherCode[component] {
			codebases[id] = codebase(component)
		}
	}
	return codebases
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
		for _, holder := range g.Holders(id) {
			parents[root(holder)] = root(id)
		}
	}
	for id := range parents {
		parents[id] = root(index.FileID(id))
	}
	return parents
}
