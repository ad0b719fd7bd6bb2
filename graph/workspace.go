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
// to the root, with "/". The package must never know a protocol or JSON.
package graph

import (
	"errors"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// ErrNoGit is the cause of the error that [Workspace.Diff] returns outside git.
var ErrNoGit = repo.ErrNoGit

// Workspace follows one working tree. It is safe for concurrent use.
type Workspace struct {
	repo    *repo.Repo
	log     func(string)
	writer  *storeWriter
	current atomic.Pointer[Snapshot]
	bases   baselines
	runs    evidenceFiles

	// busy is a lock that a context can give up on. It guards what follows.
	busy    chan struct{}
	caches  *caches
	saved   *savedState        // Nil until the store is loaded.
	pending map[string]reading // Facts of an interrupted build.
	unsaved map[string]buffer
	outside map[string]bool // Paths that the last scan showed to be ignored.
}

// Options adjusts a Workspace.
type Options struct {
	// AllowHome permits the home folder, or the top of the file system, as the root.
	AllowHome bool
	// Log receives one-line notices, such as that a damaged store was rebuilt.
	Log func(string)
}

// Progress says how far a build has come.
type Progress struct {
	Phase       string // "parsing", then "linking".
	Done, Total int
}

// Open finds the root of the working tree that holds dir. It builds nothing.
func Open(dir string, opts Options) (*Workspace, error) {
	r, err := repo.Open(dir, config.FileName, opts.AllowHome)
	if err != nil {
		return nil, err
	}
	if opts.Log == nil {
		opts.Log = func(string) {}
	}
	return &Workspace{
		repo:    r,
		log:     opts.Log,
		caches:  new(caches),
		writer:  &storeWriter{store: store.New(r.Root, store.ThisBuild()), dirty: map[string]bool{}},
		busy:    make(chan struct{}, 1),
		unsaved: map[string]buffer{},
	}, nil
}

// Root returns the absolute path of the root, with symbolic links resolved.
func (w *Workspace) Root() string { return w.repo.Root }

// Rel turns an absolute path into a root-relative one. The path may reach the
// root through symbolic links, and need not exist.
func (w *Workspace) Rel(abs string) (path string, inside bool) { return w.repo.Rel(abs) }

// IsGit reports whether the files come from git, so that there is a base.
func (w *Workspace) IsGit() bool { return w.repo.IsGit() }

// StorePath returns the name of the file that the graph is kept in.
func (w *Workspace) StorePath() string { return w.writer.store.Path() }

// StoreSize returns the bytes that the stored graph takes on the disk.
func (w *Workspace) StoreSize() int64 { return w.writer.store.Size() }

// Snapshot returns the latest snapshot, unsaved text included. It never blocks,
// and returns nil until the first Refresh has ended.
func (w *Workspace) Snapshot() *Snapshot { return w.current.Load() }

// RemoveStore deletes the stored graph, and those of working trees that no
// longer exist.
func (w *Workspace) RemoveStore() error { return w.writer.remove() }

// Close writes what is not stored yet. A failure to do so loses only a cache,
// and is logged.
func (w *Workspace) Close() error {
	wrote, err := w.writer.flush()
	if wrote && err != nil {
		w.log(storeWarning(err))
	}
	return nil
}

// settings reads .knockon.toml.
func (w *Workspace) settings() (*config.Config, error) {
	data, err := w.repo.Read(config.FileName)
	if err != nil && !isAbsent(err) {
		return nil, errors.New("cannot read " + config.FileName + ": " + err.Error())
	}
	return config.Parse(repo.Text(data))
}
