package impact

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// A Sketch is an impact to any depth that has been walked, and not listed. A wide one has most of a repository in it, so
// each method describes only the symbols that it returns. It is for one goroutine.
type Sketch struct {
	search *search
	ways   func() ways
}

// NewSketch walks from the seeds. With possible, guesses are followed too. The caller releases it.
func NewSketch(ctx context.Context, g *index.Graph, seeds model.Seeds, possible bool) (Sketch, error) {
	s, err := newSearch(ctx, g, seeds, bounds{guesses: possible})
	return Sketch{s, sync.OnceValue(s.findWays)}, err
}

// Release gives the sketch's memory to a later one.
func (k Sketch) Release() { k.search.release() }

// Size counts the impacted functions.
func (k Sketch) Size() Size { return k.search.size() }

// Depth returns the number of steps from a symbol to the change, or 0 if it is not impacted.
func (k Sketch) Depth(of model.Symbol) int {
	if number := k.search.numberOf(of); number >= 0 {
		return int(k.search.steps[number].depth)
	}
	return 0
}

// Cause returns the id of the symbol at which an impacted one's way to the change ends, or "" for any other.
// As in an Impact, a file counts only if it is on the way to a symbol.
func (k Sketch) Cause(of model.Symbol) string {
	s := k.search
	number := s.numberOf(of)
	if number < 0 || s.Vertices[number].Decl == 0 && !k.ways().isPassed[number] {
		return ""
	}
	for s.steps[number].depth > 1 {
		number = s.steps[number].via
	}
	first := s.describe(number)
	// What a rebound use now leads to may depend on the change itself. Two may lead to each other, so only one order counts.
	cause := model.Symbol{ID: first.Via, File: model.FileOf(first.Via)}
	comesFirst := cause.ID != cause.File && (cause.ID < first.ID || first.Kind == model.KindFile)
	if comesFirst && k.Depth(cause) == 1 {
		return k.Cause(cause)
	}
	return cause.ID
}

// Users returns the symbols outside tests that use the change themselves. Those that lead on to more such code come first.
func (k Sketch) Users() []model.Symbol {
	var leading, ending []int32
	leadsOn := k.ways().leadsOn
	for number := range k.search.outsideTests {
		switch {
		case k.search.steps[number].depth > 1:
		case leadsOn[number]:
			leading = append(leading, number)
		default:
			ending = append(ending, number)
		}
	}
	return append(k.search.symbolsByID(leading), k.search.symbolsByID(ending)...)
}

// Ends yields the other symbols outside tests that lead to no more such code, by depth and then by id.
func (k Sketch) Ends() iter.Seq[model.Symbol] {
	return func(yield func(model.Symbol) bool) {
		var ends []int32
		leadsOn := k.ways().leadsOn
		for number := range k.search.outsideTests {
			if k.search.steps[number].depth > 1 && !leadsOn[number] {
				ends = append(ends, number)
			}
		}
		for _, level := range k.search.byDepth(ends) {
			for _, symbol := range k.search.symbolsByID(level) {
				if !yield(symbol) {
					return
				}
			}
		}
	}
}

// Levels returns the impacted symbols by depth. It leaves out files, and the tests at which the impact ends.
func (k Sketch) Levels() [][]index.Node {
	s := k.search
	isVia := make([]bool, len(s.steps))
	for _, at := range s.steps {
		if at.via >= 0 {
			isVia[at.via] = true
		}
	}
	var levels [][]index.Node
	for number, n := range s.reached {
		if n.Decl != 0 && (s.Graph.Info(n).Kind != facts.Test || isVia[number]) {
			levels = addAt(levels, int(s.steps[number].depth), n)
		}
	}
	return levels
}

func addAt[T any](levels [][]T, depth int, member T) [][]T {
	for len(levels) <= depth {
		levels = append(levels, nil)
	}
	levels[depth] = append(levels[depth], member)
	return levels
}

func (s *search) byDepth(numbers []int32) (levels [][]int32) {
	for _, number := range numbers {
		levels = addAt(levels, int(s.steps[number].depth), number)
	}
	return levels
}

// numberOf returns the number of an impacted symbol, or -1.
func (s *search) numberOf(of model.Symbol) int32 {
	n, ok := s.Graph.Node(of.File, of.ID)
	if !ok {
		return -1
	}
	number := s.Find(n)
	if number < 0 || s.steps[number].depth == 0 {
		return -1
	}
	return number
}

// outsideTests yields the numbers of the impacted symbols that are neither files nor test code.
func (s *search) outsideTests(yield func(int32) bool) {
	for number, n := range s.reached {
		if n.Decl != 0 && !s.Graph.Info(n).Has(facts.InTest) && !yield(number) {
			return
		}
	}
}

// ways say, by number, where the search went from a vertex. A step to a file counts only if it went on to a symbol.
type ways struct {
	isPassed []bool // to anything
	leadsOn  []bool // to code outside tests
}

func (s *search) findWays() ways {
	isPassed, leadsOn := make([]bool, len(s.steps)), make([]bool, len(s.steps))
	for number, at := range slices.Backward(s.steps) {
		n := s.Vertices[number].Node
		if at.hidden || at.depth == 0 || n.Decl == 0 && !isPassed[number] {
			continue
		}
		via := at.via
		if via < 0 {
			via = s.numberOf(s.users[-1-via].To)
		}
		if via >= 0 {
			isPassed[via] = true
			leadsOn[via] = leadsOn[via] || !s.Graph.Info(n).Has(facts.InTest)
		}
	}
	return ways{isPassed, leadsOn}
}

func (s *search) symbolsByID(numbers []int32) []model.Symbol {
	// Each file is then decoded once, however few of them the budget holds.
	slices.SortFunc(numbers, func(a, b int32) int { return cmp.Compare(s.Vertices[a].File, s.Vertices[b].File) })
	symbols := make([]model.Symbol, len(numbers))
	for i, number := range numbers {
		symbols[i] = s.Graph.Symbol(s.Vertices[number].Node)
	}
	slices.SortFunc(symbols, func(a, b model.Symbol) int { return strings.Compare(a.ID, b.ID) })
	return symbols
}
