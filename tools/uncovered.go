package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
)

// UncoveredLines is a stretch of changed lines that no test ran, in the symbol ID.
type UncoveredLines struct {
	ID        string `json:"id"`
	File      string `json:"file"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
}

// Uncovered returns the stretches of a diff that no test ran, by file and line. It needs an Env with evidence.
func Uncovered(ctx context.Context, env Env, diff *graph.Diff) ([]UncoveredLines, error) {
	if env.Snapshot.CoverageReports() == nil || diff == nil {
		return nil, nil
	}
	lines, err := env.Workspace.ChangedLines(ctx, env.Snapshot, diff, diff.Symbols, false)
	return uncoveredIn(diff.Symbols, lines), err
}

func uncoveredIn(changes []graph.Change, lines []graph.ChangedLines) []UncoveredLines {
	uncovered := []UncoveredLines{}
	for i, found := range lines {
		for _, stretch := range found.Uncovered {
			uncovered = append(uncovered, UncoveredLines{changes[i].ID, changes[i].File, stretch[0], stretch[1]})
		}
	}
	slices.SortStableFunc(uncovered, func(a, b UncoveredLines) int { return cmp.Or(cmp.Compare(a.File, b.File), a.StartLine-b.StartLine) })
	return uncovered
}

// addLines adds the size of each change, and what runs have shown of it.
func (r *ChangeAnalysisResult) addLines(ctx context.Context, env Env, change *Change, whole bool) error {
	lines, err := env.Workspace.ChangedLines(ctx, env.Snapshot, change.diff, change.Symbols, whole)
	if err != nil {
		return err
	}
	sizes := map[[2]string]graph.ChangedLines{}
	measured, covered := 0, 0
	var unreported []string
	for i, c := range change.Symbols {
		sizes[[2]string{c.ID, c.Change}] = lines[i]
		measured, covered = measured+lines[i].Measured, covered+lines[i].Covered
		r.Summary.StaleLines += lines[i].Stale
		if lines[i].Unreported && c.HasBody {
			unreported = append(unreported, c.File)
		}
	}
	addSize := func(c *ChangedSymbol) {
		size := sizes[[2]string{c.ID, c.Change}]
		c.LinesAdded, c.LinesRemoved = size.Added, size.Removed
	}
	for i := range r.Changed {
		addSize(&r.Changed[i])
	}
	for i := range r.ReviewPriorities {
		addSize(&r.ReviewPriorities[i].ChangedSymbol)
	}
	if err := markGaps(ctx, env.Snapshot, len(r.TestGaps), func(i int) *Symbol { return &r.TestGaps[i] }); err != nil {
		return err
	}
	if env.Snapshot.CoverageReports() == nil {
		return nil
	}
	r.Uncovered = uncoveredIn(change.Symbols, lines)
	r.Summary.ChangedLines, r.Summary.CoveredLines = &measured, &covered
	if unreported != nil {
		r.warn(fmt.Sprintf("no coverage report has %s, so static reach stands in", some(distinct(unreported))))
	}
	stale, err := staleWarnings(ctx, env.Snapshot, change.Seeds.Changed)
	r.warn(stale...)
	return err
}

// CoveredShare returns the percentage of the changed lines that tests ran, if any line was measured.
func (s Summary) CoveredShare() (percent float64, measured bool) {
	if s.ChangedLines == nil || s.CoveredLines == nil || *s.ChangedLines == 0 {
		return 0, false
	}
	return 100 * float64(*s.CoveredLines) / float64(*s.ChangedLines), true
}
