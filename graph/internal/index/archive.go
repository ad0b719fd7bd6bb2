package index

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// An Archive holds the entries that Graph.Entries once gave. It never changes.
//
// It has the bodies of all files, and two indexes: from a key to the files that have it, and from a file to those that
// have edges into it. So a question about a large graph reads only the files that its answer needs.
type Archive interface {
	Get(key []byte) ([]byte, error)
}

// entry reads from an Archive. See decoded for why it panics.
func entry(archive Archive, p part, n uint64) []byte {
	data, err := archive.Get(p.key(n))
	if err != nil {
		panic(fmt.Errorf("%w: %w", wire.ErrDamaged, err))
	}
	return data
}

// Unarchived returns the size of the bodies that an Archive, which may be nil, does not hold.
func (g *Graph) Unarchived(archive Archive) int {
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

// Entries yields, in the order of their keys, what an Archive of the graph holds.
func (g *Graph) Entries() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		n := g.numbering()
		byHash := slices.Clone(n.order)
		slices.SortFunc(byHash, func(a, b FileID) int { return cmp.Compare(g.hashOf(a), g.hashOf(b)) })
		for _, p := range slices.Concat(factsParts, linksParts) {
			for _, id := range byHash[nameBuckets:] {
				if !yield(p.key(g.hashOf(id)), g.bodyWith(id, p).read(p)) {
					return
				}
			}
		}
		for number, id := range n.order {
			if !yield(partSources.key(uint64(number)), n.encode(g.Sources(id))) {
				return
			}
		}
		postings := newTable(n.files(g))
		for shard := range postings.shards() {
			if !yield(partPostings.key(uint64(shard)), postings.encodeShard(shard)) {
				return
			}
		}
		var w wire.Writer
		w.Int(postings.shardBits())
		for _, id := range n.order[nameBuckets:] {
			w.Hash64(g.hashOf(id))
		}
		yield(partFiles.key(0), w)
	}
}

// MoveTo frees the bodies that are in memory, now that an Archive holds the graph's Entries.
func (g *Graph) MoveTo(archive Archive) {
	at := &place{archive: archive}
	for id, f := range g.Files() {
		f.body.place.Store(at)
		g.links[id].body.place.Store(at)
	}
}

// Spill frees the memory of files that are in no graph yet. Write puts their entries in an Archive of their own.
func Spill(files []*File, write func(entries iter.Seq2[[]byte, []byte]) (Archive, error)) error {
	files = slices.SortedFunc(slices.Values(files), func(a, b *File) int { return cmp.Compare(a.body.file, b.body.file) })
	archive, err := write(func(yield func(key, value []byte) bool) {
		for _, p := range factsParts {
			for _, f := range files {
				if !yield(p.key(f.body.file), f.body.read(p)) {
					return
				}
			}
		}
	})
	if err != nil {
		return err
	}
	at := &place{archive: archive}
	for _, f := range files {
		f.body.place.Store(at)
	}
	return nil
}

func (g *Graph) hashOf(id FileID) uint64 {
	if id.IsBucket() {
		return uint64(id)
	}
	return g.files[id].body.file
}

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

func (n numbering) files(g *Graph) []*File {
	files := make([]*File, len(n.order))
	for number, id := range n.order {
		files[number] = g.files[id]
	}
	return files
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

// archived reads the indexes of the Archive that a graph was restored from, and corrects them for the files that had
// changed by then.
type archived struct {
	place     *place
	shardBits int
	size      FileID // above every number

	graph *Graph              // as it was restored
	facts []bool              // by FileID: the archive has its facts
	links []bool              // by FileID: the archive has its links
	added map[FileID][]FileID // by target: its sources whose links the archive does not have

	sources sync.Map // FileID to []FileID
	shards  sync.Map // the number of an entry of postings to its *cached[[]byte]
}

// openArchived gives the archive's files their numbers as ids.
func openArchived(archive Archive, ids *fileIDs) (*archived, error) {
	data, err := archive.Get(partFiles.key(0))
	if err != nil {
		return nil, err
	}
	r := wire.Reader{Data: data}
	a := &archived{place: &place{archive: archive}, shardBits: r.Below(keyBits)}
	for len(r.Data) > 0 {
		ids.addHash(r.Hash64())
	}
	a.size = FileID(nameBuckets + len(ids.byHash))
	return a, r.Err
}

// describe notes how the restored graph differs from the archive.
func (a *archived) describe(g *Graph, added map[FileID][]FileID) {
	a.graph, a.added = g, added
	a.facts, a.links = make([]bool, len(g.files)), make([]bool, len(g.files))
	for id, f := range g.Files() {
		a.facts[id], a.links[id] = !f.body.inMemory(), !g.links[id].body.inMemory()
	}
}

func (a *archived) sourcesOf(to FileID) []FileID {
	if known, ok := a.sources.Load(to); ok {
		return known.([]FileID)
	}
	var sources []FileID
	if to < a.size {
		r := wire.Reader{Data: entry(a.place.archive, partSources, uint64(to))}
		for from := FileID(0); len(r.Data) > 0; {
			from += FileID(r.Below(int(a.size - from)))
			if a.links[from] {
				sources = append(sources, from)
			}
		}
		sources = decoded(sources, r.Err)
	}
	if added := a.added[to]; added != nil {
		sources = a.graph.SortByPath(append(sources, added...))
	}
	a.sources.Store(to, sources)
	return sources
}

// postings yields the files that had a key in the archive, and had not changed when the graph was restored.
func (a *archived) postings(key uint32) iter.Seq[FileID] {
	return func(yield func(FileID) bool) {
		r := wire.Reader{Data: a.shard(uint64(key >> (keyBits - a.shardBits)))}
		for len(r.Data) > 0 {
			has, file := r.Hash(), FileID(r.Below(int(a.size)))
			if has == key && a.facts[file] && !yield(file) {
				return
			}
		}
		decoded(0, r.Err)
	}
}

func (a *archived) shard(n uint64) []byte {
	slot, ok := a.shards.Load(n)
	if !ok {
		slot, _ = a.shards.LoadOrStore(n, new(cached[[]byte]))
	}
	return *slot.(*cached[[]byte]).get(func() (*[]byte, int) {
		data := entry(a.place.archive, partPostings, n)
		return &data, len(data)
	})
}

// has reports whether the archive's postings are those of a file.
func (a *archived) has(id FileID, f *File) bool {
	return a != nil && id < a.size && a.facts[id] && a.graph.files[id] == f
}
