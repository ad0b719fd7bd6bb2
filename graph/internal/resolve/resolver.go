// Package resolve works out what an expression denotes, by evaluating one file's facts against those of the others.
// For example, `Store().save` denotes the method save of the class that the import of Store leads to.
//
// One [Resolver] serves every language and names none: differences arrive as lang.ResolverRules. It knows nothing of edges
// or of errors in the code. Those are the jobs of link and check.
//
// An answer depends only on the facts that were read for it. Each read is recorded as a key, misses included, and nothing
// but the [Tables] is kept from one file to the next. So an update that resolves again just the readers of the
// [Changed] keys equals a fresh build.
package resolve

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A Resolver works out values on behalf of one file. It evaluates each expression once, with type parameters and
// the receiver left symbolic, and substitutes for them afterwards. It is for one goroutine.
type Resolver struct {
	finder
	rules *lang.ResolverRules
	*memo
	starHolders map[Ref][]Ref  // see holdersOfStars
	aliases     map[*Value]Ref // see noteAlias
	passedOver  map[Ref][]Ref  // see nearestOverloads
	depth       int
	tables      *Tables     // nil in a Resolver that builds one
	underway    []lookupKey // the modules being searched through star imports

	// A Resolver takes an untyped parameter as unknown, and leaves its inference to a second one. See InferCallee.
	inferrer   *inferrer                 // the second one, once it is needed
	inferParam func(param *Value) *Value // set only in the second one
}

// A memo is what a Resolver has worked out so far. Release passes its memory on to the next Resolver.
type memo struct {
	own       []*Value // the values of the file's own expressions
	others    hashmap.Map[exprRef, *Value]
	lineages  hashmap.Map[Ref, []*Value]
	mainParts hashmap.Map[uint64, Ref]      // see Canonical
	found     hashmap.Map[lookupKey, []Ref] // the finder's lookups
	keys      keySet                        // the reader's reads
}

var spareMemos = sync.Pool{New: func() any { return new(memo) }}

type exprRef struct {
	unit *Unit
	id   facts.ExprID
}

func (r exprRef) hash() uint64 { return r.unit.pathHash + uint64(r.id) }

// maxDepth bounds the steps of one inference. A cycle is cut at once; this cuts chains that are merely endless.
const maxDepth = 400

// New returns a Resolver for a few questions about a file.
func New(w World, u *Unit) *Resolver { return newResolver(w, u, &memo{}) }

func newResolver(w World, u *Unit, m *memo) *Resolver {
	m.own = slices.Grow(m.own, len(u.Exprs))[:len(u.Exprs)]
	e := &Resolver{rules: &u.Lang.Resolver, memo: m, tables: w.Tables(), starHolders: map[Ref][]Ref{}}
	e.finder = finder{
		reader:         reader{world: w, self: u, reads: &m.keys},
		lookups:        &m.found,
		implicit:       map[*Unit][]string{},
		directIncludes: e.ownIncludes,
	}
	return e
}

// Release ends the use of a Resolver, and saves the next one from growing its tables. It is optional.
func (e *Resolver) Release() {
	if e.inferrer != nil {
		e.inferrer.Release()
	}
	clear(e.own)
	e.own = e.own[:0]
	e.others.Reset()
	e.lineages.Reset()
	e.mainParts.Reset()
	e.found.Reset()
	e.keys.Reset()
	spareMemos.Put(e.memo)
	*e = Resolver{}
}

// ForWholeFile returns a Resolver for a pass over all of a file's uses.
//
// It finds the supertypes of the file's classes first. Otherwise an expression might be met halfway through that search,
// and its value would depend on the order of the uses.
func ForWholeFile(w World, u *Unit) *Resolver {
	e := newResolver(w, u, spareMemos.Get().(*memo))
	e.reads.Reserve(len(u.Uses))
	e.aliases = map[*Value]Ref{}
	for id := range u.Decls {
		if u.Decls[id].Kind == facts.Class {
			e.Lineage(Ref{u, facts.DeclID(id)})
		}
	}
	if u.Lang.Resolver.Includes {
		e.ownIncludes() // Files that include this one rely on its being linked again when these change.
	}
	return e
}

// Reads returns, in no order, the keys on which the answers so far depend.
func (e *Resolver) Reads() []uint64 {
	e.readTables()
	return e.readSoFar()
}

// deeper runs a step that may recur, or gives up.
func (e *Resolver) deeper(step func() *Value) *Value {
	if e.depth >= maxDepth {
		return unknown
	}
	e.depth++
	v := step()
	e.depth--
	return v
}
