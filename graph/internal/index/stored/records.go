package stored

import (
	"context"
	"fmt"

	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Record is what the store keeps of one file.
type Record struct {
	Path         string
	Facts, Links []byte
}

// RecordOf returns a file's stored form, without what an archive holds of it. With a nil archive it depends on the source
// tree alone, not on how the graph came to be.
func RecordOf(g *Graph, path string, beside Archive) Record {
	if id, ok := g.ID(path); ok {
		return Record{path, g.files[id].body.bytes(factsParts, beside), g.links[id].body.bytes(linksParts, beside)}
	}
	return Record{Path: path}
}

// Restore returns the graph whose Records were made beside an archive, which may be nil. Record returns each of count,
// in the order of their paths, and must allow concurrent calls. The graph keeps their slices.
func Restore(count int, record func(i int) Record, archive Archive, limits limits.Limits) (g *Graph, err error) {
	g = &Graph{limits: limits, ids: &fileIDs{byHash: make(map[uint64]FileID, count)}}
	var index *archiveIndex
	var at *location
	if archive != nil {
		if index, err = g.openIndex(archive); err != nil {
			return nil, err
		}
		at = index.location
		g.ids.latest.Store(index)
	}
	hashes := make([]uint64, count)
	for i := range count {
		hashes[i] = pathHash(record(i).Path)
	}
	ids := g.ids.addHashes(nil, hashes)
	g.grow(nameBuckets + len(g.ids.byHash))
	const perTask = 512
	err = parallel.For(context.Background(), count/perTask+1, func(task int) (err error) {
		for i := task * perTask; i < min(count, (task+1)*perTask) && err == nil; i++ {
			err = g.load(ids[i], record(i), at)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	sources := map[FileID][]FileID{} // by the links that are not archived
	for _, id := range ids {
		if l := g.links[id]; l.body.inMemory() {
			if err := addSource(sources, id, l); err != nil {
				return nil, fmt.Errorf("%s: %w", l.body.path, err)
			}
		}
	}
	var restored *restoredIndex
	if index != nil {
		restored = newRestoredIndex(index, g, sources)
	} else {
		for to, from := range sources {
			g.sources[to] = from
		}
	}
	g.keys = newPostings(g.files, restored)
	g.renewWiring(nil)
	return g, nil
}

// load puts one file in a graph that is being restored.
func (g *Graph) load(id FileID, r Record, archived *location) (err error) {
	if g.files[id], err = loadFile(r.Path, r.Facts, archived, g.limits); err != nil {
		return err
	}
	if g.links[id], err = g.loadLinks(r.Path, r.Links, archived); err != nil {
		return fmt.Errorf("%s: %w", r.Path, err)
	}
	return nil
}

func addSource(sources map[FileID][]FileID, from FileID, l *links) error {
	r := wire.Reader{Data: l.body.read(partEdges)}
	for _, to := range readEnds(&r, l.ids) {
		sources[to] = append(sources[to], from)
	}
	return r.Err
}
