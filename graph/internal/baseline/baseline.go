// Package baseline compares the working tree with the base of a change. It finds the files that differ, gets their facts
// and texts at the base, and counts the changed lines of symbols. What a difference means is for query/changes to say.
package baseline

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/changes"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Diff is the change from a base to a view. It is shared: do not modify it.
type Diff struct {
	Base     string   // The commit. Empty before the first one.
	BaseName string   // The revision or branch that led to it.
	Files    []string // Sorted. Deleted files, and files that are not code, are among them.
	Warnings []string
	// NoBase is set if no base could be found and nothing is uncommitted, so that the empty change means nothing.
	NoBase error
	model.Changes

	repo   *repo.Repo
	tree   map[string]repo.Object // Of the base.
	before map[string]*index.File // The facts there of the source files that differ. Nil for a new file.
}

// A Cache makes diffs, and keeps what it knows about the bases last asked for. An editor uses one for its lenses, and may
// ask about another meanwhile. It serves the views of one generation, and is safe for concurrent use.
type Cache struct {
	scanner *scan.Scanner
	mu      sync.Mutex
	recent  []*baseline // Latest first.
}

// NewCache returns an empty Cache for a scanner's views.
func NewCache(scanner *scan.Scanner) *Cache { return &Cache{scanner: scanner} }

const keptBaselines = 3

// baseline is a base, and how it differs from one scan. What changed since then
// is in the view's edits, so a diff after a save needs nothing from git.
type baseline struct {
	rev        string
	scan       *scan.Scan
	head       [3]repo.Stamp
	base       repo.Base
	tree       map[string]repo.Object
	differs    map[string]bool
	files      map[string]scan.Parsed
	graph      changes.Base
	ignored    map[string]bool // Of the paths that git has been asked about.
	usedUnread map[[2]string]bool

	view *scan.View // The last one compared, and the result.
	diff *Diff
}

// Diff compares a view with the merge base of HEAD and the revision base. If that is "", it uses the base of
// .knockon.toml, else that of the CI job, else the default branch.
func (c *Cache) Diff(ctx context.Context, v *scan.View, base string) (*Diff, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if v.Committed != nil && base != "" {
		return nil, errors.New("what is staged is compared with HEAD, so it takes no base")
	}
	base = cmp.Or(base, v.Config.Base)
	if v.Committed != nil {
		base = v.Committed.Parent
	}
	b, err := c.baseline(ctx, v.Scan, base)
	if err != nil {
		return nil, err
	}
	if b.view == v {
		return b.diff, nil
	}
	differs := b.differingIn(v)
	var sources []string
	for path := range differs {
		if isComparable(v, path) {
			sources = append(sources, path)
		}
	}
	if err := c.readBase(ctx, b, sources); err != nil {
		return nil, err
	}
	before := map[string]*index.File{}
	for _, path := range sources {
		was, existed := b.files[path]
		now, exists := v.Info(path)
		if existed && exists && was.Digest.Plain == now.Digest.Plain {
			delete(differs, path)
		} else if exists || was.Facts != nil {
			before[path] = was.Facts
		}
	}
	changed, err := b.graph.Compare(ctx, v.Graph, before, newWorkingTree(ctx, v, b))
	if err != nil {
		return nil, err
	}
	b.view, b.diff = v, &Diff{
		Base:     b.base.Commit,
		BaseName: b.base.Name,
		Files:    slices.Sorted(maps.Keys(differs)),
		Warnings: b.base.Warnings,
		Changes:  changed,
		repo:     v.Repo,
		tree:     b.tree,
		before:   before,
	}
	if lost := b.base.Lost; lost != "" {
		b.diff.Warnings = append(slices.Clip(b.diff.Warnings), "only uncommitted changes are seen, because "+lost)
		if !slices.ContainsFunc(b.diff.Files, func(file string) bool { return isOwnWork(v, b, file) }) {
			b.diff.NoBase = errors.New("there is no base to compare with: " + lost)
		}
	}
	return b.diff, nil
}

