// Package graph keeps the code graph of a working tree and answers questions
// about it.
//
// A [Workspace] follows the files: it scans them, reads what changed, and keeps
// the result in a store that other processes share. Each update publishes a
// [Snapshot], which is immutable, so queries never wait for an update and never
// see half of one. However it was reached, a snapshot equals a fresh build of
// the same text.
//
// Lines are 1-based, columns are 0-based byte offsets, and paths are relative
// to the root, with "/". The package only delegates to those under
// internal, and must never know a protocol or JSON.
package graph

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/baseline"
	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/evidence/load"
	"github.com/knockon-lsp/knockon/graph/internal/evidence/record"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
	"github.com/knockon-lsp/knockon/graph/internal/store"
	"github.com/knockon-lsp/knockon/graph/internal/watch"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// ErrNoGit is the cause of the error that [Workspace.Diff] returns outside git.
var ErrNoGit = repo.ErrNoGit

// Workspace follows one working tree. It is safe for concurrent use.
type Workspace struct {
	scanner  *scan.Scanner
	evidence *load.Loader
	current  atomic.Pointer[Snapshot]
}

// Options adjusts a Workspace.
type Options struct {
	// AllowHome permits the home folder, or the top of the file system, as the root.
	AllowHome bool
	// Log receives one-line notices, such as that a damaged store was rebuilt.
	Log func(string)
}

// Open finds the root of the working tree that holds dir. It builds nothing.
func Open(dir string, opts Options) (*Workspace, error) {
	return open(dir, opts, scan.Options{Limits: limits.Default(), Extract: extract.File})
}

func open(dir string, opts Options, scanning scan.Options) (*Workspace, error) {
	r, err := repo.Open(dir, config.FileName, opts.AllowHome)
	if err != nil {
		return nil, err
	}
	if opts.Log == nil {
		opts.Log = func(string) {}
	}
	w := &Workspace{}
	scanning.Repo = r
	scanning.Store = store.New(r.Root, store.ThisBuild(), scanning.Limits)
	scanning.Log = opts.Log
	scanning.Published = w.publish
	w.scanner = scan.New(scanning)
	w.evidence = load.New(w.scanner)
	return w, nil
}

// FindRoot returns the root that [Open] would choose for dir now. `git init` in a folder above dir changes it.
func FindRoot(dir string, opts Options) (string, error) {
	r, err := repo.Open(dir, config.FileName, opts.AllowHome)
	if err != nil {
		return "", err
	}
	return r.Root, nil
}

// publish makes a view the latest snapshot. It hands on the caches that still hold: none after a rebuild, and only those
// of the base after a scan, which may have read other settings.
func (w *Workspace) publish(v *scan.View) {
	kept := &caches{reach: reach.NewCache(w.scanner.Limits, v.IsEntry), bases: baseline.NewCache(w.scanner)}
	if last := w.Snapshot(); last != nil && last.view.Scan == v.Scan {
		kept = last.caches
	} else if last != nil && last.view.Generation == v.Generation {
		kept.bases = last.caches.bases
	}
	w.current.Store(&Snapshot{view: v, caches: kept, overlay: evidence.NewOverlay(v.Graph, kept.reach, v.Source)})
}

// Root returns the absolute path of the root, with symbolic links resolved.
func (w *Workspace) Root() string { return w.scanner.Repo.Root }

// Rel turns an absolute path into a root-relative one. The path may reach the root through symbolic links, and need not exist.
func (w *Workspace) Rel(abs string) (path string, inside bool) { return w.scanner.Repo.Rel(abs) }

// IsGit reports whether the files come from git, so that there is a base.
func (w *Workspace) IsGit() bool { return w.scanner.Repo.IsGit() }

// StorePath returns the name of the file that the graph is kept in.
func (w *Workspace) StorePath() string { return w.scanner.Store.Path() }

// StoreSize returns the bytes that the stored graph takes on the disk.
func (w *Workspace) StoreSize() int64 { return w.scanner.Store.Size() }

// RemoveStore deletes the stored graph, and those of working trees that no longer exist.
func (w *Workspace) RemoveStore() error { return w.scanner.RemoveStore() }

// Close writes what is not stored yet. A failure to do so loses only a cache, and is logged.
func (w *Workspace) Close() error {
	w.scanner.Flush()
	return nil
}

// Snapshot returns the latest snapshot, unsaved text included. It never blocks, and returns nil until the first Refresh has ended.
func (w *Workspace) Snapshot() *Snapshot { return w.current.Load() }

// after returns the snapshot that an update has left.
func (w *Workspace) after(err error) (*Snapshot, error) {
	if err != nil {
		return nil, err
	}
	return w.Snapshot(), nil
}

// Refresh scans the working tree, and brings the graph and the store up to date. Progress may be nil. If ctx ends first,
// the error says how far the build came, and the next Refresh resumes from there.
func (w *Workspace) Refresh(ctx context.Context, progress func(Progress)) (*Snapshot, error) {
	return w.after(w.scanner.Refresh(ctx, progress))
}

