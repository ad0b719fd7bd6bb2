package navigate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// A role is one of the three lists in which a user may stand. One user may stand in several.
type role int

const (
	caller role = iota
	referrer
	possibleCaller
	roleCount
)

// A tally has a number for each role.
type tally [roleCount]int

// FirstUses returns the start of the lists that Incoming's edges make for many targets together, and their full lengths.
//
// A list has an entry for each pair of a user and a target. A thousand methods named save and a thousand calls of save on
// unknown receivers make a million. So the pairs are counted without being listed, and the edges are only those of the
// first limit pairs of each list: users outside tests first, then by file, line and id, then by the target's id.
func FirstUses(ctx context.Context, g *index.Graph, nodes []index.Node, limit int) (model.FirstUses, error) {
	shared := newUseSets(g)
	targets := make([]*target, len(nodes))
	var counter unionCounter
	var total tally
	for i, n := range nodes {
		if err := ctx.Err(); err != nil {
			return model.FirstUses{}, err
		}
		targets[i] = &target{g.Symbol(n), shared.of(n)}
		for r, count := range counter.count(targets[i].sets) {
			total[r] += count
		}
	}
	var list EdgeList
	for r := range roleCount {
		for _, p := range firstPairs(g, targets, r, limit) {
			for _, set := range p.target.sets {
				for _, u := range set.byUser[p.user] {
					list.addUse(g, u.in, u.Edge, p.target.Symbol, set.via)
				}
			}
		}
	}
	return model.FirstUses{Edges: list.Sorted(), Callers: total[caller], References: total[referrer], PossibleCallers: total[possibleCaller]}, ctx.Err()
}

// A target is a symbol with all its uses.
type target struct {
	model.Symbol
	sets []*useSet
}

// A pair is an entry of a list.
type pair struct {
	user   index.Node
	target *target
}

// firstPairs returns the first entries of one role's list.
func firstPairs(g *index.Graph, targets []*target, r role, limit int) []pair {
	targetsOf := map[*useSet][]*target{}
	for _, t := range targets {
		for _, set := range t.sets {
			targetsOf[set] = append(targetsOf[set], t)
		}
	}
	setsOf := map[index.Node][]*useSet{}
	for set := range targetsOf {
		for user := range set.byUser {
			if rolesOf(user, []*useSet{set})[r] > 0 {
				setsOf[user] = append(setsOf[user], set)
			}
		}
	}
	var pairs []pair
	for _, user := range inListOrder(g, slices.Collect(maps.Keys(setsOf))) {
		var used []*target
		for _, set := range setsOf[user] {
			used = append(used, targetsOf[set]...)
		}
		slices.SortFunc(used, func(a, b *target) int { return strings.Compare(a.ID, b.ID) })
		for _, t := range slices.Compact(used) {
			if rolesOf(user, t.sets)[r] > 0 {
				pairs = append(pairs, pair{user, t})
			}
			if len(pairs) == limit {
				return pairs
			}
		}
	}
	return pairs
}

func inListOrder(g *index.Graph, users []index.Node) []index.Node {
	symbols := make(map[index.Node]*model.Symbol, len(users))
	for _, user := range users {
		symbols[user] = new(g.Symbol(user))
	}
	slices.SortFunc(users, func(x, y index.Node) int {
		a, b := symbols[x], symbols[y]
		switch {
		case a.InTest == b.InTest:
			return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
		case a.InTest:
			return 1
		}
		return -1
	})
	return users
}

// rolesOf has a 1 for each list in which some sets of uses put a user. As in EdgeList.Sorted, a guess does not count
// where a fact says the same.
func rolesOf(user index.Node, sets []*useSet) (roles tally) {
	type statement struct {
		site model.Site
		kind link.Kind
	}
	certain := map[statement]bool{}
	for _, set := range sets {
		for _, u := range set.byUser[user] {
			said := statement{u.site, u.Kind}
			certain[said] = certain[said] || !u.Possible()
		}
	}
	for said, isFact := range certain {
		switch kind := edgeKinds[said.kind]; {
		case isFact && kind == model.Calls:
			roles[caller] = 1
		case isFact:
			roles[referrer] = 1
		case kind != model.Inherits:
			roles[possibleCaller] = 1
		}
	}
	return roles
}

// A unionCounter counts the users in some sets together. It remembers the count after each set, so the methods of one name
// pay once for the large set of guesses that they share, and then each for its own few callers.
type unionCounter struct {
	users tally
	next  map[*useSet]*unionCounter // the counters for one more set
}

// count takes the largest sets first, as those are the ones that are worth remembering.
func (c *unionCounter) count(sets []*useSet) tally {
	sets = slices.Clone(sets)
	slices.SortStableFunc(sets, func(a, b *useSet) int { return len(b.byUser) - len(a.byUser) })
	for i, set := range sets {
		if c.next == nil {
			c.next = map[*useSet]*unionCounter{}
		}
		if c.next[set] == nil {
			c.next[set] = &unionCounter{users: withLast(c.users, sets[:i+1])}
		}
		c = c.next[set]
	}
	return c.users
}

// withLast returns the count for some sets, given that for all but the last.
func withLast(users tally, sets []*useSet) tally {
	last := len(sets) - 1
	for user := range sets[last].byUser {
		before, after := rolesOf(user, sets[:last]), rolesOf(user, sets)
		for r := range users {
			users[r] += after[r] - before[r]
		}
	}
	return users
}
