package scan

import (
	"iter"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// A savedState is the graph of the saved files, which is what the store holds. It is immutable. Saves go in a small
// layer over the last scan, so that one costs the same in a repository of any size.
type savedState struct {
	graph *index.Graph
	scan  *Scan
	edits map[string]version
}

// version is the state of a listed file that was read since the scan.
type version struct {
	store.FileInfo
	gone bool
}

// info describes a file that belongs in the graph and exists.
func (d *savedState) info(path string) (store.FileInfo, bool) {
	if v, ok := d.edits[path]; ok {
		return v.FileInfo, !v.gone && wants(d.scan.Config, path)
	}
	return d.scan.files.info(path)
}

// The methods below make a savedState a store.Graph.

func (d *savedState) Len() int {
	n := len(d.scan.files)
	for path := range d.edits {
		_, was := d.scan.files.place(path)
		if _, is := d.info(path); is && !was {
			n++
		} else if was && !is {
			n--
		}
	}
	return n
}

func (d *savedState) Paths() []string {
	paths := slices.AppendSeq(d.scan.files.paths(), maps.Keys(d.edits))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		_, ok := d.info(path)
		return !ok
	})
}

func (d *savedState) Record(path string, beside *store.Archive) (store.Record, bool) {
	info, ok := d.info(path)
	record := store.Record{Path: path, FileInfo: info.Lasting()}
	if ok && info.Indexed {
		encoded := stored.RecordOf(d.graph.Graph, path, archiveOrNil(beside))
		record.Facts, record.Links = encoded.Facts, encoded.Links
	}
	return record, ok
}

func (d *savedState) Unarchived(beside *store.Archive) int {
	return stored.Unarchived(d.graph.Graph, archiveOrNil(beside))
}

func (d *savedState) Entries() iter.Seq2[[]byte, []byte] { return stored.Entries(d.graph.Graph) }

func (d *savedState) MoveTo(archive *store.Archive) { stored.MoveTo(d.graph.Graph, archive) }

// archiveOrNil keeps a nil pointer from becoming an interface that is not nil.
func archiveOrNil(archive *store.Archive) stored.Archive {
	if archive == nil {
		return nil
	}
	return archive
}

func emptyState(limits limits.Limits) *savedState {
	return &savedState{graph: index.Empty(limits), scan: &Scan{}}
}

// restore is the reverse of Record. Only a scan can follow it. It takes over the records.
func restore(records []store.Record, archive *store.Archive, limits limits.Limits) (*savedState, error) {
	indexed := make([]*store.Record, 0, len(records))
	for i := range records {
		if records[i].Indexed {
			indexed = append(indexed, &records[i])
		}
	}
	record := func(i int) stored.Record {
		return stored.Record{Path: indexed[i].Path, Facts: indexed[i].Facts, Links: indexed[i].Links}
	}
	graph, err := stored.Restore(len(indexed), record, archiveOrNil(archive), limits)
	if err != nil {
		return nil, err
	}
	for i := range records {
		records[i].Facts, records[i].Links = nil, nil // They must not outlive the graph's use of them.
	}
	return &savedState{graph: index.New(graph), scan: &Scan{files: records}}, nil
}
