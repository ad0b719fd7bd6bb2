package baseline

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// Texts returns those of some files that were text at the base.
func (d *Diff) Texts(ctx context.Context, files []string) (map[string]string, error) {
	texts := map[string]string{}
	return texts, d.repo.Texts(ctx, d.tree, files, func(file string, text []byte) {
		if !repo.IsBinary(text) {
			texts[file] = string(text)
		}
	})
}

// Had reports whether the base has a file.
func (d *Diff) Had(file string) bool {
	_, had := d.tree[file]
	return had
}
