package tools

import (
	"cmp"
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

const (
	// walkBudget bounds the symbols that are visited to measure the impact of
	// changed symbols one by one. Those that rank highest without it go first, so
	// measuring only widens their lead over the rest.
	walkBudget = 250_000
	// spreadsDescribed bounds the symbols whose wide impact is walked again, to name its ends.
	spreadsDescribed = 20
)

// evidence is what ranks one changed symbol.
type evidence struct {
	graph.Change
	lines           graph.ChangedLines
	nature          nature
	generated       bool
	reach           graph.Reach // Of a function outside test code.
	reachReason     string
	gap             bool
	broken, suspect int
	breaksAPI       bool
	routes          []string // Those that it handles.
	opens           int      // How many routes its edit took a guard from.
	counts          UserCounts
	users, guessed  int // Outside test code.
	impacted, files int
	spread          *Spread
}

// A ranker orders the symbols of one change.
type ranker struct {
	*Change
	snapshot *graph.Snapshot
	sources  *Sources
	lines    []graph.ChangedLines // For each of Symbols.
	routes   []graph.Route        // All of the repository's.
	reach    explainedReach       // Of the changed functions.
}

// rank returns the changed functions, methods and classes, and whatever else breaks a use or opens a route, most in need of a
// reader first. Together they impact the given number of symbols.
func (r ranker) rank(ctx context.Context, impact int) ([]evidence, error) {
	ranking, err := r.gather(ctx)
	if err != nil {
		return nil, err
	}
	sortByScore(ranking)
	longestWalk := max(impact, len(ranking), 1) // The changed symbols may all impact each other.
	err = parallel.For(ctx, min(len(ranking), walkBudget/longestWalk), func(i int) (err error) {
		if e := &ranking[i]; e.users > 0 && !e.InTest && e.Change.Change != removed {
			e.impacted, e.files, err = r.snapshot.CountImpact(ctx, graph.Seeds{Changed: []graph.Symbol{e.Symbol}})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	sortByScore(ranking)
	err = parallel.For(ctx, min(len(ranking), spreadsDescribed), func(i int) error { return r.addSpread(ctx, &ranking[i]) })
	return ranking, cmp.Or(err, ctx.Err())
}

func (r ranker) addSpread(ctx context.Context, e *evidence) error {
	if e.impacted < WideImpact {
		return nil
	}
	impact, err := r.snapshot.SketchImpact(ctx, graph.Seeds{Changed: []graph.Symbol{e.Symbol}})
	if err != nil {
		return err
	}
	defer impact.Release()
	e.spread, err = spreadOf(ctx, r.snapshot, impact, r.routes)
	return err
}

// sortByScore puts test code late, and generated code last unless it breaks something.
func sortByScore(ranking []evidence) {
	slices.SortStableFunc(ranking, func(a, b evidence) int {
		return cmp.Or(falseFirst(a.generated && a.broken == 0, b.generated && b.broken == 0), falseFirst(a.InTest, b.InTest),
			cmp.Compare(b.score(), a.score()), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
}

func (r ranker) gather(ctx context.Context) ([]evidence, error) {
	broken, suspect := map[string]int{}, map[string]int{}
	for _, b := range r.Broken {
		broken[b.Target]++
	}
	for _, b := range r.Suspect {
		suspect[b.Target]++
	}
	breaksAPI, served, opens, judged := map[string]bool{}, map[string][]string{}, map[string]int{}, map[string]bool{}
	for _, b := range r.APIBreaks {
		breaksAPI[b.ID] = true
	}
	for _, route := range r.routes {
		served[route.Handler.ID] = append(served[route.Handler.ID], route.Method+" "+route.Path)
	}
	for _, route := range r.Routes {
		judged[route.Handler.ID] = true
	}
	for _, route := range r.opened {
		opens[route.At.ID]++
	}
	var ranking []evidence
	for i, c := range r.Symbols {
		e := evidence{Change: c, lines: r.lines[i], routes: served[c.ID], opens: opens[c.ID], breaksAPI: breaksAPI[c.ID] || breaksAPI[c.OldID]}
		for _, id := range distinct([]string{c.ID, c.OldID}) {
			e.broken, e.suspect = e.broken+broken[id], e.suspect+suspect[id]
		}
		breaks := c.Kind == graph.KindVariable && e.broken > 0 || e.opens > 0
		if c.Kind != graph.KindFunction && c.Kind != graph.KindMethod && c.Kind != graph.KindClass && !breaks {
			continue
		}
		e.generated = r.sources.Generated(c.File)
		if (c.Change == modified || c.Change == signature) && !c.InTest && !e.generated {
			e.nature = natureOf(e.lines.Diff, judged[c.ID])
		}
		if isPresentFunction(c) {
			e.reach, e.reachReason = r.reach.of[c.ID], r.reach.reasons[c.ID]
		}
		e.gap = r.sources.isGap(c.Symbol, e.reach)
		ranking = append(ranking, e)
	}
	return ranking, r.countUsers(ctx, ranking)
}

func isPresentFunction(c graph.Change) bool { return isFunction(c.Symbol) && c.Change != removed }

func (r ranker) countUsers(ctx context.Context, ranking []evidence) error {
	former := map[string][]graph.Edge{}
	for _, edge := range r.Seeds.Former {
		former[edge.To.ID] = append(former[edge.To.ID], edge)
	}
	symbols := make([]graph.Symbol, len(ranking))
	for i := range ranking {
		symbols[i] = ranking[i].Symbol
	}
	users, err := r.snapshot.UsersOf(ctx, symbols)
	for i := range ranking {
		e := &ranking[i]
		if e.Change.Change == removed {
			e.countFormerUsers(former[e.ID])
			continue
		}
		found := users[e.ID]
		e.counts = UserCounts{found.Callers, found.References, found.PossibleCallers}
		e.users, e.guessed = found.Dependents, found.PossibleDependents
		if e.Change.Change == signature {
			e.countFormerUsers(former[e.ID])
		}
	}
	return err
}

func (e *evidence) countFormerUsers(edges []graph.Edge) {
	more := usersOf(e.Symbol, edges).counts()
	e.counts = UserCounts{e.counts.Callers + more.Callers, e.counts.References + more.References, e.counts.Possible + more.Possible}
	certain := map[string]bool{}
	for _, edge := range edges {
		if edge.Kind != graph.Imports && !edge.From.InTest && edge.From.ID != e.ID {
			certain[edge.From.ID] = certain[edge.From.ID] || !edge.Possible
		}
	}
	for _, sure := range certain {
		if sure {
			e.users++
		} else {
			e.guessed++
		}
	}
}
