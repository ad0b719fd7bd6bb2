package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
)

// BlastRadius lists what depends on a change.
func BlastRadius(ctx context.Context, env Env, in BlastRadiusInput) (*BlastRadiusResult, error) {
	if err := env.check(in.Limit); err != nil {
		return nil, err
	}
	if in.Depth < 0 {
		return nil, fmt.Errorf("the depth is %d; give a positive number, or none", in.Depth)
	}
	change, err := Select(ctx, env, Selection{Files: in.ChangedFiles, Symbols: in.Symbols, Base: in.Base})
	if err != nil {
		return nil, err
	}
	impact := env.Snapshot.Impact(change.Seeds, in.Depth, in.Possible)
	r := BlastRadiusResult{ImpactedFiles: impact.Files, PossibleOmitted: impact.PossibleOmitted}
	r.Warnings = change.unfollowed(env.Snapshot, "the blast radius")
	reach := reachOf(env.Snapshot, impact.Symbols, func(i graph.Impacted) graph.Symbol { return i.Symbol })
	for _, s := range impact.Symbols {
		impacted := ImpactedSymbol{
			Symbol: symbol(s.Symbol), Depth: s.Depth, Via: s.Via, ViaLine: s.Site.Line, Confidence: confidence(s.Possible), Site: s.Site,
		}
		switch s.Kind {
		case graph.KindFile:
		case graph.KindTest:
			r.ImpactedTests = append(r.ImpactedTests, impacted)
		default:
			r.ImpactedFunctions = append(r.ImpactedFunctions, impacted)
			if isFunction(s.Symbol) && IsGap(s.Symbol, reach[s.ID]) {
				r.TestGaps = append(r.TestGaps, impacted)
			}
		}
	}
	slices.SortStableFunc(r.ImpactedFunctions, func(a, b ImpactedSymbol) int {
		return cmp.Or(a.Depth-b.Depth, falseFirst(a.InTest, b.InTest))
	})
	return limited(r, in.Limit), ctx.Err()
}

// AffectedTests lists the tests that a change can affect, and how to run them.
func AffectedTests(ctx context.Context, env Env, in AffectedTestsInput) (*AffectedTestsResult, error) {
	if err := env.check(in.Limit); err != nil {
		return nil, err
	}
	change, err := Select(ctx, env, Selection{Files: in.ChangedFiles, Symbols: in.Symbols, Base: in.Base})
	if err != nil {
		return nil, err
	}
	hits := slices.SortedStableFunc(slices.Values(env.Snapshot.Tests(change.Seeds)), func(a, b graph.TestHit) int {
		return cmp.Or(falseFirst(a.Possible, b.Possible), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	r := AffectedTestsResult{Commands: []Command{}}
	r.Warnings = change.unfollowed(env.Snapshot, "the selection")
	var tests []graph.Symbol
	for _, hit := range hits {
		tests = append(tests, hit.Symbol)
		r.Tests = append(r.Tests, Test{Symbol: symbol(hit.Symbol), Confidence: confidence(hit.Possible)})
	}
	for _, command := range env.Snapshot.TestCommands(tests) {
		r.Commands = append(r.Commands, Command{Dir: cmp.Or(command.Dir, "."), Argv: command.Argv})
	}
	return limited(r, in.Limit), ctx.Err()
}
