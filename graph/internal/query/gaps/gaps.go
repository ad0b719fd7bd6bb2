// Package gaps says whether tests get to a function. It joins what the source shows, what test runs have shown, and the
// settings. A function that none gets to is a test gap.
//
// That is another question than which tests a change selects: a test that only loads a function's file may be selected,
// and the function is still a gap.
package gaps

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// A Finder answers for one view of the working tree.
type Finder struct {
	View    *scan.View
	Reach   *reach.Cache
	Overlay *evidence.Overlay
}

// Of returns how tests get to each of some functions, which share the work.
func (f Finder) Of(ctx context.Context, symbols []model.Symbol) ([]model.Reach, error) {
	return f.of(ctx, symbols, f.Reach.Reach)
}

// Quickly is Of for a question that is asked on every save. In a huge graph it may call a gap possibly reached.
func (f Finder) Quickly(ctx context.Context, symbols []model.Symbol) ([]model.Reach, error) {
	if f.View.Graph.IsHuge() {
		return f.of(ctx, symbols, f.Reach.QuickReach)
	}
	return f.Of(ctx, symbols)
}

type staticReach func(context.Context, *index.Graph, []index.Node) ([]model.Reach, error)

func (f Finder) of(ctx context.Context, symbols []model.Symbol, find staticReach) ([]model.Reach, error) {
	g := f.View.Graph
	static, err := find(ctx, g, g.NodesOf(symbols...))
	if err != nil {
		return nil, err
	}
	verdicts, err := f.Overlay.Verdicts(ctx, symbols)
	if err != nil {
		return nil, err
	}
	var reaches []model.Reach
	for _, of := range symbols {
		if _, ok := g.Node(of.File, of.ID); ok {
			reaches = append(reaches, f.Join(of, static[0], verdicts[of.ID]))
			static = static[1:]
		} else {
			reaches = append(reaches, model.ReachNone)
		}
	}
	return reaches, nil
}

// All is Of for most of the symbols: it makes one pass over the whole graph.
func (f Finder) All(ctx context.Context) (func(model.Symbol) model.Reach, error) {
	g := f.View.Graph
	static, err := f.Reach.All(ctx, g)
	if err != nil {
		return nil, err
	}
	var symbols []model.Symbol
	if !f.Overlay.IsEmpty() {
		for _, file := range g.Paths() {
			for _, n := range g.Nodes(file) {
				symbols = append(symbols, g.Symbol(n))
			}
		}
	}
	verdicts, err := f.Overlay.Verdicts(ctx, symbols)
	return func(of model.Symbol) model.Reach {
		if n, ok := g.Node(of.File, of.ID); ok {
			return f.Join(of, static(n), verdicts[of.ID])
		}
		return model.ReachNone
	}, err
}

// Join returns a function's reach, from what its source shows and what runs say. One that the settings call an entry
// point is run from outside, and is no gap.
func (f Finder) Join(of model.Symbol, static model.Reach, verdict evidence.Verdict) model.Reach {
	found := verdict.Correct(static)
	if found == model.ReachNone && f.View.Config.IsEntryPoint(of.File) {
		return model.ReachPossible
	}
	return found
}

// Explain is Of that also says in a few words, by id, why the reach of a function is only possible.
func (f Finder) Explain(ctx context.Context, symbols []model.Symbol) ([]model.Reach, map[string]string, error) {
	static := map[string]string{}
	reaches, err := f.of(ctx, symbols, func(ctx context.Context, g *index.Graph, nodes []index.Node) ([]model.Reach, error) {
		reaches, reasons, err := f.Reach.Explain(ctx, g, nodes)
		for i, reason := range reasons {
			static[g.Symbol(nodes[i]).ID] = reason
		}
		return reaches, err
	})
	reasons := map[string]string{}
	for i, found := range reaches {
		if found != model.ReachPossible {
			continue
		}
		of := symbols[i]
		reasons[of.ID] = static[of.ID]
		if reasons[of.ID] == "" && f.View.Config.IsEntryPoint(of.File) {
			reasons[of.ID] = "the settings call it an entry point"
		}
	}
	return reaches, reasons, err
}
