package graph

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// buffer is a file's unsaved text.
type buffer struct {
	latest repo.Digest // Of the last text offered, accepted or not.
	about  store.About // Of the last text accepted.
	file   *index.File // Its facts, or nil if none was accepted.
}

// Update reads files that were saved, created or deleted. Paths are relative to
// the root or absolute. Files that the last scan listed cost no new scan and no
// git process, and the store is written in the background. A file's unsaved
// text is dropped if that is what was saved.
func (w *Workspace) Update(ctx context.Context, paths ...string) (*Snapshot, error) {
	return w.exclusively(ctx, func() error {
		var inside []string
		for _, p := range paths {
			if p, ok := w.relative(p); ok {
				inside = append(inside, p)
			}
		}
		slices.Sort(inside)
		inside = slices.Compact(inside)
		if w.Snapshot() == nil || slices.ContainsFunc(inside, w.needsScan) {
			return w.rescan(ctx, inside)
		}
		return w.update(ctx, slices.DeleteFunc(inside, func(p string) bool { return w.outside[p] }))
	})
}

func (w *Workspace) relative(p string) (string, bool) {
	if filepath.IsAbs(p) {
		return w.Rel(p)
	}
	return path.Clean(p), filepath.IsLocal(p)
}

// needsScan reports whether only a scan can tell what a change at p means.
func (w *Workspace) needsScan(p string) bool {
	return p == config.FileName || path.Base(p) == ".gitignore" || (!w.disk.scan.listing.Has(p) && !w.outside[p])
}

// rescan refreshes, and remembers the files among paths that git ignores.
func (w *Workspace) rescan(ctx context.Context, paths []string) error {
	if err := w.refresh(ctx, nil); err != nil {
		return err
	}
	for _, p := range paths {
		if _, isFile := w.repo.Stamp(p); isFile && !w.disk.scan.listing.Has(p) {
			w.outside[p] = true
		}
	}
	return nil
}

func (w *Workspace) update(ctx context.Context, paths []string) error {
	old, settings := w.disk, w.disk.scan.config
	next := &disk{scan: old.scan, saved: make(map[string]version, len(old.saved)+len(paths))}
	maps.Copy(next.saved, old.saved)
	var change changeSet
	news := false
	inParallel(ctx, len(paths), func(i int) reading {
		stamp, ok := w.repo.Stamp(paths[i])
		if ok && wants(settings, paths[i]) {
			return w.read(old, paths[i], stamp, isTest(settings, paths[i]))
		}
		// Of any other file, the diff needs only to know whether it changed.
		r := reading{path: paths[i], version: version{gone: !ok}}
		if data, err := w.repo.Read(r.path); err == nil {
			r.Digest = repo.DigestOf(data)
		}
		return r
	}, func(r reading) {
		was, existed := old.about(r.path)
		news = news || existed == r.gone || was.Digest != r.Digest || was.Problem != r.Problem
		if b, ok := w.unsaved[r.path]; ok && b.latest.Plain == r.Digest.Plain {
			news = true
		}
		if wants(settings, r.path) {
			change.note(old, r)
		} else {
			news = true
		}
		next.saved[r.path] = r.version
	})
	err := ctx.Err()
	if err == nil {
		next.graph, err = change.apply(ctx, old.graph, nil)
	}
	if err != nil || !news {
		return err
	}
	if len(change.dirty) > 0 {
		w.keeper.queue(next, change.dirty)
		w.keeper.flushSoon()
	}
	return w.publish(ctx, next)
}

// publish makes d the state of the disk, and lays the unsaved text over it.
func (w *Workspace) publish(ctx context.Context, d *disk) error {
	w.disk = d
	var change changeSet
	for p, b := range w.unsaved {
		saved, exists := d.about(p)
		switch {
		case !wants(d.scan.config, p), exists && saved.Digest.Plain == b.latest.Plain:
			delete(w.unsaved, p)
		case b.file != nil:
			change.put = append(change.put, b.file)
		}
	}
	// The disk has moved on, so the snapshot must too, whoever gives up waiting.
	live, err := change.apply(context.WithoutCancel(ctx), d.graph, nil)
	if err == nil {
		w.current.Store(w.snapshot(live))
	}
	return err
}

// SetUnsaved lays an editor's text over a file, in this Workspace only. Text
// that brings syntax errors into a file without any is not accepted, and the
// last good text stands, so that half-typed code breaks no callers. Nor is the
// text of a file that does not belong in the graph.
func (w *Workspace) SetUnsaved(ctx context.Context, file string, text []byte) (snap *Snapshot, accepted bool, err error) {
	p, inside := w.relative(file)
	snap, err = w.exclusively(ctx, func() error {
		if w.Snapshot() == nil {
			if err := w.rescan(ctx, []string{p}); err != nil {
				return err
			}
		}
		if !inside || !wants(w.disk.scan.config, p) {
			return nil
		}
		if _, exists := w.repo.Stamp(p); exists && w.needsScan(p) {
			if err := w.rescan(ctx, []string{p}); err != nil {
				return err
			}
		}
		if w.outside[p] {
			return nil
		}
		accepted, err = w.offer(ctx, p, text)
		return err
	})
	return snap, accepted && err == nil, err
}

func (w *Workspace) offer(ctx context.Context, p string, text []byte) (accepted bool, err error) {
	b := w.unsaved[p]
	b.latest = repo.DigestOf(text)
	saved, exists := w.disk.about(p)
	if exists && saved.Digest.Plain == b.latest.Plain {
		return saved.Problem == "", w.drop(ctx, p)
	}
	if b.file != nil && b.about.Digest == b.latest {
		w.unsaved[p] = b
		return true, nil
	}
	standing := saved
	if b.file != nil {
		standing = b.about
	}
	about, file := extract(p, text, b.latest, isTest(w.disk.scan.config, p))
	if about.Problem != "" || (about.SyntaxErrors && !standing.SyntaxErrors) {
		w.unsaved[p] = b
		return false, nil
	}
	change := changeSet{put: []*index.File{file}}
	live, err := change.apply(ctx, w.Snapshot().graph, nil)
	if err != nil {
		return false, fmt.Errorf("linking %s: %w", p, err)
	}
	b.about, b.file = about, file
	w.unsaved[p] = b
	w.current.Store(w.snapshot(live))
	return true, nil
}

// DropUnsaved forgets a file's unsaved text.
func (w *Workspace) DropUnsaved(ctx context.Context, file string) (*Snapshot, error) {
	p, _ := w.relative(file)
	return w.exclusively(ctx, func() error { return w.drop(ctx, p) })
}

func (w *Workspace) drop(ctx context.Context, p string) error {
	b := w.unsaved[p]
	delete(w.unsaved, p)
	if b.file == nil {
		return nil
	}
	return w.publish(ctx, w.disk)
}
