package reach

import (
	"cmp"
	"context"
	"errors"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// GlanceSlice is the number of vertices beyond which a Glance gives up. Tests lower it.
var GlanceSlice = 4000

// Glance is CountByRun for a graph too large to walk on every save. If much code leads to the function, its tests are
// Uncounted, and it is taken to be possibly reached unless a test is near.
func (c *Cache) Glance(ctx context.Context, g *index.Graph, n index.Node, recorded *evidence.Recorded) (Counts, error) {
	known := &c.byTopology.For(g).glances
	if counts, ok := known.Load(n); ok && recorded == nil {
		return counts.(Counts), nil
	}
	nodes := nodesToRun(g, model.Seeds{Changed: []model.Symbol{g.Symbol(n)}})
	var counts Counts
	switch s, err := c.solveTests(ctx, g, nodes, GlanceSlice); {
	case errors.Is(err, errTooLarge):
		counts = Counts{Reach: cmp.Or(c.easily(g, n), model.ReachPossible), Uncounted: true}
	case err != nil:
		return Counts{}, err
	default:
		counts = s.count(n, nodes, recorded)
		s.release()
	}
	if recorded == nil {
		known.Store(n, counts)
	}
	return counts, nil
}

// GlanceAtReach is Reach by way of Glance.
func (c *Cache) GlanceAtReach(ctx context.Context, g *index.Graph, nodes []index.Node) ([]model.Reach, error) {
	reaches := make([]model.Reach, len(nodes))
	for i, n := range nodes {
		counts, err := c.Glance(ctx, g, n, nil)
		if err != nil {
			return nil, err
		}
		reaches[i] = counts.Reach
	}
	return reaches, nil
}
