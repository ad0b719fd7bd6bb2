package changes

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A Base keeps the graph of one base commit, so that comparing again after a save links only what that save changed.
// The zero Base is ready for use, by one goroutine at a time.
type Base struct{ graph *index.Graph }

// update returns the present graph with the base's version of each file that can mean something else to its users.
// A file in which only bodies differ stays as it is now, which saves linking it again. That does not hold
// in an application, where a body may declare a route.
func (b *Base) update(ctx context.Context, now *index.Graph, before map[string]*index.File) (*index.Graph, error) {
	if b.graph == nil || !b.graph.SameLine(now) {
		b.graph = now
	}
	var put []*index.File
	var remove []string
	want := func(path string, file *index.File) {
		switch has := b.graph.File(path); {
		case file == has:
		case file == nil:
			remove = append(remove, path)
		default:
			put = append(put, file)
		}
	}
	for path, old := range before {
		if !now.HasOffers() && onlyBodiesDiffer(old, now.File(path)) {
			old = now.File(path)
		}
		want(path, old)
	}
	for _, g := range []*index.Graph{now, b.graph} {
		for _, file := range g.Files() {
			if _, changed := before[file.Path()]; !changed {
				want(file.Path(), now.File(file.Path()))
			}
		}
	}
	next, _, err := b.graph.Update(ctx, put, remove, nil)
	if err == nil {
		b.graph = next
	}
	return next, err
}

func onlyBodiesDiffer(old, now *index.File) bool {
	return old != nil && now != nil && len(changedBindings(old, now)) == 0 && len(link.Changed(old.Unit(), now.Unit())) == 0
}
