// Package index stores the linked graph of a set of files, and keeps it up to date.
//
// A Graph is immutable: Update returns a new one that shares all that did not change. Files and edges stay in their
// stored form until something reads them, so that opening a large graph costs next to nothing.
//
// The package does no I/O, and must never know a question or its cache. Those are in the packages under query.
package index

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// A Graph is a set of files and the edges between them. Its slices are indexed by FileID.
type Graph struct {
	ids      *fileIDs
	files    []*File
	links    []*links
	sources  [][]FileID // the files that have edges into each, in the order of their paths
	incoming []*incoming
	keys     *postings
	topology *Topology
	table    func() *wiring.Table
	barrels  link.Tables
}

// A Topology is a token that graphs share while the same declarations lead to the same declarations. For example, an
// edit that changes a number, or only moves code down, keeps it. Queries key their caches by it.
type Topology struct{ _ byte }

// Stored is what the store keeps of one file.
type Stored struct {
	Path         string
	Facts, Links []byte
}

// Empty returns a graph with no files.
func Empty() *Graph {
	g, _ := Restore(nil) // There is nothing to decode.
	return g
}

// Restore returns the graph whose Stored files are given. It keeps their slices.
func Restore(stored []Stored) (*Graph, error) {
	g := &Graph{ids: &fileIDs{byHash: make(map[uint64]FileID, len(stored))}, topology: new(Topology)}
	stored = slices.Clone(stored)
	slices.SortFunc(stored, func(a, b Stored) int { return strings.Compare(a.Path, b.Path) })
	for _, s := range stored {
		g.ids.add(s.Path)
	}
	g.grow(nameBuckets + len(stored))
	counts := make([]int, len(g.files))
	for _, s := range stored {
		file, err := Load(s.Path, s.Facts)
		if err != nil {
			return nil, err
		}
		links, err := loadLinks(s.Links, g.ids)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Path, err)
		}
		id := g.ids.add(s.Path)
		g.files[id], g.links[id] = file, links
		for _, to := range links.targets {
			counts[to]++
		}
	}
	for id, n := range counts {
		g.sources[id] = make([]FileID, 0, n)
	}
	for id := range g.Files() {
		for _, to := range g.links[id].targets {
			g.sources[to] = append(g.sources[to], id)
		}
	}
	g.keys = newPostings(g.files)
	g.table = g.lazyTable(nil)
	return g, nil
}

func (g *Graph) grow(size int) {
	for len(g.files) < size {
		g.files = append(g.files, nil)
		g.links = append(g.links, nil)
		g.sources = append(g.sources, nil)
		g.incoming = append(g.incoming, &incoming{})
	}
}

// Topology returns the token of the graph's shape.
func (g *Graph) Topology() *Topology { return g.topology }

// Size returns a number above every FileID of the graph.
func (g *Graph) Size() int { return len(g.files) }

// Files yields the files, manifests too, in no particular order.
func (g *Graph) Files() iter.Seq2[FileID, *File] {
	return func(yield func(FileID, *File) bool) {
		for id, f := range g.files {
			if f != nil && !yield(FileID(id), f) {
				return
			}
		}
	}
}

// ID returns the id of the file at a path, if the graph has one.
func (g *Graph) ID(path string) (FileID, bool) {
	id, ok := g.ids.find(pathHash(path))
	return id, ok && g.At(id) != nil
}

// At returns the file with an id, or nil.
func (g *Graph) At(id FileID) *File {
	if int(id) >= len(g.files) {
		return nil
	}
	return g.files[id]
}

// File returns the file at a path, or nil.
func (g *Graph) File(path string) *File {
	if id, ok := g.ID(path); ok {
		return g.files[id]
	}
	return nil
}

// Stored returns a file's stored form. It depends on the source tree alone, not on how the graph came to be.
func (g *Graph) Stored(path string) Stored {
	if id, ok := g.ID(path); ok {
		return Stored{path, g.files[id].data, g.links[id].data}
	}
	return Stored{Path: path}
}

// Paths returns the sorted paths of the source files.
func (g *Graph) Paths() []string {
	var paths []string
	for _, f := range g.Files() {
		if f.isSource {
			paths = append(paths, f.path)
		}
	}
	slices.Sort(paths)
	return paths
}

// SortByPath orders files by their paths, and drops repeats.
func (g *Graph) SortByPath(ids []FileID) []FileID {
	if len(ids) > 1 {
		slices.SortFunc(ids, func(a, b FileID) int { return strings.Compare(g.files[a].path, g.files[b].path) })
	}
	return slices.Compact(ids)
}

// publishers returns the files that have a key, in the order of their paths.
func (g *Graph) publishers(key uint32) []FileID {
	return g.SortByPath(slices.Collect(g.keys.lookup(key, g.files)))
}

// Readers returns the files whose linking read any of the keys, itself or through a barrel's table. It sorts the keys.
func (g *Graph) Readers(keys []uint32) []FileID {
	found := g.directReaders(keys)
	var tables []uint32
	for _, id := range found {
		if key := link.TableKey(g.files[id].path); g.links[id].reads.Has(key) {
			tables = append(tables, key)
		}
	}
	found = append(found, g.directReaders(tables)...)
	slices.Sort(found)
	return slices.Compact(found)
}

func (g *Graph) directReaders(keys []uint32) []FileID {
	if len(keys) == 0 {
		return nil
	}
	slices.Sort(keys)
	var found []FileID
	for id, l := range g.links {
		if l != nil && l.reads.Meets(keys) {
			found = append(found, FileID(id))
		}
	}
	return found
}

// Mentioning returns, in the order of their paths, the files that may mention any of the names. See File.MayMention.
func (g *Graph) Mentioning(names []string) []*File {
	keys := make([]uint32, len(names))
	for i, name := range names {
		keys[i] = mentionKey(name)
	}
	slices.Sort(keys)
	var found []*File
	for _, f := range g.Files() {
		if f.keys.Meets(keys) {
			found = append(found, f)
		}
	}
	slices.SortFunc(found, func(a, b *File) int { return strings.Compare(a.path, b.path) })
	return found
}

// SameLine reports whether two graphs come from the same one by updates, so that a FileID means the same in both.
func (g *Graph) SameLine(other *Graph) bool { return g.ids == other.ids }
