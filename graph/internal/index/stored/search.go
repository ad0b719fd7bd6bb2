package stored

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// A searcher finds the files that have some keys in one part. It asks an index of the latest archive for the files that are
// in that. It scans the others for the first few questions, and then files their keys in a table. For example, a review
// asks once for each renamed method.
type searcher struct {
	questions atomic.Int32
	once      sync.Once
	archive   *archiveIndex // or nil
	archived  []bool        // by FileID
	others    *keyTable
}

// fewSearches is the number of scans that cost about as much as a table. A Draft, whose links still change, asks fewer.
const fewSearches = 32

// search returns the files that have any of the keys in a part, which is partKeys or partReads. It sorts the keys.
func (g *Graph) search(p part, keys []uint64) []FileID {
	s, index := &g.byKeys, partPostings
	if p == partReads {
		s, index = &g.byReads, partReaders
	}
	slices.Sort(keys)
	var found []FileID
	if s.questions.Add(1) <= fewSearches {
		archive := g.ids.latest.Load()
		archived, others := g.splitByArchive(p, archive)
		found = slices.DeleteFunc(others, func(id FileID) bool { return !g.setOf(id, p).Meets(keys) })
		found = archive.appendFiles(found, index, keys, archived)
	} else {
		s.once.Do(func() { s.fill(g, p) })
		found = s.others.appendFiles(found, keys, p == partReads)
		found = s.archive.appendFiles(found, index, keys, s.archived)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (s *searcher) fill(g *Graph, p part) {
	archive := g.ids.latest.Load()
	archived, others := g.splitByArchive(p, archive)
	bodies := make([]*body, len(g.files))
	for _, id := range others {
		bodies[id] = g.bodyWith(id, p)
	}
	s.archive, s.archived, s.others = archive, archived, newKeyTable(bodies, p)
}

// splitByArchive marks the files of which an archive, which may be nil, holds a part. It lists the others.
func (g *Graph) splitByArchive(p part, archive *archiveIndex) (archived []bool, others []FileID) {
	archived = make([]bool, len(g.files))
	restored := g.restoredFrom(archive)
	for id := range g.Files() {
		switch {
		case restored.holds(g, id, p): // This reads no file's own memory, which is most of the cost.
			archived[id] = true
		case p == partReads && g.links[id] == nil: // It is yet to be linked.
		case archive != nil && g.bodyWith(id, p).location.Load() == archive.location:
			archived[id] = true
		default:
			others = append(others, id)
		}
	}
	return archived, others
}

func (g *Graph) setOf(id FileID, p part) wire.Set {
	if p == partKeys {
		return g.files[id].keys()
	}
	return g.links[id].reads()
}

// appendFiles appends those of some marked files that an index has under any of the keys. The archive may be nil.
func (a *archiveIndex) appendFiles(found []FileID, index part, keys []uint64, marked []bool) []FileID {
	for i := 0; a != nil && i < len(keys); i++ {
		for id := range a.lookup(index, keys[i]) {
			if int(id) < len(marked) && marked[id] {
				found = append(found, id)
			}
		}
	}
	return found
}

// appendFiles appends the files that have any of the keys. In a table of short sets only half of a key counts.
func (t *keyTable) appendFiles(found []FileID, keys []uint64, short bool) []FileID {
	for _, key := range keys {
		found = slices.AppendSeq(found, t.lookup(wire.Set{Short: short}.Kept(key)))
	}
	return found
}
