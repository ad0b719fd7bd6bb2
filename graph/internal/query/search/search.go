// Package search finds symbols by the words of their names and paths. It keeps no index. It reads the names in each file,
// and decodes the outline only of those that have one of the words.
//
// The package must never know a language.
package search

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/words"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Symbols returns the symbols that have every word of a text, or else those that have the most of them. One word at least
// must be in a symbol's own name. They are sorted with test code last, and then by Score, file and line.
func Symbols(ctx context.Context, g *index.Graph, text string) ([]model.Match, error) {
	q := newQuery(text)
	byFile := make([][]hit, g.Size())
	err := parallel.For(ctx, g.Size(), func(id int) error {
		if file := g.At(index.FileID(id)); file.IsSource() {
			byFile[id] = q.hitsIn(file)
		}
		return nil
	})
	hits := slices.Concat(byFile...)
	if err != nil || len(hits) == 0 {
		return nil, err
	}
	fewest := slices.MinFunc(hits, func(a, b hit) int { return a.lacks - b.lacks }).lacks
	var matches []model.Match
	for _, h := range hits {
		if h.lacks == fewest {
			matches = append(matches, model.Match{Symbol: h.file.Symbol(h.decl), Score: h.score, Lacks: h.lacks})
		}
	}
	slices.SortFunc(matches, compare)
	return matches, nil
}

func compare(a, b model.Match) int {
	switch {
	case a.InTest && !b.InTest:
		return 1
	case b.InTest && !a.InTest:
		return -1
	case a.Score != b.Score:
		return b.Score - a.Score
	}
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
}

// A hit is a match whose symbol has not been described yet. Most are dropped for a better one.
type hit struct {
	file         *index.File
	decl         facts.DeclID
	score, lacks int
}

// A place is what decides the names around a declaration. For example, a suite's title is among them only for a test.
type place struct {
	parent facts.DeclID
	kind   facts.Kind
}

func (q query) hitsIn(file *index.File) []hit {
	if !q.mayMatch(path.Base(file.Path())) && !file.MayDeclareAny(q.mayMatch) {
		return nil
	}
	var hits []hit
	pathFits := q.fits(slices.Collect(words.Of(file.Path())))
	owners := map[place]*owner{}
	outline := file.Outline()
	for i := range outline.Decls {
		id, name := facts.DeclID(i), outline.Decls[i].Name
		if id == 0 {
			name = path.Base(file.Path())
		}
		if !outline.Decls[id].Visible() || !q.mayMatch(name) {
			continue
		}
		at := place{outline.Decls[id].Parent, outline.Decls[id].Kind}
		if owners[at] == nil {
			owners[at] = q.newOwner(outline.Scope(id, false))
		}
		c := candidate{name: name, owner: owners[at], path: file.Path(), pathFits: pathFits, isFile: id == 0}
		if score, lacks := q.match(c); score > 0 {
			hits = append(hits, hit{file, id, codeFirst(file, score), lacks})
		}
	}
	return hits
}

// codeFirst breaks a tie between code and a name that a schema or a translation file declares.
func codeFirst(file *index.File, score int) int {
	if file.Language().Data {
		return 2 * score
	}
	return 2*score + 1
}
