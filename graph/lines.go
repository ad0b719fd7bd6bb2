package graph

import (
	"cmp"
	"context"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// ChangedLines is how a changed symbol's own lines differ from the base's. Those of the symbols in it do not count.
type ChangedLines struct {
	Added, Removed int
	Diff           []DiffLine // All its own lines, of both versions. Nil if its file is as at the base.
	// Measured are the added lines that can run, by the snapshot's coverage reports, and Covered those of them that did.
	Measured, Covered int
	Uncovered         [][2]int // The first and last line of each stretch that did not.
	Stale             int      // The added lines of a function for which the reports are out of date or partial. They are not Measured.
	Missed            []int    // The measured lines in those stretches.
	Unreported        bool     // No report has the symbol's file.
}

// ChangedLines compares each of some changes with the base, which may be nil. With whole, coverage is about all of a
// symbol's lines. Test code has none.
func (w *Workspace) ChangedLines(ctx context.Context, s *Snapshot, diff *Diff, changes []Change, whole bool) ([]ChangedLines, error) {
	before, err := w.baseSources(ctx, diff, changes)
	if err != nil {
		return nil, err
	}
	var present []Symbol
	for _, c := range changes {
		if c.Change != Removed {
			present = append(present, c.Symbol)
		}
	}
	edited, unfinished, err := s.StaleEvidence(ctx, present)
	if err != nil {
		return nil, err
	}
	stale := map[string]bool{}
	for _, of := range append(edited, unfinished...) {
		stale[of.ID] = of.HasBody
	}
	e := cmp.Or(s.evidence, &runEvidence{workspace: w, plain: s, sources: map[string]*evidence.Source{}})
	e.mu.Lock()
	defer e.mu.Unlock()
	found := make([]ChangedLines, len(changes))
	for i, c := range changes {
		oldID := cmp.Or(c.OldID, c.ID)
		old, differs := before[fileOfID(oldID)]
		var now *evidence.Source
		if c.Change != Removed {
			now = e.source(c.File)
		}
		if c.Change == Added {
			old = nil
		}
		var lines []int
		if differs {
			found[i].Diff = evidence.Diff(old, oldID, now, c.ID)
		}
		for _, line := range found[i].Diff {
			if line.Old == 0 {
				lines = append(lines, line.New)
			} else if line.New == 0 {
				found[i].Removed++
			}
		}
		found[i].Added = len(lines)
		if whole {
			lines = now.OwnLines(c.ID)
		}
		switch {
		case now == nil || c.InTest || e.reports == nil:
		case stale[c.ID]:
			found[i].Stale = now.CountCode(lines)
		default:
			e.cover(ctx, c.Symbol, lines, &found[i])
		}
	}
	return found, ctx.Err()
}

func (e *runEvidence) cover(ctx context.Context, of Symbol, lines []int, into *ChangedLines) {
	var parts []*evidence.Measured
	for _, r := range e.reports {
		if m := r.measure(ctx, of.File); m != nil {
			parts = append(parts, m)
		}
	}
	c := e.source(of.File).Cover(parts, of.ID, lines)
	into.Measured, into.Covered, into.Uncovered, into.Unreported = c.Measured, c.Covered, c.Uncovered, parts == nil
	into.Missed = c.Missed
}

// baseSources returns the base's version of the changes' files, where that differs. It is nil for a new file.
func (w *Workspace) baseSources(ctx context.Context, diff *Diff, changes []Change) (map[string]*evidence.Source, error) {
	sources := map[string]*evidence.Source{}
	if diff == nil {
		return sources, nil
	}
	var files []string
	var ids []repo.ObjectID
	for _, c := range changes {
		file := fileOfID(cmp.Or(c.OldID, c.ID))
		facts, differs := diff.before[file]
		if _, seen := sources[file]; seen || !differs {
			continue
		}
		sources[file] = nil
		if facts != nil {
			files, ids = append(files, file), append(ids, diff.tree[file].ID)
		}
	}
	return sources, w.repo.Blobs(ctx, ids, func(i int, data []byte) {
		sources[files[i]] = evidence.NewSource(diff.before[files[i]], repo.Text(data))
	})
}

func fileOfID(id string) string {
	file, _, _ := strings.Cut(id, "::")
	return file
}

// source returns a file with its text as a snapshot has it. It returns nil if the disk has moved on.
func (w *Workspace) source(s *Snapshot, file string) *evidence.Source {
	text, unsaved := s.unsaved[file]
	if !unsaved {
		text, _ = w.repo.Read(file) // The digest tells.
	}
	info, _ := s.info(file)
	if usable(s.graph.File(file)) == nil || repo.DigestOf(text).Plain != info.Digest.Plain {
		return nil
	}
	return evidence.NewSource(s.graph.File(file), repo.Text(text))
}
