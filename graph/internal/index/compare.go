package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// The ways in which a symbol can differ from the base's.
const (
	Added     = "added"
	Modified  = "modified"
	Signature = "signature"
	Renamed   = "renamed"
	Moved     = "moved"
	Removed   = "removed"
)

// A Change is a symbol that differs from the base's. A removed one is described as it was.
type Change struct {
	Symbol
	How string
	Old Symbol // zero for an added one
}

// Changes are the difference between a graph and earlier versions of some of its files.
type Changes struct {
	Symbols []Change
	Former  []Edge // uses of symbols that are gone
	Broken  []Broken
}

// Compare finds what changed since the given versions of files. A nil version says that the file is new.
func (g *Graph) Compare(before map[string]*File) Changes {
	var c Changes
	var gone, come []Symbol
	for _, path := range slices.Sorted(maps.Keys(before)) {
		old, now := before[path], g.File(path)
		if Language(path) == "" || old != nil && old.problem != "" || now != nil && now.problem != "" {
			continue
		}
		olds, news := old.listed(), now.listed()
		olds, news = pair(olds, news, func(s Symbol) any { return [2]any{plainID(s.ID), s.Hash} }, false, nil)
		olds, news = pair(olds, news, func(s Symbol) any { return [2]any{plainID(s.ID), s.Signature} }, false, c.recorder(Modified))
		olds, news = pair(olds, news, func(s Symbol) any { return plainID(s.ID) }, false, c.recorder(Signature))
		gone, come = append(gone, olds...), append(come, news...)
	}
	local := func(s Symbol) string { return strings.TrimPrefix(plainID(s.ID), s.File) }
	gone, come = pair(gone, come, func(s Symbol) any { return [2]any{local(s), s.Hash} }, false, c.recorder(Moved))
	gone, come = pair(gone, come, func(s Symbol) any { return [3]any{s.Name, s.Hash, s.Kind} }, true, c.recorder(Moved))
	gone, come = pair(gone, come, func(s Symbol) any { return [3]any{s.File, s.Hash, s.Kind} }, true, c.recorder(Renamed))
	gone, come = pair(gone, come, func(s Symbol) any { return [3]any{local(s), s.Kind, Language(s.File)} }, true, c.recorder(Moved))
	for _, s := range gone {
		c.Symbols = append(c.Symbols, Change{s, Removed, s})
	}
	for _, s := range come {
		c.Symbols = append(c.Symbols, Change{Symbol: s, How: Added})
	}
	// A file is listed for its own statements, so one that has none comes and goes without mention.
	c.Symbols = slices.DeleteFunc(c.Symbols, func(s Change) bool {
		return s.Kind == facts.FileKind && s.Hash == 0 && s.How != Modified
	})
	slices.SortStableFunc(c.Symbols, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.File, b.File), int(a.Pos.Line-b.Pos.Line), strings.Compare(a.ID, b.ID))
	})
	c.Former, c.Broken = g.dangling(before, c.Symbols)
	c.Broken = append(c.Broken, g.misfits(c.Symbols)...)
	slices.SortStableFunc(c.Broken, func(a, b Broken) int {
		return cmp.Or(strings.Compare(a.File, b.File), int(a.Pos.Line-b.Pos.Line), int(a.Pos.Column-b.Pos.Column))
	})
	c.Broken = slices.CompactFunc(c.Broken, func(a, b Broken) bool { return a.File == b.File && a.Pos == b.Pos })
	return c
}

func (f *File) listed() []Symbol {
	if f == nil {
		return nil
	}
	var symbols []Symbol
	for id, decls := 0, f.outline().Decls; id < len(decls); id++ {
		if decls[id].Visible() {
			symbols = append(symbols, f.symbol(facts.DeclID(id)))
		}
	}
	return symbols
}

func (c *Changes) recorder(how string) func(old, now Symbol) {
	return func(old, now Symbol) {
		if how == Signature && (!now.Callable() || now.Kind == facts.Test) {
			c.Symbols = append(c.Symbols, Change{now, Modified, old})
		} else {
			c.Symbols = append(c.Symbols, Change{now, how, old})
		}
	}
}

// pair matches old and new symbols that have equal keys, in order, and returns the rest.
// With unique, a key that several share matches nothing.
func pair(olds, news []Symbol, key func(Symbol) any, unique bool, matched func(old, now Symbol)) (restOld, restNew []Symbol) {
	if len(olds) == 0 || len(news) == 0 {
		return olds, news
	}
	waiting, claims := map[any][]int{}, map[any]int{}
	for i, s := range olds {
		waiting[key(s)] = append(waiting[key(s)], i)
	}
	for i := 0; unique && i < len(news); i++ {
		claims[key(news[i])]++
	}
	taken := make([]bool, len(olds))
	for _, s := range news {
		k := key(s)
		if queue := waiting[k]; len(queue) == 0 || unique && (len(queue) > 1 || claims[k] > 1) {
			restNew = append(restNew, s)
		} else if taken[queue[0]], waiting[k] = true, queue[1:]; matched != nil {
			matched(olds[queue[0]], s)
		}
	}
	for i, s := range olds {
		if !taken[i] {
			restOld = append(restOld, s)
		}
	}
	return restOld, restNew
}
