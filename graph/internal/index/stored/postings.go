package stored

import (
	"cmp"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

const keyBits = 64

// postings find the files that have a key. They are those of an archive, a table of the other files that is built
// once, and the keys that files have gained since. Entries are never removed; one whose file has changed is checked
// when it is found.
type postings struct {
	archived *restoredIndex // or nil
	base     func() *keyTable
	gained   map[uint64][]FileID
}

// A keyTable holds postings, grouped by the top bits of their keys.
type keyTable struct {
	digests []uint64 // by FileID: of the bodies as they were
	bits    int
	starts  []int32
	keys    []uint64
	files   []FileID // beside keys
}

func newPostings(files []*File, a *restoredIndex) *postings {
	return &postings{archived: a, base: sync.OnceValue(func() *keyTable {
		others := make([]*body, len(files))
		for id, f := range files {
			if f != nil && !a.has(FileID(id), f) {
				others[id] = &f.body
			}
		}
		return newKeyTable(others, partKeys)
	})}
}

// newKeyTable files the keys that are one part of some bodies, which are indexed by FileID.
func newKeyTable(files []*body, p part) *keyTable {
	t, total := &keyTable{digests: make([]uint64, len(files))}, 0
	sets := make([]wire.Set, len(files))
	for at, f := range files {
		if f != nil {
			t.digests[at], sets[at] = f.digest, f.set(p)
			total += sets[at].Len()
		}
	}
	each := func(visit func(uint64, FileID)) {
		for at, keys := range sets {
			for i := range keys.Len() {
				visit(keys.At(i), FileID(at))
			}
		}
	}
	t.bits = max(1, bits.Len(uint(total))-3)
	t.starts = make([]int32, 1<<t.bits+2)
	t.keys, t.files = make([]uint64, total), make([]FileID, total)
	each(func(key uint64, _ FileID) { t.starts[t.group(key)+2]++ })
	for i := 1; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	each(func(key uint64, at FileID) {
		next := &t.starts[t.group(key)+1]
		t.keys[*next], t.files[*next] = key, at
		*next++
	})
	return t
}

func (t *keyTable) group(key uint64) int { return int(key >> (keyBits - t.bits)) }

// lookup yields the files that had the key when the table was built.
func (t *keyTable) lookup(key uint64) iter.Seq[FileID] {
	return func(yield func(FileID) bool) {
		for i, end := t.starts[t.group(key)], t.starts[t.group(key)+1]; i < end; i++ {
			if t.keys[i] == key && !yield(t.files[i]) {
				return
			}
		}
	}
}

// shardBits is the number of a key's top bits that name its entry in an archive. An entry holds up to 64 groups.
func (t *keyTable) shardBits() int { return max(1, t.bits-6) }

func (t *keyTable) shards() int { return 1 << t.shardBits() }

// encodeShard writes each key once, with its files. A short key is only its top half.
func (t *keyTable) encodeShard(shard int, short bool) []byte {
	spare := t.bits - t.shardBits()
	var w, files wire.Writer
	var lastKey uint64
	for rest := t.sortedPostings(shard<<spare, (shard+1)<<spare); len(rest) > 0; {
		key, last := rest[0].key, FileID(0)
		for files = files[:0]; len(rest) > 0 && rest[0].key == key; rest = rest[1:] {
			files.Int(int(rest[0].file - last))
			last = rest[0].file
		}
		if short {
			key >>= keyBits / 2
		}
		w.Uint64(key - lastKey)
		w.Bytes(files)
		lastKey = key
	}
	return w
}

type posting struct {
	key  uint64
	file FileID
}

// sortedPostings returns those of a range of groups, by key and then by file. Each group is by file already.
func (t *keyTable) sortedPostings(first, end int) []posting {
	all := make([]posting, 0, t.starts[end]-t.starts[first])
	for group := first; group < end; group++ {
		start := len(all)
		for i := t.starts[group]; i < t.starts[group+1]; i++ {
			all = append(all, posting{t.keys[i], t.files[i]})
		}
		slices.SortStableFunc(all[start:], func(a, b posting) int { return cmp.Compare(a.key, b.key) })
	}
	return all
}

// lookup yields the files that have the key, some perhaps twice. It looks only among a set, unless that is nil.
func (p *postings) lookup(key uint64, files []*File, among fileSet) iter.Seq[FileID] {
	return func(yield func(FileID) bool) {
		if p.archived != nil {
			for at := range p.archived.lookup(partPostings, key) {
				if among != nil && !among.has(at) {
					continue
				}
				if f := files[at]; f != nil && p.archived.facts[at] && (p.archived.has(at, f) || f.keys().Has(key)) && !yield(at) {
					return
				}
			}
		}
		t := p.base()
		for at := range t.lookup(key) {
			if among != nil && !among.has(at) {
				continue
			}
			if f := files[at]; f != nil && (f.body.digest == t.digests[at] || f.keys().Has(key)) && !yield(at) {
				return
			}
		}
		for _, at := range p.gained[key] {
			if f := files[at]; f != nil && (among == nil || among.has(at)) && f.keys().Has(key) && !yield(at) {
				return
			}
		}
	}
}

// after returns the postings once the changed files have gone from before to now. Beyond maxGained new keys,
// the table is built anew.
func (p *postings) after(changed []FileID, before, now []*File, maxGained int) *postings {
	next := p
	for _, at := range changed {
		var had, has wire.Set
		if int(at) < len(before) && before[at] != nil {
			had = before[at].keys()
		}
		if now[at] != nil {
			has = now[at].keys()
		}
		for i := range has.Len() {
			key := has.At(i)
			if had.Has(key) || slices.Contains(next.gained[key], at) {
				continue
			}
			if len(next.gained) >= maxGained {
				return newPostings(now, p.archived)
			}
			if next == p {
				next = &postings{p.archived, p.base, map[uint64][]FileID{}}
				maps.Copy(next.gained, p.gained)
			}
			next.gained[key] = append(slices.Clip(next.gained[key]), at)
		}
	}
	return next
}