// MayDiffer reports whether any of a few source files may differ from the base that Diff would use. It costs much less.
func MayDiffer(ctx context.Context, v *scan.View, base string, files []string) bool {
	const few = 100
	if v.Committed != nil || len(files) > few {
		return true
	}
	found, err := v.Repo.Base(ctx, cmp.Or(base, v.Config.Base))
	if err != nil {
		return true
	}
	tree, _ := v.Repo.Tree(ctx, found.Commit, files...) // After a failure, no file is known to be the same.
	return slices.ContainsFunc(files, func(file string) bool {
		info, _ := v.Info(file)
		return !info.Digest.Is(tree[file].ID)
	})
}

// isOwnWork reports whether a file that differs from HEAD is someone's edit. A job leaves new files, such as its reports,
// in a checkout that is still clean.
func isOwnWork(v *scan.View, b *baseline, file string) bool {
	_, isTracked := b.tree[file]
	return isTracked || v.Language(file) != "" && v.Wants(file)
}

// differingIn returns the files that a view of the scan has otherwise than the base.
func (b *baseline) differingIn(v *scan.View) map[string]bool {
	if v.Committed != nil {
		differs := map[string]bool{}
		for _, tree := range []map[string]repo.Object{b.tree, v.Committed.Files} {
			for path := range tree {
				if b.tree[path] != v.Committed.Files[path] {
					differs[path] = true
				}
			}
		}
		return differs
	}
	differs := maps.Clone(b.differs)
	for path, digest := range v.Edited() {
		object, existed := b.tree[path]
		if digest == nil && !existed || digest != nil && digest.Is(object.ID) {
			delete(differs, path)
		} else {
			differs[path] = true
		}
	}
	return differs
}

// isComparable reports whether a file's symbols can be compared with the base's.
// A file that is there but was not read must not pass for a deleted one.
func isComparable(v *scan.View, path string) bool {
	if !v.Wants(path) {
		return false
	}
	if info, exists := v.Info(path); exists {
		return info.Problem == ""
	}
	_, sparse := slices.BinarySearch(v.Listing.Sparse, path)
	return !sparse
}

// baseline returns the baseline of rev for a scan, from the cache if it can.
func (c *Cache) baseline(ctx context.Context, s *scan.Scan, rev string) (*baseline, error) {
	b := &baseline{rev: rev, scan: s, head: c.scanner.Repo.HeadStamp(), differs: map[string]bool{}, ignored: map[string]bool{}, usedUnread: map[[2]string]bool{}}
	previous, others := &baseline{}, []*baseline(nil)
	for _, other := range c.recent {
		if other.rev == rev {
			previous = other
		} else if other.scan == s && len(others) < keptBaselines-1 {
			others = append(others, other)
		}
	}
	if previous.scan == s && previous.head == b.head {
		b = previous
	} else if err := c.measure(ctx, b, previous); err != nil {
		return nil, err
	}
	c.recent = append([]*baseline{b}, others...)
	return b, nil
}

// measure finds the base, and the files that differed from it at the scan.
func (c *Cache) measure(ctx context.Context, b, previous *baseline) (err error) {
	b.base, err = c.scanner.Repo.Base(ctx, b.rev)
	if err != nil {
		return err
	}
	var suspects []string
	err = parallel.Do(func() (err error) {
		if b.base.Commit == previous.base.Commit {
			b.tree, b.files, b.graph = previous.tree, previous.files, previous.graph
		} else {
			b.tree, err = c.scanner.Repo.Tree(ctx, b.base.Commit)
		}
		return err
	}, func() (err error) {
		suspects, err = c.scanner.Repo.Suspects(ctx, b.base.Commit)
		return err
	})
	if err != nil {
		return err
	}
	// For code, the text that was parsed counts, whatever git believes.
	for path, info := range b.scan.Scanned() {
		if info.Indexed && !info.Digest.Is(b.tree[path].ID) {
			b.differs[path] = true
		}
	}
	for _, path := range slices.Concat(suspects, b.scan.Listing.Untracked) {
		if info, _ := b.scan.ScannedInfo(path); !info.Indexed && !c.scanner.Repo.Holds(path, b.tree[path]) {
			b.differs[path] = true
		}
	}
	return nil
}
