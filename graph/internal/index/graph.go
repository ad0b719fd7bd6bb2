package index

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A Graph is a set of files and the edges between them. Its slices are indexed by slot.
type Graph struct {
	slots     *slots
	files     []*File
	links     []*links
	sources   [][]slot // the files that have edges into each, in the order of their paths
	inboxes   []*inbox
	keys      *postings
	islands   func() []slot
	solutions *solutions
	// shape holds answers that depend only on which declaration leads to which. Graphs that differ in nothing else,
	// as after most edits of a body, share it.
	shape *shape
}

type shape struct {
	counts  sync.Map // Node to Counts
	once    sync.Once
	reaches [][]Reach // by slot and declaration
}

// Stored is what the store keeps of one file.
type Stored struct {
	Path         string
	Facts, Links []byte
}

// Restore returns the graph whose Stored files are given. It keeps their slices.
func Restore(stored []Stored) (*Graph, error) {
	g := &Graph{slots: &slots{byHash: make(map[uint64]slot, len(stored))}, solutions: &solutions{}, shape: &shape{}}
	stored = slices.Clone(stored)
	slices.SortFunc(stored, func(a, b Stored) int { return strings.Compare(a.Path, b.Path) })
	for _, s := range stored {
		g.slots.add(s.Path)
	}
	g.grow(keySlots + len(stored))
	counts := make([]int, len(g.files))
	for _, s := range stored {
		at := g.slots.add(s.Path)
		var err error
		if g.files[at], err = Load(s.Path, s.Facts); err != nil {
			return nil, err
		}
		if g.links[at], err = loadLinks(s.Links, g.slots); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Path, err)
		}
		for _, to := range g.links[at].targets {
			counts[to]++
		}
	}
	for at, n := range counts {
		g.sources[at] = make([]slot, 0, n)
	}
	for at := range g.all() {
		for _, to := range g.links[at].targets {
			g.sources[to] = append(g.sources[to], at)
		}
	}
	g.keys, g.islands = newPostings(g.files), lazyIslands(g.links)
	return g, nil
}

func (g *Graph) grow(size int) {
	for len(g.files) < size {
		g.files, g.links, g.sources = append(g.files, nil), append(g.links, nil), append(g.sources, nil)
		g.inboxes = append(g.inboxes, &inbox{})
	}
}

// all yields the files, manifests too, in no particular order.
func (g *Graph) all() iter.Seq2[slot, *File] {
	return func(yield func(slot, *File) bool) {
		for at, f := range g.files {
			if f != nil && !yield(slot(at), f) {
				return
			}
		}
	}
}

func (g *Graph) slotOf(path string) (slot, bool) {
	at, ok := g.slots.find(pathHash(path))
	return at, ok && int(at) < len(g.files) && g.files[at] != nil
}

// File returns the file at a path, or nil.
func (g *Graph) File(path string) *File {
	if at, ok := g.slotOf(path); ok {
		return g.files[at]
	}
	return nil
}

// Stored returns a file's stored form. It depends on the source tree alone, not on how the graph came to be.
func (g *Graph) Stored(path string) Stored {
	if at, ok := g.slotOf(path); ok {
		return Stored{path, g.files[at].data, g.links[at].data}
	}
	return Stored{Path: path}
}

// Paths returns the sorted paths of the source files.
func (g *Graph) Paths() []string {
	var paths []string
	for _, f := range g.all() {
		if Language(f.path) != "" {
			paths = append(paths, f.path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (g *Graph) byPath(a, b slot) int { return strings.Compare(g.files[a].path, g.files[b].path) }

// publishers returns the files that have a key, in the order of their paths.
func (g *Graph) publishers(key uint32) []slot {
	found := slices.Collect(g.keys.lookup(key, g.files))
	if len(found) > 1 {
		slices.SortFunc(found, g.byPath)
	}
	return slices.Compact(found)
}

// world is the linker's view of a graph.
type world struct{ *Graph }

func (w world) Unit(path string) *link.Unit {
	if f := w.File(path); f != nil {
		return f.unit()
	}
	return nil
}

func (w world) Publishers(key uint32) []*link.Unit {
	var units []*link.Unit
	for _, at := range w.publishers(key) {
		units = append(units, w.files[at].unit())
	}
	return units
}

func (w world) Has(key uint32) bool {
	for range w.keys.lookup(key, w.files) {
		return true
	}
	return false
}

func (world) Prelude(l *lang.Language) *link.Unit {
	if load := preludes[l]; load != nil {
		return load()
	}
	return nil
}
