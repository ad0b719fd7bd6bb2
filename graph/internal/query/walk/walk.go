// Package walk holds what the walks of impact and reach share: their vertices, their seeds, and how they stop.
package walk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// A Vertex is a place in a walk. Each method has two. One is the method itself. The other is its dispatch: the calls
// that name it and may run an override. For example, `shape.area()` leads to the dispatch of Shape.area, and that
// leads to Circle.area, though Circle.area does not run Shape.area.
//
// A class and a file have such a second vertex too. A class's stands for its being constructed where no call shows it,
// and a file's for its being run by a test runner.
type Vertex struct {
	index.Node
	Dispatch bool
}

// IsJunction reports whether the vertex was made by Numbering.Junction.
func (v Vertex) IsJunction() bool { return v.Decl < 0 }

// A Numbering gives the vertices of one walk dense numbers, in the order in which they are met.
type Numbering struct {
	Graph    *index.Graph
	Vertices []Vertex
	numbers  [][]int32 // by file that has been met, and then two for each declaration: 0 for none, else the number plus 1
	files    int       // how many have been met
	isWarm   bool      // see WarmIfWide
}

// Reset starts a walk of a graph, and keeps the memory of the last one.
func (m *Numbering) Reset(g *index.Graph) {
	m.Graph = g
	m.Vertices = m.Vertices[:0]
	m.numbers = Zeroed(m.numbers, g.Size())
	m.files, m.isWarm = 0, false
}

// Number returns a vertex's number, and whether it is new.
func (m *Numbering) Number(v Vertex) (int32, bool) {
	if v.IsJunction() {
		return int32(^v.Decl), false
	}
	if m.numbers[v.File] == nil {
		m.numbers[v.File] = make([]int32, 2*m.Graph.NodeCount(v.File))
		m.files++
	}
	numbers, at := m.numbers[v.File], 2*v.Decl
	if v.Dispatch {
		at++
	}
	if numbers[at] != 0 {
		return numbers[at] - 1, false
	}
	m.Vertices = append(WithRoom(m.Vertices, 1), v)
	numbers[at] = int32(len(m.Vertices))
	return numbers[at] - 1, true
}

