package navigate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/dispatch"
)

var edgeKinds = [link.KindCount]model.EdgeKind{
	link.Calls: model.Calls, link.Implies: model.Calls, link.References: model.References, link.Mentions: model.References,
	link.Registers: model.References, link.Inherits: model.Inherits, link.Imports: model.Imports, link.ImportsName: model.References, link.Overrides: model.Overrides,
}

// An EdgeList gathers edges for an answer.
type EdgeList struct{ edges []listedEdge }

// A listedEdge keeps the linker's finer kind, which orders the edges at one site.
type listedEdge struct {
	model.Edge
	kind  link.Kind
	place int // in the list
}

// Add adds an edge, and gives it the Kind that users see.
func (l *EdgeList) Add(kind link.Kind, e model.Edge) {
	e.Kind = edgeKinds[kind]
	l.edges = append(l.edges, listedEdge{e, kind, len(l.edges)})
}

// Sorted returns the edges by site, without repeats. Of a fact and a guess that say the same, the fact stays, and else the first.
func (l *EdgeList) Sorted() []model.Edge {
	order := make([]*listedEdge, len(l.edges))
	for i := range order {
		order[i] = &l.edges[i]
	}
	slices.SortFunc(order, func(a, b *listedEdge) int {
		if bySite := compareEdges(a, b); bySite != 0 {
			return bySite
		}
		switch {
		case a.Possible == b.Possible:
			return cmp.Or(strings.Compare(a.Via, b.Via), a.place-b.place)
		case a.Possible:
			return 1
		}
		return -1
	})
	order = slices.CompactFunc(order, func(a, b *listedEdge) bool { return compareEdges(a, b) == 0 })
	edges := slices.Grow([]model.Edge(nil), len(order))
	for _, e := range order {
		edges = append(edges, e.Edge)
	}
	return edges
}

func compareEdges(a, b *listedEdge) int {
	return cmp.Or(CompareSites(a.Site, b.Site), cmp.Compare(a.kind, b.kind),
		strings.Compare(a.To.ID, b.To.ID), strings.Compare(a.From.ID, b.From.ID))
}

// CompareSites orders sites by file, line and column.
func CompareSites(a, b model.Site) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

// addUse adds a stored edge of the file in, as one that leads to the given symbol.
func (l *EdgeList) addUse(g *index.Graph, in index.FileID, e index.Edge, to model.Symbol, via string) {
	if e.Kind == link.Overrides {
		l.addOverride(g, g.Resolve(e.Other), to)
		return
	}
	l.addUseBy(g, user(g, index.Node{File: in, Decl: e.From}, e.Kind), in, e, to, via)
}

// addUseBy is addUse for an edge that is shown to come from a given symbol.
func (l *EdgeList) addUseBy(g *index.Graph, from index.Node, in index.FileID, e index.Edge, to model.Symbol, via string) {
	l.Add(e.Kind, model.Edge{From: g.Symbol(from), To: to, Site: g.At(in).Site(e.Pos), Possible: e.Possible(), Via: via, Origin: index.Origin(e.Origin)})
}

// addOverride adds an edge whose site is the name of the overriding method.
func (l *EdgeList) addOverride(g *index.Graph, method index.Node, base model.Symbol) {
	from := g.Symbol(method)
	site := model.Site{File: from.File, Line: from.Line, Column: from.Column, EndColumn: from.EndColumn}
	l.Add(link.Overrides, model.Edge{From: from, To: base, Site: site})
}

// addOverridden adds the overrides that an edge of the kind Implements stands for.
func (l *EdgeList) addOverridden(g *index.Graph, e index.Edge) {
	method := g.Resolve(e.To)
	for _, base := range g.Overridden(method, g.Resolve(e.Other), e.Flags) {
		l.addOverride(g, method, g.Symbol(base))
	}
}

// user returns the symbol that a use is shown to come from. The call in `limit = load()` is the file's, not limit's.
func user(g *index.Graph, from index.Node, kind link.Kind) index.Node {
	from = g.Shown(from)
	if link.Calling.Has(kind) && g.Decl(from).Kind == facts.Field { // Likewise, that in a field's value is its class's.
		from = g.Shown(index.Node{File: from.File, Decl: g.Decl(from).Parent})
	}
	if link.Calling.Has(kind) && g.Decl(from).Kind == facts.Variable && !g.Decl(from).Has(facts.Wraps) {
		from.Decl = 0
	}
	return from
}

// Incoming returns the uses of a symbol: those that name it, those that name a method it overrides, and guesses.
func Incoming(ctx context.Context, g *index.Graph, n index.Node) ([]model.Edge, error) {
	var list EdgeList
	to := g.Symbol(n)
	if err := eachUse(ctx, g, n, func(in index.FileID, e index.Edge, via string) { list.addUse(g, in, e, to, via) }); err != nil {
		return nil, err
	}
	return list.Sorted(), nil
}

