package stored

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// An archiveIndex reads the indexes of an Archive.
type archiveIndex struct {
	location  *location
	ids       []FileID // by the archive's numbers
	budget    budget
	shardBits map[part]int
	shards    sync.Map // a shardName to its *cached[shard]
}

type shardName struct {
	part   part
	number int
}

// openIndex gives the archive's files ids. Where there are none yet, those are their numbers.
func (g *Graph) openIndex(archive Archive) (*archiveIndex, error) {
	data, err := archive.Get(partFiles.number(0))
	if err != nil {
		return nil, err
	}
	r := wire.Reader{Data: data}
	a := &archiveIndex{location: &location{archive: archive}}
	a.budget = newBudget(g.limits)
	a.shardBits = map[part]int{partPostings: r.Below(keyBits), partReaders: r.Below(keyBits)}
	for bucket := range FileID(nameBuckets) {
		a.ids = append(a.ids, bucket)
	}
	hashes := make([]uint64, 0, len(data)/8)
	for len(r.Data) > 0 {
		hashes = append(hashes, r.Hash())
	}
	a.ids = g.ids.addHashes(a.ids, hashes)
	return a, r.Err
}

// lookup yields the files that one of the two indexes has under a key.
func (a *archiveIndex) lookup(index part, key uint64) iter.Seq[FileID] {
	return func(yield func(FileID) bool) {
		s := a.shard(shardName{index, int(key >> (keyBits - a.shardBits[index]))})
		if index == partReaders {
			key >>= keyBits / 2
		}
		i, found := slices.BinarySearch(s.keys, key)
		if !found {
			return
		}
		files := wire.Reader{Data: s.data[s.starts[i]:]}
		files.Data = files.Bytes()
		for number := 0; len(files.Data) > 0; {
			if number += files.Below(len(a.ids) - number); files.Err == nil && !yield(a.ids[number]) {
				return
			}
		}
		must(0, files.Err)
	}
}

// A shard is the part of an index whose keys have the same top bits. See keyTable.encodeShard.
type shard struct {
	keys   []uint64
	starts []int32 // beside keys: where the files of each are in data
	data   []byte
}

func (a *archiveIndex) shard(name shardName) *shard {
	slot, ok := a.shards.Load(name)
	if !ok {
		slot, _ = a.shards.LoadOrStore(name, new(cached[shard]))
	}
	return slot.(*cached[shard]).get(a.budget, func() (*shard, int) {
		s := &shard{data: mustGet(a.location.archive, name.part.number(name.number))}
		r := wire.Reader{Data: s.data}
		for key := uint64(0); len(r.Data) > 0; r.Bytes() {
			key += r.Uint64()
			s.keys, s.starts = append(s.keys, key), append(s.starts, int32(len(s.data)-len(r.Data)))
		}
		return must(s, r.Err), len(s.data) + bytesPerKey*len(s.keys)
	})
}

// restoredIndex is the index of the Archive that a graph was restored from, and what had changed by then.
type restoredIndex struct {
	*archiveIndex

	files []*File             // as they were restored
	edges []*links            // likewise
	facts []bool              // by FileID: the archive has its facts
	links []bool              // by FileID: the archive has its links
	added map[FileID][]FileID // by target: its sources whose links the archive does not have

	sources sync.Map // FileID to []FileID
}

func newRestoredIndex(index *archiveIndex, restored *Graph, added map[FileID][]FileID) *restoredIndex {
	a := &restoredIndex{archiveIndex: index, files: restored.files, edges: restored.links, added: added}
	a.facts, a.links = make([]bool, len(a.files)), make([]bool, len(a.files))
	for id, f := range restored.Files() {
		a.facts[id], a.links[id] = !f.body.inMemory(), !restored.links[id].body.inMemory()
	}
	return a
}

// restoredFrom returns the graph's restoredIndex if that is of an index, or else nil.
func (g *Graph) restoredFrom(index *archiveIndex) *restoredIndex {
	if g.keys == nil || g.keys.archived == nil || g.keys.archived.archiveIndex != index {
		return nil
	}
	return g.keys.archived
}

// holds reports whether a part of a graph's file is still the one that the archive has. The index may be nil.
func (a *restoredIndex) holds(g *Graph, id FileID, p part) bool {
	if p == partKeys {
		return a.has(id, g.files[id])
	}
	return a != nil && int(id) < len(a.links) && a.links[id] && a.edges[id] == g.links[id]
}

func (a *restoredIndex) sourcesOf(to FileID) []FileID {
	if known, ok := a.sources.Load(to); ok {
		return known.([]FileID)
	}
	var sources []FileID
	if int(to) < len(a.ids) {
		r := wire.Reader{Data: mustGet(a.location.archive, partSources.number(int(to)))}
		for from := 0; len(r.Data) > 0; {
			from += r.Below(len(a.ids) - from)
			if a.links[from] {
				sources = append(sources, FileID(from))
			}
		}
		sources = must(sources, r.Err)
	}
	for _, added := range a.added[to] {
		place, _ := slices.BinarySearchFunc(sources, a.files[added].path, func(id FileID, path string) int {
			return strings.Compare(a.files[id].path, path)
		})
		sources = slices.Insert(sources, place, added)
	}
	a.sources.Store(to, sources)
	return sources
}

// has reports whether the archive's postings are those of a file.
func (a *restoredIndex) has(id FileID, f *File) bool {
	return a != nil && int(id) < len(a.facts) && a.facts[id] && a.files[id] == f
}
