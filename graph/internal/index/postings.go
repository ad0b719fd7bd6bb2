package index

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
	"sync"
)

// postings find the files that have a key: a table built once, and the keys that files have gained since.
// Entries are never removed; one whose file has changed is checked when it is found.
type postings struct {
	base   func() *table
	gained map[uint32][]slot
}

type table struct {
	files   []*keySet // by slot: the keys as they were
	shift   int
	starts  []int32
	entries []posting
}

type posting struct {
	key  uint32
	slot slot
}

// keySet identifies a file's keys without keeping the file alive.
type keySet struct{ _ byte }

// maxGained is the number of keys after which the table is built anew.
const maxGained = 4096

func newPostings(files []*File) *postings {
	return &postings{base: sync.OnceValue(func() *table { return newTable(files) })}
}

func newTable(files []*File) *table {
	t, total := &table{files: make([]*keySet, len(files))}, 0
	each := func(visit func(uint32, slot)) {
		for at, f := range files {
			for i := 0; f != nil && i < f.keys.Len(); i++ {
				visit(f.keys.At(i), slot(at))
			}
		}
	}
	for at, f := range files {
		if f != nil {
			t.files[at], total = f.identity, total+f.keys.Len()
		}
	}
	width := max(1, bits.Len(uint(total))-2)
	t.shift, t.starts, t.entries = 32-width, make([]int32, 1<<width+2), make([]posting, total)
	each(func(key uint32, _ slot) { t.starts[key>>t.shift+2]++ })
	for i := 1; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	each(func(key uint32, at slot) {
		next := &t.starts[key>>t.shift+1]
		t.entries[*next] = posting{key, at}
		*next++
	})
	return t
}

// lookup yields the files that have the key, some perhaps twice.
func (p *postings) lookup(key uint32, files []*File) iter.Seq[slot] {
	return func(yield func(slot) bool) {
		t := p.base()
		for _, entry := range t.entries[t.starts[key>>t.shift]:t.starts[key>>t.shift+1]] {
			if entry.key != key {
				continue
			}
			if f := files[entry.slot]; f != nil && (f.identity == t.files[entry.slot] || f.keys.Has(key)) && !yield(entry.slot) {
				return
			}
		}
		for _, at := range p.gained[key] {
			if f := files[at]; f != nil && f.keys.Has(key) && !yield(at) {
				return
			}
		}
	}
}

// after returns the postings once the files in the changed slots have gone from before to now.
func (p *postings) after(changed []slot, before, now []*File) *postings {
	next := p
	for _, at := range changed {
		for i := 0; now[at] != nil && i < now[at].keys.Len(); i++ {
			key := now[at].keys.At(i)
			if int(at) < len(before) && before[at] != nil && before[at].keys.Has(key) || slices.Contains(next.gained[key], at) {
				continue
			}
			if len(next.gained) >= maxGained {
				return newPostings(now)
			}
			if next == p {
				next = &postings{p.base, map[uint32][]slot{}}
				maps.Copy(next.gained, p.gained)
			}
			next.gained[key] = append(slices.Clip(next.gained[key]), at)
		}
	}
	return next
}
