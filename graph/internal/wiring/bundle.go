package wiring

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A Bundle is the many edges that one need leads to, with the places in one file that have them all. For example, 100 tests
// that request a computed URL may each reach any of 500 routes. That is 100 senders and 500 edges, and not 50,000 edges.
// So it is when each of those tests starts an application of 500 services.
type Bundle struct {
	// Key is the same for the bundles of any two files if they have the same edges, and senders that a walk treats alike:
	// of one family of languages, and all in tests or none. See also isAlikeForAllSenders.
	Key uint64
	// Senders is empty if the bundle is not shared. See Bundling.
	Senders []Sender
	// Pairs is the number of its edges times that of the needs which lead to them.
	Pairs int

	table  *Table
	first  Site
	origin link.Origin
	need   *wideNeed
}

// A Sender is a declaration, with the first place where it has the edges of a bundle.
type Sender struct {
	From facts.DeclID
	Pos  facts.Pos
	// Rank is the number of bundles that the declaration joined before this one. A declaration has such an edge only once, so
	// where it has the same one alone and in a bundle, or in two bundles, only the first counts: the one alone, or else that
	// of the lowest rank.
	Rank int32
}

// Bundling says which edges of a file are bundled.
type Bundling struct {
	// Size is the number of edges from which a need has a bundle.
	Size int
	// Family is that of the file's language.
	Family string
	// InTest says that the file is test code.
	InTest bool
	// IsShared reports whether a bundle's edges are stored once. If not, each sender has them as its own.
	IsShared func(key uint64) bool
}

// Edges returns those of the first sender.
func (b *Bundle) Edges() []Edge {
	edges := make([]Edge, len(b.need.bundled))
	for i, s := range b.need.bundled {
		edges[i] = b.table.edge(b.first, b.origin, s)
	}
	return edges
}

// A wideNeed is a request or a key that leads to many symbols.
type wideNeed struct {
	all      []step
	bundled  []step
	byTarget map[int32][]step // The bundled again.
	digest   uint64           // Of the bundled. It does not depend on how the table numbers its symbols.
	alone    []step           // All steps to the symbols that some step leads to which cannot be bundled.
}

// wideNeed returns nil unless at least some number of a need's steps can be bundled. It splits them once for all needs with one key.
func (t *Table) wideNeed(key any, least int, split func() *wideNeed) *wideNeed {
	known, ok := t.indexes.wide.Load(key)
	if !ok {
		known, _ = t.indexes.wide.LoadOrStore(key, split())
	}
	if w := known.(*wideNeed); len(w.bundled) >= least {
		return w
	}
	return nil
}

// isGuessedUse reports whether a step is a guess that its symbol runs. One site is enough for a guess, so it can be bundled.
func (s step) isGuessedUse() bool { return s.possible && link.Dispatching.Has(s.kind) }

// needsNoSite reports whether a step is a guessed use, or only says what runs with what.
func (s step) needsNoSite() bool {
	return s.isGuessedUse() || s.kind == link.Runs || s.kind == link.Loads
}

// splitSteps tells the steps to bundle from the others. With possible set, all are guesses.
func (t *Table) splitSteps(steps []step, possible bool, isBundled func(step) bool) *wideNeed {
	w := &wideNeed{all: steps, byTarget: map[int32][]step{}}
	isAlone := map[int32]bool{}
	for _, s := range steps {
		s.possible = s.possible || possible
		if !isBundled(s) {
			isAlone[s.to] = true
		} else if !slices.Contains(w.byTarget[s.to], s) {
			w.addBundled(s, t.symbols[s.to])
		}
	}
	for _, s := range steps {
		if isAlone[s.to] {
			w.alone = append(w.alone, s)
		}
	}
	return w
}

func (w *wideNeed) addBundled(s step, to Symbol) {
	w.bundled = append(w.bundled, s)
	w.byTarget[s.to] = append(w.byTarget[s.to], s)
	w.digest = facts.Mix(w.digest, facts.HashText(to.Path))
	w.digest = facts.Mix(w.digest, to.Key)
	w.digest = facts.Mix(w.digest, uint64(s.kind)<<1|bit(s.possible))
}

