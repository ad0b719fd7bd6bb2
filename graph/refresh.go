package graph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// checkpointEvery is the most parsing that a killed build loses.
const checkpointEvery = time.Second

// Refresh scans the working tree, brings the graph and the store up to date,
// and returns the new snapshot. Progress may be nil. If ctx ends first, the
// error says how far the build came, and the next Refresh resumes from there.
func (w *Workspace) Refresh(ctx context.Context, progress func(Progress)) (*Snapshot, error) {
	return w.exclusively(ctx, func() error { return w.refresh(ctx, progress) })
}

// Rebuild is Refresh from nothing: it trusts neither the store nor memory.
func (w *Workspace) Rebuild(ctx context.Context, progress func(Progress)) (*Snapshot, error) {
	return w.exclusively(ctx, func() (err error) {
		before := w.disk
		w.keeper.distrust()
		w.pending = map[string]store.Record{}
		if w.disk, err = restore(nil); err == nil {
			err = w.refresh(ctx, progress)
		}
		if err != nil {
			w.disk = before
		}
		return err
	})
}

// found is a file that belongs in the graph, as a scan saw it.
type found struct {
	path  string
	stamp repo.Stamp
	test  bool
}

func (w *Workspace) refresh(ctx context.Context, progress func(Progress)) error {
	if progress == nil {
		progress = func(Progress) {}
	}
	settings, err := w.settings()
	if err != nil {
		return err
	}
	var loading sync.WaitGroup
	var damage error
	if w.disk == nil {
		loading.Go(func() { w.disk, w.pending, damage = w.keeper.load() })
	}
	listing, present, err := w.list(ctx, settings)
	loading.Wait()
	if damage != nil {
		w.log(fmt.Sprintf("rebuilding the graph, because %s cannot be used: %v", w.StorePath(), damage))
	}
	if err != nil {
		return stopped(ctx, err, "while listing the files")
	}

	old := w.disk
	next := &scan{config: settings, listing: listing, files: make(map[string]store.About, len(present))}
	var stale []found
	for _, f := range present {
		if about, ok := old.about(f.path); ok && about.Stamp == f.stamp && f.stamp != (repo.Stamp{}) && about.Test == f.test {
			next.files[f.path] = about
		} else {
			stale = append(stale, f)
		}
	}
	var change changeSet
	checkpoint := checkpoint{workspace: w, last: time.Now()}
	done := 0
	// The largest go first, so that no core is left alone with one at the end.
	slices.SortFunc(stale, func(a, b found) int { return cmp.Compare(b.stamp.Size, a.stamp.Size) })
	inParallel(ctx, len(stale), func(i int) reading {
		return w.read(old, stale[i].path, stale[i].stamp, stale[i].test)
	}, func(r reading) {
		if !r.gone {
			next.files[r.path] = r.About
			change.note(old, r)
		}
		if r.parsed {
			next.parsed++
			checkpoint.add(r)
		}
		done++
		progress(Progress{Phase: "parsing", Done: done, Total: len(stale)})
	})
	if ctx.Err() != nil {
		return stopped(ctx, nil, fmt.Sprintf("after parsing %d of %d files; %s", len(present)-len(stale)+done, len(present), checkpoint.finish()))
	}
	next.finish(old, &change)
	if next.graph, err = change.apply(ctx, old.graph, func(done, total int) {
		progress(Progress{Phase: "linking", Done: done, Total: total})
	}); err != nil {
		return stopped(ctx, err, fmt.Sprintf("after parsing %d of %[1]d files, while linking them; %s", len(present), checkpoint.finish()))
	}

	d := &disk{graph: next.graph, scan: next}
	if len(change.dirty) > 0 || len(w.pending) > 0 || damage != nil {
		w.keeper.queue(d, change.dirty)
	}
	_, _ = w.keeper.flush() // The snapshot carries the failure as a warning.
	w.pending, w.outside = map[string]store.Record{}, map[string]bool{}
	return w.publish(ctx, d)
}

