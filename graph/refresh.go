package graph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	runners "github.com/knockon-lsp/knockon/graph/internal/runner/all"
	"github.com/knockon-lsp/knockon/graph/internal/store"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Refresh scans the working tree, brings the graph and the store up to date,
// and returns the new snapshot. Progress may be nil. If ctx ends first, the
// error says how far the build came, and the next Refresh resumes from there.
func (w *Workspace) Refresh(ctx context.Context, progress func(Progress)) (*Snapshot, error) {
	return w.exclusively(ctx, func() error { return w.refresh(ctx, progress) })
}

// Rebuild is Refresh from nothing: it trusts neither the store nor memory.
func (w *Workspace) Rebuild(ctx context.Context, progress func(Progress)) (*Snapshot, error) {
	return w.exclusively(ctx, func() error { return w.rebuild(ctx, progress) })
}

func (w *Workspace) rebuild(ctx context.Context, progress func(Progress)) error {
	before := w.saved
	w.writer.distrust()
	w.pending = map[string]reading{}
	w.saved = emptyState()
	w.caches = new(caches) // They hold numbers of files, which mean nothing in the new graph.
	w.bases.forget()
	_ = w.writer.store.SetBase(nil) // What cannot be written was not written before.
	err := w.refresh(ctx, progress)
	if err != nil {
		w.saved = before
		w.caches = new(caches)
	}
	return err
}

// found is a file that belongs in the graph, as a scan saw it.
type found struct {
	path  string
	stamp repo.Stamp
	role  facts.Role // Until the runners are read, only by its name or by the settings.
}

func (w *Workspace) refresh(ctx context.Context, progress func(Progress)) error {
	if progress == nil {
		progress = func(Progress) {}
	}
	for scans, parsed := 1, 0; ; scans++ {
		d, err := w.scanOnce(ctx, progress, parsed)
		if err != nil {
			return err
		}
		if sameFound(d.scan.brought, broughtBy(d.graph)) || scans == maxScans {
			return w.publish(ctx, d)
		}
		w.saved, parsed = d, d.scan.parsed
	}
}

// scanOnce reads what has changed, and stores the graph. It takes the manifests to bring in what they did before.
func (w *Workspace) scanOnce(ctx context.Context, progress func(Progress), parsed int) (*savedState, error) {
	settings, err := w.settings()
	if err != nil {
		return nil, err
	}
	var damage error
	var listing *repo.Listing
	var present []found
	err = parallel.Do(func() error {
		if w.saved == nil {
			w.saved, w.pending, damage = w.writer.load()
		}
		return nil
	}, func() (err error) {
		listing, present, err = w.list(ctx, settings)
		return err
	})
	if damage != nil {
		w.log(fmt.Sprintf("rebuilding the graph, because %s cannot be used: %v", w.StorePath(), damage))
	}
	if err != nil {
		return nil, stopped(ctx, err, "while listing the files")
	}

	old := w.saved
	next := &scan{root: w.repo.Root, listing: listing, brought: broughtBy(old.graph), parsed: parsed}
	var more []found
	err = parallel.Do(func() error {
		next.config, more = w.withBrought(settings, next.brought, listing)
		return nil
	}, func() (err error) {
		next.runners, err = runners.Configure(ctx, runner.NewProject(next.root), listing.Tracked, listing.Untracked)
		return err
	})
	present = append(present, more...)
	if err != nil {
		return nil, stopped(ctx, err, "while reading the test runners' configuration")
	}
	stale := next.carryOver(old, present)
	var change changeSet
	checkpoint := checkpoint{workspace: w, last: time.Now()}
	var mu sync.Mutex
	done := 0
	// The largest go first, so that no core is left alone with one at the end.
	slices.SortFunc(stale, func(a, b found) int { return cmp.Compare(b.stamp.Size, a.stamp.Size) })
	err = parallel.For(ctx, len(stale), func(i int) error {
		r := w.read(old, stale[i].path, stale[i].stamp, stale[i].role)
		if r.parsed && !r.Transient {
			checkpoint.add(r)
		}
		mu.Lock()
		defer mu.Unlock()
		next.add(r)
		if !r.gone {
			change.note(old, r)
		}
		done++
		progress(Progress{Phase: "parsing", Done: done, Total: len(stale)})
		return nil
	})
	if err != nil || ctx.Err() != nil {
		read := len(present) - len(stale) + done
		return nil, stopped(ctx, err, fmt.Sprintf("after parsing %d of %d files; %s", read, len(present), checkpoint.finish()))
	}
	next.finish(old, &change)
	next.replaced = change.replacedIn(old)
	next.graph, err = change.apply(ctx, old.graph, func(done, total int) {
		progress(Progress{Phase: "linking", Done: done, Total: total})
	})
	if err != nil {
		return nil, stopped(ctx, err, fmt.Sprintf("after parsing %d of %[1]d files, while linking them; %s", len(present), checkpoint.finish()))
	}

	d := &savedState{graph: next.graph, scan: next}
	if len(change.dirty) > 0 || len(w.pending) > 0 || damage != nil {
		w.writer.queue(d, change.dirty)
	}
	_, _ = w.writer.flush() // The snapshot carries the failure as a warning.
	w.pending, w.outside = map[string]reading{}, map[string]bool{}
	return d, nil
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
	var failure error
	listing, err := w.repo.List(ctx, func(paths []string) {
		chunks := slices.Collect(slices.Chunk(paths, 256))
		stamped, err := parallel.Map(ctx, len(chunks), func(i int) []found { return w.stamp(settings, chunks[i]) })
		mu.Lock()
		defer mu.Unlock()
		present = slices.Concat(append(stamped, present)...)
		failure = cmp.Or(failure, err)
	})
	return listing, present, cmp.Or(err, failure, ctx.Err())
}

