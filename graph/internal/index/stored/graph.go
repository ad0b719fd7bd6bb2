// Package stored holds the files of a graph and their edges in encoded form, in memory or in an [Archive], and decodes
// a part when it is read. What has been decoded is kept within a budget.
//
// The methods of a [Graph] only read. All that encodes a graph or changes one is a function of this package, or a method of
// a [Draft], so that code which does not import the package can do neither. The package opens no file.
package stored

import (
	"iter"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// A Graph is a set of files and the edges that start in each. It never changes. Its slices are indexed by FileID.
type Graph struct {
	limits   limits.Limits
	ids      *fileIDs
	files    []*File
	links    []*links
	sources  [][]FileID // see Sources; nil where an archive says
	includes []*includeList
	keys     *postings
	wiring   *lazyWiring
	sharers  sharerTable
	tables   resolve.Tables

	connections     *Connections
	byKeys, byReads searcher
}

// Connections is a token that graphs share while each file has the same Sources and BundleKeys.
type Connections struct{ _ byte }

// Connections returns the graph's token.
func (g *Graph) Connections() *Connections { return g.connections }

func (g *Graph) grow(size int) {
	n := size - len(g.files)
	if n <= 0 {
		return
	}
	g.connections = new(Connections)
	g.files = append(g.files, make([]*File, n)...)
	g.links = append(g.links, make([]*links, n)...)
	g.sources = append(g.sources, make([][]FileID, n)...)
	g.includes = slices.Grow(g.includes, n)
	lists := make([]includeList, n)
	for i := range lists {
		g.includes = append(g.includes, &lists[i])
	}
}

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
func (g *Graph) SortByPath(ids []FileID) []FileID { return sortByPath(g.files, ids) }

func sortByPath(files []*File, ids []FileID) []FileID {
	if len(ids) > 1 {
		slices.SortFunc(ids, func(a, b FileID) int { return strings.Compare(files[a].path, files[b].path) })
	}
	return slices.Compact(ids)
}

func (g *Graph) pathsOf(ids []FileID) []string {
	var paths []string
	for _, id := range ids {
		paths = append(paths, g.files[id].path)
	}
	return paths
}

// Publishers returns the files that have a key, in the order of their paths.
func Publishers(g *Graph, key uint64) []FileID {
	return g.SortByPath(slices.Collect(g.keys.lookup(key, g.files, nil)))
}

// Readers returns the files whose linking read any of the keys, itself or through a barrel's table. It sorts the keys.
func (g *Graph) Readers(keys []uint64) []FileID {
	found := g.directReaders(keys)
	var tables []uint64
	for _, id := range found {
		if key := resolve.TableKey(g.files[id].path); g.links[id].reads().Has(key) {
			tables = append(tables, key)
		}
	}
	found = append(found, g.directReaders(tables)...)
	slices.Sort(found)
	return slices.Compact(found)
}

func (g *Graph) directReaders(keys []uint64) []FileID {
	if len(keys) == 0 {
		return nil
	}
	return g.search(partReads, keys)
}

// Mentioning returns, in the order of their paths, the files that may have a Text with any of the facts.MentionedNames.
func (g *Graph) Mentioning(names ...string) []FileID { return g.withAnyName(names, mentionKey) }

// Declaring returns, in the order of their paths, the files that may have a symbol with any of the bare names.
func (g *Graph) Declaring(names ...string) []FileID { return g.withAnyName(names, resolve.NameKey) }

// withAnyName returns, in the order of their paths, the files that have the key of any of the names.
func (g *Graph) withAnyName(names []string, keyOf func(string) uint64) []FileID {
	var keys []uint64
	for _, name := range names {
		keys = append(keys, keyOf(name))
	}
	return g.SortByPath(g.search(partKeys, keys))
}

// SharesIDs reports whether two graphs come from the same one by updates, so that a FileID means the same in both.
func (g *Graph) SharesIDs(other *Graph) bool { return g.ids == other.ids }

func (g *Graph) linksAt(id FileID) *links {
	if int(id) >= len(g.links) {
		return nil
	}
	return g.links[id]
}