// Rebuild is Refresh from nothing: it trusts neither the store nor memory.
func (w *Workspace) Rebuild(ctx context.Context, progress func(Progress)) (*Snapshot, error) {
	return w.after(w.scanner.Rebuild(ctx, progress))
}

// Update reads files that were saved, created or deleted. Paths are relative to the root or absolute.
func (w *Workspace) Update(ctx context.Context, paths ...string) (*Snapshot, error) {
	return w.after(w.scanner.Update(ctx, paths...))
}

// SetUnsaved lays an editor's text over a file. Text that brings in syntax errors is not accepted, and the last good text stands.
func (w *Workspace) SetUnsaved(ctx context.Context, file string, text []byte) (s *Snapshot, accepted bool, err error) {
	accepted, err = w.scanner.SetUnsaved(ctx, file, text)
	s, err = w.after(err)
	return s, accepted, err
}

// DropUnsaved forgets a file's unsaved text.
func (w *Workspace) DropUnsaved(ctx context.Context, file string) (*Snapshot, error) {
	return w.after(w.scanner.DropUnsaved(ctx, file))
}

// Prepare does ahead of time some of the work that an edit of a file would need. It changes no answer.
func (w *Workspace) Prepare(s *Snapshot, file string) { w.scanner.Prepare(s.view, file) }

// Watch follows changes that are made outside the editor, until ctx ends. It calls changed after each update, and for a
// new coverage report or recording. It calls failed once for each new reason why the graph is out of date.
func (w *Workspace) Watch(ctx context.Context, changed func(), failed func(error)) {
	var polling sync.WaitGroup
	defer polling.Wait()
	polling.Go(func() { w.evidence.Poll(ctx, changed) })
	watch.Run(ctx, w.scanner, changed, failed)
}

// Ask runs a question against a snapshot, and turns a panic in it into an error.
//
// Stored bytes are decoded when a question first needs them. If they do not decode, that is a cache miss: the graph
// is built again, and the question gets the new snapshot.
func (w *Workspace) Ask(ctx context.Context, s *Snapshot, question func(*Snapshot) error) error {
	err := parallel.Guard(func() error { return question(s) })
	if !stored.IsDamage(err) {
		return err
	}
	fresh, err := w.after(w.scanner.Repair(ctx, s.view, err))
	if err != nil {
		return err
	}
	return parallel.Guard(func() error { return question(fresh) })
}

// Diff compares a snapshot with the merge base of HEAD and the revision base. If that is "", it uses the base of
// .knockon.toml, else the default branch.
func (w *Workspace) Diff(ctx context.Context, s *Snapshot, base string) (diff *Diff, err error) {
	err = w.Ask(ctx, s, func(s *Snapshot) (err error) {
		diff, err = s.caches.bases.Diff(ctx, s.view, base)
		return err
	})
	return diff, err
}

// MayDiffer reports whether any of a few source files may differ from the base that Diff would use. It costs much less.
func (w *Workspace) MayDiffer(ctx context.Context, s *Snapshot, base string, files ...string) bool {
	return s.caches.bases.MayDiffer(ctx, s.view, base, files)
}

// Staged returns the snapshot of what is in git's index. Its Diff is against HEAD.
func (w *Workspace) Staged(ctx context.Context, s *Snapshot) (*Snapshot, error) {
	if s.IsCommitted() {
		return s, nil
	}
	return s.derived(w.scanner.Staged(ctx, s.view))
}

// Commits returns at most count of the latest commits, by first parents.
func (w *Workspace) Commits(ctx context.Context, count int) ([]Commit, error) {
	return w.scanner.Repo.Commits(ctx, count)
}

// AtCommit returns the snapshot of a commit. Its Diff is against the commit's first parent. Near is s, or the snapshot
// of a commit that differs less.
func (w *Workspace) AtCommit(ctx context.Context, s, near *Snapshot, commit Commit) (*Snapshot, error) {
	return s.derived(w.scanner.AtCommit(ctx, s.view, near.view, commit))
}

// derived returns the snapshot of a view that was made from this one's.
func (s *Snapshot) derived(v *scan.View, err error) (*Snapshot, error) {
	if err != nil {
		return nil, err
	}
	return &Snapshot{view: v, caches: s.caches, overlay: evidence.NewOverlay(v.Graph, s.caches.reach, v.Source)}, nil
}

// WithEvidence returns a snapshot whose answers about tests also rest on coverage reports and on the recording.
// A report that was asked for and cannot be used is an error. Any other trouble is among [Snapshot.EvidenceWarnings].
func (w *Workspace) WithEvidence(ctx context.Context, s *Snapshot, options EvidenceOptions) (*Snapshot, error) {
	overlay, err := w.evidence.Overlay(ctx, s.staticSelector(), options)
	if err != nil {
		return nil, err
	}
	return &Snapshot{view: s.view, caches: s.caches, overlay: overlay}, nil
}

// Record starts to record a test run. The session must be closed.
func (w *Workspace) Record(ctx context.Context, s *Snapshot, options RecordOptions) (*RecordingSession, error) {
	return record.Start(ctx, w.evidence, s.staticSelector(), options)
}
