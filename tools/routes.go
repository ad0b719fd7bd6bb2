package tools

import (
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
	reach, err := explainReach(ctx, s, handlersOf(routes))
	if err != nil {
		return nil, err
	}
	var described []Route
	for _, r := range routes {
		described = append(described, describeRoute(r, reach))
	}
	return described, nil
}

func describeRoute(r graph.Route, reach explainedReach) Route {
	route := Route{
		Method: r.Method, Path: r.Path, Handler: symbol(r.Handler), File: r.File, Line: r.Line,
		Middleware: []string{}, Guards: r.Guards, Reach: reach.of[r.Handler.ID], ReachReason: reach.reasons[r.Handler.ID],
	}
	for _, m := range r.Middleware {
		route.Middleware = append(route.Middleware, m.ID)
	}
	return route
}

func handlersOf(routes []graph.Route) []graph.Symbol {
	handlers := make([]graph.Symbol, len(routes))
	for i, r := range routes {
		handlers[i] = r.Handler
	}
	return handlers
}

// An explainedReach has, by id, the reach of some symbols, and the reason for each that is possible.
type explainedReach struct {
	of      map[string]graph.Reach
	reasons map[string]string
}

func explainReach(ctx context.Context, s *graph.Snapshot, symbols []graph.Symbol) (explainedReach, error) {
	reaches, reasons, err := s.ExplainReach(ctx, symbols)
	explained := explainedReach{map[string]graph.Reach{}, reasons}
	for i, reach := range reaches {
		explained.of[symbols[i].ID] = reach
	}
	return explained, err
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
