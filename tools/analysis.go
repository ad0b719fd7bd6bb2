package tools

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/knockon-lsp/knockon/graph"
)

// fullRisk is the number of changed and impacted functions that scores 1.
const fullRisk = 20

// ChangeAnalysis says how risky a change is, what it broke, what no test
// reaches, and what to read first.
func ChangeAnalysis(ctx context.Context, env Env, in ChangeAnalysisInput) (*ChangeAnalysisResult, error) {
	if err := env.check(in.Limit); err != nil {
		return nil, err
	}
	change, err := Select(ctx, env, Selection{Files: in.ChangedFiles, Base: in.Base})
	if err != nil {
		return nil, err
	}
	s := env.Snapshot
	r := ChangeAnalysisResult{Base: change.Base, Notes: Notes{Warnings: change.Warnings}}
	// The two long walks of the graph run side by side.
	var tests errgroup.Group
	tests.Go(func() (err error) {
		defer Recover(&err)
		r.Summary.AffectedTests = s.CountTests(change.Seeds)
		return nil
	})
	r.Summary.ImpactedFunctions, r.Summary.ImpactedFunctionFiles = s.CountImpact(change.Seeds)
	ranking, err := rank(ctx, s, change, r.Summary.ImpactedFunctions)
	if err := cmp.Or(err, tests.Wait()); err != nil {
		return nil, err
	}
	position := map[graph.Change]int{}
	for i, e := range ranking {
		position[e.Change] = i - len(ranking)
		r.ReviewPriorities = append(r.ReviewPriorities, Priority{ChangedSymbol: changedSymbol(e.Change), Score: e.score(), Reasons: e.reasons()})
		if e.isGap() {
			r.TestGaps = append(r.TestGaps, symbol(e.Symbol))
		}
	}
	for _, c := range slices.SortedStableFunc(slices.Values(change.Symbols), func(a, b graph.Change) int {
		return cmp.Or(falseFirst(a.InTest, b.InTest), position[a]-position[b], cmp.Compare(a.File, b.File), a.Line-b.Line)
	}) {
		r.Changed = append(r.Changed, changedSymbol(c))
		if isFunction(c.Symbol) {
			r.Summary.ChangedFunctions++
		}
	}
	for _, b := range slices.SortedStableFunc(slices.Values(change.Broken), func(a, b graph.Broken) int {
		return cmp.Or(falseFirst(a.From.InTest, b.From.InTest), cmp.Compare(a.Site.File, b.Site.File), a.Site.Line-b.Site.Line)
	}) {
		r.BrokenCallers = append(r.BrokenCallers, BrokenCaller{
			ID: b.From.ID, Name: b.From.Name, File: b.Site.File, Line: b.Site.Line, Target: b.Target, Reason: b.Reason, Site: b.Site,
		})
	}

	files := withoutMoved(s, change)
	r.Summary.ChangedFiles = len(files)
	r.RiskScore = min(1, float64(r.Summary.ChangedFunctions+r.Summary.ImpactedFunctions)/fullRisk)
	r.NotAnalysed = change.outsideGraph(s)
	r.Tier, r.ReadingPlan = plan(files, &r)
	return limited(r, in.Limit), nil
}

func changedSymbol(c graph.Change) ChangedSymbol {
	return ChangedSymbol{Symbol: symbol(c.Symbol), Change: c.Change, OldID: c.OldID}
}

// withoutMoved returns the changed files, counting a renamed one once.
func withoutMoved(s *graph.Snapshot, change *Change) []string {
	left, lost := map[string]bool{}, map[string]bool{}
	for _, c := range change.Symbols {
		if c.Change == moved {
			left[fileOf(c.OldID)] = true
		} else if c.Change == removed && c.Kind != graph.KindFile {
			lost[c.File] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(change.Files), func(file string) bool {
		return left[file] && !lost[file] && s.Symbols(file) == nil
	})
}

// tiers scale the reading to the number of changed files.
var tiers = []struct {
	name       string
	from, read int
	next       string // Always suggested.
}{
	{"T5", 51, 8, blastRadiusTool},
	{"T4", 26, 10, callersTool},
	{"T3", 11, 15, ""},
	{"T2", 4, 10, ""},
	{"T1", 0, 3, ""},
}

func plan(files []string, r *ChangeAnalysisResult) (string, ReadingPlan) {
	tier := tiers[0]
	for i := 1; len(files) < tier.from; i++ {
		tier = tiers[i]
	}
	// Changed is in order of priority. After its files come other code and
	// settings, and documentation last.
	rank := map[string]int{}
	for i, c := range slices.Backward(r.Changed) {
		rank[c.File] = i - len(r.Changed)
	}
	ranked := slices.SortedStableFunc(slices.Values(files), func(a, b string) int {
		return cmp.Or(rank[a]-rank[b], falseFirst(isProse(a), isProse(b)))
	})
	read := set(ranked[:min(len(ranked), tier.read)])
	if r.RiskScore > 0.5 {
		files = ranked
	}
	p := ReadingPlan{Read: []string{}, NextTools: []string{}}
	for _, file := range files {
		if read[file] {
			p.Read = append(p.Read, file)
		} else {
			p.Skim = append(p.Skim, file)
		}
	}
	if tier.next != "" {
		p.NextTools = append(p.NextTools, tier.next)
	} else if slices.ContainsFunc(r.Changed, func(c ChangedSymbol) bool { return c.Change == signature }) {
		p.NextTools = append(p.NextTools, callersTool)
	}
	return tier.name, p
}
