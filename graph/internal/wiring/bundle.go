package wiring

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A Bundle is the guesses that many sites of one file share: each Sender has each of the Edges. For example, 100 tests
// that request a computed URL may each reach any of 500 routes. That is 100 senders and 500 edges, and not 50,000 edges.
//
// A declaration makes a guess only once. So where it has the same guess alone and in a bundle, or in two bundles, only
// the first counts: the one alone, or else that of the earlier bundle.
type Bundle struct {
	Senders []Sender
	Edges   []Edge // Those of the first sender.
	rank    int    // How many other bundles each sender joined before this one.
}

// A Sender is a declaration, with the first place where it sends a request.
type Sender struct {
	From facts.DeclID
	Pos  facts.Pos
}

// A wideRequest is one that a file sends from many places, and that may lead to many symbols.
type wideRequest struct {
	sure, guesses []step
	isGuess       map[step]bool
	flags         link.Flags      // Those of the guesses.
	bundles       map[int]*Bundle // By rank.
}

// withoutPlace returns what the requests of one bundle have in common.
func (r Request) withoutPlace() Request {
	r.From, r.Pos = 0, facts.Pos{}
	return r
}

// findWide returns the requests that are sent from at least some number of places, and that make as many guesses.
func (t *Table) findWide(requests []Request, least int) map[Request]*wideRequest {
	if len(requests) < least {
		return nil
	}
	sites := map[Request]int{}
	for _, r := range requests {
		sites[r.withoutPlace()]++
	}
	found := map[Request]*wideRequest{}
	for r, count := range sites {
		if count < least {
			continue
		}
		w := &wideRequest{flags: link.Possible | r.Flags, isGuess: map[step]bool{}, bundles: map[int]*Bundle{}}
		for _, s := range t.stepsOf(r) {
			s.possible = s.possible || r.Possible
			if !s.possible {
				w.sure = append(w.sure, s)
			} else if !w.isGuess[s] {
				w.isGuess[s] = true
				w.guesses = append(w.guesses, s)
			}
		}
		if len(w.guesses) >= least {
			found[r] = w
		}
	}
	return found
}

// addWide adds the sure edges of a wide request, and puts its site in a bundle for the guesses.
func (m *matcher) addWide(at Site, w *wideRequest) {
	m.add(at, link.FromRoute, w.sure)
	if slices.Contains(m.sent[at.From], w) {
		return
	}
	rank := len(m.sent[at.From])
	m.sent[at.From] = append(m.sent[at.From], w)
	if w.bundles[rank] == nil {
		b := &Bundle{rank: rank}
		for _, s := range w.guesses {
			b.Edges = append(b.Edges, m.edge(at, link.FromRoute, s))
		}
		w.bundles[rank] = b
		m.bundles = append(m.bundles, b)
	}
	w.bundles[rank].Senders = append(w.bundles[rank].Senders, Sender{at.From, at.Pos})
}

// isBundled reports whether a bundle has the edge of a step already.
func (m *matcher) isBundled(e Edge, s step) bool {
	s.possible = true
	return len(m.bundles) > 0 && e.Origin == link.FromRoute && slices.ContainsFunc(m.sent[e.From], func(w *wideRequest) bool {
		return w.flags == e.Flags && w.isGuess[s]
	})
}
