package framework

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// indexes answer what all packs ask of the file being linked. Their memory passes from one file to the next.
type indexes struct {
	calls     []indexedCall                      // in source order
	lastCalls hashmap.Map[string, int32]         // by the callee's last name: an index of calls, plus 1
	firstUses []int32                            // by a call's expression: the index of its first use, plus 1
	libraries hashmap.Map[facts.ExprID, string]  // the Library of each expression that has been asked for
	bases     hashmap.Map[resolve.Ref, []string] // the Bases of each class that has been asked for
}

type indexedCall struct {
	use     int32
	earlier int32 // the call before with the same name, as in lastCalls
}

var spareIndexes = sync.Pool{New: func() any { return new(indexes) }}

func (x *indexes) release() {
	clear(x.firstUses)
	x.calls, x.firstUses = x.calls[:0], x.firstUses[:0]
	x.lastCalls.Reset()
	x.libraries.Reset()
	x.bases.Reset()
	spareIndexes.Put(x)
}

// indexCalls finds the calls of the file, unless that has been done.
func (x *indexes) indexCalls(u *resolve.Unit) {
	if len(x.firstUses) > 0 {
		return
	}
	x.firstUses = slices.Grow(x.firstUses, len(u.Exprs))[:len(u.Exprs)]
	for i, use := range u.Uses {
		if !isCall(u, use) {
			continue
		}
		name := u.Name(calleeOf(u, use.Expr))
		last, _ := x.lastCalls.Put(facts.HashText(name), name)
		x.calls = append(x.calls, indexedCall{int32(i), *last})
		*last = int32(len(x.calls))
		if x.firstUses[use.Expr] == 0 {
			x.firstUses[use.Expr] = int32(i + 1)
		}
	}
}

// appendCalls appends the indexes of the uses that call something of a name.
func (x *indexes) appendCalls(uses []int32, name string) []int32 {
	for at, _ := x.lastCalls.Get(facts.HashText(name), name); at != 0; at = x.calls[at-1].earlier {
		uses = append(uses, x.calls[at-1].use)
	}
	return uses
}
