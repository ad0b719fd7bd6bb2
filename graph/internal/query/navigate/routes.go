package navigate

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// Routes returns the repository's HTTP routes, by path and method.
func Routes(g *index.Graph) []model.Route {
	return routesWhere(g, func(*wiring.FullRoute) bool { return true })
}

// RoutesThrough returns the Routes whose handler or middleware is in any of some files.
func RoutesThrough(g *index.Graph, files []string) []model.Route {
	isWanted := map[string]bool{}
	for _, file := range files {
		isWanted[file] = true
	}
	isThere := func(s wiring.Symbol) bool { return isWanted[s.Path] }
	return routesWhere(g, func(r *wiring.FullRoute) bool {
		return isThere(r.Handler) || slices.ContainsFunc(r.Middleware, isThere)
	})
}

// routesWhere reads the files of only the routes that pass.
func routesWhere(g *index.Graph, pass func(*wiring.FullRoute) bool) []model.Route {
	var routes []model.Route
	for _, r := range g.Wiring().Routes() {
		if !pass(r) {
			continue
		}
		handler, ok := nodeOf(g, r.Handler)
		if !ok {
			continue
		}
		route := model.Route{
			Method: r.Method, Path: wiring.DisplayPath(r.Path), Handler: g.Symbol(handler), File: r.File, Line: int(r.Line),
			Pack: r.Pack, Redirects: slices.Contains(r.Tags, wiring.Redirect),
		}
		for _, demand := range r.Demands {
			route.Demands = append(route.Demands, model.Demand(demand))
		}
		for _, s := range r.Middleware {
			if n, ok := nodeOf(g, s); ok && !slices.Contains(route.Middleware, g.Symbol(n)) {
				route.Middleware = append(route.Middleware, g.Symbol(n))
			}
		}
		for _, guard := range r.Guards {
			if !slices.Contains(route.Guards, guard) {
				route.Guards = append(route.Guards, guard)
			}
		}
		routes = append(routes, route)
	}
	return routes
}

// nodeOf returns the declaration that the wiring names.
func nodeOf(g *index.Graph, s wiring.Symbol) (index.Node, bool) {
	id, ok := g.ID(s.Path)
	if !ok {
		return index.Node{}, false
	}
	return g.Resolve(index.Target{File: id, Key: s.Key}), true
}

// MayServe reports, without listing the routes, whether a symbol or a function literal in it may be a handler or middleware.
func MayServe(g *index.Graph, n index.Node) bool {
	file := g.At(n.File)
	var held []wiring.Symbol
	for id, d := range file.Outline().Decls {
		if file.Outline().Symbol(facts.DeclID(id)) == n.Decl {
			held = append(held, wiring.Symbol{Path: file.Path(), Key: d.Key})
		}
	}
	return g.MayServe(held)
}
