package navigate

import (
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/dispatch"
)

// Path returns the uses on a shortest way from any of some symbols to any of some others, or nil if there is none. It takes
// guesses only if no way is certain. The two sets must have no symbol in common.
func Path(ctx context.Context, g *index.Graph, from, to []index.Node) ([]model.Edge, error) {
	f := pathFinder{graph: g, isStart: map[string]bool{}}
	for _, n := range from {
		start := g.Symbol(n)
		f.isStart[start.ID] = true
		f.throughTests = f.throughTests || start.InTest
	}
	if way, err := f.search(ctx, to); way != nil || err != nil {
		return way, err
	}
	f.takesGuesses = true
	return f.search(ctx, to)
}

// A pathFinder walks back from the end, breadth first, since Incoming knows which calls may run an override.
type pathFinder struct {
	graph        *index.Graph
	isStart      map[string]bool // By id.
	throughTests bool            // Unless a way starts in test code, it may not pass through any, such as a mock.
	takesGuesses bool
}

func (f pathFinder) search(ctx context.Context, ends []index.Node) ([]model.Edge, error) {
	onward := map[string]*model.Edge{} // By id, the use that leads one step nearer the end. An end has nil.
	for _, n := range ends {
		onward[f.graph.Symbol(n).ID] = nil
	}
	for level := ends; len(level) > 0; {
		uses, err := f.usesOf(ctx, level, onward)
		if err != nil {
			return nil, err
		}
		level = nil
		for _, use := range uses {
			if _, seen := onward[use.From.ID]; seen {
				continue
			}
			onward[use.From.ID] = &use
			if f.isStart[use.From.ID] {
				return follow(onward, use.From.ID), nil
			}
			level = append(level, f.graph.NodesOf(use.From)...)
		}
	}
	return nil, nil
}

// usesOf returns the uses of some symbols by others that have not been seen. Certain calls come first, so that of two
// equally short ways the plainer is found.
func (f pathFinder) usesOf(ctx context.Context, nodes []index.Node, seen map[string]*model.Edge) ([]model.Edge, error) {
	var calls, others []model.Edge
	for _, n := range nodes {
		uses, err := f.stepsTo(ctx, n, seen)
		if err != nil {
			return nil, err
		}
		for _, use := range uses {
			switch {
			case use.From.InTest && !f.throughTests:
			case use.Kind == model.Calls && !use.Possible:
				calls = append(calls, use)
			default:
				others = append(others, use)
			}
		}
		others = append(others, f.fromBases(n)...)
	}
	return slices.Concat(calls, others), nil
}

// stepsTo is usesOf for one symbol. The call in `limit = load()` is a step from the file, which makes it, and also from
// limit, whose users depend on it.
func (f pathFinder) stepsTo(ctx context.Context, n index.Node, seen map[string]*model.Edge) ([]model.Edge, error) {
	var list EdgeList
	g, to := f.graph, f.graph.Symbol(n)
	err := eachUse(ctx, g, n, func(in index.FileID, e index.Edge, via string) {
		if e.Kind == link.Overrides || e.Possible() && !f.takesGuesses {
			return
		}
		owner := g.Shown(index.Node{File: in, Decl: e.From})
		for _, from := range slices.Compact([]index.Node{user(g, owner, e.Kind), owner}) {
			if _, isSeen := seen[g.At(from.File).SymbolID(from.Decl)]; !isSeen {
				list.addUseBy(g, from, in, e, to, via)
			}
		}
	})
	return list.Sorted(), err
}

// fromBases returns the steps to a method from the starts that it overrides. A way from Shape.area may go on in Circle.area.
func (f pathFinder) fromBases(method index.Node) []model.Edge {
	var steps []model.Edge
	for _, n := range dispatch.Bases(f.graph, method) {
		if base := f.graph.Symbol(n); f.isStart[base.ID] {
			site := model.Site{File: base.File, Line: base.Line}
			steps = append(steps, model.Edge{Kind: model.Overrides, From: base, To: f.graph.Symbol(method), Site: site})
		}
	}
	return steps
}

func follow(onward map[string]*model.Edge, start string) []model.Edge {
	var way []model.Edge
	for use := onward[start]; use != nil; use = onward[use.To.ID] {
		way = append(way, *use)
	}
	return way
}
