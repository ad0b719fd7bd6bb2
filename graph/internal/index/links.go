package index

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// A slot is a file's index in a Graph. The first few stand for no file: the keys of guesses and packages are spread
// over them, so that an edge to one is like any other.
type slot int32

const keySlots = 64

func keySlot(key uint32) slot { return slot(key % keySlots) }

// slots numbers paths. All graphs that descend from one another share it, so a slot never changes its meaning.
type slots struct {
	mu     sync.RWMutex
	byHash map[uint64]slot
}

// pathHash is how stored links name a file.
func pathHash(path string) uint64 { return xxhash.Sum64String(path) | 1<<63 }

func (s *slots) find(hash uint64) (slot, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	at, ok := s.byHash[hash]
	return at, ok
}

func (s *slots) add(path string) slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, ok := s.byHash[pathHash(path)]
	if !ok {
		at = slot(keySlots + len(s.byHash))
		s.byHash[pathHash(path)] = at
	}
	return at
}

// A target names a declaration by its Key, which outlives edits that move it; or a guess.
type target struct {
	slot slot
	key  uint32
}

// implements is the mirror of an Overrides edge, filed under the overriding method, with the base as its other end.
const implements = link.Implements

type edge struct {
	to, other target
	from      facts.DeclID
	pos       facts.Pos
	kind      link.Kind
	flags     link.Flags
}

func hasOther(kind link.Kind) bool {
	return kind == link.Overrides || kind == implements || kind == link.PartOf || kind == link.ImportsName
}

func hasPos(kind link.Kind) bool { return kind <= link.ImportsName }

// links are the edges that start in one file, and the keys that were read to find them.
type links struct {
	data    []byte
	reads   wire.Set
	targets []slot // the files that edges lead to
	decoded func() decodedLinks
}

type decodedLinks struct {
	edges  []edge  // by target
	starts []int32 // beside targets
}

func (l *links) edges() []edge { return l.decoded().edges }

// encodeLinks returns the stored form: the reads, the target files, then the edges of each target declaration.
func encodeLinks(self *link.Unit, found []link.Edge, reads []uint32) []byte {
	type stored struct {
		link.Edge
		file uint64
		key  uint32
	}
	hashes := map[*link.Unit]uint64{}
	name := func(ref link.Ref) (uint64, uint32) {
		if hashes[ref.Unit] == 0 {
			hashes[ref.Unit] = pathHash(ref.Unit.Path)
		}
		return hashes[ref.Unit], ref.Unit.Decls[ref.Decl].Key
	}
	edges, files := make([]stored, 0, len(found)), make([]uint64, 0, len(found))
	add := func(e link.Edge) {
		s := stored{e, uint64(keySlot(e.Key)), e.Key}
		if e.To.Unit != nil {
			s.file, s.key = name(e.To)
		}
		edges, files = append(edges, s), append(files, s.file)
		if hasOther(e.Kind) {
			other, _ := name(e.Other)
			files = append(files, other)
		}
	}
	for _, e := range found {
		switch e.Kind {
		case link.PartOf: // filed under the part, which is where a walk towards the tests needs it
			e.To, e.Other = link.Ref{Unit: self, Decl: e.From}, e.To
		case link.Overrides:
			add(link.Edge{Kind: implements, From: e.From, To: e.Other, Other: e.To})
		}
		add(e)
	}
	slices.Sort(files)
	files = slices.Compact(files)
	order := make([]int32, len(edges))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &edges[i], &edges[j]
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.key, b.key), int(i-j))
	})

	w := make(wire.Writer, 0, 4*len(reads)+8*len(files)+10*len(edges)+16)
	w.Bytes(wire.NewSet(reads))
	guesses, _ := slices.BinarySearch(files, keySlots)
	mask := uint64(0)
	for _, file := range files[:guesses] {
		mask |= 1 << file
	}
	w = binary.LittleEndian.AppendUint64(w, mask)
	w.Int(len(files) - guesses)
	for _, file := range files[guesses:] {
		w = binary.LittleEndian.AppendUint64(w, file)
	}
	place := func(file uint64) int { i, _ := slices.BinarySearch(files, file); return i }
	w.Int(len(edges))
	var last stored
	for n, i := range order {
		e := edges[i]
		if n > 0 && e.file == last.file && e.key == last.key {
			w.Int(int(e.Kind)<<3 | int(e.Flags))
		} else {
			w.Int(newTarget | int(e.Kind)<<3 | int(e.Flags))
			w.Int(place(e.file))
			w.Hash(e.key)
		}
		w.Delta(int32(e.From - last.From))
		if hasOther(e.Kind) {
			file, key := name(e.Other)
			w.Int(place(file))
			w.Hash(key)
		}
		if hasPos(e.Kind) {
			w.Delta(e.Pos.Line - last.Pos.Line)
			w.Int(int(e.Pos.Column))
			w.Int(int(e.Pos.Width))
		} else {
			e.Pos = last.Pos
		}
		last = e
	}
	return slices.Clone(w)
}

