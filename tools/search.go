package tools

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// SearchInput is some words to look for.
type SearchInput struct {
	Text  string `json:"text" jsonschema:"Words of a name, its class or its path, in any order and case: save item, saveItem or store save."`
	Limit int    `json:"limit,omitempty" jsonschema:"Most symbols. Default: 20."`
	*EvidenceInput
}

// SearchResult lists the symbols that match, the best first.
type SearchResult struct {
	Symbols []FoundSymbol `json:"symbols"`
	Notes
}

// FoundSymbol is a symbol that a search found.
type FoundSymbol struct {
	Symbol
	Users     int  `json:"users,omitempty" jsonschema:"How many symbols outside tests certainly use or override it."`
	Generated bool `json:"generated,omitempty"`
}

// firstEntries is how long the lists of Search and Show are without a limit.
const firstEntries = 20

// Search finds symbols by the words of their names and paths.
func Search(ctx context.Context, env Env, in SearchInput) (*SearchResult, error) {
	return answer(ctx, env, in, in.Limit, search)
}

func search(ctx context.Context, env Env, in SearchInput) (*SearchResult, error) {
	if strings.TrimSpace(in.Text) == "" {
		return nil, errors.New("no text was given; pass words of a name, such as \"save item\"")
	}
	matches, err := env.Snapshot.Search(ctx, in.Text)
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(in.Limit, firstEntries)
	r := SearchResult{}
	if r.Symbols, err = env.rank(ctx, matches, limit); err != nil {
		return nil, err
	}
	r.Totals, r.Truncated = map[string]int{"symbols": len(matches)}, len(matches) > limit
	switch {
	case len(matches) == 0:
		r.warn(env.Snapshot.Warnings()...)
	case matches[0].Lacks > 0:
		r.warn("no symbol has all the words; these have the most")
	}
	return limited(r, limit), nil
}

// rank returns at least the first limit of some sorted matches in their final order: generated code goes last, and of
// equal matches the most used comes first. Both cost reading, so the matches beyond the limit are not looked at.
func (e Env) rank(ctx context.Context, matches []graph.Match, limit int) ([]FoundSymbol, error) {
	groups := e.firstGroups(matches, limit)
	ranked := make([][]FoundSymbol, len(groups))
	err := parallel.For(ctx, len(groups), func(i int) error {
		symbols := groups[i].symbols
		users, err := e.Snapshot.UsersOf(ctx, symbols)
		if err != nil {
			return err
		}
		withTests := func(s graph.Symbol) int { return users[s.ID].Callers + users[s.ID].References }
		slices.SortStableFunc(symbols, func(a, b graph.Symbol) int {
			return cmp.Or(users[b.ID].Dependents-users[a.ID].Dependents, withTests(b)-withTests(a))
		})
		for _, s := range symbols {
			ranked[i] = append(ranked[i], FoundSymbol{symbol(s), users[s.ID].Dependents, groups[i].generated})
		}
		return nil
	})
	return slices.Concat(ranked...), err
}

// A matchGroup is some symbols that only their use can order.
type matchGroup struct {
	symbols   []graph.Symbol
	generated bool
}

// firstGroups returns, in their final order, the groups that hold the first limit of some sorted matches.
func (e Env) firstGroups(matches []graph.Match, limit int) (groups []matchGroup) {
	sources, runs := e.Sources(), equalMatches(matches)
	for _, generated := range []bool{false, true} {
		for _, run := range runs {
			if limit <= 0 {
				return groups
			}
			run = slices.DeleteFunc(slices.Clone(run), func(s graph.Symbol) bool { return sources.Generated(s.File) != generated })
			groups = append(groups, matchGroup{run, generated})
			limit -= len(run)
		}
	}
	return groups
}

// equalMatches splits sorted matches into the runs that only their use can order.
func equalMatches(matches []graph.Match) [][]graph.Symbol {
	var groups [][]graph.Symbol
	for i, m := range matches {
		if i == 0 || m.Score != matches[i-1].Score || m.InTest != matches[i-1].InTest {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], m.Symbol)
	}
	return groups
}

func (r SearchResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "symbols", &r.Symbols)
	c.end()
	return &r
}
