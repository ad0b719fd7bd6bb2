package changes

import (
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
)

// A rebinder finds code that was not edited, but no longer means what it did. For example, `total` calls `whole`, and
// an import line now takes `whole` from another module. It compares each file's edges in the base's graph and now, so
// imports, re-exports, manifests, and deleted overrides, fixtures and hooks are all covered alike.
type rebinder struct {
	base, now *index.Graph
	edited    map[string]bool        // ids, old and new, of the changed symbols that still exist
	removed   map[string]bool        // ids
	before    map[string]*index.File // the changed files, as at the base
	edges     *index.Difference      // of now and the base
	found     navigate.EdgeList      // from the user to the cause
}

func (c *comparison) rebound(ctx context.Context) ([]model.Edge, error) {
	base, now, before := c.base, c.now, c.before
	r := rebinder{base: base, now: now, edited: map[string]bool{}, removed: map[string]bool{}, before: before}
	r.edges = index.NewDifference(now, base, bindsCode)
	for _, ch := range c.changes {
		if ch.how == model.Removed {
			r.removed[ch.ID] = true
			r.addClassOfRemoved(ch)
		} else {
			r.edited[ch.ID] = true
			r.edited[ch.old.ID] = true
		}
	}
	for _, use := range c.broken { // A subclass that lacks a new method, for example, has no edge to it.
		if cause, ok := now.Node(model.FileOf(use.Target), use.Target); ok {
			r.add(use.From, now.Symbol(cause), use.Site, false)
		}
	}
	for id, file := range now.Files() {
		isRelinked := base != now && base.At(id) != nil && !base.SameEdges(now.Graph, id)
		old, isChanged := before[file.Path()]
		if !isRelinked && !isChanged {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if isRelinked {
			r.compareEdges(id)
		}
		if old != nil {
			r.compareImports(id, old)
			r.compareDocs(id, old)
		}
		if isChanged {
			r.comparePrototypes(id, old)
		}
	}
	return r.found.Sorted(), nil
}

// add notes a user, unless it is a seed already. It may be a symbol of either graph.
func (r *rebinder) add(user, cause model.Symbol, site model.Site, possible bool) {
	if n, ok := r.now.Node(user.File, user.ID); ok && !r.edited[user.ID] {
		user = r.now.Symbol(n)
		if site == (model.Site{}) {
			site = model.Site{File: user.File, Line: user.Line, Column: user.Column, EndColumn: user.EndColumn}
		}
		r.found.Add(link.References, model.Edge{From: user, To: cause, Site: site, Possible: possible})
	}
}

// addClassOfRemoved handles a removed member that code may have used without an edge to it: a method that calls on
// unknown receivers may have meant, or a field. Either shows only in a test that gets to its class.
func (r *rebinder) addClassOfRemoved(c change) {
	n, ok := r.base.Node(c.File, c.ID)
	if !ok || c.Kind != model.KindMethod && c.decl.Kind != facts.Field && !c.decl.Has(facts.Case) {
		return
	}
	isUsed := c.Kind != model.KindMethod && c.decl.HasTokens()
	for range r.base.Names(n) {
		isUsed = true
	}
	if isUsed {
		r.add(r.base.Symbol(index.Node{File: n.File, Decl: c.decl.Parent}), c.Symbol, model.Site{}, true)
	}
}

// bindsCode reports whether an edge says what some code means.
func bindsCode(e index.Edge) bool {
	return !e.To.File.IsBucket() && e.Flags&link.Demoted == 0 && e.Kind != link.ImportsName && e.Kind != link.Imports && e.Kind != link.Overrides &&
		!link.Grouping.Has(e.Kind)
}

func (r *rebinder) compareEdges(file index.FileID) {
	gained, lost := r.edges.Of(file)
	for _, e := range gained {
		r.addEdge(r.now, file, e)
	}
	for _, e := range lost {
		r.addEdge(r.base, file, e)
	}
}

// addEdge notes the start of an edge that only one of the graphs has.
func (r *rebinder) addEdge(g *index.Graph, file index.FileID, e index.Edge) {
	target := g.Resolve(e.To)
	cause := g.Symbol(target)
	switch {
	case r.edited[cause.ID] && e.Origin != link.Written && g == r.base:
		// A route or a string no longer leads where it did. Nothing else would show that.
	case r.edited[cause.ID]:
		return // The walk from the changed symbol finds its users, and those that a rename left behind are Former.
	case r.removed[cause.ID] && g.Decl(target).Kind == facts.Test:
		return
	case r.removed[cause.ID] && target.Decl == 0 && !hasLoadEffects(g, target.File):
		return
	}
	var site model.Site
	_, isChanged := r.before[g.At(file).Path()]
	if link.Positioned.Has(e.Kind) && (g == r.now || !isChanged) {
		site = g.At(file).Site(e.Pos)
	}
	// What merely ran with a class or a file, such as its __eq__, is nothing that all users of the class depend on.
	r.add(g.Symbol(index.Node{File: file, Decl: e.From}), cause, site, e.Possible() || !link.Depending.Has(e.Kind))
}

// hasLoadEffects reports whether loading a file runs any of the repository's code, or statements of its own.
func hasLoadEffects(g *index.Graph, file index.FileID) bool {
	atTopLevel := func(from facts.DeclID, _ facts.Pos) bool { return from == 0 }
	return slices.ContainsFunc(g.SingleEdges(file, atTopLevel), func(e index.Edge) bool {
		return e.From == 0 && (link.Calling.Has(e.Kind) || link.Running.Has(e.Kind) && !e.To.File.IsBucket() && g.Resolve(e.To).Decl != 0)
	}) || slices.ContainsFunc(g.At(file).Unit().Uses, func(u facts.Use) bool { return u.Owner == 0 && u.Kind == facts.UseCall })
}
