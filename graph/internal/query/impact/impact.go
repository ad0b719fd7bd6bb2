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
	sure, err := newSearch(ctx, g, seeds, depth, false)
	if err != nil {
		return model.Impact{}, err
	}
	all, err := newSearch(ctx, g, seeds, depth, true)
	if err != nil {
		return model.Impact{}, err
	}
	var impact model.Impact
	files := map[string]bool{}
	add := func(s *search, number int32, n index.Node) {
		files[g.At(n.File).Path()] = true
		if n.Decl != 0 {
			impact.Symbols = append(impact.Symbols, s.describe(number))
		} else {
			impact.Through = append(impact.Through, s.describe(number))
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

// Count returns the Size of an impact without listing it.
func Count(ctx context.Context, g *index.Graph, seeds model.Seeds) (Size, error) {
	s, err := newSearch(ctx, g, seeds, 0, false)
	if err != nil {
		return Size{}, err
	}
	var size Size
	counted := make([]bool, g.Size())
	for _, n := range s.reached {
		d := g.Info(n)
		if d.Kind != facts.Function && d.Kind != facts.Method && !d.Has(facts.Wraps) || d.Has(facts.InTest|facts.Case) {
			continue
		}
		size.Functions++
		if !counted[n.File] {
			counted[n.File] = true
			size.Files++
		}
	}
	return size, nil
}

// A Cache keeps the Size of single functions, which an editor asks for again on every save.
type Cache struct{ sizes walk.Cache[sync.Map] }

// Count is the package's Count for one declaration.
func (c *Cache) Count(ctx context.Context, g *index.Graph, n index.Node) (Size, error) {
	sizes := c.sizes.For(g)
	if known, ok := sizes.Load(n); ok {
		return known.(Size), nil
	}
	size, err := Count(ctx, g, model.Seeds{Changed: []model.Symbol{g.Symbol(n)}})
	if err == nil {
		sizes.Store(n, size)
	}
	return size, err
}
