package graph

import (
	"iter"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	runners "github.com/knockon-lsp/knockon/graph/internal/runner/all"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// A savedState is the graph of the saved files, which is what the store holds. It is immutable. Saves go in a small
// layer over the last scan, so that one costs the same in a repository of any size.
type savedState struct {
	graph *index.Graph
	scan  *scan
	edits map[string]version
}

// scan is what one look at the whole working tree found. It is immutable.
type scan struct {
	root    string
	config  *config.Config
	runners *runners.Configuration
	listing *repo.Listing
	files   map[string]store.FileInfo // Every file that belongs in the graph.
	skipped []string                  // Those of them that have a problem.
	partial []string                  // Those that have syntax errors.
	graph   *index.Graph
	brought config.Found // What the manifests were taken to bring.
	parsed  int

	replaced map[string]baseFile // See changeSet.replacedIn.

	isUnchanged bool // Every file is as the state before had it, so the two share their map.
}

// version is the state of a listed file that was read since the scan.
type version struct {
	store.FileInfo
	gone bool
}

// wants reports whether a file belongs in the graph.
func wants(c *config.Config, path string) bool {
	kind := kindOf(c, path)
	if extract.LanguageName(kind) != "" {
		return c.LeftOut(path, false) == ""
	}
	return extract.Wants(kind) && c.LeftOut(path, extract.IsManifest(kind)) == ""
}

// role says whether a file is test code: by its name, by the settings, or by a test runner's configuration.
func (s *scan) role(path string) facts.Role {
	role := s.runners.Role(path, extract.IsTestPath(path) || s.config.IsTest(path))
	role.ReadAs = s.config.ReadAs(path)
	return role
}

// info describes a file that belongs in the graph and exists.
func (d *savedState) info(path string) (store.FileInfo, bool) {
	if v, ok := d.edits[path]; ok {
		return v.FileInfo, !v.gone && wants(d.scan.config, path)
	}
	info, ok := d.scan.files[path]
	return info, ok
}

// The methods below make a savedState a store.Graph.

func (d *savedState) Len() int {
	n := len(d.scan.files)
	for path := range d.edits {
		_, was := d.scan.files[path]
		if _, is := d.info(path); is && !was {
			n++
		} else if was && !is {
			n--
		}
	}
	return n
}

func (d *savedState) Paths() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(d.scan.files)), maps.Keys(d.edits))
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
		stored := d.graph.Stored(path, archiveOrNil(beside))
		record.Facts, record.Links = stored.Facts, stored.Links
	}
	return record, ok
}

func (d *savedState) Unarchived(beside *store.Archive) int {
	return d.graph.Unarchived(archiveOrNil(beside))
}

func (d *savedState) Entries() iter.Seq2[[]byte, []byte] { return d.graph.Entries() }

func (d *savedState) MoveTo(archive *store.Archive) { d.graph.MoveTo(archive) }

// archiveOrNil keeps a nil pointer from becoming an interface that is not nil.
func archiveOrNil(archive *store.Archive) index.Archive {
	if archive == nil {
		return nil
	}
	return archive
}

func emptyState() *savedState { return &savedState{graph: index.Empty(), scan: &scan{}} }

// restore is the reverse of Record. Only a scan can follow it.
func restore(records []store.Record, archive *store.Archive) (*savedState, error) {
	files := make(map[string]store.FileInfo, len(records))
	stored := make([]index.Stored, 0, len(records))
	for _, r := range records {
		files[r.Path] = r.FileInfo
		if r.Indexed {
			stored = append(stored, index.Stored{Path: r.Path, Facts: r.Facts, Links: r.Links})
		}
	}
	graph, err := index.Restore(stored, archiveOrNil(archive))
	return &savedState{graph: graph, scan: &scan{files: files}}, err
}