func bit(isSet bool) uint64 {
	if isSet {
		return 1
	}
	return 0
}

// addRequest adds the edges of a request, or puts its site in bundles: one for its own guesses, and one for each pack.
func (m *matcher) addRequest(r Request) {
	steps := m.table.stepsOf(r)
	key := r
	key.Site = Site{Possible: r.Possible}
	m.addRequestSteps(r, key, steps.own, step.isGuessedUse)
	for _, entry := range steps.packs {
		r.Possible = key.Possible || entry.possible
		m.addRequestSteps(r, packEntry{entry.pack, r.Possible}, m.table.always[entry.pack], step.needsNoSite)
	}
}

// addRequestSteps adds some steps of a request. All requests with one key have the same.
func (m *matcher) addRequestSteps(r Request, key any, steps []step, isBundled func(step) bool) {
	var w *wideNeed
	if len(steps) >= m.bundling.Size {
		w = m.table.wideNeed(key, m.bundling.Size, func() *wideNeed { return m.table.splitSteps(steps, r.Possible, isBundled) })
	}
	if w == nil {
		m.add(r.Site, link.FromRoute, steps)
		return
	}
	m.addWide(r.Site, link.FromRoute, r.FromTest, w)
}

// addNeed adds the edges of a key, or puts its site in a bundle for them.
func (m *matcher) addNeed(need Need, met meeting) {
	var w *wideNeed
	if len(met.offers)+len(met.guesses) >= m.bundling.Size && need.Of <= 0 && m.isAlikeForAllSenders(need.Origin) {
		key := Need{Key: need.Key, Site: Site{Possible: need.Possible}, Otherwise: need.Otherwise, Of: need.Of}
		w = m.table.wideNeed(key, m.bundling.Size, func() *wideNeed {
			return m.table.splitSteps(m.table.appendMet(nil, met), need.Possible, step.needsNoSite)
		})
	}
	if w == nil {
		m.steps = m.table.appendMet(m.steps[:0], met)
		m.add(need.Site, need.Origin, m.steps)
		return
	}
	m.addWide(need.Site, need.Origin, m.bundling.InTest, w)
}

// isAlikeForAllSenders reports whether a walk treats an edge of some origin alike from any file like this one. Outside tests
// it does not for most origins. For example, a path in a runner's configuration counts for less than one in a program.
func (m *matcher) isAlikeForAllSenders(origin link.Origin) bool {
	return m.bundling.InTest && origin != link.Written || origin == link.FromInjection || origin == link.FromEvent
}

func (m *matcher) addWide(at Site, origin link.Origin, fromTest bool, w *wideNeed) {
	key := facts.Mix(w.digest, uint64(at.Flags)<<16|uint64(origin)<<8|bit(fromTest))
	key = facts.Mix(key, facts.HashText(m.bundling.Family))
	b := m.byKey[key]
	if b == nil {
		b = &Bundle{Key: key, table: m.table, first: at, origin: origin, need: w}
		m.byKey[key], m.bundles = b, append(m.bundles, b)
	}
	b.Pairs += len(w.bundled)
	if !m.bundling.IsShared(b.Key) {
		m.add(at, origin, w.all)
		return
	}
	m.add(at, origin, w.alone)
	joined := m.joined[at.From]
	if !slices.ContainsFunc(joined, func(j joining) bool { return j.bundle == b }) {
		b.Senders = append(b.Senders, Sender{at.From, at.Pos, int32(len(joined))})
		m.joined[at.From] = append(joined, joining{b, at})
	}
}

// A joining is the site by which a declaration came to be a sender of a bundle.
type joining struct {
	bundle *Bundle
	at     Site
}

// addEarlierBundled gives a declaration as its own the edges to a symbol that its bundles have so far. So its first edge
// to the symbol is that of its first need, as it is without bundles. For example, a test may guess a handler in line 3, and
// surely request it in line 4.
func (m *matcher) addEarlierBundled(from facts.DeclID, to int32) {
	for _, j := range m.joined[from] {
		for _, s := range j.bundle.need.byTarget[to] {
			m.addStep(j.at, j.bundle.origin, s)
		}
	}
}
