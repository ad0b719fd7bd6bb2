package tools

import (
	"encoding/json"
	"maps"
	"slices"
	"sort"
)

// Fit returns a tool's result with its lists cut just enough for its JSON to
// take at most size bytes. Each list keeps its most important entries.
func Fit(result any, size int) any {
	r, ok := result.(interface{ cut(cutter) any })
	fits := func(result any) bool {
		text, err := json.Marshal(result)
		return err == nil && len(text) <= size
	}
	if !ok || fits(result) {
		return result
	}
	const smallestEntry = 8
	limit := sort.Search(size/smallestEntry, func(n int) bool { return !fits(r.cut(cutter{limit: n + 1, size: size})) })
	return r.cut(cutter{limit: max(limit, 1), size: size})
}

// cutter shortens the lists of a copy of a result, and notes what it did.
type cutter struct {
	limit int // 0 is none.
	size  int // Bytes for the whole answer. 0 is any number.
	notes *Notes
}

func (c *cutter) begin(notes *Notes) {
	c.notes = notes
	if notes.Totals = maps.Clone(notes.Totals); notes.Totals == nil {
		notes.Totals = map[string]int{}
	}
}

func (c *cutter) end() {
	if !c.notes.Truncated {
		c.notes.Totals = nil
	}
}

func shorten[T any](c *cutter, name string, list *[]T) {
	c.notes.Totals[name] = max(c.notes.Totals[name], len(*list))
	if *list == nil {
		*list = []T{}
	}
	if c.limit > 0 && len(*list) > c.limit {
		*list, c.notes.Truncated = (*list)[:c.limit:c.limit], true
	}
}

func (r ChangeAnalysisResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "broken_callers", &r.BrokenCallers)
	shorten(&c, "review_priorities", &r.ReviewPriorities)
	shorten(&c, "test_gaps", &r.TestGaps)
	shorten(&c, "changed", &r.Changed)
	shorten(&c, "not_analysed", &r.NotAnalysed)
	shorten(&c, "skim", &r.ReadingPlan.Skim)
	c.end()
	return &r
}

func (r BlastRadiusResult) cut(c cutter) any {
	c.begin(&r.Notes)
	if c.limit > 0 && len(r.ImpactedFiles) > c.limit {
		r.ImpactedFiles = r.nearestFilesFirst()
	}
	shorten(&c, "impacted_files", &r.ImpactedFiles)
	r.ImpactedFiles = slices.Clone(r.ImpactedFiles)
	slices.Sort(r.ImpactedFiles)
	shorten(&c, "impacted_functions", &r.ImpactedFunctions)
	shorten(&c, "impacted_tests", &r.ImpactedTests)
	shorten(&c, "test_gaps", &r.TestGaps)
	c.end()
	return &r
}

func (r BlastRadiusResult) nearestFilesFirst() []string {
	rank := map[string]int{}
	symbols := slices.Concat(r.ImpactedFunctions, r.ImpactedTests)
	for i, s := range slices.Backward(symbols) {
		rank[s.File] = i - len(symbols)
	}
	return slices.SortedStableFunc(slices.Values(r.ImpactedFiles), func(a, b string) int { return rank[a] - rank[b] })
}

func (r CallersResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "targets", &r.Targets)
	shorten(&c, "callers", &r.Callers)
	shorten(&c, "possible_callers", &r.PossibleCallers)
	shorten(&c, "references", &r.References)
	c.end()
	return &r
}

func (r DependentsResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "dependents", &r.Dependents)
	c.end()
	return &r
}

func (r AffectedTestsResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "tests", &r.Tests)
	// Some of the commands would pass for all of them, so it is all or none.
	r.Totals["commands"] = max(r.Totals["commands"], len(r.Commands))
	if text, _ := json.Marshal(r.Commands); c.size > 0 && len(text) > c.size*2/3 {
		r.Commands, r.Truncated = []Command{}, true
		r.Warnings = append(slices.Clip(r.Warnings), "the commands are too long to show; `knockon tests --run` runs them")
	}
	c.end()
	return &r
}

// limited applies an input's limit to a result.
func limited[R interface{ cut(cutter) any }](result R, limit int) *R {
	return result.cut(cutter{limit: limit}).(*R)
}
