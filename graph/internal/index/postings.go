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
	gained map[uint32][]FileID
}

// A table holds the postings, grouped by the top bits of their keys.
type table struct {
	files   []*identity // by FileID: the keys as they were
	shift   int
	starts  []int32
	entries []posting
}

type posting struct {
	key  uint32
	file FileID
}

// An identity stands for one version of a file, without keeping the file alive.
type identity struct{ _ byte }

// MaxGainedKeys is the number of new keys after which the table is built anew. Tests lower it.
var MaxGainedKeys = 4096

func newPostings(files []*File) *postings {
	return &postings{base: sync.OnceValue(func() *table { return newTable(files) })}
}

func newTable(files []*File) *table {
	t, total := &table{files: make([]*identity, len(files))}, 0
	each := func(visit func(uint32, FileID)) {
		for at, f := range files {
			for i := 0; f != nil && i < f.keys.Len(); i++ {
				visit(f.keys.At(i), FileID(at))
			}
		}
	}
	for at, f := range files {
		if f != nil {
			t.files[at] = f.identity
			total += f.keys.Len()
		}
	}
	width := max(1, bits.Len(uint(total))-2)
	t.shift = 32 - width
	t.starts = make([]int32, 1<<width+2)
	t.entries = make([]posting, total)
	each(func(key uint32, _ FileID) { t.starts[key>>t.shift+2]++ })
	for i := 1; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	each(func(key uint32, at FileID) {
		next := &t.starts[key>>t.shift+1]
		t.entries[*next] = posting{key, at}
		*next++
	})
	return t
}

// lookup yields the files that have the key, some perhaps twice.
func (p *postings) lookup(key uint32, files []*File) iter.Seq[FileID] {
	return func(yield func(FileID) bool) {
		t := p.base()
		for _, entry := range t.entries[t.starts[key>>t.shift]:t.starts[key>>t.shift+1]] {
			if entry.key != key {
				continue
			}
			f := files[entry.file]
			stillHas := f != nil && (f.identity == t.files[entry.file] || f.keys.Has(key))
			if stillHas && !yield(entry.file) {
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

// after returns the postings once the changed files have gone from before to now.
func (p *postings) after(changed []FileID, before, now []*File) *postings {
	next := p
	for _, at := range changed {
		for i := 0; now[at] != nil && i < now[at].keys.Len(); i++ {
			key := now[at].keys.At(i)
			if int(at) < len(before) && before[at] != nil && before[at].keys.Has(key) || slices.Contains(next.gained[key], at) {
				continue
			}
			if len(next.gained) >= MaxGainedKeys {
				return newPostings(now)
			}
			if next == p {
				next = &postings{p.base, map[uint32][]FileID{}}
				maps.Copy(next.gained, p.gained)
			}
			next.gained[key] = append(slices.Clip(next.gained[key]), at)
		}
	}
	return next
}
