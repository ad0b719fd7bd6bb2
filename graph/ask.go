package graph

import (
	"context"
	"fmt"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/impact"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// caches are what the queries keep from one snapshot of a workspace to the next.
type caches struct {
	impact impact.Cache
	reach  reach.Cache
}

// Ask runs a question against a snapshot, and turns a panic in it into an error.
//
// Stored bytes are decoded when a question first needs them. If they do not decode, that is a cache miss: the graph
// is built again, and the question gets the new snapshot.
func (w *Workspace) Ask(ctx context.Context, s *Snapshot, question func(*Snapshot) error) error {
	err := guarded(func() error { return question(s) })
	if !index.IsDamage(err) {
		return err
	}
	damage := err
	fresh, err := w.exclusively(ctx, func() error {
		if w.Snapshot().caches != s.caches {
			return nil // The graph has been rebuilt since.
		}
		return damage
	})
	if err != nil {
		return err
	}
	return guarded(func() error { return question(fresh) })
}

func guarded(work func() error) (err error) {
	defer parallel.Recover(&err)
	return work()
}

// exclusively runs one update at a time, and returns the snapshot that it leaves.
// An update that meets stored bytes which do not decode is run again after a rebuild.
func (w *Workspace) exclusively(ctx context.Context, update func() error) (*Snapshot, error) {
	select {
	case w.busy <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { <-w.busy }()
	err := guarded(update)
	if index.IsDamage(err) {
		w.log(fmt.Sprintf("rebuilding the graph, because %s cannot be used: its data does not decode", w.StorePath()))
		err = guarded(func() error { return w.rebuild(ctx, nil) })
		if err == nil {
			err = guarded(update)
		}
	}
	if err != nil {
		return nil, err
	}
	return w.Snapshot(), nil
}
