package scan

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Update reads files that were saved, created or deleted. Paths are relative to
// the root or absolute. Files that the last scan listed cost no new scan and no
// git process, and the store is written in the background. A file's unsaved
// text is dropped if that is what was saved.
func (w *Scanner) Update(ctx context.Context, paths ...string) error {
	return w.exclusively(ctx, func() error {
		var inside []string
		for _, p := range paths {
			if p, ok := w.relative(p); ok {
				inside = append(inside, p)
			}
		}
		slices.Sort(inside)
		inside = slices.Compact(inside)
		if w.View() == nil || slices.ContainsFunc(inside, w.needsScan) {
			return w.rescan(ctx, inside)
		}
		return w.update(ctx, slices.DeleteFunc(inside, func(p string) bool { return w.outside[p] }))
	})
}

func (w *Scanner) relative(p string) (string, bool) {
	if filepath.IsAbs(p) {
		return w.Repo.Rel(p)
	}
	return path.Clean(p), filepath.IsLocal(p)
}

// needsScan reports whether only a scan can tell what a change at p means.
func (w *Scanner) needsScan(p string) bool {
	if w.saved.scan.Runners.DependsOn(p) && !w.outside[p] {
		return true
	}
	if extract.MayBeScript(p) && !w.outside[p] && scriptKind(w.Repo, p) != w.saved.scan.Config.ReadAs(p) {
		return true
	}
	return p == config.FileName || path.Base(p) == ".gitignore" || (!w.saved.scan.Listing.Has(p) && !w.outside[p])
}

// rescan refreshes, and remembers the files among paths that git ignores.
func (w *Scanner) rescan(ctx context.Context, paths []string) error {
	if err := w.refresh(ctx, nil); err != nil {
		return err
	}
	typed := len(w.unsaved)
	for _, p := range paths {
		if _, isFile := w.Repo.Stamp(p); isFile && !w.saved.scan.Listing.Has(p) {
			w.outside[p] = true
			delete(w.unsaved, p) // It was typed before the file existed.
		}
	}
	if len(w.unsaved) < typed {
		return w.publish(ctx, w.saved)
	}
	return nil
}

func (w *Scanner) update(ctx context.Context, paths []string) error {
	old, settings := w.saved, w.saved.scan.Config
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
	if slices.ContainsFunc(paths, isManifest) && !sameAdditions(old.scan.fromManifests, manifestPaths(next.graph)) {
		return w.refresh(ctx, nil)
	}
	if len(change.dirty) > 0 {
		w.writer.queue(next, change.dirty)
		w.writer.flushSoon()
	}
	return w.publish(ctx, next)
}

// readAllSaved reads files. A single one is taken to be the file that a user is editing.
func (w *Scanner) readAllSaved(ctx context.Context, old *savedState, paths []string) ([]reading, error) {
	if len(paths) != 1 {
		return parallel.Map(ctx, len(paths), func(i int) reading { return w.readSaved(old, paths[i]) })
	}
	var r reading
	extract.Editing(w.Limits, func() { r = w.readSaved(old, paths[0]) })
	return []reading{r}, ctx.Err()
}

// readSaved looks at any listed file. Of one outside the graph, the diff needs only to know whether it changed.
func (w *Scanner) readSaved(old *savedState, path string) reading {
	stamp, exists := w.Repo.Stamp(path)
	if exists && wants(old.scan.Config, path) {
		return w.read(old, path, stamp, old.scan.Role(path))
	}
	r := reading{path: path, version: version{gone: !exists}}
	data, err := w.Repo.Read(path)
	if err == nil {
		r.Digest = repo.DigestOf(data)
	}
	return r
}

// publish makes d the state of the disk, and lays the unsaved text over it.
func (w *Scanner) publish(ctx context.Context, d *savedState) error {
	w.saved = d
	var change changeSet
	for p, b := range w.unsaved {
		saved, exists := d.info(p)
		switch {
		case !wants(d.scan.Config, p), exists && saved.Digest.Plain == b.latest.Plain:
			delete(w.unsaved, p)
		case b.file != nil:
			change.put = append(change.put, b.file)
		}
	}
	// The disk has moved on, so the view must too, whoever gives up waiting.
	live, err := change.apply(context.WithoutCancel(ctx), d.graph, nil)
	if err == nil {
		w.show(live)
	}
	return err
}
