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
	*m = matcher{steps: m.steps, links: m.links[:0], seen: m.seen}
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
