package graph

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// Diff is the change from a base to a snapshot. It is shared: do not modify it.
type Diff struct {
	Base     string   // The commit. Empty before the first one.
	BaseName string   // The revision or branch that led to it.
	Files    []string // Sorted. Deleted files, and files that are not code, are among them.
	Warnings []string
	Changes
}

// baselines caches what is known about the bases last asked for. An editor
// uses one for its lenses, and may ask about another meanwhile.
type baselines struct {
	mu     sync.Mutex
	recent []*baseline // Latest first.
}

const keptBaselines = 3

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

	snapshot *Snapshot // The last one compared, and the result.
	diff     *Diff
}

// baseFile is a source file as it is at the base.
type baseFile struct {
	digest repo.Digest
	test   bool
	facts  *index.File // Nil if it is beyond the limits.
}

// Diff compares a snapshot with the merge base of HEAD and the revision base.
// If that is "", it uses the base of .knockon.toml, else the default branch.
func (w *Workspace) Diff(ctx context.Context, s *Snapshot, base string) (*Diff, error) {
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
		now, exists := s.about(path)
		if existed && exists && was.digest.Plain == now.Digest.Plain {
			delete(differs, path)
		} else if exists || was.facts != nil {
			before[path] = was.facts
		}
	}
	b.snapshot, b.diff = s, &Diff{
		Base:     b.base.Commit,
		BaseName: b.base.Name,
		Files:    slices.Sorted(maps.Keys(differs)),
		Warnings: b.base.Warnings,
		Changes:  s.compare(before),
	}
	return b.diff, nil
}

// comparable reports whether a file's symbols can be compared with the base's.
// A file that is there but was not read must not pass for a deleted one.
func (s *Snapshot) comparable(path string) bool {
	if index.Language(path) == "" || !wants(s.scan.config, path) {
		return false
	}
	if about, exists := s.about(path); exists {
		return about.Problem == ""
	}
	_, sparse := slices.BinarySearch(s.scan.listing.Sparse, path)
	return !sparse
}

// baseline returns the baseline of rev for a scan, from the cache if it can.
func (w *Workspace) baseline(ctx context.Context, scan *scan, rev string) (*baseline, error) {
	b := &baseline{rev: rev, scan: scan, head: w.repo.HeadStamp(), differs: map[string]bool{}}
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
	if b.base, err = w.repo.Base(ctx, b.rev); err != nil {
		return err
	}
	var group errgroup.Group
	if b.base.Commit == previous.base.Commit {
		b.tree, b.files = previous.tree, previous.files
	} else {
		group.Go(func() (err error) {
			b.tree, err = w.repo.Tree(ctx, b.base.Commit)
			return err
		})
	}
	suspects, err := w.repo.Suspects(ctx, b.base.Commit)
	if err := cmp.Or(err, group.Wait()); err != nil {
		return err
	}
	// For code, the text that was parsed counts, whatever git believes.
	for path, about := range b.scan.files {
		if about.Indexed && !about.Digest.Is(b.tree[path].ID) {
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

// readBase makes b.files hold the base's version of just these source files.
func (w *Workspace) readBase(ctx context.Context, b *baseline, paths []string) error {
	files := make(map[string]baseFile, len(paths))
	// A file that was unchanged at the scan has its base's facts in that graph.
	scanned := func(path string) baseFile {
		about := b.scan.files[path]
		return baseFile{about.Digest, about.Test, usable(b.scan.graph.File(path))}
	}
	var missing []string
	var ids []repo.ObjectID
	for _, path := range paths {
		object := b.tree[path]
		if known, ok := b.files[path]; ok && known.test == isTest(b.scan.config, path) {
			files[path] = known
		} else if about := b.scan.files[path]; about.Indexed && about.Digest.Is(object.ID) {
			files[path] = scanned(path)
		} else if object.Regular {
			missing, ids = append(missing, path), append(ids, object.ID)
		}
	}
	read := make([]baseFile, len(missing))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	err := w.repo.Blobs(ctx, ids, func(i int, data []byte) {
		group.Go(func() error {
			path, digest := missing[i], repo.DigestOf(data)
			read[i] = baseFile{test: isTest(b.scan.config, path)}
			if about := b.scan.files[path]; about.Indexed && about.Digest.Plain == digest.Plain {
				read[i] = scanned(path)
			} else if data != nil {
				_, facts := extract(path, data, digest, read[i].test)
				read[i].digest, read[i].facts = digest, usable(facts)
			}
			return nil
		})
	})
	if err := errors.Join(err, group.Wait()); err != nil {
		return err
	}
	for i, path := range missing {
		files[path] = read[i]
	}
	b.files = files
	return nil
}

func usable(facts *index.File) *index.File {
	if facts == nil || facts.Problem() != "" {
		return nil
	}
	return facts
}
