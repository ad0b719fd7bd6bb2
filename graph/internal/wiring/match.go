package wiring

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Match returns the edges that a file's needs lead to, and its bundles.
func (t *Table) Match(needs Needs, bundling Bundling) ([]Edge, []*Bundle) {
	m := spareMatchers.Get().(*matcher)
	defer m.release()
	m.table, m.bundling, m.byKey, m.joined = t, bundling, map[uint64]*Bundle{}, map[facts.DeclID][]joining{}
	for _, r := range needs.Requests {
		m.addRequest(r)
	}
	for i, met := range t.meet(needs.Keys) {
		m.addNeed(needs.Keys[i], met)
	}
	return slices.Clone(m.links), m.bundles
}

// appendMet appends the steps to what meets a need.
func (t *Table) appendMet(steps []step, met meeting) []step {
	for _, offer := range met.offers {
		steps = t.appendSteps(steps, offer.Kind, offer.Possible || !met.sure, offer.To)
	}
	for _, offer := range met.guesses {
		steps = t.appendSteps(steps, offer.Kind, true, offer.To)
	}
	return steps
}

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

type matcher struct {
	table    *Table
	bundling Bundling
	steps    []step // of the need at hand
	links    []Edge
	seen     hashmap.Set[linkKey]
	bundles  []*Bundle
	byKey    map[uint64]*Bundle
	joined   map[facts.DeclID][]joining // by sender
}

var spareMatchers = sync.Pool{New: func() any { return new(matcher) }}

// release passes the matcher's memory on to the next file.
func (m *matcher) release() {
	clear(m.links)
	m.seen.Reset()
	*m = matcher{links: m.links[:0], seen: m.seen}
	spareMatchers.Put(m)
}

// A linkKey is the same for two links that say the same.
type linkKey struct {
	from, to, line, column int32
	manner                 int32 // the kind, the origin and the flags
}

func (k linkKey) hash() uint64 {
	return facts.Mix(uint64(k.from)<<32|uint64(k.to), uint64(k.line)<<40^uint64(k.column)<<24^uint64(k.manner))
}

func (m *matcher) add(at Site, origin link.Origin, steps []step) {
	for _, s := range steps {
		m.addEarlierBundled(at.From, s.to)
		m.addStep(at, origin, s)
	}
}

func (m *matcher) addStep(at Site, origin link.Origin, s step) {
	l := m.table.edge(at, origin, s)
	key := linkKey{from: int32(l.From), to: s.to, manner: int32(l.Kind)<<16 | int32(origin)<<8 | int32(l.Flags)}
	if l.Flags&link.Possible == 0 { // One site is enough for a guess.
		key.line, key.column = l.Pos.Line, l.Pos.Column
	}
	if m.seen.Add(key.hash(), key) {
		m.links = append(m.links, l)
	}
}

func (t *Table) edge(at Site, origin link.Origin, s step) Edge {
	e := Edge{To: &t.symbols[s.to], From: at.From, Kind: s.kind, Origin: origin}
	if at.Possible || s.possible {
		e.Flags = link.Possible | at.Flags
	}
	if link.Positioned.Has(s.kind) {
		e.Pos = at.Pos
	}
	return e
}

// stepsOf returns what a request runs, each step once.
func (t *Table) stepsOf(r Request) []step {
	r.Site = Site{}
	if known, ok := t.steps.Load(r); ok {
		return known.([]step)
	}
	var found stepSet
	offers := t.keys[r.Via]
	if offers == nil && r.URL != "" {
		t.findSteps(r, &found)
	}
	for _, offer := range offers {
		found.add(t.stepsOf(Request{Method: r.Method, URL: offer.URL, FromTest: r.FromTest, Strict: true}), false)
	}
	steps := slices.AppendSeq(make([]step, 0, found.Len()), found.Keys())
	t.steps.Store(r, steps)
	return steps
}

// A stepSet has each step once, in the order in which they first came.
type stepSet struct{ hashmap.Set[step] }

// add adds some steps. With possible set, they are all guesses.
func (set *stepSet) add(steps []step, possible bool) {
	for _, s := range steps {
		s.possible = s.possible || possible
		set.Add(uint64(s.to), s)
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
		if taken[found.route.Also] { // Hundreds of routes may share a key that has thousands of offers.
			continue
		}
		taken[found.route.Also] = true
		for _, offer := range t.keys[found.route.Also] {
			steps.add(t.appendSteps(make([]step, 0, 1), link.Runs, true, offer.To), false)
		}
	}
	if len(matches) == 0 && r.FromTest && !r.IsLink { // It gets a 404, by way of whatever sees every request.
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

// offersFor returns the offers that a key may mean, and whether it surely does.
func (t *Table) offersFor(k Key) (offers []Offer, sure bool) {
	sure = !strings.Contains(k.Name, facts.Hole)
	if sure && k.Channel != Files {
		return spelledAs(k.Name, t.keys[lookupKey(k)]), true
	}
	known, ok := t.indexes.spelled.Load(k)
	if !ok {
		pieces := strings.Split(k.Name, facts.Hole)
		if k.Channel == Files {
			pieces[0] = strings.TrimSuffix(path.Clean("/"+pieces[0]+"x"), "x")
		}
		known, _ = t.indexes.spelled.LoadOrStore(k, t.offersSpelled(k.Channel, pieces))
	}
	offers = known.([]Offer)
	return offers, sure && len(offers) == 1
}

// Spells reports whether a name is the pieces with any text between them.
func Spells(pieces []string, name string) bool {
	if len(pieces) == 1 {
		return name == pieces[0]
	}
	name, ok := strings.CutPrefix(name, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		var found bool
		_, name, found = strings.Cut(name, piece)
		ok = ok && found
	}
	return ok && strings.HasSuffix(name, pieces[len(pieces)-1])
}
