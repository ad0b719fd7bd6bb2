package tools

import (
	"cmp"
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// ChangeAnalysisInput chooses the change to analyse.
type ChangeAnalysisInput struct {
	ChangedFiles []string `json:"changed_files,omitempty" jsonschema:"Alone: treat every symbol in these files as changed. With base: narrow the diff to them. Leave out to use the whole diff."`
	Base         string   `json:"base,omitempty" jsonschema:"Git revision to compare with. Default: where this branch left the default branch."`
	Limit        int      `json:"limit,omitempty" jsonschema:"Most entries in each list."`
	StagedInput
	*EvidenceInput
}

// ChangeAnalysisResult says how risky a change is and what to read first.
type ChangeAnalysisResult struct {
	Headline         string            `json:"headline" jsonschema:"What needs attention, in one line."`
	Attention        string            `json:"attention" jsonschema:"broken, needed or none."`
	RiskScore        float64           `json:"risk_score" jsonschema:"min(1, n/20), n being the changed and impacted non-test functions."`
	Tier             string            `json:"tier"`
	Base             *Base             `json:"base,omitempty"`
	Summary          Summary           `json:"summary"`
	ReadingPlan      ReadingPlan       `json:"reading_plan"`
	BrokenCallers    []BrokenCaller    `json:"broken_callers"`
	SuspectCallers   []BrokenCaller    `json:"suspect_callers" jsonschema:"Uses that probably fail. Confirm each in the code."`
	APIBreaks        []APIBreak        `json:"api_breaks" jsonschema:"Public names of a published package that were removed or changed incompatibly."`
	Unparsed         []Unparsed        `json:"unparsed,omitempty" jsonschema:"Files that the change left with a syntax error, or with syntax that the parser does not know."`
	Orphaned         []Orphan          `json:"orphaned" jsonschema:"Symbols whose last use outside tests the change removed."`
	ReviewPriorities []Priority        `json:"review_priorities"`
	TestGaps         []Symbol          `json:"test_gaps"`
	Uncovered        []UncoveredLines  `json:"uncovered,omitzero" jsonschema:"With a coverage report: the changed lines that no test ran."`
	Unchecked        []Mutant          `json:"unchecked" jsonschema:"Faults in changed functions that no test noticed when knockon mutate was run."`
	Changed          []ChangedSymbol   `json:"changed"`
	Routes           []ChangedRoute    `json:"routes" jsonschema:"The routes that the change adds, removes or reaches."`
	NotAnalysed      []string          `json:"not_analysed" jsonschema:"Changed files that are not in the graph. The risk says nothing about them."`
	Levels           map[string]string `json:"levels,omitempty" jsonschema:"The kinds of finding that the settings make an error or a warning, or turn off."`
	Notes
}

// ChangedSymbol is a symbol that differs from the base. A removed one has the
// position that it had there.
type ChangedSymbol struct {
	Symbol
	Change string `json:"change"`
	OldID  string `json:"old_id,omitempty"`
	// LinesAdded and LinesRemoved count its own lines, without those of the symbols in it.
	LinesAdded   int `json:"lines_added"`
	LinesRemoved int `json:"lines_removed"`
	// OldSignature and Signature are what stands before the body, after a change of signature.
	OldSignature string `json:"old_signature,omitempty"`
	Signature    string `json:"signature,omitempty"`

	Edit *Edit `json:"-"`
}

// Priority is a changed symbol with the evidence that ranks it.
type Priority struct {
	ChangedSymbol
	Score       float64     `json:"score"`
	Reasons     []string    `json:"reasons"`
	Reach       graph.Reach `json:"reach,omitempty"`
	ReachReason string      `json:"reach_reason,omitempty"`
	Spread      *Spread     `json:"spread,omitempty" jsonschema:"For a wide impact: its nearest users and entry points."`
}

// ReadingPlan divides the changed files into those to read and those to skim.
type ReadingPlan struct {
	Read      []string `json:"read"`
	Skim      []string `json:"skim"`
	NextTools []string `json:"next_tools"`
}

// Summary counts a change and what it reaches. Functions are the functions
// and methods outside test code.
type Summary struct {
	ChangedFiles     int `json:"changed_files"`
	ChangedFunctions int `json:"changed_functions"`
	// ChangedOthers are classes, variables and top-level code. With the functions and ChangedInTests they make up Changed.
	ChangedOthers         int     `json:"changed_others"`
	ChangedInTests        int     `json:"changed_in_tests"`
	ImpactedFunctions     int     `json:"impacted_functions"`
	ImpactedFunctionFiles int     `json:"impacted_function_files"`
	AffectedTests         int     `json:"affected_tests"`
	OpenedRoutes          int     `json:"opened_routes,omitempty" jsonschema:"Routes that lost a guard."`
	Ignored               int     `json:"ignored,omitempty" jsonschema:"Findings that knockon:ignore comments silence."`
	Spread                *Spread `json:"spread,omitempty" jsonschema:"For a wide impact: its nearest users and entry points."`
	// ChangedLines are those that a coverage report measures, and CoveredLines those of them that ran. Both are nil without a report.
	ChangedLines    *int `json:"changed_lines,omitempty"`
	CoveredLines    *int `json:"covered_lines,omitempty"`
	StaleLines      int  `json:"stale_lines,omitempty" jsonschema:"Further changed lines, for which the coverage reports are stale or partial."`
	UnreportedLines int  `json:"unreported_lines,omitempty" jsonschema:"Further changed lines, which no coverage report has though their language is measured."`
}

// fullRisk is the number of changed and impacted functions that scores 1.
const fullRisk = 20

// ChangeAnalysis says how risky a change is, what it broke, what no test
// reaches, and what to read first.
func ChangeAnalysis(ctx context.Context, env Env, in ChangeAnalysisInput) (*ChangeAnalysisResult, error) {
	return answer(ctx, env, in, in.Limit, changeAnalysis)
}

func changeAnalysis(ctx context.Context, env Env, in ChangeAnalysisInput) (*ChangeAnalysisResult, error) {
	change, err := describeChange(ctx, env, ChangeInput{Files: in.ChangedFiles, Base: in.Base})
	if err != nil {
		return nil, err
	}
	s := env.Snapshot
	r := ChangeAnalysisResult{Base: change.Base, Levels: levelsOf(s)}
	sources := env.Sources()
	change.dropSwitchedOff(sources)
	r.Summary.Ignored = change.dropIgnored(sources)
	lines, err := s.ChangedLines(ctx, change.diff, change.Symbols, len(in.ChangedFiles) > 0 && in.Base == "")
	if err != nil {
		return nil, err
	}
	r.Summary.Ignored += sources.dropUncovered(change.Symbols, lines)
	r.Summary.Ignored += change.locateLostGuards(sources, lines)
	r.Summary.OpenedRoutes = len(change.opened)
	var ranking []evidence
	// The long walks of the graph run in two rows. In each, a later walk takes over the memory of an earlier one.
	err = parallel.Do(func() (err error) {
		r.Summary.AffectedTests, err = countTests(ctx, s, change.Seeds)
		return err
	}, func() (err error) {
		r.Warnings = slices.Concat(change.hiddenUses(ctx, env), change.Warnings)
		ranking, err = r.addImpact(ctx, ranker{Change: change, snapshot: s, sources: sources, lines: lines, routes: s.Routes()})
		return err
	})
	if err != nil {
		return nil, err
	}
	r.addChanged(change.Symbols, lines, ranking, sources)
	r.addBreaks(change)
	if err := r.addCoverage(ctx, env, change, lines); err != nil {
		return nil, err
	}
	if err := r.addUnchecked(ctx, sources, change); err != nil {
		return nil, err
	}
	files := withoutMoved(s, change)
	r.Summary.ChangedFiles = len(files)
	r.RiskScore = min(1, float64(r.Summary.ChangedFunctions+r.Summary.ImpactedFunctions)/fullRisk)
	r.NotAnalysed = change.outsideGraph(s)
	r.Tier, r.ReadingPlan = plan(files, &r)
	r.warn(sources.misspelt...)
	checksLost := 0
	for _, e := range ranking {
		if e.nature.losesCheck && e.opens == 0 {
			checksLost++
		}
	}
	r.addHeadline(checksLost)
	return limited(r, in.Limit), nil
}

// addImpact fills in what the change reaches, and returns the ranking of its symbols.
func (r *ChangeAnalysisResult) addImpact(ctx context.Context, of ranker) ([]evidence, error) {
	impact, err := of.snapshot.SketchImpact(ctx, of.Seeds)
	if err != nil {
		return nil, err
	}
	defer impact.Release()
	size := impact.Size()
	r.Summary.ImpactedFunctions, r.Summary.ImpactedFunctionFiles = size.Functions, size.Files
	if size.Functions >= WideImpact {
		r.Summary.Spread, err = spreadOf(ctx, of.snapshot, impact, of.routes)
	}
	if err != nil {
		return nil, err
	}
	touched := findTouchedRoutes(of.Change, impact, of.routes)
	var asked []graph.Symbol // Much the same code leads to the handlers and to the changed functions, so one walk serves both.
	for _, route := range touched {
		asked = append(asked, route.Handler)
	}
	for _, c := range of.Symbols {
		if isPresentFunction(c) {
			asked = append(asked, c.Symbol)
		}
	}
	if of.reach, err = explainReach(ctx, of.snapshot, asked); err != nil {
		return nil, err
	}
	r.Routes = describeTouched(touched, of.reach)
	return of.rank(ctx, size.Functions)
}

// addChanged fills in the changed symbols in the order to read them, the priorities, and the gaps.
func (r *ChangeAnalysisResult) addChanged(changes []graph.Change, lines []graph.ChangedLines, ranking []evidence, sources *Sources) {
	described, position := map[graph.Change]ChangedSymbol{}, map[graph.Change]int{}
	for i, c := range changes {
		described[c] = ChangedSymbol{
			Symbol: symbol(c.Symbol), Change: c.Change, OldID: c.OldID, OldSignature: c.OldSignature, Signature: c.Signature,
			LinesAdded: lines[i].Added, LinesRemoved: lines[i].Removed, Edit: &Edit{lines[i].Diff, sources.Generated(c.File), c.StartLine, c.EndLine},
		}
	}
	for i, e := range ranking {
		position[e.Change] = i - len(ranking)
		r.ReviewPriorities = append(r.ReviewPriorities, Priority{
			ChangedSymbol: described[e.Change], Score: e.score(), Reasons: e.reasons(), Reach: e.reach, ReachReason: e.reachReason, Spread: e.spread,
		})
		if e.gap {
			r.TestGaps = append(r.TestGaps, symbol(e.Symbol))
		} else if IsGap(e.Symbol, e.reach) && !e.generated && !sources.isOff(CodeTestGap) {
			r.Summary.Ignored++
		}
	}
	for _, c := range slices.SortedStableFunc(slices.Values(changes), func(a, b graph.Change) int {
		return cmp.Or(falseFirst(sources.Generated(a.File), sources.Generated(b.File)), falseFirst(a.InTest, b.InTest),
			position[a]-position[b], cmp.Compare(a.File, b.File), a.Line-b.Line)
	}) {
		r.Changed = append(r.Changed, described[c])
		switch {
		case isFunction(c.Symbol):
			r.Summary.ChangedFunctions++
		case c.InTest:
			r.Summary.ChangedInTests++
		default:
			r.Summary.ChangedOthers++
		}
	}
}

// withoutMoved returns the changed files, counting a renamed one once.
func withoutMoved(s *graph.Snapshot, change *Change) []string {
	left, lost := map[string]bool{}, map[string]bool{}
	for _, c := range change.Symbols {
		if c.OldID != "" && graph.FileOf(c.OldID) != c.File {
			left[graph.FileOf(c.OldID)] = true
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
		return cmp.Or(rank[a]-rank[b], falseFirst(graph.IsProse(a), graph.IsProse(b)))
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

func (r ChangeAnalysisResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "broken_callers", &r.BrokenCallers)
	shorten(&c, "suspect_callers", &r.SuspectCallers)
	shorten(&c, "api_breaks", &r.APIBreaks)
	if r.Unparsed != nil {
		shorten(&c, "unparsed", &r.Unparsed)
	}
	shorten(&c, "orphaned", &r.Orphaned)
	shorten(&c, "review_priorities", &r.ReviewPriorities)
	shorten(&c, "test_gaps", &r.TestGaps)
	if r.Uncovered != nil {
		shorten(&c, "uncovered", &r.Uncovered)
	}
	shorten(&c, "unchecked", &r.Unchecked)
	shorten(&c, "changed", &r.Changed)
	shorten(&c, "routes", &r.Routes)
	shorten(&c, "not_analysed", &r.NotAnalysed)
	shorten(&c, "skim", &r.ReadingPlan.Skim)
	c.end()
	return &r
}
