package graph

import (
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// disk is the graph of the saved files, which is what the store holds. It is
// immutable. Saves go in a small layer over the last scan, so that one costs
// the same in a repository of any size.
type disk struct {
	graph *index.Graph
	scan  *scan
	saved map[string]version
}

// scan is what one look at the whole working tree found. It is immutable.
type scan struct {
	config  *config.Config
	listing *repo.Listing
	files   map[string]store.About // Every file that belongs in the graph.
	skipped []string               // Those of them that have a problem.
	partial []string               // Those that have syntax errors.
	graph   *index.Graph
	parsed  int
}

// version is the state of a listed file that was read since the scan.
type version struct {
	store.About
	gone bool
}

// wants reports whether a file belongs in the graph.
func wants(c *config.Config, path string) bool {
	return index.Wants(path) && c.LeftOut(path, index.IsManifest(path)) == ""
}

func isTest(c *config.Config, path string) bool { return index.IsTestPath(path) || c.IsTest(path) }

// about describes a file that belongs in the graph and exists.
func (d *disk) about(path string) (store.About, bool) {
	if v, ok := d.saved[path]; ok {
		return v.About, !v.gone && wants(d.scan.config, path)
	}
	about, ok := d.scan.files[path]
	return about, ok
}

// Len, Paths and Record make a disk a store.Graph.

func (d *disk) Len() int {
	n := len(d.scan.files)
	for path := range d.saved {
		_, was := d.scan.files[path]
		if _, is := d.about(path); is && !was {
			n++
		} else if was && !is {
			n--
		}
	}
	return n
}

func (d *disk) Paths() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(d.scan.files)), maps.Keys(d.saved))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		_, ok := d.about(path)
		return !ok
	})
}

func (d *disk) Record(path string) (store.Record, bool) {
	about, ok := d.about(path)
	record := store.Record{Path: path, About: about}
	if ok && about.Indexed {
		stored := d.graph.Stored(path)
		record.Facts, record.Links = stored.Facts, stored.Links
	}
	return record, ok
}

// restore is the reverse of Record. Only a scan can follow it.
func restore(records []store.Record) (*disk, error) {
	files := make(map[string]store.About, len(records))
	stored := make([]index.Stored, 0, len(records))
	for _, r := range records {
		files[r.Path] = r.About
		if r.Indexed {
			stored = append(stored, index.Stored{Path: r.Path, Facts: r.Facts, Links: r.Links})
		}
	}
	graph, err := index.Restore(stored)
	return &disk{graph: graph, scan: &scan{files: files}}, err
}
