package tools

import (
	"cmp"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
)

// A touchedRoute is one that a change alters or reaches.
type touchedRoute struct {
	graph.Route
	how ChangedRoute // Yet without its Route, which needs the handler's reach.
}

func findTouchedRoutes(change *Change, impact graph.Sketch, all []graph.Route) []touchedRoute {
	causeOf := causesIn(impact, change)
	var touched []touchedRoute
	differs := map[[3]string]bool{}
	lostAt := map[[3]string]*EditPlace{}
	for _, o := range change.opened {
		lostAt[[3]string{o.Method, o.Path, o.Handler.ID}] = &o.At
	}
	for _, c := range change.Routes {
		key := [3]string{c.Method, c.Path, c.Handler.ID}
		differs[key] = true
		touched = append(touched, touchedRoute{c.Route, ChangedRoute{Change: c.Change, LostGuards: c.Lost, LostAt: lostAt[key]}})
	}
	for _, r := range all {
		via := causeOf(r.Handler)
		for _, m := range r.Middleware {
			via = cmp.Or(via, causeOf(m))
		}
		if via != "" && !differs[[3]string{r.Method, r.Path, r.Handler.ID}] {
			touched = append(touched, touchedRoute{r, ChangedRoute{Via: via}})
		}
	}
	return touched
}

// describeTouched lists the routes that lose a guard, then the others that differ, and then those that the change reaches.
func describeTouched(touched []touchedRoute, reach explainedReach) []ChangedRoute {
	var listed []ChangedRoute
	for _, t := range touched {
		t.how.Route = describeRoute(t.Route, reach)
		listed = append(listed, t.how)
	}
	slices.SortStableFunc(listed, func(a, b ChangedRoute) int {
		return cmp.Or(falseFirst(len(a.LostGuards) == 0, len(b.LostGuards) == 0), falseFirst(a.Change == "", b.Change == ""),
			falseFirst(a.Via != a.Handler.ID, b.Via != b.Handler.ID))
	})
	return listed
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