// eachUse visits the stored edges that make Incoming, each with its file, and the id of the base method if it names one.
func eachUse(ctx context.Context, g *index.Graph, n index.Node, visit func(in index.FileID, e index.Edge, via string)) error {
	add := func(in index.FileID, e index.Edge, via string) bool {
		if link.Shown.Has(e.Kind) {
			visit(in, e, via)
		}
		return ctx.Err() == nil
	}
	var bases []index.Node // Finding them reverses all edges into the file, so it waits for a sign that there are some.
	g.Uses(n)(func(in index.FileID, e index.Edge) bool {
		if e.Kind == link.Implements && bases == nil {
			bases = dispatch.Bases(g, n)
		}
		return add(in, e, "")
	})
	g.UsesByName(n)(func(in index.FileID, e index.Edge) bool { return add(in, e, "") })
	mayHave := dispatch.Receivers(g, n)
	for _, base := range bases {
		g.OwnUses(base)(func(in index.FileID, e index.Edge) bool {
			onSibling := e.Flags&link.Narrowed != 0 && !mayHave(g.Resolve(e.Other))
			return !index.Dispatches(e.Kind, e.Flags) || onSibling || add(in, e, g.Symbol(base).ID)
		})
	}
	return ctx.Err()
}

// CountUsers returns how many symbols call a function, how many use it in another way, and how many may do either.
// They are the lengths of the lists that Incoming's edges make, so one symbol may count in several.
func CountUsers(g *index.Graph, n index.Node) (callers, references, possible int) {
	calling, referring, guessed := map[index.Node]bool{}, map[index.Node]bool{}, map[index.Node]bool{}
	mayHave := dispatch.Receivers(g, n)
	count := func(callee index.Node, overridden bool) {
		for _, e := range g.Incoming(callee) {
			kind := edgeKinds[e.Kind]
			if !link.Shown.Has(e.Kind) || kind != model.Calls && kind != model.References || overridden && !index.Dispatches(e.Kind, e.Flags) {
				continue
			}
			if overridden && e.Flags&link.Narrowed != 0 && !mayHave(g.Other(callee, e)) {
				continue
			}
			switch from := user(g, e.From, e.Kind); {
			case e.Possible():
				guessed[from] = true
			case kind == model.Calls:
				calling[from] = true
			default:
				referring[from] = true
			}
		}
	}
	count(n, false)
	for _, base := range dispatch.Bases(g, n) {
		count(base, true)
	}
	for name := range g.Names(n) {
		count(name, false)
	}
	return len(calling), len(referring), len(guessed)
}

// Outgoing returns the uses that a symbol makes.
func Outgoing(g *index.Graph, n index.Node) []model.Edge {
	var list EdgeList
	list.addUsesIn(g, n.File, func(from index.Node, kind link.Kind) bool { return user(g, from, kind) == n })
	for _, e := range g.OwnUses(n) {
		if e.Kind == link.Implements {
			list.addOverridden(g, e)
		}
	}
	return list.Sorted()
}

// Edges returns the edges whose sites are in a file. Only what is written as a call is among its Calls.
func Edges(g *index.Graph, file string) []model.Edge {
	id, ok := g.ID(file)
	if !ok {
		return nil
	}
	var list EdgeList
	list.addUsesIn(g, id, func(index.Node, link.Kind) bool { return true })
	for _, from := range g.Sources(id) {
		for _, e := range g.EdgesBetween(from, id) {
			if e.Kind == link.Implements {
				list.addOverridden(g, e)
			}
		}
	}
	for i := range list.edges {
		if list.edges[i].kind == link.Implies {
			list.edges[i].Kind = model.References
		}
	}
	return list.Sorted()
}

// addUsesIn adds the uses in a file by the declarations that pass.
func (l *EdgeList) addUsesIn(g *index.Graph, in index.FileID, pass func(from index.Node, kind link.Kind) bool) {
	var last *index.Target
	var ends []index.Node
	isWanted := func(from facts.DeclID, _ facts.Pos) bool {
		return pass(index.Node{File: in, Decl: from}, link.Implies) || pass(index.Node{File: in, Decl: from}, link.Runs)
	}
	for _, e := range g.SingleEdges(in, isWanted) {
		if !link.Shown.Has(e.Kind) || e.Kind == link.Overrides || !pass(index.Node{File: in, Decl: e.From}, e.Kind) {
			continue
		}
		if last == nil || e.To != *last {
			last, ends = &e.To, g.Ends(e)
		}
		for _, to := range ends {
			if g.Decl(to).Visible() {
				l.addUse(g, in, e, g.Symbol(to), "")
			}
		}
	}
}
