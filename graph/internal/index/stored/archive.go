package stored

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// An Archive holds the entries that Entries once gave. It never changes.
//
// It has the bodies of all files, and three indexes: from a key to the files that have it and to those that have read it,
// and from a file to those that have edges into it. So a question about a large graph reads only the files that its answer needs.
type Archive interface {
	Get(key []byte) ([]byte, error)
}

// mustGet reads from an Archive. See must for why it panics.
func mustGet(archive Archive, key []byte) []byte {
	data, err := archive.Get(key)
	if err != nil {
		panic(fmt.Errorf("%w: %w", wire.ErrDamaged, err))
	}
	return data
}

// Unarchived returns the size of the bodies that an Archive, which may be nil, does not hold.
func Unarchived(g *Graph, archive Archive) int {
	size := 0
	for id, f := range g.Files() {
		for _, b := range []*body{&f.body, &g.links[id].body} {
			if !b.isIn(archive) {
				size += b.size
			}
		}
	}
	return size
}

// Entries yields, in the order of their keys, what an Archive of the graph holds. A nil key stands between entries that
// are better stored apart: a large index has many more shards than stay in memory, and each is read alone.
func Entries(g *Graph) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		n := g.numbering()
		for _, p := range slices.Concat(factsParts, linksParts) {
			for _, b := range n.bodies(g, p)[nameBuckets:] {
				if value := b.read(p); len(value) > 0 && !yield(p.of(b.path), value) {
					return
				}
			}
		}
		for number, id := range n.order {
			if !yield(partSources.number(number), n.encode(g.Sources(id))) {
				return
			}
		}
		var w wire.Writer
		for _, index := range []struct{ entries, of part }{{partPostings, partKeys}, {partReaders, partReads}} {
			t := newKeyTable(n.bodies(g, index.of), index.of)
			w.Int(t.shardBits())
			for shard := range t.shards() {
				if !yield(index.entries.number(shard), t.encodeShard(shard, index.of == partReads)) {
					return
				}
				if t.shards() >= g.limits.LoneShards && !yield(nil, nil) {
					return
				}
			}
		}
		for _, id := range n.order[nameBuckets:] {
			w.Hash(g.files[id].PathHash())
		}
		yield(partFiles.number(0), w)
	}
}

// MoveTo frees the bodies that are in memory, now that an Archive holds the graph's Entries.
func MoveTo(g *Graph, archive Archive) {
	index := must(g.openIndex(archive))
	for id, f := range g.Files() {
		f.body.location.Store(index.location)
		g.links[id].body.location.Store(index.location)
	}
	g.ids.latest.Store(index)
}

// Spill frees the memory of files that are in no graph yet. Write puts their entries in an Archive of their own.
func Spill(files []*File, write func(entries iter.Seq2[[]byte, []byte]) (Archive, error)) error {
	files = slices.SortedFunc(slices.Values(files), func(a, b *File) int { return strings.Compare(a.path, b.path) })
	archive, err := write(func(yield func(key, value []byte) bool) {
		for _, p := range factsParts {
			for _, f := range files {
				if !yield(p.of(f.path), f.body.read(p)) {
					return
				}
			}
		}
	})
	if err != nil {
		return err
	}
	at := &location{archive: archive}
	for _, f := range files {
		f.body.location.Store(at)
	}
	return nil
}

// bodyWith returns the body of a file that has a part.
func (g *Graph) bodyWith(id FileID, p part) *body {
	if slices.Contains(factsParts, p) {
		return &g.files[id].body
	}
	return &g.links[id].body
}

// A numbering gives the buckets and then the files, in the order of their paths, the FileIDs that they will have in a
// graph that is restored from the Archive.
type numbering struct {
	order   []FileID // by number
	numbers []FileID // by FileID
}

func (g *Graph) numbering() numbering {
	n := numbering{numbers: make([]FileID, len(g.files))}
	for id := range FileID(len(g.files)) {
		if id.IsBucket() || g.files[id] != nil {
			n.order = append(n.order, id)
		}
	}
	g.SortByPath(n.order[nameBuckets:])
	for number, id := range n.order {
		n.numbers[id] = FileID(number)
	}
	return n
}

// bodies returns, by number, the bodies that have a part.
func (n numbering) bodies(g *Graph, p part) []*body {
	bodies := make([]*body, nameBuckets, len(n.order))
	for _, id := range n.order[nameBuckets:] {
		bodies = append(bodies, g.bodyWith(id, p))
	}
	return bodies
}

// encode writes files that are in the order of their paths.
func (n numbering) encode(ids []FileID) []byte {
	var w wire.Writer
	var last FileID
	for _, id := range ids {
		w.Int(int(n.numbers[id] - last))
		last = n.numbers[id]
	}
	return w
}
