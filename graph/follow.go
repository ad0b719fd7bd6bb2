package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/query/follow"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// Follow finds what some changed files lead to beyond the graph's edges: the code that reads a data file, the importers
// of a bumped library, or the tests of a snapshot. What cannot be followed takes its project's tests, as a fallback.
// With a nil diff, a manifest counts as changed throughout.
func (w *Workspace) Follow(ctx context.Context, s *Snapshot, diff *Diff, files []string) (Leads, error) {
	return follow.Files(ctx, s.graph, follow.Tree{
		Paths:   s.Tree,
		Depends: s.scan.config.DependentTests,
		Governs: s.Governed,
		Texts:   func(file string) ([]byte, []byte) { return w.baseText(ctx, diff, file), w.savedText(file) },
		Unread: func(file string) string {
			if Language(file) == "" {
				return ""
			}
			return s.WhyAbsent(file)
		},
	}, files)
}

// baseText returns a file as it was at the base, or nil.
func (w *Workspace) baseText(ctx context.Context, diff *Diff, file string) (text []byte) {
	if diff == nil || !diff.tree[file].Regular {
		return nil
	}
	// What cannot be read stays nil, which is taken for the largest change.
	_ = w.repo.Blobs(ctx, []repo.ObjectID{diff.tree[file].ID}, func(_ int, data []byte) {
		if data != nil {
			text = repo.Text(data)
		}
	})
	return text
}

// savedText returns a file as it is on disk, or nil.
func (w *Workspace) savedText(file string) []byte {
	data, err := w.repo.Read(file)
	if err != nil {
		return nil
	}
	return repo.Text(data)
}

// IsMigration reports whether a file is a database migration, by its path.
func IsMigration(file string) bool { return follow.IsMigration(file) }
