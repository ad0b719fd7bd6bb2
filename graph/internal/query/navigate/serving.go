package navigate

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// Serving returns those of Routes that would serve a URL. The method may be "" for any.
func Serving(g *index.Graph, method, url string) []model.Route {
	serving := g.Wiring().Serving(method, url)
	return routesWhere(g, func(r *wiring.FullRoute) bool {
		return slices.ContainsFunc(serving, func(s *wiring.FullRoute) bool {
			return s.File == r.File && s.Line == r.Line && s.Method == r.Method && wiring.DisplayPath(s.Path) == wiring.DisplayPath(r.Path)
		})
	})
}
