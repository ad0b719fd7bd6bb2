package stored

import (
	"fmt"
	"iter"

	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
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

// Restore returns the graph whose Records were made beside an archive, which may be nil. They must be sorted by path, and
// be about as many as count. It keeps their slices.
func Restore(records iter.Seq[Record], count int, archive Archive, limits limits.Limits) (g *Graph, err error) {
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
	hashes := make([]uint64, 0, count)
	for r := range records {
		hashes = append(hashes, pathHash(r.Path))
	}
	ids := g.ids.addHashes(nil, hashes)
	g.grow(nameBuckets + len(g.ids.byHash))
	sources := map[FileID][]FileID{} // by the links that are not archived
	for r := range records {
		id := ids[0]
		ids = ids[1:]
		if g.files[id], err = loadFile(r.Path, r.Facts, at, limits); err != nil {
			return nil, err
		}
		g.links[id], err = g.loadLinks(r.Path, r.Links, at)
		if err == nil && g.links[id].body.inMemory() {
			err = addSource(sources, id, g.links[id])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Path, err)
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

func addSource(sources map[FileID][]FileID, from FileID, l *links) error {
	r := wire.Reader{Data: l.body.read(partEdges)}
	for _, to := range readEnds(&r, l.ids) {
		sources[to] = append(sources[to], from)
	}
	return r.Err
}