// newTarget is the bit of an edge's first number that says its target is not the previous edge's.
const newTarget = 1 << 7

func loadLinks(data []byte, s *slots) (*links, error) {
	r := wire.Reader{Data: data}
	l := &links{data: data, reads: r.Bytes()}
	word := func() uint64 { return uint64(r.Hash()) | uint64(r.Hash())<<32 }
	mask, files := word(), r.Count()
	l.targets = make([]slot, 0, files+bits.OnesCount64(mask))
	for ; mask != 0; mask &= mask - 1 {
		l.targets = append(l.targets, slot(bits.TrailingZeros64(mask)))
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for range files {
		at, ok := s.byHash[word()]
		if !ok {
			r.Fail()
			break
		}
		l.targets = append(l.targets, at)
	}
	l.decoded = sync.OnceValue(func() decodedLinks { return decoded(decodeEdges(r, l.targets)) })
	return l, r.Err
}

func decodeEdges(r wire.Reader, targets []slot) (decodedLinks, error) {
	edges, starts := make([]edge, r.Count()), make([]int32, 0, len(targets)+1)
	if len(targets) == 0 && len(edges) > 0 {
		return decodedLinks{}, wire.ErrDamaged
	}
	var e edge
	for i := range edges {
		head := r.Int()
		e.kind, e.flags = link.Kind(head&^newTarget>>3), link.Flags(head&7)
		if head&newTarget != 0 {
			place := r.Below(len(targets))
			for e.to = (target{targets[place], r.Hash()}); len(starts) <= place; {
				starts = append(starts, int32(i))
			}
		}
		e.from += facts.DeclID(r.Delta())
		e.other = target{}
		if hasOther(e.kind) {
			e.other = target{targets[r.Below(len(targets))], r.Hash()}
		}
		if hasPos(e.kind) {
			e.pos = facts.Pos{Line: e.pos.Line + r.Delta(), Column: int32(r.Int()), Width: int32(r.Int())}
		}
		edges[i] = e
	}
	for len(starts) <= len(targets) {
		starts = append(starts, int32(len(edges)))
	}
	return decodedLinks{edges, starts}, r.Err
}

// into returns the edges that lead into a file. Its edges stand together, in the order of targets.
func (l *links) into(at slot) []edge {
	place := slices.Index(l.targets, at)
	if place < 0 {
		return nil
	}
	d := l.decoded()
	return d.edges[d.starts[place]:d.starts[place+1]]
}

// onto returns the edges that lead to one declaration or guess.
func (l *links) onto(t target) []edge {
	edges := l.into(t.slot)
	edges = edges[sort.Search(len(edges), func(i int) bool { return edges[i].to.key >= t.key }):]
	return edges[:sort.Search(len(edges), func(i int) bool { return edges[i].to.key > t.key })]
}
