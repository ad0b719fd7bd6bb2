package facts

import (
	"math"
	"slices"
	"strings"
)

// A Token is a piece of source that a formatter cannot add, remove or change. Its fields are those of syntax.Token.
// A language that has no tree leaves Depth and Joint zero, and yields its separators as tokens.
type Token struct {
	Text       string
	Start, End int32
	Depth      int32
	Joint      uint64
	Leads      bool
}

// Tokens yields tokens in order.
type Tokens func(yield func(Token))

// Digest hashes a row of strings to 64 bits, without their carriage returns. The values are stored, so they must
// not vary between runs or machines.
func Digest(parts ...string) uint64 {
	sum := uint64(0)
	for _, part := range parts {
		h := uint64(14695981039346656037)
		for i := range len(part) {
			if part[i] != '\r' {
				h = (h ^ uint64(part[i])) * 1099511628211
			}
		}
		sum = Mix(sum, h)
	}
	return sum
}

// DigestTokens hashes tokens and their shape. Each token that is spelled as name counts the same whatever that is.
func DigestTokens(tokens Tokens, name string) uint64 {
	var d digest
	tokens(func(t Token) {
		d.pass(t)
		d.add(tokenHash(t.Text, name))
	})
	return d.sum
}

func tokenHash(text, name string) uint64 {
	if text == strings.TrimPrefix(name, "$") || text == name { // PHP's `$` is a token of its own.
		return 1 // so that a renamed declaration, its recursive calls included, is recognised
	}
	return Digest(text)
}

// A digest hashes some of a file's tokens, with the tree that is left when all other tokens are taken out and each node
// with a single child is replaced by that child. Adding a docstring, a method or a pair of optional parentheses
// therefore leaves it the same, whereas moving a statement into a loop does not.
type digest struct {
	sum     uint64
	started bool
	// depth and joint describe the innermost node that holds the last token that was added and the current one.
	depth int32
	joint uint64
	open  []int32 // the depths of the nodes that hold the last token and an earlier one, outermost first
}

// pass moves on to a token, which need not be added.
func (d *digest) pass(t Token) {
	if t.Depth < d.depth {
		d.depth, d.joint = t.Depth, t.Joint
	}
}

func (d *digest) add(text uint64) {
	if d.started {
		step := uint64(0) // twice the number of nodes that close, plus 1 if one opens
		for len(d.open) > 0 && d.open[len(d.open)-1] > d.depth {
			d.open = d.open[:len(d.open)-1]
			step += 2
		}
		if len(d.open) == 0 || d.open[len(d.open)-1] < d.depth {
			d.open = append(d.open, d.depth)
			step++
		}
		text ^= (d.joint + step) * 0xD6E8FEB86659FD93
	}
	d.sum = Mix(d.sum, text)
	d.started, d.depth, d.joint = true, math.MaxInt32, 0
}

// An owner is a symbol whose tokens are being read.
type owner struct {
	id    DeclID
	whole Span
	digest
	heading
}

// A distributor gives each token to the innermost symbol that contains it. The Builder's owners are the file, and then
// the symbols that have started.
type distributor struct {
	*Builder
	waiting []DeclID // the symbols that start later, in order
	skipped []Span   // those that end later, in order
	leading uint64   // the hash of the comments that belong to the next token
	last    DeclID   // the symbol that the last token went to
}

func (b *Builder) hashDecls(tokens Tokens) {
	d := distributor{Builder: b, skipped: b.skips}
	d.startOwner(0)
	for id := 1; id < len(b.draft.Decls); id++ {
		if b.draft.Decls[id].HasTokens() {
			d.waiting = append(d.waiting, DeclID(id))
		}
	}
	slices.SortStableFunc(d.waiting, func(x, y DeclID) int { return int(b.spans[x].whole.Start - b.spans[y].whole.Start) })
	slices.SortFunc(d.skipped, func(x, y Span) int { return int(x.Start - y.Start) })
	tokens(d.take)
	d.Decl(0).Hash += d.leading
	for len(d.owners) > 0 {
		d.finishOwner()
	}
}

// startOwner opens a symbol. It takes over the memory of the last one that ended at its depth.
func (d *distributor) startOwner(id DeclID) {
	d.owners = slices.Grow(d.owners, 1)[:len(d.owners)+1]
	o := &d.owners[len(d.owners)-1]
	*o = owner{id, d.spans[id].whole, digest{open: o.open[:0]}, heading{text: o.text[:0]}}
}

func (d *distributor) finishOwner() {
	last := &d.owners[len(d.owners)-1]
	d.Decl(last.id).Hash += last.sum
	if len(last.text) > 0 {
		d.Decl(last.id).Header = last.header()
	}
	last.previous = "" // It is a part of the text, which must not outlive the Builder.
	d.owners = d.owners[:len(d.owners)-1]
}

func (d *distributor) take(t Token) {
	if t.Leads {
		d.leading = Mix(d.leading, Digest(t.Text))
		return
	}
	d.advance(t.Start)
	for i := range d.owners {
		d.owners[i].pass(t)
	}
	if len(d.skipped) > 0 && d.skipped[0].Start <= t.Start && t.End <= d.skipped[0].End {
		return
	}
	top := len(d.owners) - 1
	for top > 0 && (d.owners[top].whole.Start > t.Start || d.owners[top].whole.End < t.End) {
		top--
	}
	// The separator after a member is not its class's, so that adding a member changes no other symbol.
	before := d.Decl(d.last)
	separates := (t.Text == "," || t.Text == ";") && (before.Kind == Field || before.Has(Case)) && before.Parent == d.owners[top].id
	d.last = d.owners[top].id
	if separates {
		return
	}
	d.give(&d.owners[top], t)
	// Names declared together, as in `a, b = f()`, share their syntax.
	for ; top > 1 && d.owners[top-1].whole == d.owners[top].whole; top-- {
		d.give(&d.owners[top-1], t)
	}
	d.leading = 0
}

// advance closes what ends before an offset, and opens what starts there.
func (d *distributor) advance(at int32) {
	for len(d.skipped) > 0 && d.skipped[0].End <= at {
		d.skipped = d.skipped[1:]
	}
	for len(d.owners) > 1 && d.owners[len(d.owners)-1].whole.End <= at {
		d.finishOwner()
	}
	for ; len(d.waiting) > 0 && d.spans[d.waiting[0]].whole.Start <= at; d.waiting = d.waiting[1:] {
		d.startOwner(d.waiting[0])
	}
}

func (d *distributor) give(to *owner, t Token) {
	decl, span := d.Decl(to.id), &d.spans[to.id]
	text := tokenHash(t.Text, decl.Name)
	to.add(text + d.leading)
	if to.id != 0 && t.Start < span.body {
		to.read(d.Builder, to.id, t)
	}
	if span.name.End <= t.Start && t.Start < span.body {
		decl.Signature = Mix(decl.Signature, text)
	}
}
