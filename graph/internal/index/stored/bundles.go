package stored

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// The edges of a shared wiring.Bundle are stored once for the graph. Of the files that send it, the first by path is its holder,
// and has its edges. Each of them has the bundle's key in its head, and its own senders after its edges.
//
// For example, if a_test.py and b_test.py both request a computed URL, only a_test.py has edges to the handlers.

// A BundleID names a shared bundle by one of the files that send it.
type BundleID struct {
	File   FileID
	Number int32 // Among the file's bundles, from 1.
}

// A Sender is a declaration that has all edges of a bundle.
type Sender = wiring.Sender

// Bundles returns the senders that a file has for each of its bundles.
func (g *Graph) Bundles(in FileID) [][]Sender {
	if len(g.BundleKeys(in)) == 0 {
		return nil
	}
	return g.links[in].sections().senders
}

// BundleKeys returns the keys of a file's bundles, and decodes nothing. In any graph, one key means the same edges.
func (g *Graph) BundleKeys(in FileID) []uint64 {
	if l := g.linksAt(in); l != nil {
		return l.wiring.bundles
	}
	return nil
}

// BundleKey returns the key of one bundle.
func (g *Graph) BundleKey(b BundleID) uint64 { return g.BundleKeys(b.File)[b.Number-1] }

// Sharers returns a bundle as each file that sends it names it, in the order of their paths. So the first is its holder.
func (g *Graph) Sharers(b BundleID) []BundleID { return g.sharersByKey()[g.BundleKey(b)] }

// IsHolder reports whether a file has the edges of any bundle.
func (g *Graph) IsHolder(in FileID) bool {
	return slices.ContainsFunc(g.BundleKeys(in), func(key uint64) bool { return g.sharersByKey()[key][0].File == in })
}

// A sharerTable is built when it is first needed.
type sharerTable struct {
	once  sync.Once
	byKey map[uint64][]BundleID
}

func (g *Graph) sharersByKey() map[uint64][]BundleID {
	g.sharers.once.Do(func() {
		var files []FileID
		for id := range g.Files() {
			if len(g.BundleKeys(id)) > 0 {
				files = append(files, id)
			}
		}
		byKey := map[uint64][]BundleID{}
		for _, id := range g.SortByPath(files) {
			for i, key := range g.BundleKeys(id) {
				byKey[key] = append(byKey[key], BundleID{id, int32(i + 1)})
			}
		}
		g.sharers.byKey = byKey
	})
	return g.sharers.byKey
}

// SameSenders reports whether a file's declarations send the same bundles in two graphs that share their ids.
func SameSenders(g, other *Graph, in FileID) bool {
	sameSender := func(a, b Sender) bool { return a.From == b.From && a.Rank == b.Rank }
	return slices.Equal(g.BundleKeys(in), other.BundleKeys(in)) &&
		slices.EqualFunc(g.Bundles(in), other.Bundles(in), func(a, b []Sender) bool { return slices.EqualFunc(a, b, sameSender) })
}

func writeSenders(w *wire.Writer, senders []Sender) {
	w.Int(len(senders))
	for _, s := range senders {
		w.Int(int(s.From))
		w.Int(int(s.Pos.Line))
		w.Int(int(s.Pos.Column))
		w.Int(int(s.Pos.Width))
		w.Int(int(s.Rank))
	}
}

// readSenders reads those of each bundle, to the end of the data.
func readSenders(r *wire.Reader) [][]Sender {
	var bundles [][]Sender
	for len(r.Data) > 0 {
		senders := make([]Sender, r.Count())
		for i := range senders {
			senders[i].From = facts.DeclID(r.Int())
			senders[i].Pos = facts.Pos{Line: int32(r.Int()), Column: int32(r.Int()), Width: int32(r.Int())}
			senders[i].Rank = int32(r.Int())
		}
		bundles = append(bundles, senders)
	}
	return bundles
}