// WithRoom returns s with room for n more. It doubles a full one, where append would add only a quarter, and so copy a
// large slice many times.
func WithRoom[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

// WarmIfWide reverses all of the graph's edges once the walk has been in many files, as that then costs less than to go on
// file by file. A walk that may be cut short does not call it.
func (m *Numbering) WarmIfWide(ctx context.Context) error {
	const share = 16
	if m.isWarm || m.files < m.Graph.Size()/share {
		return nil
	}
	m.isWarm = true
	return m.Graph.Warm(ctx)
}

// Junction numbers a new vertex that stands for nothing in the graph. Like a name, it is in a bucket and is never shown.
func (m *Numbering) Junction() Vertex {
	v := Vertex{Node: index.Node{Decl: ^facts.DeclID(len(m.Vertices))}}
	m.Vertices = append(m.Vertices, v)
	return v
}

// SortByFile orders some vertices by their files' paths and their places there, with names last. Edges come in about that order,
// but a bundle's senders come together. So with this a walk chooses among equally short ways as it would without bundles.
func (m *Numbering) SortByFile(numbers []int32) {
	const afterAllPaths = "\xff"
	pathOf := func(number int32) string {
		if file := m.Vertices[number].File; !file.IsBucket() {
			return m.Graph.At(file).Path()
		}
		return afterAllPaths
	}
	slices.SortStableFunc(numbers, func(a, b int32) int {
		return cmp.Or(strings.Compare(pathOf(a), pathOf(b)), cmp.Compare(m.Vertices[a].Decl, m.Vertices[b].Decl))
	})
}

// Find returns a declaration's number, or -1.
func (m *Numbering) Find(n index.Node) int32 {
	if int(n.File) >= len(m.numbers) || m.numbers[n.File] == nil {
		return -1
	}
	return m.numbers[n.File][2*n.Decl] - 1
}

// Zeroed returns n zeros, in the memory of s if that has room.
func Zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Cancelled returns the context's error. It looks only at every so many steps, which keeps it cheap in a hot loop.
func Cancelled(ctx context.Context, step int) error {
	if step%1024 != 0 {
		return nil
	}
	return ctx.Err()
}

// CanRun reports whether a walk can get to a declaration. A function literal counts only as a route's handler.
func CanRun(g *index.Graph, n index.Node) bool {
	kind := g.Info(n).Kind
	return kind.HasCode() || kind == facts.Closure && len(g.IncomingBundled(n)) > 0
}

// Seeds returns the changed declarations and their hidden parts, such as the initialisers of a changed class.
// A prototype that is compared apart counts only in a whole file, since its users are seeds themselves if it has changed.
func Seeds(g *index.Graph, seeds model.Seeds) []index.Node {
	nodes := g.NodesOf(seeds.Changed...)
	changed := len(nodes)
	for _, file := range seeds.WholeFiles {
		nodes = append(nodes, g.Nodes(file)...)
	}
	all := slices.Clone(nodes)
	for i, n := range nodes {
		decls := g.Infos(n.File)
		for id := n.Decl + 1; int(id) < len(decls) && decls[id].Parent >= n.Decl; id++ {
			part := index.Node{File: n.File, Decl: id}
			if i < changed && decls[id].Has(facts.Prototype) && g.At(n.File).Unit().Decls[id].IsComparedApart() {
				continue
			}
			if !decls[id].Visible() && CanRun(g, part) && g.Shown(part) == n {
				all = append(all, part)
			}
		}
	}
	return all
}

// Importers returns the other files that import any of the given ones, to a depth.
func Importers(g *index.Graph, files []string, depth int) []index.FileID {
	seen := map[index.FileID]bool{}
	var level, found []index.FileID
	for _, file := range files {
		if id, ok := g.ID(file); ok {
			seen[id] = true
			level = append(level, id)
		}
	}
	visit := func(imported index.Node) {
		for _, e := range g.Incoming(imported) {
			if e.Kind == link.Imports && !seen[e.From.File] {
				seen[e.From.File] = true
				found = append(found, e.From.File)
			}
		}
	}
	for step := 0; len(level) > 0 && (depth <= 0 || step < depth); step++ {
		start := len(found)
		for _, id := range level {
			visit(index.Node{File: id})
			for pkg := range g.Names(index.Node{File: id}) {
				visit(pkg)
			}
		}
		level = found[start:]
	}
	return found
}

// TestsIn returns the tests of some files.
func TestsIn(g *index.Graph, files []string) []index.Node {
	var tests []index.Node
	for _, file := range files {
		tests = append(tests, slices.DeleteFunc(g.Nodes(file), func(n index.Node) bool { return g.Decl(n).Kind != facts.Test })...)
	}
	return tests
}

// TestFiles returns the sorted paths of the files that have tests.
func TestFiles(g *index.Graph) []string {
	files := []string{}
	for _, file := range g.Files() {
		if file.HasTests() {
			files = append(files, file.Path())
		}
	}
	slices.Sort(files)
	return files
}

// Loaders returns the other files that may load one: those that have any edge into it, or into its package. Of those
// that send a bundle, it may have only the holder.
func Loaders(g *index.Graph, file index.FileID) []index.FileID {
	loaders := g.OtherSources(file)
	for pkg := range g.Names(index.Node{File: file}) {
		for _, e := range g.Incoming(pkg) {
			loaders = append(loaders, e.From.File)
		}
	}
	return slices.DeleteFunc(loaders, func(loader index.FileID) bool { return loader == file })
}

// IsProgram reports whether a program starts in a file.
func IsProgram(file *index.File) bool {
	return slices.ContainsFunc(file.Outline().Decls, func(d facts.Decl) bool { return file.Language().IsMain(&d) })
}
