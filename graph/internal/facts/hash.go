package facts

import (
	"slices"
	"strings"
)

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

// hashDecls gives each token to the innermost symbol that contains it.
func (b *Builder) hashDecls(tokens Tokens) {
	var order []DeclID
	for id := 1; id < len(b.draft.Decls); id++ {
		if b.draft.Decls[id].Visible() {
			order = append(order, DeclID(id))
		}
	}
	slices.SortStableFunc(order, func(x, y DeclID) int { return int(b.spans[x].whole.Start - b.spans[y].whole.Start) })
	slices.SortFunc(b.skips, func(x, y Span) int { return int(x.Start - y.Start) })
	open, skips := []DeclID{0}, b.skips
	tokens(func(token string, start, end int32) {
		for len(skips) > 0 && skips[0].End <= start {
			skips = skips[1:]
		}
		if len(skips) > 0 && skips[0].Start <= start && end <= skips[0].End {
			return
		}
		for len(open) > 1 && b.spans[open[len(open)-1]].whole.End <= start {
			open = open[:len(open)-1]
		}
		for ; len(order) > 0 && b.spans[order[0]].whole.Start <= start; order = order[1:] {
			open = append(open, order[0])
		}
		top := len(open) - 1
		for top > 0 && (b.spans[open[top]].whole.Start > start || b.spans[open[top]].whole.End < end) {
			top--
		}
		if strings.IndexByte(token, '\r') >= 0 {
			token = strings.ReplaceAll(token, "\r", "")
		}
		// Names declared together, as in `a, b = f()`, share their syntax.
		for whole := b.spans[open[top]].whole; ; top-- {
			b.hashToken(open[top], token, start)
			if top <= 1 || b.spans[open[top-1]].whole != whole {
				return
			}
		}
	})
}

func (b *Builder) hashToken(id DeclID, token string, at int32) {
	d, span := b.Decl(id), &b.spans[id]
	h := HashText(token)
	if token == d.Name {
		h = 1 // so that a renamed declaration, its recursive calls included, is recognised
	}
	d.Hash = Mix(d.Hash+1, h)
	if span.name.End <= at && at < span.body {
		d.Signature = Mix(d.Signature+1, h)
	}
}

// A Hasher hashes what expressions say, whatever their place in the file's tables.
type Hasher struct{ hashes []uint32 }

// NewHasher hashes all expressions of f.
func NewHasher(f *File) Hasher {
	hashes := make([]uint32, len(f.Exprs))
	for id, e := range f.Exprs {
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
