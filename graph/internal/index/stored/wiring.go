package stored

import (
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// A wiringHead is what every process knows of a file's offers and needs. They themselves are parts of its links' body.
type wiringHead struct {
	offers   uint64 // a digest, or 0 if there are none
	hasNeeds bool
	matched  uint64   // a digest of the edges that the needs gave
	weights  []weight // of all its bundles
	bundles  []uint64 // the keys of the shared ones
}

func (h wiringHead) write(w *wire.Writer) {
	w.Uint64(h.offers)
	if !h.hasNeeds {
		return
	}
	w.Hash(h.matched)
	w.Int(len(h.weights))
	for _, weight := range h.weights {
		w.Hash(weight.key)
		w.Uint64(uint64(weight.pairs))
	}
	for _, key := range h.bundles {
		w.Hash(key)
	}
}

func readWiringHead(r *wire.Reader) wiringHead {
	h := wiringHead{offers: r.Uint64()}
	if h.hasNeeds = len(r.Data) > 0; !h.hasNeeds {
		return h
	}
	h.matched = r.Hash()
	for range r.Count() {
		h.weights = append(h.weights, weight{r.Hash(), int(r.Uint64())})
	}
	for len(r.Data) > 0 {
		h.bundles = append(h.bundles, r.Hash())
	}
	return h
}

func encodeIfAny(part interface{ Empty() bool }) []byte {
	if part.Empty() {
		return nil
	}
	return wire.Marshal(part)
}

func digestOfOffers(offers []byte) uint64 {
	if offers == nil {
		return 0
	}
	return xxhash.Sum64(offers) | 1
}

// matches are the edges that a file's needs lead to.
type matches struct {
	edges   []storedEdge
	weights []weight
	shared  []*wiring.Bundle
	senders wire.Writer // Those of each shared bundle, encoded.
}

// match returns what the needs of a file lead to, without the edges of its shared bundles.
func (d *Draft) match(in FileID, needs wiring.Needs) matches {
	var m matches
	if needs.Empty() {
		return m
	}
	isShared := func(key uint64) bool { return d.holders().isShared(key) }
	bundling := wiring.Bundling{Size: d.limits.BundleSize, Family: d.files[in].lang.Family, InTest: d.files[in].InTest(), IsShared: isShared}
	single, bundles := d.wiring.table().Match(needs, bundling)
	m.add(single, 0)
	for _, b := range bundles {
		m.weights = append(m.weights, weight{b.Key, b.Pairs})
		if len(b.Senders) > 0 {
			m.shared = append(m.shared, b)
			writeSenders(&m.senders, b.Senders)
		}
	}
	return m
}

// addHeld adds the edges of the bundles that a file holds.
func (d *Draft) addHeld(id FileID, m *matches) {
	for i, b := range m.shared {
		if d.holders()[b.Key] == id {
			m.add(b.Edges(), int32(i+1))
		}
	}
}

func (m *matches) add(edges []wiring.Edge, bundle int32) {
	m.edges = slices.Grow(m.edges, len(edges))
	for _, e := range edges {
		stored := storedEdge{to: storedTarget{pathHash(e.To.Path), e.To.Key}, from: e.From, pos: e.Pos, bundle: bundle}
		stored.header = header{kind: e.Kind, flags: e.Flags, origin: e.Origin, bundled: bundle != 0}
		m.edges = append(m.edges, stored)
	}
}

// digest is the same whichever bundles the file holds, since a key stands for the edges.
func (m matches) digest() uint64 {
	sum := xxhash.Sum64(m.senders)
	for _, w := range m.weights {
		sum = facts.Mix(sum, w.key)
		sum = facts.Mix(sum, uint64(w.pairs))
	}
	for i := range m.edges {
		e := &m.edges[i]
		if e.bundled {
			continue
		}
		sum = facts.Mix(sum, e.to.file)
		sum = facts.Mix(sum, e.to.key)
		sum = facts.Mix(sum, uint64(e.pack()))
		sum = facts.Mix(sum, uint64(e.from))
		sum = facts.Mix(sum, uint64(e.pos.Line)<<32|uint64(e.pos.Column))
	}
	return sum
}

// routeKey is among the reads of each file whose routes, mounts or hooks name a symbol. No change ever has that key.
func routeKey(s wiring.Symbol) uint64 { return facts.Mix(facts.Mix(10, pathHash(s.Path)), s.Key) }

// MayServe reports whether any of some symbols may be the handler or the middleware of a route. It needs no Wiring.
func (g *Graph) MayServe(symbols []wiring.Symbol) bool {
	var keys []uint64
	for _, s := range symbols {
		keys = append(keys, routeKey(s))
	}
	return g.wiring.hasOffers && len(g.directReaders(keys)) > 0
}

// offersDigest returns that of a file's offers. The offers of a waiting file stand in for its stored ones.
func (g *Graph) offersDigest(id FileID, waiting map[FileID]*Linked) uint64 {
	if file := waiting[id]; file != nil {
		return digestOfOffers(file.offers)
	}
	if l := g.linksAt(id); l != nil {
		return l.wiring.offers
	}
	return 0
}

// Wiring returns all that the files offer: the routes, templates, signals and the like.
func (g *Graph) Wiring() *wiring.Table { return g.wiring.table() }

// SharesWiring reports, without building the table, whether two graphs have the very same offers.
func (g *Graph) SharesWiring(other *Graph) bool { return g.wiring.digest == other.wiring.digest }

// Offers returns what a file offers.
func (g *Graph) Offers(id FileID) wiring.Offers {
	if l := g.linksAt(id); l != nil && l.wiring.offers != 0 {
		return must(wire.Unmarshal[wiring.Offers](l.body.read(partOffers)))
	}
	return wiring.Offers{}
}

// Needs returns what a file needs of the offers.
func (g *Graph) Needs(id FileID) wiring.Needs {
	if l := g.linksAt(id); l != nil && l.wiring.hasNeeds {
		return must(wire.Unmarshal[wiring.Needs](l.body.read(partNeeds)))
	}
	return wiring.Needs{}
}

// HasOffers reports whether any file offers anything.
func (g *Graph) HasOffers() bool { return g.wiring.hasOffers }

// A lazyWiring is the table of a graph's offers, which is built when it is first needed.
type lazyWiring struct {
	table     func() *wiring.Table
	hasOffers bool
	digest    uint64 // of all offers
}

func (g *Graph) renewWiring(waiting map[FileID]*Linked) {
	offers := map[string]func() []byte{}
	var digest uint64
	for id, f := range g.Files() {
		if own := g.offersDigest(id, waiting); own != 0 {
			digest += facts.Mix(f.PathHash(), own)
		}
		if file := waiting[id]; file != nil && file.offers != nil {
			data := file.offers
			offers[f.path] = func() []byte { return data }
		} else if l := g.links[id]; file == nil && l != nil && l.wiring.offers != 0 {
			offers[f.path] = func() []byte { return l.body.read(partOffers) }
		}
	}
	g.wiring = &lazyWiring{hasOffers: len(offers) > 0, digest: digest}
	g.wiring.table = sync.OnceValue(func() *wiring.Table {
		decoded := make(map[string]wiring.Offers, len(offers))
		for path, read := range offers {
			decoded[path] = must(wire.Unmarshal[wiring.Offers](read()))
		}
		return wiring.NewTable(decoded)
	})
}