// stopped words the error of a build that its context ended.
func stopped(ctx context.Context, err error, when string) error {
	if ctx.Err() == nil {
		return err
	}
	return fmt.Errorf("the build stopped %s (%w)", when, context.Cause(ctx))
}

// list finds and stamps the files that belong in the graph.
func (w *Workspace) list(ctx context.Context, settings *config.Config) (*repo.Listing, []found, error) {
	var mu sync.Mutex
	var present []found
	listing, err := w.repo.List(ctx, func(paths []string) {
		chunks := slices.Collect(slices.Chunk(paths, 256))
		inParallel(ctx, len(chunks), func(i int) []found {
			files := make([]found, 0, len(chunks[i]))
			for _, path := range chunks[i] {
				if !wants(settings, path) {
					continue
				}
				if stamp, ok := w.repo.Stamp(path); ok {
					files = append(files, found{path, stamp, isTest(settings, path)})
				}
			}
			return files
		}, func(files []found) {
			mu.Lock()
			defer mu.Unlock()
			present = append(present, files...)
		})
	})
	return listing, present, cmp.Or(err, ctx.Err())
}

// finish notes the files that are gone since old, and those not read in full.
func (s *scan) finish(old *disk, change *changeSet) {
	noteIfGone := func(path string) {
		if _, ok := s.files[path]; !ok {
			change.note(old, reading{path: path, version: version{gone: true}})
		}
	}
	for path := range old.scan.files {
		noteIfGone(path)
	}
	for path := range old.saved {
		if _, noted := old.scan.files[path]; !noted {
			noteIfGone(path)
		}
	}
	for path, about := range s.files {
		if about.Problem != "" {
			s.skipped = append(s.skipped, path)
		} else if about.SyntaxErrors {
			s.partial = append(s.partial, path)
		}
	}
}

// changeSet gathers what some readings mean for the graph and the store.
type changeSet struct {
	put    []*index.File
	remove []string
	dirty  []string
}

func (c *changeSet) note(old *disk, r reading) {
	was, existed := old.about(r.path)
	if existed == r.gone || (existed && was != r.About) {
		c.dirty = append(c.dirty, r.path)
	}
	if r.file != nil {
		c.put = append(c.put, r.file)
	} else if existed && was.Indexed && !r.Indexed {
		c.remove = append(c.remove, r.path)
	}
}

// apply returns g with the changes, and adds the relinked files to c.dirty.
func (c *changeSet) apply(ctx context.Context, g *index.Graph, progress func(done, total int)) (*index.Graph, error) {
	if len(c.put)+len(c.remove) == 0 {
		return g, nil
	}
	if progress == nil {
		progress = func(int, int) {}
	}
	slices.SortFunc(c.put, func(a, b *index.File) int { return cmp.Compare(a.Path(), b.Path()) })
	next, rewritten, err := g.Update(ctx, c.put, c.remove, progress)
	c.dirty = append(c.dirty, rewritten...)
	return next, err
}

// checkpoint stores parsed facts now and then, for a build that never ends.
type checkpoint struct {
	workspace *Workspace
	last      time.Time
	readings  []reading
	stored    int
	failed    bool
}

func (c *checkpoint) add(r reading) {
	c.readings = append(c.readings, r)
	if time.Since(c.last) > checkpointEvery {
		c.store()
	}
}

func (c *checkpoint) store() {
	var records []store.Record
	for _, r := range c.readings[c.stored:] {
		records = append(records, r.record())
	}
	if len(records) > 0 && !c.failed {
		c.failed = c.workspace.keeper.keep(records) != nil
	}
	c.stored, c.last = len(c.readings), time.Now()
}

// finish keeps all that an interrupted build has parsed, and says so.
func (c *checkpoint) finish() string {
	c.store()
	for _, r := range c.readings {
		c.workspace.pending[r.path] = r.record()
	}
	if c.failed {
		return "that work could not be stored"
	}
	return "that work is kept for the next run"
}

func (r reading) record() store.Record {
	return store.Record{Path: r.path, About: r.About, Facts: r.file.Bytes()}
}
