package tools

import (
	"cmp"
	"context"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
)

// RoutesInput chooses routes.
type RoutesInput struct {
	Text  string `json:"text,omitempty" jsonschema:"A part of a path, or a URL to find the route for, with or without a method: cart, or POST /cart/7. Default: all routes."`
	Limit int    `json:"limit,omitempty" jsonschema:"Most entries in each list."`
	*EvidenceInput
}

// RoutesResult lists the repository's HTTP routes, by path and method.
type RoutesResult struct {
	Routes []Route `json:"routes"`
	Notes
}

// Route is an HTTP route. File and Line are where it is declared.
type Route struct {
	Method      string      `json:"method" jsonschema:"ANY where the route takes all."`
	Path        string      `json:"path"`
	Handler     Symbol      `json:"handler"`
	File        string      `json:"file"`
	Line        int         `json:"line"`
	Middleware  []string    `json:"middleware" jsonschema:"The ids of the repository's own middleware, guards and filters."`
	Guards      []string    `json:"guards,omitempty" jsonschema:"The names of those that a library supplies."`
	Reach       graph.Reach `json:"reach"`
	ReachReason string      `json:"reach_reason,omitempty"`
}

// ChangedRoute is a route that a change adds, removes or alters, or else one that it reaches.
type ChangedRoute struct {
	Route
	Change     string     `json:"change,omitempty"`
	Via        string     `json:"via,omitempty" jsonschema:"The changed symbol that its handler or middleware is, or depends on."`
	LostGuards []string   `json:"lost_guards,omitempty" jsonschema:"The guards that kept out someone who may now get through."`
	LostAt     *EditPlace `json:"lost_at,omitempty" jsonschema:"The edit that most likely opened it."`
}

// Routes lists the repository's HTTP routes.
func Routes(ctx context.Context, env Env, in RoutesInput) (*RoutesResult, error) {
	return answer(ctx, env, in, in.Limit, func(ctx context.Context, env Env, in RoutesInput) (*RoutesResult, error) {
		found, err := describeRoutes(ctx, env.Snapshot, routesMatching(env.Snapshot, in.Text))
		return limited(RoutesResult{Routes: found, Notes: Notes{Warnings: env.Snapshot.Warnings()}}, in.Limit), err
	})
}

func (r RoutesResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "routes", &r.Routes)
	c.end()
	return &r
}

func describeRoutes(ctx context.Context, s *graph.Snapshot, routes []graph.Route) ([]Route, error) {
	var handlers []graph.Symbol
	for _, r := range routes {
		handlers = append(handlers, r.Handler)
	}
	reaches, reasons, err := s.ExplainReach(ctx, handlers)
	if err != nil {
		return nil, err
	}
	var described []Route
	for i, r := range routes {
		route := Route{
			Method: r.Method, Path: r.Path, Handler: symbol(r.Handler), File: r.File, Line: r.Line,
			Middleware: []string{}, Guards: r.Guards, Reach: reaches[i], ReachReason: reasons[r.Handler.ID],
		}
		for _, m := range r.Middleware {
			route.Middleware = append(route.Middleware, m.ID)
		}
		described = append(described, route)
	}
	return described, nil
}

// changedRoutes lists the routes that lose a guard, then the others that differ, and then those that the change reaches.
func changedRoutes(ctx context.Context, s *graph.Snapshot, change *Change, impact graph.Sketch, all []graph.Route) ([]ChangedRoute, error) {
	if len(all)+len(change.Routes) == 0 {
		return nil, nil
	}
	causeOf := causesIn(impact, change)
	var routes []graph.Route
	var listed []ChangedRoute
	differs := map[[3]string]bool{}
	lostAt := map[[3]string]*EditPlace{}
	for _, o := range change.opened {
		lostAt[[3]string{o.Method, o.Path, o.Handler.ID}] = &o.At
	}
	for _, c := range change.Routes {
		key := [3]string{c.Method, c.Path, c.Handler.ID}
		differs[key] = true
		routes = append(routes, c.Route)
		listed = append(listed, ChangedRoute{Change: c.Change, LostGuards: c.Lost, LostAt: lostAt[key]})
	}
	for _, r := range all {
		via := causeOf(r.Handler)
		for _, m := range r.Middleware {
			via = cmp.Or(via, causeOf(m))
		}
		if via != "" && !differs[[3]string{r.Method, r.Path, r.Handler.ID}] {
			routes = append(routes, r)
			listed = append(listed, ChangedRoute{Via: via})
		}
	}
	described, err := describeRoutes(ctx, s, routes)
	for i, route := range described {
		listed[i].Route = route
	}
	slices.SortStableFunc(listed, func(a, b ChangedRoute) int {
		return cmp.Or(falseFirst(len(a.LostGuards) == 0, len(b.LostGuards) == 0), falseFirst(a.Change == "", b.Change == ""),
			falseFirst(a.Via != a.Handler.ID, b.Via != b.Handler.ID))
	})
	return listed, err
}

// causesIn returns a function that gives the id of the changed symbol that one is, or depends on. What only a manifest leads
// to has none: a new version of the web framework reaches every route, and says nothing of any.
func causesIn(impact graph.Sketch, change *Change) func(graph.Symbol) string {
	isChanged := map[string]bool{}
	for _, changed := range change.Seeds.Changed {
		isChanged[changed.ID] = true
	}
	return func(of graph.Symbol) string {
		if isChanged[of.ID] {
			return of.ID
		}
		cause := impact.Cause(of)
		if graph.IsManifest(cause) && !isChanged[cause] {
			return ""
		}
		return cause
	}
}

// routesOf returns the routes that any of the targets handles, or is middleware of.
func routesOf(ctx context.Context, s *graph.Snapshot, targets []graph.Symbol) ([]Route, error) {
	if !slices.ContainsFunc(targets, s.MayServe) {
		return describeRoutes(ctx, s, nil)
	}
	isTarget := set(targets)
	var files []string
	for _, target := range targets {
		files = append(files, target.File)
	}
	return describeRoutes(ctx, s, slices.DeleteFunc(s.RoutesThrough(files...), func(r graph.Route) bool {
		return !isTarget[r.Handler] && !slices.ContainsFunc(r.Middleware, func(m graph.Symbol) bool { return isTarget[m] })
	}))
}
