package stored

import (
	"cmp"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// The head of a file's links is a wiringHead. The body has four parts:
//
//  1. the keys that linking it read;
//  2. its edges. First come their ends: a mask of the name buckets, then the hashes of the files' paths. Then each end
//     has a section with the edges into it, ordered by target. An edge holds only what differs from the one before.
//     Last come the senders of its bundles;
//  3. its offers, and 4. its needs, which are empty unless it uses a framework.

// A storedTarget is a Target that means the same in every process: a path's hash, or a bucket's number.
type storedTarget struct {
	file uint64
	key  uint64
}

type storedEdge struct {
	to, other storedTarget
	from      facts.DeclID
	pos       facts.Pos
	bundle    int32
	header
}

func encodeLinks(file *Linked, matched matches) []byte {
	wired := wiringHead{offers: digestOfOffers(file.offers), hasNeeds: file.HasNeeds(), matched: matched.digest()}
	edges := append(storedEdges(file.unit, file.edges), matched.edges...)
	ends := endsOf(edges)
	var head wire.Writer
	wired.write(&head)
	w := make(wire.Writer, 0, 10*len(ends)+10*len(edges)+16)
	writeEnds(&w, ends)
	writeEdges(&w, edges, ends)
	w = append(w, matched.senders...)
	return writeBody(head, partReads, wire.NewSet(file.reads, true).Data, w, file.offers, encodeIfAny(file.needs))
}

// storedEdges files each edge under the declaration where a walk towards the tests will look for it.
func storedEdges(self *resolve.Unit, found []link.Edge) []storedEdge {
	hashes := map[*resolve.Unit]uint64{}
	name := func(ref resolve.Ref) storedTarget {
		if hashes[ref.Unit] == 0 {
			hashes[ref.Unit] = pathHash(ref.Unit.Path)
		}
		return storedTarget{hashes[ref.Unit], ref.Unit.Decls[ref.ID].Key}
	}
	edges := make([]storedEdge, 0, len(found))
	add := func(e link.Edge) {
		stored := storedEdge{to: storedTarget{e.Key % nameBuckets, e.Key}, from: e.From, pos: e.Pos}
		stored.header = header{kind: e.Kind, flags: e.Flags, origin: e.Origin}
		if e.To.Unit != nil {
			stored.to = name(e.To)
		}
		if link.HasOther(e.Kind, e.Flags) {
			stored.other = name(e.Other)
		}
		edges = append(edges, stored)
	}
	for _, e := range found {
		switch e.Kind {
		case link.PartOf: // A walk gets from the part to its class.
			e.Other = e.To
			e.To = resolve.Ref{Unit: self, ID: e.From}
		case link.Overrides: // A walk gets from the override to the base method too.
			add(link.Edge{Kind: link.Implements, Flags: e.Flags & link.Whole, From: e.From, To: e.Other, Other: e.To})
		}
		add(e)
	}
	return edges
}

// endsOf returns the sorted buckets and files that the edges name.
func endsOf(edges []storedEdge) []uint64 {
	ends := map[uint64]struct{}{}
	for i := range edges {
		ends[edges[i].to.file] = struct{}{}
		if link.HasOther(edges[i].kind, edges[i].flags) {
			ends[edges[i].other.file] = struct{}{}
		}
	}
	return slices.Sorted(maps.Keys(ends))
}

func writeEnds(w *wire.Writer, ends []uint64) {
	buckets, _ := slices.BinarySearch(ends, nameBuckets)
	mask := uint64(0)
	for _, bucket := range ends[:buckets] {
		mask |= 1 << bucket
	}
	w.Hash(mask)
	w.Int(len(ends) - buckets)
	for _, file := range ends[buckets:] {
		w.Hash(file)
	}
}

// byTarget returns the indexes of the edges in their stored order. Sorting indexes is cheaper than moving edges.
func byTarget(edges []storedEdge) []int32 {
	order := make([]int32, len(edges))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &edges[i].to, &edges[j].to
		if a.file != b.file {
			return cmp.Compare(a.file, b.file)
		}
		return cmp.Or(cmp.Compare(a.key, b.key), int(i-j))
	})
	return order
}

func writeEdges(w *wire.Writer, edges []storedEdge, ends []uint64) {
	order := byTarget(edges)
	var section wire.Writer
	for _, end := range ends {
		n := 0
		for n < len(order) && edges[order[n]].to.file == end {
			n++
		}
		section = section[:0]
		writeSection(&section, edges, order[:n], ends)
		w.Bytes(section)
		order = order[n:]
	}
}

func writeSection(w *wire.Writer, edges []storedEdge, order []int32, ends []uint64) {
	var last *storedEdge
	var from facts.DeclID
	var line int32
	for _, i := range order {
		e := &edges[i]
		e.newTarget = last == nil || e.to != last.to
		w.Int(e.pack())
		if e.newTarget {
			w.Hash(e.to.key)
		}
		w.Delta(int32(e.from - from))
		if e.bundled {
			w.Int(int(e.bundle))
		}
		if link.HasOther(e.kind, e.flags) {
			place, _ := slices.BinarySearch(ends, e.other.file)
			w.Int(place)
			w.Hash(e.other.key)
		}
		if link.Positioned.Has(e.kind) {
			w.Delta(e.pos.Line - line)
			w.Int(int(e.pos.Column))
			w.Int(int(e.pos.Width))
			line = e.pos.Line
		}
		last, from = e, e.from
	}
}

// A header is the first number of an edge. Its fields are sized by the linker's own counts, so that a new kind or flag
// cannot spill into its neighbour.
type header struct {
	kind      link.Kind
	flags     link.Flags
	origin    link.Origin
	newTarget bool
	bundled   bool
}

const (
	bundledHeaders = 2 * int(link.KindCount) * link.FlagLimit * int(link.OriginCount) // Few are bundled, so they come last.
	headerLimit    = 2 * bundledHeaders
)

func (h header) pack() int {
	n := int(h.origin)*link.FlagLimit + int(h.flags)
	n = 2 * (n*int(link.KindCount) + int(h.kind))
	if h.newTarget {
		n++
	}
	if h.bundled {
		n += bundledHeaders
	}
	return n
}

func unpackHeader(n int) header {
	bundled := n >= bundledHeaders
	n %= bundledHeaders
	kind, rest := n/2%int(link.KindCount), n/2/int(link.KindCount)
	return header{link.Kind(kind), link.Flags(rest % link.FlagLimit), link.Origin(rest / link.FlagLimit), n%2 == 1, bundled}
}

func (g *Graph) loadLinks(path string, data []byte, archived *location) (*links, error) {
	l := &links{ids: g.ids, budget: newBudget(g.limits)}
	r := l.body.load(path, data, linksParts, archived)
	l.wiring = readWiringHead(&r)
	return l, r.Err
}
