package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	runners "github.com/knockon-lsp/knockon/graph/internal/runner/all"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Progress says how far a build has come.
type Progress struct {
	Phase       string // "parsing", then "linking".
	Done, Total int
}

// Refresh scans the working tree, and brings the graph and the store up to date.
// Progress may be nil. If ctx ends first, the
// error says how far the build came, and the next Refresh resumes from there.
func (w *Scanner) Refresh(ctx context.Context, progress func(Progress)) error {
	return w.exclusively(ctx, func() error { return w.refresh(ctx, progress) })
}

// Rebuild is Refresh from nothing: it trusts neither the store nor memory.
func (w *Scanner) Rebuild(ctx context.Context, progress func(Progress)) error {
	return w.exclusively(ctx, func() error { return w.rebuild(ctx, progress) })
}

func (w *Scanner) rebuild(ctx context.Context, progress func(Progress)) error {
	before := w.saved
	w.writer.distrust()
	w.pending = map[string]reading{}
	w.saved = emptyState(w.Limits)
	w.generation++
	_ = w.Store.SetBase(nil) // What cannot be written was not written before.
	err := w.refresh(ctx, progress)
	if err != nil {
		w.saved = before
		w.generation++
	}
	return err
}

func (w *Scanner) refresh(ctx context.Context, progress func(Progress)) error {
	if progress == nil {
		progress = func(Progress) {}
	}
	for scans, parsed := 1, 0; ; scans++ {
		d, err := w.scanOnce(ctx, progress, parsed)
		if err != nil {
			return err
		}
		if sameAdditions(d.scan.fromManifests, manifestPaths(d.graph)) || scans == maxScans {
			return w.publish(ctx, d)
		}
		w.saved, parsed = d, d.scan.parsed
	}
}

// scanOnce reads what has changed, and stores the graph. It assumes that the manifests add the same paths as before.
func (w *Scanner) scanOnce(ctx context.Context, progress func(Progress), parsed int) (*savedState, error) {
	next, present, damage, err := w.survey(ctx)
	if damage != nil {
		w.Log(fmt.Sprintf("rebuilding the graph, because %s cannot be used: %v", w.Store.Path(), damage))
	}
	if err != nil {
		return nil, stopped(ctx, err, "while listing the files")
	}
	old := w.saved
	next.parsed = parsed
	stale, err := next.carryOver(ctx, old, present)
	if err != nil {
		return nil, stopped(ctx, err, "while listing the files")
	}
	gone := map[string]bool{}
	var change changeSet
	checkpoint := checkpoint{scanner: w, last: time.Now()}
	var mu sync.Mutex
	done := 0
	// The largest go first, so that no core is left alone with one at the end.
	slices.SortFunc(stale, func(a, b candidate) int { return cmp.Compare(b.stamp.Size, a.stamp.Size) })
	err = parallel.For(ctx, len(stale), func(i int) error {
		r := w.read(old, stale[i].path, stale[i].stamp, stale[i].role)
		if r.parsed && !r.Transient {
			checkpoint.add(r)
		}
		mu.Lock()
		defer mu.Unlock()
		next.add(r)
		if r.gone {
			gone[r.path] = true
		} else {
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
	next.files = next.files.without(gone)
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
	_, _ = w.writer.flush() // The view carries the failure as a warning.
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

// survey starts a scan. It returns the files that belong in the graph, and what was wrong with the store if it had to load that.
func (w *Scanner) survey(ctx context.Context) (next *Scan, present []candidate, damage, err error) {
	settings, err := w.settings()
	if err != nil {
		return nil, nil, nil, err
	}
	next = &Scan{}
	next.unreadTests = sync.OnceValue(next.findUnreadTests)
	files := survey{repo: w.Repo}
	err = parallel.Do(func() (err error) {
		next.Listing, err = w.Repo.List(ctx)
		return err
	}, func() (err error) {
		stampKnown := func(known fileList) error { return files.stampKnown(ctx, known) }
		if w.saved == nil {
			w.saved, w.pending, damage, err = w.writer.load(w.Limits, stampKnown)
		} else {
			err = stampKnown(w.saved.scan.files)
		}
		if err != nil {
			return err
		}
		next.fromManifests = manifestPaths(w.saved.graph)
		return files.classifyKnown(ctx, settings.With(next.fromManifests))
	})
	if err != nil {
		return nil, nil, damage, err
	}
	err = parallel.Do(func() (err error) {
		present, err = files.finish(ctx, next.Listing)
		return err
	}, func() (err error) {
		next.Runners, err = runners.Configure(ctx, runner.NewProject(w.Repo.Root), next.Listing.Tracked, next.Listing.Untracked)
		return err
	})
	next.Config = settings.With(withScripts(next.fromManifests, present))
	return next, present, damage, err
}

// carryOver takes what is known of the present files that are as they were, and returns the others.
func (s *Scan) carryOver(ctx context.Context, old *savedState, present []candidate) (stale []candidate, err error) {
	err = inChunks(ctx, present, func(files []candidate) {
		for i := range files {
			s.judge(old, &files[i])
		}
	})
	for i := range present {
		if !present[i].isFresh {
			stale = append(stale, present[i])
		}
	}
	if len(stale)+len(old.edits) == 0 && len(present) == len(old.scan.files) {
		s.files, s.isUnchanged = old.scan.files, true
		return nil, err
	}
	s.files = make(fileList, len(present))
	for i, f := range present {
		s.files[i].Path = f.path
		if f.isFresh {
			s.files[i].FileInfo = *f.was
		}
	}
	return stale, err
}

// judge completes a file's role, and notes whether the file is as an earlier state had it.
func (s *Scan) judge(old *savedState, f *candidate) {
	readAs := f.role.ReadAs
	f.role = s.Runners.Role(f.path, f.role.Test)
	f.role.ReadAs = readAs
	if _, isEdited := old.edits[f.path]; isEdited {
		f.was = nil
		if info, ok := old.info(f.path); ok {
			f.was = &info
		}
	}
	f.isFresh = f.was != nil && f.was.Stamp == f.stamp && f.stamp != (repo.Stamp{}) && f.was.Role == f.role
}

// add notes the reading of a file that carryOver found stale.
func (s *Scan) add(r reading) {
	i, _ := s.files.place(r.path)
	s.files[i].FileInfo = r.FileInfo
	if r.parsed {
		s.parsed++
	}
}

// finish notes the files that are gone since old, and those not read in full.
func (s *Scan) finish(old *savedState, change *changeSet) {
	noteGone := func(path string) { change.note(old, reading{path: path, version: version{gone: true}}) }
	if !s.isUnchanged {
		for _, path := range old.scan.files.missingFrom(s.files) {
			noteGone(path)
		}
	}
	for path := range old.edits {
		_, was := old.scan.files.place(path)
		if _, is := s.files.place(path); !was && !is {
			noteGone(path)
		}
	}
	for i := range s.files {
		if f := &s.files[i]; f.Problem != "" {
			s.skipped = append(s.skipped, f.Path)
		} else if f.SyntaxErrors {
			s.partial = append(s.partial, f.Path)
		}
	}
}
