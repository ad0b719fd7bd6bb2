package wiring

import (
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// This file works out what a request runs.

// A step is an edge without its start. Many tests send the same request, so its steps are worked out once.
type step struct {
	to       int32 // an index of Table.symbols
	kind     link.Kind
	possible bool
}

func (t *Table) appendSteps(steps []step, kind link.Kind, possible bool, targets ...Symbol) []step {
	for _, to := range targets {
		if to != (Symbol{}) {
			steps = append(steps, step{t.symbolIndex[to], kind, possible})
		}
	}
	return steps
}

func (t *Table) chainSteps(c Chain) []step {
	steps := t.appendSteps(nil, link.Implies, false, c.Middleware...)
	return t.appendSteps(steps, link.Runs, false, c.Runs...)
}

// requestSteps are what a request runs, each once.
type requestSteps struct {
	own   []step
	packs []packEntry
}

// A packEntry says that a request gets to a pack, and so runs all that the pack runs always. That is kept apart from the
// request's own steps, since it may be as large as the application: each route of Nest may run each of its modules.
type packEntry struct {
	pack     string
	possible bool
}

func (t *Table) stepsOf(r Request) *requestSteps {
	r.Site = Site{}
	if known, ok := t.steps.Load(r); ok {
		return known.(*requestSteps)
	}
	var found stepSet
	offers := t.keys[r.Via]
	if offers == nil && r.URL != "" {
		t.findSteps(r, &found)
	}
	for _, offer := range offers {
		next := t.stepsOf(Request{Method: r.Method, URL: offer.URL, FromTest: r.FromTest, Strict: true})
		found.add(next.own, false)
		found.enter(next.packs...)
	}
	steps := &requestSteps{slices.AppendSeq(make([]step, 0, found.own.Len()), found.own.Keys()), found.packs}
	t.steps.Store(r, steps)
	return steps
}

// A stepSet has each step and each pack once, in the order in which they first came.
type stepSet struct {
	own   hashmap.Set[step]
	packs []packEntry
}

// add adds some steps. With possible set, they are all guesses.
func (set *stepSet) add(steps []step, possible bool) {
	for _, s := range steps {
		s.possible = s.possible || possible
		set.own.Add(uint64(s.to), s)
	}
}

func (set *stepSet) enter(entries ...packEntry) {
	for _, entry := range entries {
		if !slices.Contains(set.packs, entry) {
			set.packs = append(set.packs, entry)
		}
	}
}

func (t *Table) findSteps(r Request, steps *stepSet) {
	matches := t.findRoutes(r)
	taken := map[Key]bool{}
	for _, found := range matches {
		possible := !found.sure || found.route.Guessed
		if r.IsLink {
			if !possible {
				steps.add(t.appendSteps(nil, link.Registers, false, found.route.Handler), false)
			}
			continue
		}
		own := t.stepsOfRoute(found.route)
		if !found.refused {
			steps.add(own.handler, possible)
		}
		steps.add(own.chain, possible)
		steps.enter(packEntry{found.route.Pack, possible})
		if taken[found.route.Also] { // Hundreds of routes may share a key that has thousands of offers.
			continue
		}
		taken[found.route.Also] = true
		for _, offer := range t.keys[found.route.Also] {
			steps.add(t.appendSteps(make([]step, 0, 1), link.Runs, true, offer.To), false)
		}
	}
	if len(matches) == 0 && r.FromTest && !r.IsLink { // It gets a 404, by way of whatever sees every request.
		for _, pack := range slices.Sorted(maps.Keys(t.always)) {
			steps.enter(packEntry{pack: pack})
		}
		for _, hook := range t.global {
			steps.add(t.chainSteps(hook.Chain), false)
		}
		for _, c := range t.outermost {
			steps.add(t.chainSteps(c), true)
		}
	}
}

// routeSteps are what a request runs that surely takes a route.
type routeSteps struct{ handler, chain []step }

// stepsOfRoute works them out once, since each computed URL may take any route.
func (t *Table) stepsOfRoute(r *FullRoute) *routeSteps {
	known, ok := t.indexes.routeSteps.Load(r)
	if !ok {
		known = &routeSteps{t.appendSteps(nil, link.Implies, false, r.Handler), t.chainSteps(r.Chain)}
		t.indexes.routeSteps.Store(r, known)
	}
	return known.(*routeSteps)
}
