package graph

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/changes"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Diff is the change from a base to a snapshot. It is shared: do not modify it.
type Diff struct {
	Base     string   // The commit. Empty before the first one.
	BaseName string   // The revision or branch that led to it.
	Files    []string // Sorted. Deleted files, and files that are not code, are among them.
	Warnings []string
	Changes

	tree   map[string]repo.Object // Of the base.
	before map[string]*index.File // The facts there of the source files that differ. Nil for a new file.
}

// baselines caches what is known about the bases last asked for. An editor
// uses one for its lenses, and may ask about another meanwhile.
type baselines struct {
	mu     sync.Mutex
	recent []*baseline // Latest first.
}

const keptBaselines = 3

func (b *baselines) forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.recent = nil
}

// baseline is a base, and how it differs from one scan. What changed since then
// is in the snapshot's edits, so a diff after a save needs nothing from git.
type baseline struct {
	rev     string
	scan    *scan
	head    [3]repo.Stamp
	base    repo.Base
	tree    map[string]repo.Object
	differs map[string]bool
	files   map[string]baseFile
	graph   changes.Base
	ignored map[string]bool // Of the paths that git has been asked about.

	snapshot *Snapshot // The last one compared, and the result.
	diff     *Diff
}

// Diff compares a snapshot with the merge base of HEAD and the revision base.
// If that is "", it uses the base of .knockon.toml, else the default branch.
func (w *Workspace) Diff(ctx context.Context, s *Snapshot, base string) (diff *Diff, err error) {
	err = w.Ask(ctx, s, func(s *Snapshot) (err error) {
		diff, err = w.diff(ctx, s.withoutEvidence(), base)
		return err
	})
	return diff, err
}

func (w *Workspace) diff(ctx context.Context, s *Snapshot, base string) (*Diff, error) {
	w.bases.mu.Lock()
	defer w.bases.mu.Unlock()
	b, err := w.baseline(ctx, s.scan, cmp.Or(base, s.scan.config.Base))
	if err != nil {
		return nil, err
	}
	if b.snapshot == s {
		return b.diff, nil
	}
	differs := maps.Clone(b.differs)
	for path, v := range s.edits {
		object, existed := b.tree[path]
		if (v.gone && !existed) || v.Digest.Is(object.ID) {
			delete(differs, path)
		} else {
			differs[path] = true
		}
	}
	var sources []string
	for path := range differs {
		if s.comparable(path) {
			sources = append(sources, path)
		}
	}
	if err := w.readBase(ctx, b, sources); err != nil {
		return nil, err
	}
	before := map[string]*index.File{}
	for _, path := range sources {
		was, existed := b.files[path]
		now, exists := s.info(path)
		if existed && exists && was.digest.Plain == now.Digest.Plain {
			delete(differs, path)
		} else if exists || was.facts != nil {
			before[path] = was.facts
		}
	}
	changed, err := b.graph.Compare(ctx, s.graph, before, w.treeOf(ctx, s, b))
	if err != nil {
		return nil, err
	}
	b.snapshot, b.diff = s, &Diff{
		Base:     b.base.Commit,
		BaseName: b.base.Name,
		Files:    slices.Sorted(maps.Keys(differs)),
		Warnings: b.base.Warnings,
		Changes:  changed,
		tree:     b.tree,
		before:   before,
	}
	return b.diff, nil
}

// comparable reports whether a file's symbols can be compared with the base's.
// A file that is there but was not read must not pass for a deleted one.
func (s *Snapshot) comparable(path string) bool {
	if !wants(s.scan.config, path) {
		return false
	}
	if info, exists := s.info(path); exists {
		return info.Problem == ""
	}
	_, sparse := slices.BinarySearch(s.scan.listing.Sparse, path)
	return !sparse
}

// baseline returns the baseline of rev for a scan, from the cache if it can.
func (w *Workspace) baseline(ctx context.Context, scan *scan, rev string) (*baseline, error) {
	b := &baseline{rev: rev, scan: scan, head: w.repo.HeadStamp(), differs: map[string]bool{}, ignored: map[string]bool{}}
	previous, others := &baseline{}, []*baseline(nil)
	for _, other := range w.bases.recent {
		if other.rev == rev {
			previous = other
		} else if other.scan == scan && len(others) < keptBaselines-1 {
			others = append(others, other)
		}
	}
	if previous.scan == scan && previous.head == b.head {
		b = previous
	} else if err := w.measure(ctx, b, previous); err != nil {
		return nil, err
	}
	w.bases.recent = append([]*baseline{b}, others...)
	return b, nil
}

// measure finds the base, and the files that differed from it at the scan.
func (w *Workspace) measure(ctx context.Context, b, previous *baseline) (err error) {
	b.base, err = w.repo.Base(ctx, b.rev)
	if err != nil {
		return err
	}
	var suspects []string
	err = parallel.Do(func() (err error) {
		if b.base.Commit == previous.base.Commit {
			b.tree, b.files, b.graph = previous.tree, previous.files, previous.graph
		} else {
			b.tree, err = w.repo.Tree(ctx, b.base.Commit)
		}
		return err
	}, func() (err error) {
		suspects, err = w.repo.Suspects(ctx, b.base.Commit)
		return err
	})
	if err != nil {
		return err
	}
	// For code, the text that was parsed counts, whatever git believes.
	for path, info := range b.scan.files {
		if info.Indexed && !info.Digest.Is(b.tree[path].ID) {
			b.differs[path] = true
		}
	}
	for _, path := range slices.Concat(suspects, b.scan.listing.Untracked) {
		if !b.scan.files[path].Indexed && !w.repo.Holds(path, b.tree[path]) {
			b.differs[path] = true
		}
	}
	return nil
}
