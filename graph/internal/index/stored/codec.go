package stored

import (
	"cmp"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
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

func (t storedTarget) hash() uint64 { return t.file + t.key }

func (t storedTarget) compare(other storedTarget) int {
	if t.file != other.file {
		return cmp.Compare(t.file, other.file)
	}
	return cmp.Compare(t.key, other.key)
}

type storedEdge struct {
	to, other storedTarget
	from      facts.DeclID
	pos       facts.Pos
	bundle    int32
	header
}

// A linksEncoder has the buffers for encoding one file's links. They pass from one file to the next.
type linksEncoder struct {
	edges   []storedEdge
	targets hashmap.Map[storedTarget, int32] // the place of each target's last edge, plus 1
	earlier []int32                          // beside edges: the place of the one before with that target, plus 1
	sorted  []storedTarget
	order   []int32
	ends    hashmap.Set[uint64]
	out     wire.Writer
}

var spareLinksEncoders = sync.Pool{New: func() any { return new(linksEncoder) }}

func encodeLinks(file *Linked, matched matches) []byte {
	e := spareLinksEncoders.Get().(*linksEncoder)
	defer spareLinksEncoders.Put(e)
	wired := wiringHead{offers: digestOfOffers(file.offers), hasNeeds: file.HasNeeds(), matched: matched.digest(), weights: matched.weights}
	for _, b := range matched.shared {
		wired.bundles = append(wired.bundles, b.Key)
	}
	var head wire.Writer
	wired.write(&head)
	e.edges = append(appendStored(e.edges[:0], file.unit, file.edges), matched.edges...)
	ends := e.sortedEnds()
	e.out = e.out[:0]
	writeEnds(&e.out, ends)
	writeEdges(&e.out, e.edges, e.byTarget(), ends)
	e.out = append(e.out, matched.senders...)
	return writeBody(head, partReads, file.reads.Data, e.out, file.offers, encodeIfAny(file.needs))
}

// appendStored files each edge under the declaration where a walk towards the tests will look for it.
func appendStored(edges []storedEdge, self *resolve.Unit, found []link.Edge) []storedEdge {
	name := func(ref resolve.Ref) storedTarget { return storedTarget{pathHash(ref.Unit.Path), ref.Decl().Key} }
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
			add(link.Edge{Kind: link.Implements, Flags: e.Flags & link.ForGroup, From: e.From, To: e.Other, Other: e.To})
		}
		add(e)
	}
	return edges
}

// sortedEnds returns the buckets and files that the edges name.
func (e *linksEncoder) sortedEnds() []uint64 {
	e.ends.Reset()
	for i := range e.edges {
		edge := &e.edges[i]
		e.ends.Add(edge.to.file, edge.to.file)
		if link.HasOther(edge.kind, edge.flags) {
			e.ends.Add(edge.other.file, edge.other.file)
		}
	}
	return slices.Sorted(e.ends.Keys())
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

// byTarget returns the indexes of the edges in their stored order. Many edges share a target, so only those are sorted.
func (e *linksEncoder) byTarget() []int32 {
	e.targets.Reset()
	e.earlier, e.order = e.earlier[:0], e.order[:0]
	for i := range e.edges {
		last, _ := e.targets.Put(e.edges[i].to.hash(), e.edges[i].to)
		e.earlier = append(e.earlier, *last)
		*last = int32(i + 1)
	}
	e.sorted = slices.AppendSeq(e.sorted[:0], e.targets.Keys())
	slices.SortFunc(e.sorted, storedTarget.compare)
	for _, target := range e.sorted {
		start := len(e.order)
		for at, _ := e.targets.Get(target.hash(), target); at != 0; at = e.earlier[at-1] {
			e.order = append(e.order, at-1)
		}
		slices.Reverse(e.order[start:])
	}
	return e.order
}

func writeEdges(w *wire.Writer, edges []storedEdge, order []int32, ends []uint64) {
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
