package index

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// The stored form of a file's links has four parts:
//
//  1. the keys that linking it read;
//  2. its wiring, which is empty unless it uses a framework;
//  3. the ends of its edges: a mask of the name buckets, then the hashes of the files' paths;
//  4. the edges, ordered by end and then by target. Each holds only what differs from the one before.
//
// The edges and the wiring are decoded on first use, and the rest when a graph is restored.

// A storedTarget is a Target that means the same in every process: a path's hash, or a bucket's number.
type storedTarget struct {
	file uint64
	key  uint32
}

type storedEdge struct {
	to, other storedTarget
	from      facts.DeclID
	pos       facts.Pos
	header
}

func encodeLinks(file *linkedFile, matched []storedEdge) []byte {
	reads, wired := file.reads, file.wiring
	wired.matched = digest(matched)
	edges := append(storedEdges(file.unit, file.edges), matched...)
	ends := endsOf(edges)
	w := make(wire.Writer, 0, 4*len(reads)+8*len(ends)+10*len(edges)+16)
	w.Bytes(wire.NewSet(reads))
	wired.write(&w)
	writeEnds(&w, ends)
	writeEdges(&w, edges, ends)
	return slices.Clone(w)
}

// storedEdges files each edge under the declaration where a walk towards the tests will look for it.
func storedEdges(self *link.Unit, found []link.Edge) []storedEdge {
	hashes := map[*link.Unit]uint64{}
	name := func(ref link.Ref) storedTarget {
		if hashes[ref.Unit] == 0 {
			hashes[ref.Unit] = pathHash(ref.Unit.Path)
		}
		return storedTarget{hashes[ref.Unit], ref.Unit.Decls[ref.Decl].Key}
	}
	edges := make([]storedEdge, 0, len(found))
	add := func(e link.Edge) {
		stored := storedEdge{to: storedTarget{uint64(bucketOf(e.Key)), e.Key}, from: e.From, pos: e.Pos}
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
			e.To = link.Ref{Unit: self, Decl: e.From}
		case link.Overrides: // A walk gets from the override to the base method too.
			add(link.Edge{Kind: link.Implements, From: e.From, To: e.Other, Other: e.To})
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
	w.Hash64(mask)
	w.Int(len(ends) - buckets)
	for _, file := range ends[buckets:] {
		w.Hash64(file)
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
	writeTarget := func(t storedTarget) {
		place, _ := slices.BinarySearch(ends, t.file)
		w.Int(place)
		w.Hash(t.key)
	}
	w.Int(len(edges))
	var last *storedEdge
	var from facts.DeclID
	var line int32
	for _, i := range byTarget(edges) {
		e := &edges[i]
		e.newTarget = last == nil || e.to != last.to
		w.Int(e.pack())
		if e.newTarget {
			writeTarget(e.to)
		}
		w.Delta(int32(e.from - from))
		if link.HasOther(e.kind, e.flags) {
			writeTarget(e.other)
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
}

const headerLimit = 2 * int(link.KindCount) * link.FlagLimit * int(link.OriginCount)

func (h header) pack() int {
	n := int(h.origin)*link.FlagLimit + int(h.flags)
	n = 2 * (n*int(link.KindCount) + int(h.kind))
	if h.newTarget {
		n++
	}
	return n
}

func unpackHeader(n int) header {
	kind, rest := n/2%int(link.KindCount), n/2/int(link.KindCount)
	return header{link.Kind(kind), link.Flags(rest % link.FlagLimit), link.Origin(rest / link.FlagLimit), n%2 == 1}
}

func loadLinks(data []byte, ids *fileIDs) (*links, error) {
	r := wire.Reader{Data: data}
	l := &links{data: data, reads: r.Bytes()}
	l.wiring = readWiring(&r)
	l.targets = readEnds(&r, ids)
	l.decoded = sync.OnceValue(func() decodedLinks { return decoded(readEdges(r, l.targets)) })
	return l, r.Err
}

func readEnds(r *wire.Reader, ids *fileIDs) []FileID {
	mask := r.Hash64()
	files := r.Count()
	ends := make([]FileID, 0, files+bits.OnesCount64(mask))
	for ; mask != 0; mask &= mask - 1 {
		ends = append(ends, FileID(bits.TrailingZeros64(mask)))
	}
	ids.mu.RLock()
	defer ids.mu.RUnlock()
	for range files {
		id, ok := ids.byHash[r.Hash64()]
		if !ok {
			r.Fail()
			break
		}
		ends = append(ends, id)
	}
	return ends
}

func readEdges(r wire.Reader, ends []FileID) (decodedLinks, error) {
	edges := make([]Edge, r.Count())
	if len(ends) == 0 && len(edges) > 0 {
		return decodedLinks{}, wire.ErrDamaged
	}
	starts := make([]int32, 0, len(ends)+1)
	var e Edge
	for i := range edges {
		h := unpackHeader(r.Below(headerLimit))
		e.Kind, e.Flags, e.Origin = h.kind, h.flags, h.origin
		if h.newTarget {
			place := r.Below(len(ends))
			e.To = Target{ends[place], r.Hash()}
			for len(starts) <= place {
				starts = append(starts, int32(i))
			}
		}
		e.From += facts.DeclID(r.Delta())
		e.Other = Target{}
		if link.HasOther(e.Kind, e.Flags) {
			place := r.Below(len(ends))
			e.Other = Target{ends[place], r.Hash()}
		}
		if link.Positioned.Has(e.Kind) {
			e.Pos.Line += r.Delta()
			e.Pos.Column = int32(r.Int())
			e.Pos.Width = int32(r.Int())
		}
		edges[i] = e
	}
	for len(starts) <= len(ends) {
		starts = append(starts, int32(len(edges)))
	}
	return decodedLinks{edges, starts}, r.Err
}
