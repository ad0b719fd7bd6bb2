// Package link turns one file's facts into edges. It asks a resolve.Resolver what each use denotes, and decides which
// kind of edge that makes. For example, `Store()` makes a call of the class, and an implied call of its constructor.
//
// It names no language or framework: differences arrive as lang.LinkerRules, and packs add their edges through a [Tracer].
package link

import (
	"iter"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// File links one file. It returns the edges, and the keys on which they depend.
// First it lets trace look at the file, which may add edges of its own and claim functions for a framework.
func File(w resolve.World, u *resolve.Unit, trace func(Tracer)) (edges []Edge, reads []uint64) {
	l := newLinker(resolve.ForWholeFile(w, u))
	defer l.release()
	trace(Tracer{l.view, l})
	for _, use := range u.Uses {
		l.link(l.claims.withOwner(u, use))
	}
	for _, word := range u.Words {
		l.linkWord(word)
	}
	for id := range u.Decls {
		l.structure(u.Ref(facts.DeclID(id)))
	}
	return slices.Clone(l.edges), l.Reads()
}

// Trace only lets trace look at a file.
func Trace(w resolve.World, u *resolve.Unit, trace func(Tracer)) {
	l := newLinker(resolve.ForWholeFile(w, u))
	defer l.release()
	trace(Tracer{l.view, l})
}

// EachUse yields each use in a Resolver's file with the edges that it adds. The slice is valid until the next step.
func EachUse(r *resolve.Resolver) iter.Seq2[facts.Use, []Edge] {
	return func(yield func(facts.Use, []Edge) bool) {
		l := newLinker(r)
		defer l.edgeList.release()
		for _, use := range l.self.Uses {
			clear(l.edges)
			l.edges = l.edges[:0]
			l.link(use)
			if !yield(use, l.edges) {
				return
			}
		}
	}
}

// Lost returns the edges of those uses in a file that a later version of it no longer has. The two may differ only in bodies.
func Lost(w resolve.World, u, later *resolve.Unit) []Edge {
	type identity struct {
		kind        facts.UseKind
		owner, expr uint64
	}
	kept, exprs := make(map[identity]bool, len(later.Uses)), facts.NewHasher(later.File)
	for _, use := range later.Uses {
		kept[identity{use.Kind, later.Decls[use.Owner].Key, exprs.Of(use.Expr)}] = true
	}
	exprs = facts.NewHasher(u.File)
	lost := filter.Keep(u.Uses, func(use facts.Use) bool { return !kept[identity{use.Kind, u.Decls[use.Owner].Key, exprs.Of(use.Expr)}] })
	if len(lost) == 0 {
		return nil
	}
	l := newLinker(resolve.ForWholeFile(w, u))
	defer l.release()
	for _, use := range lost {
		l.link(use)
	}
	return slices.Clone(l.edges)
}

// A linker turns what a Resolver finds in one file into edges.
type linker struct {
	*resolve.Resolver
	view          resolve.View
	self          *resolve.Unit
	rules         *lang.LinkerRules
	resolverRules *lang.ResolverRules
	use           facts.Use // the one being linked
	claims        claims
	*edgeList
}

// An edgeList is the edges of one file so far. Its memory passes from one linker to the next.
type edgeList struct {
	edges []Edge
	seen  hashmap.Set[Edge]
}

var spareEdgeLists = sync.Pool{New: func() any { return new(edgeList) }}

// isFirst reports whether the list has not been asked about an edge before.
func (list *edgeList) isFirst(e Edge) bool {
	hash := e.Key + uint64(e.From)<<32 + uint64(e.Kind)<<24 + uint64(e.Pos.Line)<<48 + uint64(e.Pos.Column)<<40
	if e.To.Unit != nil {
		hash += e.To.Hash()
	}
	if e.Other.Unit != nil {
		hash = facts.Mix(hash, e.Other.Hash())
	}
	return list.seen.Add(hash, e)
}

// release gives the list's memory to a later one.
func (list *edgeList) release() {
	clear(list.edges)
	list.edges = list.edges[:0]
	list.seen.Reset()
	spareEdgeLists.Put(list)
}

func newLinker(r *resolve.Resolver) *linker {
	u := r.View().Unit()
	return &linker{
		Resolver: r, view: r.View(), self: u, rules: &u.Lang.Linker, resolverRules: &u.Lang.Resolver,
		edgeList: spareEdgeLists.Get().(*edgeList),
	}
}

// release ends the use of a linker, of its Resolver and of its edges.
func (l *linker) release() {
	l.Release()
	l.edgeList.release()
}

// add records an edge for the current use.
func (l *linker) add(kind Kind, flags Flags, to resolve.Ref) {
	l.emit(Edge{Kind: kind, Flags: flags, From: l.use.Owner, To: to, Pos: l.use.Pos})
}

func (l *linker) guess(kind Kind, key uint64) {
	l.emit(Edge{Kind: kind, Flags: Possible, From: l.use.Owner, Key: key, Pos: l.use.Pos})
}

// emit drops edges that lead out of the repository or say nothing new.
func (l *linker) emit(edge Edge) {
	if edge.To.Unit != nil && (edge.To.Unit.Outside || edge.To.Decl().Kind == facts.Closure) {
		return
	}
	if l.claims.demotes(edge) {
		edge.Flags |= Demoted
	}
	if edge.Kind == Imports && l.use.Traits&facts.Erased != 0 {
		edge.Flags |= Erased
	}
	edge.Kind = l.claims.kindOf(edge)
	if Running.Has(edge.Kind) {
		edge.Pos = facts.Pos{}
	}
	if edge.To == (l.self.Ref(edge.From)) && edge.Kind != Calls {
		return
	}
	key := edge
	if edge.Key != 0 && edge.Kind != Calls && edge.Key != UnresolvedKey || edge.Kind == Imports { // one site is enough
		key.Pos = facts.Pos{}
	}
	if (key.Pos == (facts.Pos{}) || edge.Kind == ImportsName) && !l.isFirst(key) {
		return
	}
	for i := len(l.edges) - 1; i >= 0 && l.edges[i].Pos == edge.Pos && edge.Pos != (facts.Pos{}); i-- {
		if l.edges[i] == edge {
			return
		}
	}
	l.edges = append(l.edges, edge)
}

func (l *linker) link(use facts.Use) {
	l.use = use
	u, x := l.self, l.self.Exprs[use.Expr]
	switch use.Kind {
	case facts.UseCall, facts.UseImplicit, facts.UseDecorate:
		if x.Op == facts.OpCall {
			l.linkCall(x)
		}
	case facts.UseAnnotate, facts.UseLiteral, facts.UseMatch, facts.UseConvert, facts.UseKey:
	case facts.UseImport:
		l.linkImport(x)
	case facts.UseInherit:
		l.linkSuper(use.Expr)
	case facts.UseByName:
		l.guess(Implies, prefixKey(u.Lang, u.Name(x)))
	case facts.UseAsText:
		l.guess(Runs, readKey(u.Lang, u.Name(x)))
		if x.Want == facts.WantAny {
			l.guess(Runs, callKey(u.Lang, u.Name(x)))
		}
	case facts.UseRuns:
		for _, v := range l.Denote(u, use.Expr).Options() {
			for _, f := range v.Functions() {
				l.add(Runs, Possible, f.Ref)
			}
			if v.Ref.Unit != nil && (v.Kind == resolve.KindInstance || v.Kind == resolve.KindModule || v.Kind == resolve.KindClass || v.Kind == resolve.KindVariable) {
				l.add(Runs, 0, v.Ref)
			}
		}
	default:
		l.linkName(use.Expr)
	}
}
