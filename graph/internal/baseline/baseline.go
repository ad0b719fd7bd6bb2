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
	"sync/atomic"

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

	resolved atomic.Pointer[resolvedBase] // The latest. It is not under mu, which a diff may hold for long.
}

// NewCache returns an empty Cache for a scanner's views.
func NewCache(scanner *scan.Scanner) *Cache { return &Cache{scanner: scanner} }

const keptBaselines = 3

// A baseKey holds all on which it depends what commit a revision leads to. A ref that moves also causes a new scan.
type baseKey struct {
	rev  string
	scan *scan.Scan
	head [3]repo.Stamp
}

type resolvedBase struct {
	baseKey
	base repo.Base
}

// baseline is a base, and how it differs from one scan. What changed since then
// is in the view's edits, so a diff after a save needs nothing from git.
type baseline struct {
	resolvedBase
	tree       map[string]repo.Object
	differs    map[string]bool // Of the files in the graph, and once hasOthers of all.
	hasOthers  bool
	files      map[string]scan.Parsed
	graph      changes.Base
	ignored    map[string]bool // Of the paths that git has been asked about.
	usedUnread map[nameInFile]bool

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
	if !b.hasOthers && b.lacksSource() { // Only git can say whether that file counts as deleted.
		if err := c.addOthers(ctx, b); err != nil {
			return nil, err
		}
	}
	sources := slices.DeleteFunc(slices.Collect(maps.Keys(b.differingIn(v))), func(path string) bool { return !isComparable(v, path) })
	var before map[string]*index.File
	var alike []string
	var changed model.Changes
	err = parallel.Do(func() error { return c.addOthers(ctx, b) }, func() (err error) {
		if err := c.readBase(ctx, b, sources); err != nil {
			return err
		}
		before, alike = b.factsOf(v, sources)
		if err := b.noteIgnored(ctx, v, before); err != nil {
			return err
		}
		changed, err = b.graph.Compare(ctx, v.Graph, before, newWorkingTree(v, b))
		return err
	})
	if err != nil {
		return nil, err
	}
	differs := b.differingIn(v)
	for _, path := range alike {
		delete(differs, path)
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

// factsOf returns the base's facts of some source files, and apart from those the files that differ only in their line ends.
func (b *baseline) factsOf(v *scan.View, sources []string) (before map[string]*index.File, alike []string) {
	before = map[string]*index.File{}
	for _, path := range sources {
		was, existed := b.files[path]
		now, exists := v.Info(path)
		if existed && exists && was.Digest.Plain == now.Digest.Plain {
			alike = append(alike, path)
		} else if exists || was.Facts != nil {
			before[path] = was.Facts
		}
	}
	return before, alike
}

// MayDiffer reports whether any of a few source files may differ from the base that Diff would use. It costs much less.
func (c *Cache) MayDiffer(ctx context.Context, v *scan.View, base string, files []string) bool {
	const few = 100
	if v.Committed != nil || len(files) > few {
		return true
	}
	found, err := c.resolve(ctx, c.keyOf(v.Scan, cmp.Or(base, v.Config.Base)))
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
	b := &baseline{differs: map[string]bool{}, ignored: map[string]bool{}, usedUnread: map[nameInFile]bool{}}
	b.baseKey = c.keyOf(s, rev)
	previous, others := &baseline{}, []*baseline(nil)
	for _, other := range c.recent {
		if other.rev == rev {
			previous = other
		} else if other.scan == s && len(others) < keptBaselines-1 {
			others = append(others, other)
		}
	}
	if previous.baseKey == b.baseKey {
		b = previous
	} else if err := c.measure(ctx, b, previous); err != nil {
		return nil, err
	}
	c.recent = append([]*baseline{b}, others...)
	return b, nil
}

func (c *Cache) keyOf(s *scan.Scan, rev string) baseKey {
	return baseKey{rev, s, c.scanner.Repo.HeadStamp()}
}

// resolve returns the commit that a change is measured from.
func (c *Cache) resolve(ctx context.Context, key baseKey) (repo.Base, error) {
	if known := c.resolved.Load(); known != nil && known.baseKey == key {
		return known.base, nil
	}
	base, err := c.scanner.Repo.Base(ctx, key.rev)
	if err == nil && ctx.Err() == nil {
		c.resolved.Store(&resolvedBase{key, base})
	}
	return base, err
}

// measure finds the base, and the files of the graph that differed from it at the scan.
func (c *Cache) measure(ctx context.Context, b, previous *baseline) (err error) {
	b.base, err = c.resolve(ctx, b.baseKey)
	if err != nil {
		return err
	}
	if b.base.Commit == previous.base.Commit {
		b.tree, b.files, b.graph = previous.tree, previous.files, previous.graph
	} else if b.tree, err = c.scanner.Repo.Tree(ctx, b.base.Commit); err != nil {
		return err
	}
	// For code, the text that was parsed counts, whatever git believes.
	for path, info := range b.scan.Scanned() {
		if info.Indexed && !info.Digest.Is(b.tree[path].ID) {
			b.differs[path] = true
		}
	}
	return nil
}

// lacksSource reports whether the base has a file that would belong in the graph, and that the scan did not find.
func (b *baseline) lacksSource() bool {
	for path, object := range b.tree {
		if _, isScanned := b.scan.ScannedInfo(path); !isScanned && object.Regular && b.scan.Wants(path) {
			return true
		}
	}
	return false
}

// addOthers adds the files outside the graph that differ from the base, unless that has been done. Git looks at every
// file for this, so it is done beside the comparison of the code where that does not depend on it.
func (c *Cache) addOthers(ctx context.Context, b *baseline) error {
	if b.hasOthers {
		return nil
	}
	suspects, err := c.scanner.Repo.Suspects(ctx, b.base.Commit)
	if err != nil {
		return err
	}
	for _, path := range slices.Concat(suspects, b.scan.Listing.Untracked) {
		if info, _ := b.scan.ScannedInfo(path); !info.Indexed && !c.scanner.Repo.Holds(path, b.tree[path]) {
			b.differs[path] = true
		}
	}
	b.hasOthers = true
	return nil
}
