// Package changes compares a graph with earlier versions of some of its files: which symbols differ, and which uses
// that has broken. The package must never know git.
package changes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// A symbol is one version of a declaration.
type symbol struct {
	model.Symbol
	decl *facts.Decl
}

// A change is a symbol that differs from the base's. A removed one is described as it was, and an added one has no old.
type change struct {
	symbol
	how model.ChangeKind
	old symbol
}

// Compare finds what changed since the given versions of files. A nil version says that the file is new.
func (b *Base) Compare(ctx context.Context, g *index.Graph, before map[string]*index.File) (model.Changes, error) {
	changes := compareSymbols(g, before)
	base, err := b.update(ctx, g, before)
	if err != nil {
		return model.Changes{}, err
	}
	rebound, err := rebound(ctx, base, g, before, changes)
	if err != nil {
		return model.Changes{}, err
	}
	former, broken, err := dangling(ctx, g, before, changes)
	if err != nil {
		return model.Changes{}, err
	}
	misfitting, err := misfits(ctx, g, changes)
	if err != nil {
		return model.Changes{}, err
	}
	broken = append(broken, misfitting...)
	slices.SortStableFunc(broken, func(a, b model.Broken) int { return navigate.CompareSites(a.Site, b.Site) })
	result := model.Changes{Former: former, Rebound: rebound, Routes: compareRoutes(base, g, changes)}
	result.Broken = slices.CompactFunc(broken, func(a, b model.Broken) bool { return a.Site == b.Site })
	for _, c := range changes {
		listed := model.Change{Symbol: c.Symbol, Change: c.how}
		if c.how == model.Renamed || c.how == model.Moved {
			listed.OldID = c.old.ID
		}
		result.Symbols = append(result.Symbols, listed)
	}
	result.Symbols = append(result.Symbols, importChanges(g, before, result)...)
	slices.SortStableFunc(result.Symbols, func(a, b model.Change) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
	})
	return result, nil
}

// importChanges lists the files of which no symbol has changed, but whose changed imports alter what some code means.
func importChanges(g *index.Graph, before map[string]*index.File, found model.Changes) []model.Change {
	explained, affected := map[string]bool{}, map[string]bool{}
	for _, c := range found.Symbols {
		explained[c.File] = true
	}
	for _, e := range found.Rebound {
		affected[e.From.File] = true
	}
	var changes []model.Change
	for path, old := range before {
		now := g.File(path)
		if explained[path] || old == nil || now == nil || len(changedBindings(old, now)) == 0 {
			continue
		}
		isAffected := func(id index.FileID) bool { return affected[g.At(id).Path()] }
		if affected[path] || slices.ContainsFunc(walk.Importers(g, []string{path}, 0), isAffected) {
			changes = append(changes, model.Change{Symbol: now.Symbol(0), Change: model.Modified, ImportsOnly: true})
		}
	}
	return changes
}

// compareSymbols pairs old and new symbols, from the surest evidence to the weakest. What is left was removed or added.
func compareSymbols(g *index.Graph, before map[string]*index.File) []change {
	var changes []change
	var rest matcher
	for _, path := range slices.Sorted(maps.Keys(before)) {
		old, now := before[path], g.File(path)
		if extract.LanguageName(path) == "" || unread(old) || unread(now) {
			continue
		}
		m := matcher{olds: symbolsOf(old), news: symbolsOf(now)}
		m.inOrder("", func(s symbol) any { return [2]any{index.PlainID(s.ID), s.decl.Hash} })
		m.inOrder(model.Modified, func(s symbol) any { return [2]any{index.PlainID(s.ID), s.decl.Signature} })
		m.inOrder(model.Signature, func(s symbol) any { return index.PlainID(s.ID) })
		changes = append(changes, m.changes...)
		rest.olds = append(rest.olds, m.olds...)
		rest.news = append(rest.news, m.news...)
	}
	local := func(s symbol) string { return strings.TrimPrefix(index.PlainID(s.ID), s.File) }
	rest.inOrder(model.Moved, func(s symbol) any { return [2]any{local(s), s.decl.Hash} })
	rest.ifUnique(model.Moved, func(s symbol) any { return [3]any{s.decl.Name, s.decl.Hash, s.Kind} })
	rest.ifUnique(model.Renamed, func(s symbol) any { return [3]any{s.File, s.decl.Hash, s.Kind} })
	rest.ifUnique(model.Moved, func(s symbol) any { return [3]any{local(s), s.Kind, extract.LanguageName(s.File)} })
	changes = append(changes, rest.changes...)
	for _, s := range rest.olds {
		changes = append(changes, change{s, model.Removed, s})
	}
	for _, s := range rest.news {
		changes = append(changes, change{symbol: s, how: model.Added})
	}
	// A file is listed for its own statements, so one that has none comes and goes without mention.
	return slices.DeleteFunc(changes, func(c change) bool {
		return c.Kind == model.KindFile && c.decl.Hash == 0 && c.how != model.Modified
	})
}

func unread(f *index.File) bool { return f != nil && f.Problem() != "" }

func symbolsOf(f *index.File) []symbol {
	if f == nil {
		return nil
	}
	var symbols []symbol
	decls := f.Outline().Decls
	for id := range decls {
		if decls[id].Visible() {
			symbols = append(symbols, symbol{f.Symbol(facts.DeclID(id)), &decls[id]})
		}
	}
	return symbols
}
