package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/query/gaps"
)

func (s *Snapshot) gaps() gaps.Finder {
	return gaps.Finder{View: s.view, Reach: s.caches.reach, Overlay: s.overlay}
}

// Reach returns how tests get to each of some functions, which share the work.
func (s *Snapshot) Reach(ctx context.Context, symbols []Symbol) ([]Reach, error) {
	return s.gaps().Of(ctx, symbols)
}

// QuickReach is Reach for a question that is asked on every save. In a huge graph it may call a gap possibly reached.
func (s *Snapshot) QuickReach(ctx context.Context, symbols []Symbol) ([]Reach, error) {
	return s.gaps().Quickly(ctx, symbols)
}

// ReachOfAll is Reach for most of the symbols: it makes one pass over the whole graph.
func (s *Snapshot) ReachOfAll(ctx context.Context) (func(Symbol) Reach, error) {
	return s.gaps().All(ctx)
}

// ExplainReach is Reach that also says in a few words, by id, why the reach of a function is [ReachPossible].
func (s *Snapshot) ExplainReach(ctx context.Context, symbols []Symbol) (reaches []Reach, reasons map[string]string, err error) {
	return s.gaps().Explain(ctx, symbols)
}
