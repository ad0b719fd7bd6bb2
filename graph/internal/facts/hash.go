package facts

import "github.com/cespare/xxhash/v2"

// HashText hashes a string. The values are stored, so they must not vary between runs or machines.
func HashText(s string) uint64 { return xxhash.Sum64String(s) }

// Mix folds a value into a hash. The order of the values matters.
func Mix(h, v uint64) uint64 {
	x := (h+1)*0x9E3779B97F4A7C15 ^ v
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// A Hasher hashes what expressions say, whatever their place in the file's tables.
type Hasher struct{ hashes []uint64 }

// NewHasher hashes all expressions of f as the linker sees them, so that "a" and "b" are the same string.
func NewHasher(f *File) Hasher { return newHasher(f, false) }

// NewWrittenHasher hashes all expressions of f as they were written.
func NewWrittenHasher(f *File) Hasher { return newHasher(f, true) }

func newHasher(f *File, written bool) Hasher {
	hashes := make([]uint64, len(f.Exprs))
	for id, e := range f.Exprs {
		if e.Op.written() && !written {
			hashes[id] = hashes[e.A]
			continue
		}
		h := Mix(Mix(uint64(e.Op), uint64(e.Want)), HashText(f.Name(e)))
		switch {
		case e.Op.hasDecl():
			h = Mix(h, f.Decls[e.A].Key)
		case e.Op.HasOperand():
			h = Mix(h, hashes[e.A])
		}
		switch {
		case e.Op.hasList():
			for _, item := range f.List(e) {
				h = Mix(h, hashes[item])
			}
		case e.Op == OpMember && e.B != 0:
			h = Mix(h+1, f.Decls[e.B-1].Key)
		default:
			h = Mix(h, uint64(e.B))
		}
		hashes[id] = h
	}
	return Hasher{hashes}
}

// Of returns the hash of a row of expressions.
func (h Hasher) Of(ids ...ExprID) uint64 {
	sum := uint64(len(ids))
	for _, id := range ids {
		sum = Mix(sum, h.hashes[id])
	}
	return sum
}
