// Package impact finds the blast radius of a change: its callers, users and subtypes, at any depth.
// It must never know which tests run what.
package impact

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// Of returns what depends on the seeds, to a depth or, with 0, to any. With possible, guesses are followed too.
func Of(ctx context.Context, g *index.Graph, seeds model.Seeds, depth int, possible bool) (model.Impact, error) {
	sure, err := newSearch(ctx, g, seeds, bounds{maxDepth: depth})
	if err != nil {
		return model.Impact{}, err
	}
	all, err := newSearch(ctx, g, seeds, bounds{maxDepth: depth, guesses: true})
	if err != nil {
		return model.Impact{}, err
	}
	defer sure.release()
	defer all.release()
	var impact model.Impact
	files := map[string]bool{}
	add := func(s *search, number int32, n index.Node) {
		files[g.At(n.File).Path()] = true
		found := s.describe(number)
		found.Site = s.site(number)
		if n.Decl != 0 {
			impact.Symbols = append(impact.Symbols, found)
		} else {
			impact.Through = append(impact.Through, found)
		}
	}
	for number, n := range sure.reached {
		add(sure, number, n)
	}
	for number, n := range all.reached {
		switch {
		case sure.Find(n) >= 0:
		case possible:
			add(all, number, n)
		case n.Decl != 0:
			impact.PossibleOmitted++
		}
	}
	for _, id := range walk.Importers(g, seeds.WholeFiles, depth) {
		files[g.At(id).Path()] = true
	}
	slices.SortFunc(impact.Symbols, nearestFirst)
	impact.Through = leadingTo(impact.Symbols, impact.Through)
	impact.Files = slices.Sorted(maps.Keys(files))
	return impact, nil
}

func nearestFirst(a, b model.Impacted) int {
	return cmp.Or(a.Depth-b.Depth, strings.Compare(a.ID, b.ID))
}

// leadingTo keeps those of the impacted files that are on the way to one of the symbols.
func leadingTo(symbols, files []model.Impacted) (kept []model.Impacted) {
	isVia := map[string]bool{}
	for _, s := range symbols {
		isVia[s.Via] = true
	}
	slices.SortFunc(files, nearestFirst)
	for _, file := range slices.Backward(files) {
		if isVia[file.ID] {
			isVia[file.Via] = true
			kept = append(kept, file)
		}
	}
	slices.Reverse(kept)
	return kept
}

// Size counts the functions and methods outside tests that surely depend on a change, and their files.
type Size struct{ Functions, Files int }

// isCounted reports whether a declaration is among a Size's Functions.
func isCounted(d index.DeclInfo) bool {
	return (d.Kind == facts.Function || d.Kind == facts.Method || d.Has(facts.Wraps)) && !d.Has(facts.InTest|facts.Case)
}

// Count returns the Size of an impact without listing it. It may stop counting at enough functions, unless that is 0.
func Count(ctx context.Context, g *index.Graph, seeds model.Seeds, enough int) (Size, error) {
	s, err := newSearch(ctx, g, seeds, bounds{maxFunctions: enough})
	if err != nil {
		return Size{}, err
	}
	defer s.release()
	return s.size(), nil
}

func (s *search) size() Size {
	g := s.Graph
	var size Size
	counted := make([]bool, g.Size())
	for _, n := range s.reached {
		if !isCounted(g.Info(n)) {
			continue
		}
		size.Functions++
		if !counted[n.File] {
			counted[n.File] = true
			size.Files++
		}
	}
	return size
}

// A Cache keeps the Size of single functions, which an editor asks for again on every save.
type Cache struct{ sizes walk.Cache[sync.Map] }

// Count is the package's Count for one declaration.
func (c *Cache) Count(ctx context.Context, g *index.Graph, n index.Node, enough int) (Size, error) {
	type question struct {
		index.Node
		enough int
	}
	sizes := c.sizes.For(g)
	if known, ok := sizes.Load(question{n, enough}); ok {
		return known.(Size), nil
	}
	size, err := Count(ctx, g, model.Seeds{Changed: []model.Symbol{g.Symbol(n)}}, enough)
	if err == nil {
		sizes.Store(question{n, enough}, size)
	}
	return size, err
}
