package graph

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// buffer is a file's unsaved text.
type buffer struct {
	latest repo.Digest    // Of the last text offered, accepted or not.
	info   store.FileInfo // Of the last text accepted.
	file   *index.File    // Its facts, or nil if none was accepted.
	text   []byte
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
	if w.saved.scan.runners.DependsOn(p) && !w.outside[p] {
		return true
	}
	if extract.MayBeScript(p) && !w.outside[p] && w.scriptKind(p) != w.saved.scan.config.ReadAs(p) {
		return true
	}
	return p == config.FileName || path.Base(p) == ".gitignore" || (!w.saved.scan.listing.Has(p) && !w.outside[p])
}

// rescan refreshes, and remembers the files among paths that git ignores.
func (w *Workspace) rescan(ctx context.Context, paths []string) error {
	if err := w.refresh(ctx, nil); err != nil {
		return err
	}
	typed := len(w.unsaved)
	for _, p := range paths {
		if _, isFile := w.repo.Stamp(p); isFile && !w.saved.scan.listing.Has(p) {
			w.outside[p] = true
			delete(w.unsaved, p) // It was typed before the file existed.
		}
	}
	if len(w.unsaved) < typed {
		return w.publish(ctx, w.saved)
	}
	return nil
}

func (w *Workspace) update(ctx context.Context, paths []string) error {
	old, settings := w.saved, w.saved.scan.config
	next := &savedState{scan: old.scan, edits: make(map[string]version, len(old.edits)+len(paths))}
	maps.Copy(next.edits, old.edits)
	readings, err := w.readAllSaved(ctx, old, paths)
	if err != nil {
		return err
	}
	var change changeSet
	news := false
	for _, r := range readings {
		was, existed := old.info(r.path)
		differs := existed == r.gone || was.Digest != r.Digest || was.Problem != r.Problem || was.Words != r.Words
		b, typed := w.unsaved[r.path]
		savedAsTyped := typed && b.latest.Plain == r.Digest.Plain
		inGraph := wants(settings, r.path)
		news = news || differs || savedAsTyped || !inGraph
		if inGraph {
			change.note(old, r)
		}
		next.edits[r.path] = r.version
	}
	next.graph, err = change.apply(ctx, old.graph, nil)
	if err != nil || !news {
		return err
	}
	isManifest := func(file string) bool { return extract.IsManifest(kindOf(settings, file)) }
	if slices.ContainsFunc(paths, isManifest) && !sameFound(old.scan.brought, broughtBy(next.graph)) {
		return w.refresh(ctx, nil)
	}
	if len(change.dirty) > 0 {
		w.writer.queue(next, change.dirty)
		w.writer.flushSoon()
	}
	return w.publish(ctx, next)
}

// readAllSaved reads files. A single one is taken to be the file that a user is editing.
func (w *Workspace) readAllSaved(ctx context.Context, old *savedState, paths []string) ([]reading, error) {
	if len(paths) != 1 {
		return parallel.Map(ctx, len(paths), func(i int) reading { return w.readSaved(old, paths[i]) })
	}
	var r reading
	extract.Editing(func() { r = w.readSaved(old, paths[0]) })
	return []reading{r}, ctx.Err()
}

// readSaved looks at any listed file. Of one outside the graph, the diff needs only to know whether it changed.
func (w *Workspace) readSaved(old *savedState, path string) reading {
	stamp, exists := w.repo.Stamp(path)
	if exists && wants(old.scan.config, path) {
		return w.read(old, path, stamp, old.scan.role(path))
	}
	r := reading{path: path, version: version{gone: !exists}}
	data, err := w.repo.Read(path)
	if err == nil {
		r.Digest = repo.DigestOf(data)
	}
	return r
}

// publish makes d the state of the disk, and lays the unsaved text over it.
func (w *Workspace) publish(ctx context.Context, d *savedState) error {
	w.saved = d
	var change changeSet
	for p, b := range w.unsaved {
		saved, exists := d.info(p)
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
		if !inside || !wants(w.saved.scan.config, p) {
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
	saved, exists := w.saved.info(p)
	if exists && saved.Digest.Plain == b.latest.Plain {
		return saved.Problem == "", w.drop(ctx, p)
	}
	if b.file != nil && b.info.Digest == b.latest {
		w.unsaved[p] = b
		return true, nil
	}
	standing := saved
	if b.file != nil {
		standing = b.info
	}
	var info store.FileInfo
	var file *index.File
	extract.Editing(func() { info, file = parse(p, text, b.latest, w.saved.scan.role(p)) })
	if info.Problem != "" || (info.SyntaxErrors && !standing.SyntaxErrors) {
		w.unsaved[p] = b
		return false, nil
	}
	change := changeSet{put: []*index.File{file}}
	live, err := change.apply(ctx, w.Snapshot().graph, nil)
	if err != nil {
		return false, fmt.Errorf("linking %s: %w", p, err)
	}
	b.info, b.file, b.text = info, file, slices.Clone(text)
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
	return w.publish(ctx, w.saved)
}
