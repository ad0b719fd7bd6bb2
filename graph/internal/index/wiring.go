package index

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A storedWiring is what a file offers to frameworks and needs of them, encoded. Either part is nil if it is empty.
type storedWiring struct {
	offers, needs []byte
	matched       uint64 // a digest of the edges that the needs gave
}

func storeWiring(offers wiring.Offers, needs wiring.Needs) storedWiring {
	return storedWiring{offers: encodeIfAny(offers), needs: encodeIfAny(needs)}
}

func encodeIfAny(part interface{ Empty() bool }) []byte {
	if part.Empty() {
		return nil
	}
	data, _ := json.Marshal(part) // It holds only strings, numbers and lists of them.
	return data
}

func decodeWiring[T any](data []byte) (part T) {
	if err := json.Unmarshal(data, &part); err != nil {
		panic(fmt.Errorf("%w: %w", wire.ErrDamaged, err)) // See decoded.
	}
	return part
}

func storedLinks(matched []wiring.Link) []storedEdge {
	edges := make([]storedEdge, len(matched))
	for i, m := range matched {
		edges[i] = storedEdge{to: storedTarget{pathHash(m.To.Path), m.To.Key}, from: m.From, pos: m.Pos}
		edges[i].header = header{kind: m.Kind, flags: m.Flags, origin: m.Origin}
	}
	return edges
}

func digest(matched []storedEdge) uint64 {
	var sum uint64
	for i := range matched {
		e := &matched[i]
		sum = facts.Mix(sum, e.to.file)
		sum = facts.Mix(sum, e.to.key)
		sum = facts.Mix(sum, uint64(e.pack()))
		sum = facts.Mix(sum, uint64(e.from))
		sum = facts.Mix(sum, uint64(e.pos.Line)<<32|uint64(e.pos.Column))
	}
	return sum
}

func (s storedWiring) write(w *wire.Writer) {
	w.Bytes(s.offers)
	w.Bytes(s.needs)
	w.Uint64(s.matched)
}

func readWiring(r *wire.Reader) storedWiring {
	part := func() []byte {
		if data := r.Bytes(); len(data) > 0 {
			return data
		}
		return nil
	}
	return storedWiring{part(), part(), r.Uint64()}
}

func (l *links) offersOrNil() []byte {
	if l == nil {
		return nil
	}
	return l.wiring.offers
}

// Wiring returns all that the files offer: the routes, templates, signals and the like.
func (g *Graph) Wiring() *wiring.Table { return g.table() }

// Needs returns what a file needs of the offers.
func (g *Graph) Needs(id FileID) wiring.Needs {
	if l := g.linksAt(id); l != nil && l.wiring.needs != nil {
		return decodeWiring[wiring.Needs](l.wiring.needs)
	}
	return wiring.Needs{}
}

// HasOffers reports whether any file offers anything.
func (g *Graph) HasOffers() bool {
	return slices.ContainsFunc(g.links, func(l *links) bool { return l.offersOrNil() != nil })
}

// NodeOf returns the declaration that the wiring names.
func (g *Graph) NodeOf(s wiring.Symbol) (Node, bool) {
	id, ok := g.ID(s.Path)
	if !ok {
		return Node{}, false
	}
	return g.Resolve(Target{id, s.Key}), true
}

// lazyTable builds the table of the graph's offers when it is first needed. Those of the waiting files stand in for
// their stored ones.
func (g *Graph) lazyTable(waiting map[FileID]*linkedFile) func() *wiring.Table {
	offers := map[string][]byte{}
	for id, f := range g.Files() {
		data := g.links[id].offersOrNil()
		if file := waiting[id]; file != nil {
			data = file.wiring.offers
		}
		if data != nil {
			offers[f.path] = data
		}
	}
	return sync.OnceValue(func() *wiring.Table {
		decoded := make(map[string]wiring.Offers, len(offers))
		for path, data := range offers {
			decoded[path] = decodeWiring[wiring.Offers](data)
		}
		return wiring.NewTable(decoded)
	})
}

// rewire matches the needs of the waiting files, and completes their links. If any of the touched files offers
// something else than in the earlier graph, it matches the needs of all others too, and returns those that it relinked.
func (g *Graph) rewire(ctx context.Context, earlier *Graph, touched []FileID, waiting map[FileID]*linkedFile) ([]FileID, error) {
	offersDiffer := slices.ContainsFunc(touched, func(id FileID) bool {
		now := g.links[id].offersOrNil()
		if file := waiting[id]; file != nil {
			now = file.wiring.offers
		}
		return !bytes.Equal(now, earlier.linksAt(id).offersOrNil())
	})
	if offersDiffer {
		g.table = g.lazyTable(waiting)
	}
	var needy []FileID
	for id := range g.Files() {
		if waiting[id] != nil || offersDiffer && g.links[id].wiring.needs != nil {
			needy = append(needy, id)
		}
	}
	err := parallel.For(ctx, len(needy), func(i int) error { return g.match(needy[i], waiting[needy[i]]) })
	return slices.DeleteFunc(needy, func(id FileID) bool { return g.links[id] == earlier.linksAt(id) }), err
}

// match gives a file the edges that its needs lead to. With no linkedFile, it is linked again only if those differ.
func (g *Graph) match(id FileID, file *linkedFile) (err error) {
	var stored storedWiring
	if file != nil {
		stored = file.wiring
	} else {
		stored = g.links[id].wiring
	}
	matched := storedLinks(g.table().Match(decodeWiring[wiring.Needs](stored.needs)))
	if file == nil && digest(matched) == stored.matched {
		return nil
	}
	if file == nil {
		file, err = g.link(id)
	}
	if err != nil {
		return err
	}
	return g.setLinks(id, file, matched)
}
