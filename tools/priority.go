package tools

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph"
)

// walkBudget bounds the symbols that are visited to measure the impact of
// changed symbols one by one. Those that rank highest without it go first, so
// measuring only widens their lead over the rest.
const walkBudget = 250_000

// evidence is what ranks one changed symbol.
type evidence struct {
	graph.Change
	reach           graph.Reach // Of a function outside test code.
	reachReason     string
	broken          int
	users, guessed  int // Outside test code.
	impacted, files int
}

// rank returns the changed functions, methods and classes, and the variables that break a use, most in need of a
// reader first. Together they impact the given number of symbols.
func rank(ctx context.Context, s *graph.Snapshot, change *Change, impact int) ([]evidence, error) {
	broken, former := map[string]int{}, map[string][]graph.Edge{}
	for _, b := range change.Broken {
		broken[b.Target]++
	}
	for _, edge := range change.Seeds.Former {
		former[edge.To.ID] = append(former[edge.To.ID], edge)
	}
	reach, err := reachOf(ctx, s, change.Symbols, func(c graph.Change) graph.Symbol { return c.Symbol })
	if err != nil {
		return nil, err
	}
	var ranking []evidence
	for _, c := range change.Symbols {
		breaks := c.Kind == graph.KindVariable && broken[c.ID]+broken[c.OldID] > 0
		if c.Kind != graph.KindFunction && c.Kind != graph.KindMethod && c.Kind != graph.KindClass && !breaks {
			continue
		}
		e := evidence{Change: c, broken: broken[c.ID]}
		if c.OldID != c.ID {
			e.broken += broken[c.OldID]
		}
		if c.Change == removed {
			e.countUsers(former[c.ID])
		} else {
			uses, err := s.IncomingContext(ctx, c.Symbol)
			if err != nil {
				return nil, err
			}
			e.countUsers(uses)
			e.reach = reach[c.ID]
		}
		ranking = append(ranking, e)
	}
	if err := addReachReasons(ctx, s, ranking); err != nil {
		return nil, err
	}
	byScore := func(a, b evidence) int {
		return cmp.Or(falseFirst(a.InTest, b.InTest), cmp.Compare(b.score(), a.score()), cmp.Compare(a.File, b.File), a.Line-b.Line)
	}
	slices.SortStableFunc(ranking, byScore)
	for i := range ranking[:min(len(ranking), walkBudget/max(impact, 1))] {
		e := &ranking[i]
		if e.users == 0 || e.InTest || e.Change.Change == removed {
			continue
		}
		e.impacted, e.files, err = s.CountImpactContext(ctx, graph.Seeds{Changed: []graph.Symbol{e.Symbol}})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(ranking, byScore)
	return ranking, ctx.Err()
}

func addReachReasons(ctx context.Context, s *graph.Snapshot, ranking []evidence) error {
	var possible []graph.Symbol
	for _, e := range ranking {
		if e.reach == graph.ReachPossible {
			possible = append(possible, e.Symbol)
		}
	}
	reasons, err := s.ReachReasons(ctx, possible)
	for i := range ranking {
		ranking[i].reachReason = reasons[ranking[i].ID]
	}
	return err
}

func (e *evidence) countUsers(edges []graph.Edge) {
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

func (e evidence) isGap() bool { return IsGap(e.Symbol, e.reach) }

// score weighs the evidence. Certain breakage outweighs all else. Counts enter
// by their logarithm, since the hundredth caller adds less than the second.
func (e evidence) score() float64 {
	doublings := func(n int) float64 { return math.Log2(1 + float64(n)) }
	score := 3*doublings(e.users) + doublings(e.guessed) + 2*doublings(e.impacted)
	size := doublings(e.EndLine - e.StartLine)
	switch e.Change.Change {
	case signature:
		score += 14 + 2*size
	case modified:
		score += 8 + 2*size
	case added:
		score += 4 + 2*size
	case removed:
		score += 6
	case renamed, moved:
		score = 2 + score/3 // The code itself is as it was.
	}
	if e.Kind == graph.KindClass {
		score /= 2 // Its changed methods are listed too, and every mention is a use.
	}
	switch {
	case e.Change.Change == renamed || e.Change.Change == moved:
	case e.isGap():
		score += 12
	case e.reach == graph.ReachPossible:
		score += 5
	case e.reach == graph.ReachIndirect:
		score += 2
	}
	if e.InTest {
		score /= 10
	}
	if e.broken > 0 {
		score += 100 + doublings(e.broken)
	}
	return math.Round(10*score) / 10
}

// reasons puts the evidence in words, strongest first.
func (e evidence) reasons() []string {
	var reasons []string
	say := func(when bool, format string, args ...any) {
		if when {
			reasons = append(reasons, fmt.Sprintf(format, args...))
		}
	}
	user := "caller"
	if e.Kind == graph.KindClass || e.Kind == graph.KindVariable {
		user = "user"
	}
	say(e.broken > 0, "breaks %s", Count(e.broken, "use"))
	switch e.Change.Change {
	case signature:
		say(true, "signature changed")
	case renamed:
		say(true, "renamed from %s", strings.TrimPrefix(e.OldID, e.File+"::"))
	case moved:
		say(true, "moved from %s", fileOf(e.OldID))
	default:
		say(true, "%s", e.Change.Change)
	}
	if e.InTest {
		return append(reasons, "test code")
	}
	say(e.isGap(), "no test reaches it")
	say(e.users > 0, "%s", Count(e.users, user))
	say(e.users == 0 && e.guessed > 0, "%s", Count(e.guessed, "possible "+user))
	say(e.users+e.guessed+e.broken == 0, "no %ss outside tests", user)
	say(e.impacted > e.users, "impacts %s in %s", Count(e.impacted, "function"), Count(e.files, "file"))
	say(e.reach == graph.ReachPossible, "tests may not reach it")
	say(e.reach == graph.ReachIndirect, "tested only indirectly")
	const long = 50
	lines := e.EndLine - e.StartLine + 1
	say(lines >= long && e.Kind != graph.KindClass, "%d lines long", lines)
	return reasons
}
