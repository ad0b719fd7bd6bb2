package facts

// HashText hashes a string. The values are stored, so they must not vary between runs or machines.
func HashText(s string) uint32 {
	h := uint32(2166136261)
	for i := range len(s) {
		h = (h ^ uint32(s[i])) * 16777619
	}
	return h
}

// Mix folds a value into a hash.
func Mix(h, v uint32) uint32 {
	x := (uint64(h)<<32 | uint64(v)) * 0x9E3779B97F4A7C15
	x = (x ^ x>>29) * 0xBF58476D1CE4E5B9
	return uint32(x>>32) ^ uint32(x)
}

// A Hasher hashes what expressions say, whatever their place in the file's tables.
type Hasher struct{ hashes []uint32 }

// NewHasher hashes all expressions of f as the linker sees them, so that "a" and "b" are the same string.
func NewHasher(f *File) Hasher { return newHasher(f, false) }

// NewWrittenHasher hashes all expressions of f as they were written.
func NewWrittenHasher(f *File) Hasher { return newHasher(f, true) }

func newHasher(f *File, written bool) Hasher {
	hashes := make([]uint32, len(f.Exprs))
	for id, e := range f.Exprs {
		if e.Op.written() && !written {
			hashes[id] = hashes[e.A]
			continue
		}
		h := Mix(Mix(uint32(e.Op), uint32(e.Want)), HashText(f.Name(e)))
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
			h = Mix(h, uint32(e.B))
		}
		hashes[id] = h
	}
	return Hasher{hashes}
}

// Of returns the hash of a row of expressions.
func (h Hasher) Of(ids ...ExprID) uint32 {
	sum := uint32(len(ids))
	for _, id := range ids {
		sum = Mix(sum, h.hashes[id])
	}
	return sum
}
