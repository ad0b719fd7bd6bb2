package wiring

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A Bundle is the many guesses that a request makes, with the places in one file that make them all. For example, 100 tests
// that request a computed URL may each reach any of 500 routes. That is 100 senders and 500 edges, and not 50,000 edges.
type Bundle struct {
	// Key is the same for the bundles of any two files if they have the same edges, and senders that a walk treats alike:
	// of one family of languages, and all in tests or none.
	Key uint64
	// Senders is empty if the bundle is not shared. See Bundling.
	Senders []Sender
	// Pairs is the number of its guesses times that of the requests which make them.
	Pairs int

	table   *Table
	first   Site
	request *wideRequest
}

// A Sender is a declaration, with the first place where it makes the guesses of a bundle.
type Sender struct {
	From facts.DeclID
	Pos  facts.Pos
	// Rank is the number of bundles that the declaration joined before this one. A declaration makes a guess only once, so
	// where it has the same one alone and in a bundle, or in two bundles, only the first counts: the one alone, or else that
	// of the lowest rank.
	Rank int32
}

// Bundling says which guesses of a file are bundled.
type Bundling struct {
	// Size is the number of guesses from which a request has a bundle.
	Size int
	// Family is that of the file's language.
	Family string
	// IsShared reports whether a bundle's edges are stored once. If not, each sender has them as its own.
	IsShared func(key uint64) bool
}

// Edges returns those of the first sender.
func (b *Bundle) Edges() []Edge {
	edges := make([]Edge, len(b.request.guesses))
	for i, s := range b.request.guesses {
		edges[i] = b.table.edge(b.first, link.FromRoute, s)
	}
	return edges
}

// A wideRequest is one that may lead to many symbols.
type wideRequest struct {
	guesses  []step
	byTarget map[int32][]step // The guesses again.
	digest   uint64           // Of the guesses. It does not depend on how the table numbers its symbols.
	alone    []step           // All steps to the symbols that it surely leads to.
}

// asWide returns nil for a request that makes fewer guesses than some number.
func (t *Table) asWide(r Request, steps []step, least int) *wideRequest {
	if len(steps) < least || r.IsLink {
		return nil
	}
	r.Site = Site{Possible: r.Possible}
	known, ok := t.indexes.wide.Load(r)
	if !ok {
		known = t.splitSteps(steps, r.Possible)
		t.indexes.wide.Store(r, known)
	}
	if w := known.(*wideRequest); len(w.guesses) >= least {
		return w
	}
	return nil
}

// splitSteps tells sure steps from guesses. With possible set, all are guesses.
func (t *Table) splitSteps(steps []step, possible bool) *wideRequest {
	w := &wideRequest{byTarget: map[int32][]step{}}
	isSure := map[int32]bool{}
	for _, s := range steps {
		s.possible = s.possible || possible
		if !s.possible {
			isSure[s.to] = true
		} else if !slices.Contains(w.byTarget[s.to], s) {
			w.addGuess(s, t.symbols[s.to])
		}
	}
	for _, s := range steps {
		if isSure[s.to] {
			w.alone = append(w.alone, s)
		}
	}
	return w
}

func (w *wideRequest) addGuess(s step, to Symbol) {
	w.guesses = append(w.guesses, s)
	w.byTarget[s.to] = append(w.byTarget[s.to], s)
	w.digest = facts.Mix(w.digest, facts.HashText(to.Path))
	w.digest = facts.Mix(w.digest, to.Key)
	w.digest = facts.Mix(w.digest, uint64(s.kind))
}

// addRequest adds the edges of a request, or puts its site in a bundle for the guesses.
func (m *matcher) addRequest(r Request, bundling Bundling) {
	steps := m.table.stepsOf(r)
	w := m.table.asWide(r, steps, bundling.Size)
	if w == nil {
		m.add(r.Site, link.FromRoute, steps)
		return
	}
	b := m.bundleOf(r, w, bundling.Family)
	b.Pairs += len(w.guesses)
	if !bundling.IsShared(b.Key) {
		m.add(r.Site, link.FromRoute, steps)
		return
	}
	m.add(r.Site, link.FromRoute, w.alone)
	joined := m.joined[r.From]
	if !slices.ContainsFunc(joined, func(j joining) bool { return j.bundle == b }) {
		b.Senders = append(b.Senders, Sender{r.From, r.Pos, int32(len(joined))})
		m.joined[r.From] = append(joined, joining{b, r.Site})
	}
}

// A joining is the site by which a declaration came to be a sender of a bundle.
type joining struct {
	bundle *Bundle
	at     Site
}

// bundleOf returns the file's bundle for a request, and makes it if there is none.
func (m *matcher) bundleOf(r Request, w *wideRequest, family string) *Bundle {
	manner := uint64(r.Flags) << 1
	if r.FromTest {
		manner++
	}
	key := facts.Mix(facts.Mix(w.digest, manner), facts.HashText(family))
	if m.byKey[key] == nil {
		m.byKey[key] = &Bundle{Key: key, table: m.table, first: r.Site, request: w}
		m.bundles = append(m.bundles, m.byKey[key])
	}
	return m.byKey[key]
}

// addEarlierGuesses gives a declaration as its own the guesses of a symbol that its bundles have made so far. So its first edge
// to the symbol is that of its first request, as it is without bundles. For example, a test may guess a handler in line 3, and
// surely request it in line 4.
func (m *matcher) addEarlierGuesses(from facts.DeclID, to int32) {
	for _, j := range m.joined[from] {
		for _, s := range j.bundle.request.byTarget[to] {
			m.addStep(j.at, link.FromRoute, s)
		}
	}
}
