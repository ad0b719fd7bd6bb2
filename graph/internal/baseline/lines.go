package baseline

import (
	"cmp"
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// ChangedLines is how a changed symbol's own lines differ from the base's. Those of the symbols in it do not count.
type ChangedLines struct {
	Added, Removed int
	Diff           []evidence.DiffLine // All its own lines, of both versions. Nil if its file is as at the base.
	// LineCoverage is what the coverage reports say of the added lines.
	evidence.LineCoverage
}

// Lines compares each of some changes with the base. The Diff may be nil. With whole, coverage is about all of a symbol's
// lines. Test code has none.
func (d *Diff) Lines(ctx context.Context, overlay *evidence.Overlay, changes []model.Change, whole bool) ([]ChangedLines, error) {
	var before map[string]*evidence.Source
	err := parallel.Do(func() (err error) {
		before, err = d.sources(ctx, changes)
		return err
	}, func() error {
		for _, c := range changes { // The overlay keeps what it reads, so this is done while git finds the base's texts.
			if c.Change != model.Removed {
				overlay.Source(c.File)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found := make([]ChangedLines, len(changes))
	asked := make([]evidence.SymbolLines, len(changes))
	for i, c := range changes {
		oldID := cmp.Or(c.OldID, c.ID)
		old, differs := before[model.FileOf(oldID)]
		var now *evidence.Source
		if c.Change != model.Removed {
			now = overlay.Source(c.File)
			asked[i].Symbol = c.Symbol
		}
		if c.Change == model.Added {
			old = nil
		}
		if differs {
			found[i].Diff = evidence.Diff(old, oldID, now, c.ID)
		}
		for _, line := range found[i].Diff {
			if line.Old == 0 {
				asked[i].Lines = append(asked[i].Lines, line.New)
			} else if line.New == 0 {
				found[i].Removed++
			}
		}
		found[i].Added = len(asked[i].Lines)
		if whole {
			asked[i].Lines = now.OwnLines(c.ID)
		}
	}
	covered, err := overlay.Cover(ctx, asked)
	for i := range covered {
		found[i].LineCoverage = covered[i]
	}
	return found, err
}

// sources returns the base's version of the changes' files, where that differs. It is nil for a new file.
func (d *Diff) sources(ctx context.Context, changes []model.Change) (map[string]*evidence.Source, error) {
	sources := map[string]*evidence.Source{}
	if d == nil {
		return sources, nil
	}
	var files []string
	for _, c := range changes {
		file := model.FileOf(cmp.Or(c.OldID, c.ID))
		facts, differs := d.before[file]
		if _, seen := sources[file]; seen || !differs {
			continue
		}
		sources[file] = nil
		if facts != nil {
			files = append(files, file)
		}
	}
	return sources, d.repo.Texts(ctx, d.tree, files, func(file string, text []byte) {
		sources[file] = evidence.NewSource(d.before[file], text)
	})
}
