package graph

import (
	"bytes"
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// DiffLine is a line of two versions of a text, with its number in each. The number is 0 where a version lacks it.
type DiffLine = evidence.DiffLine

// Text returns a file as a snapshot's editor has it, or else as it is saved. It reports false for a file that is
// gone, too large or not text.
func (w *Workspace) Text(s *Snapshot, file string) (string, bool) {
	if text, unsaved := s.unsaved[file]; unsaved {
		return asText(text)
	}
	data, err := w.repo.Read(file)
	if err != nil {
		return "", false
	}
	return asText(data)
}

// DecodeText returns the text in which the graph counts a file's lines and columns. For example, UTF-16 becomes UTF-8,
// and a byte order mark is dropped.
func DecodeText(data []byte) string { return string(repo.Text(data)) }

func asText(data []byte) (string, bool) {
	text := repo.Text(data)
	if bytes.IndexByte(text, 0) >= 0 {
		return "", false
	}
	return string(text), true
}

// BaseTexts returns those of some files that were text at a diff's base.
func (w *Workspace) BaseTexts(ctx context.Context, diff *Diff, files []string) (map[string]string, error) {
	var existing []string
	var ids []repo.ObjectID
	for _, file := range files {
		if object := diff.tree[file]; object.Regular {
			existing, ids = append(existing, file), append(ids, object.ID)
		}
	}
	texts := map[string]string{}
	return texts, w.repo.Blobs(ctx, ids, func(i int, data []byte) {
		if text, ok := asText(data); ok && data != nil {
			texts[existing[i]] = text
		}
	})
}

// DiffTexts compares two versions of a file, line by line.
func DiffTexts(before, now string) []DiffLine { return evidence.DiffTexts(before, now) }
