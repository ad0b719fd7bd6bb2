package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph"
)

// WideImpact is the number of impacted functions from which their count says little. An edit to one implementation of
// an interface, for example, reaches all that calls any of them.
const WideImpact = 100

// A Spread stands for a wide impact: where it starts, and where the program is entered on the way to it.
type Spread struct {
	NearestUsers []string `json:"nearest_users" jsonschema:"Ids of the first few that use the change themselves."`
	EntryPoints  []string `json:"entry_points" jsonschema:"The nearest few routes, or ids of functions that nothing outside tests uses."`
}

// spreadNames bounds each list of a Spread.
const spreadNames = 3

// spreadOf describes an impact, given all routes.
func spreadOf(ctx context.Context, s *graph.Snapshot, impact graph.Sketch, routes []graph.Route) (*Spread, error) {
	spread := &Spread{NearestUsers: []string{}, EntryPoints: []string{}}
	users := impact.Users()
	for _, user := range users[:min(len(users), spreadNames)] {
		spread.NearestUsers = append(spread.NearestUsers, user.ID)
	}
	depths := map[string]int{} // By the id of a handler.
	var served []graph.Route
	for _, route := range routes {
		handler := route.Handler
		if _, isRepeat := depths[handler.ID]; isRepeat || handler.InTest || handler.Kind == graph.KindFile {
			continue
		}
		depths[handler.ID] = impact.Depth(handler)
		if depths[handler.ID] > 0 {
			served = append(served, route)
		}
	}
	slices.SortFunc(served, func(a, b graph.Route) int {
		return cmp.Or(depths[a.Handler.ID]-depths[b.Handler.ID], strings.Compare(a.Handler.ID, b.Handler.ID))
	})
	for _, route := range served[:min(len(served), spreadNames)] {
		spread.EntryPoints = append(spread.EntryPoints, route.Method+" "+route.Path)
	}
	if len(spread.EntryPoints) == spreadNames {
		return spread, nil
	}
	for end := range impact.Ends() {
		if depths[end.ID] > 0 || !isFunction(end) {
			continue
		}
		entry, err := isEntry(ctx, s, end)
		if err != nil {
			return nil, err
		}
		if entry {
			spread.EntryPoints = append(spread.EntryPoints, end.ID)
		}
		if len(spread.EntryPoints) == spreadNames {
			break
		}
	}
	return spread, nil
}

// isEntry reports whether nothing outside tests is known to use a function.
func isEntry(ctx context.Context, s *graph.Snapshot, function graph.Symbol) (bool, error) {
	edges, err := s.Incoming(ctx, function)
	return !slices.ContainsFunc(edges, func(e graph.Edge) bool { return !e.From.InTest && !e.Possible }), err
}

// Ends keeps those of some impacted functions that use the change themselves, handle a route, or have no user outside tests.
func Ends(ctx context.Context, env Env, impacted []ImpactedSymbol) (ends []ImpactedSymbol, err error) {
	handlers := map[string]bool{}
	for _, route := range env.Snapshot.Routes() {
		handlers[route.Handler.ID] = true
	}
	for _, s := range impacted {
		keep := s.Depth == 1 || handlers[s.ID]
		if !keep {
			if keep, err = isEntry(ctx, env.Snapshot, graph.Symbol{ID: s.ID, File: s.File}); err != nil {
				return nil, err
			}
		}
		if keep {
			ends = append(ends, s)
		}
	}
	return ends, nil
}

// String is "impacts widely, through Store.save and load, up to GET /users and main".
func (s *Spread) String() string {
	names := func(ids []string) string {
		short := make([]string, len(ids))
		for i, id := range ids {
			short[i] = strings.TrimPrefix(id, graph.FileOf(id)+"::")
		}
		short = distinct(short)
		last := len(short) - 1
		if last == 0 {
			return short[0]
		}
		return fmt.Sprintf("%s and %s", strings.Join(short[:last], ", "), short[last])
	}
	text := "impacts widely"
	if len(s.NearestUsers) > 0 {
		text += ", through " + names(s.NearestUsers)
	}
	if len(s.EntryPoints) > 0 {
		text += ", up to " + names(s.EntryPoints)
	}
	return text
}
