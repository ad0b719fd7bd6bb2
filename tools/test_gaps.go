package tools

import (
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
)

// TestGapsResult lists the functions that no test reaches: the changed ones, then those that depend on them.
type TestGapsResult struct {
	TestGaps []Symbol `json:"test_gaps"`
	Notes
}

// TestGaps joins the gaps of a change analysis to those of its blast radius.
func TestGaps(ctx context.Context, env Env, in BlastRadiusInput) (*TestGapsResult, error) {
	return answer(ctx, env, in, in.Limit, testGaps)
}

func testGaps(ctx context.Context, env Env, in BlastRadiusInput) (*TestGapsResult, error) {
	limit := in.Limit
	in.Limit = 0
	radius, err := BlastRadius(ctx, env, in)
	if err != nil {
		return nil, err
	}
	r := TestGapsResult{Notes: Notes{Warnings: radius.Warnings}}
	present := slices.DeleteFunc(slices.Clone(radius.Changed), func(c graph.Change) bool { return c.Change == removed })
	reach, err := reachOf(ctx, env.Snapshot, present, func(c graph.Change) graph.Symbol { return c.Symbol })
	if err != nil {
		return nil, err
	}
	sources := env.Sources()
	for _, c := range present {
		if sources.isGap(c.Symbol, reach[c.ID]) {
			r.TestGaps = append(r.TestGaps, symbol(c.Symbol))
		}
	}
	for _, gap := range radius.TestGaps {
		r.TestGaps = append(r.TestGaps, gap.Symbol)
	}
	err = markGaps(ctx, env.Snapshot, len(r.TestGaps), func(i int) *Symbol { return &r.TestGaps[i] })
	return limited(r, limit), err
}

func (r TestGapsResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "test_gaps", &r.TestGaps)
	c.end()
	return &r
}
