package graph

import (
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// Prepare does ahead of time some of the work that an edit of a file would need, for a file that an editor has just
// opened. It keeps the file's syntax tree, and reads what the file uses. It changes no answer.
func (w *Workspace) Prepare(s *Snapshot, file string) {
	id, isIndexed := s.graph.ID(file)
	data, err := w.repo.Read(file)
	if !isIndexed || err != nil || s.graph.At(id).Problem() != "" {
		return
	}
	_ = guarded(func() error { // A fault is left for the edit that meets it.
		extract.Editing(func() { parse(file, data, repo.Digest{}, s.scan.role(file)) })
		return s.graph.Rehearse(id)
	})
}