func (w *Workspace) stamp(settings *config.Config, paths []string) []found {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !wants(settings, path) })
	files := make([]found, 0, len(paths))
	w.repo.Stamps(paths, func(i int, stamp repo.Stamp) {
		files = append(files, found{paths[i], stamp, facts.Role{Test: extract.IsTestPath(paths[i]) || settings.IsTest(paths[i])}})
	})
	return files
}

// carryOver takes what is known of the present files that are as they were, and returns the others.
func (s *scan) carryOver(old *savedState, present []found) (stale []found) {
	isFresh := make([]bool, len(present))
	for i, f := range present {
		f.role = s.runners.Role(f.path, f.role.Test)
		f.role.ReadAs = s.config.ReadAs(f.path)
		info, ok := old.info(f.path)
		isFresh[i] = ok && info.Stamp == f.stamp && f.stamp != (repo.Stamp{}) && info.Role == f.role
		if !isFresh[i] {
			stale = append(stale, f)
		}
	}
	if len(stale)+len(old.edits) == 0 && len(present) == len(old.scan.files) {
		s.files, s.isUnchanged = old.scan.files, true
		return nil
	}
	s.files = make(map[string]store.FileInfo, len(present))
	for i, f := range present {
		if isFresh[i] {
			s.files[f.path], _ = old.info(f.path)
		}
	}
	return stale
}

func (s *scan) add(r reading) {
	if !r.gone {
		s.files[r.path] = r.FileInfo
	}
	if r.parsed {
		s.parsed++
	}
}

// finish notes the files that are gone since old, and those not read in full.
func (s *scan) finish(old *savedState, change *changeSet) {
	noteIfGone := func(path string) {
		if _, ok := s.files[path]; !ok {
			change.note(old, reading{path: path, version: version{gone: true}})
		}
	}
	if !s.isUnchanged {
		for path := range old.scan.files {
			noteIfGone(path)
		}
	}
	for path := range old.edits {
		if _, noted := old.scan.files[path]; !noted {
			noteIfGone(path)
		}
	}
	for path, info := range s.files {
		if info.Problem != "" {
			s.skipped = append(s.skipped, path)
		} else if info.SyntaxErrors {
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

func (c *changeSet) note(old *savedState, r reading) {
	was, existed := old.info(r.path)
	if existed == r.gone || (existed && was != r.FileInfo) {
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
	slices.SortFunc(c.put, func(a, b *index.File) int { return cmp.Compare(a.Path(), b.Path()) })
	next, rewritten, err := g.Update(ctx, c.put, c.remove, progress)
	c.dirty = append(c.dirty, rewritten...)
	return next, err
}
