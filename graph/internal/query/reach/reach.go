// Package reach finds which tests can run a function, and which functions no test can run.
//
// It walks back from the functions to the tests, which gives a backward slice, and then carries a bit for each test
// forwards again. The second pass is what keeps one call of an interface from reaching every implementation.
package reach

import (
	"context"
	"errors"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// A level is a model.Reach in one byte.
type level uint8

const (
	none level = iota
	possible
	indirect
	direct
)

func (l level) reach() model.Reach {
	return [...]model.Reach{
		none: model.ReachNone, possible: model.ReachPossible, indirect: model.ReachIndirect, direct: model.ReachDirect,
	}[l]
}

// Reach says how tests get to a declaration that the slice was solved for.
func (s *Slice) Reach(n index.Node) model.Reach { return s.level(n).reach() }

// level reads a declaration's reach off a solved slice.
func (s *Slice) level(n index.Node) level {
	switch vertex := s.Find(n); {
	case vertex < 0 || s.row(vertex)[0] == 0:
		return none
	case s.row(vertex)[0]&surely == 0:
		return possible
	case calledByTest(s.Graph, n):
		return direct
	}
	return indirect
}

func calledByTest(g *index.Graph, n index.Node) bool {
	return slices.ContainsFunc(g.IncomingBundled(n), func(e index.InEdge) bool {
		return link.Calling.Has(e.Kind) && !e.Possible() && isTest(g, e.From)
	})
}

func isTest(g *index.Graph, n index.Node) bool {
	return g.At(n.File).HasTests() && g.Decl(n).Kind == facts.Test
}

// nearby bounds the search for an easy answer.
const nearby = 200

// nearTest reports whether a few resolved steps lead to a declaration from a test.
func nearTest(g *index.Graph, n index.Node) bool {
	queue := []index.Node{n}
	for i := 0; i < len(queue); i++ {
		for _, e := range g.IncomingBundled(queue[i]) {
			if !link.Using.Has(e.Kind) || e.Possible() {
				continue
			}
			if isTest(g, e.From) {
				return true
			}
			if len(queue) < nearby && !slices.Contains(queue, e.From) {
				queue = append(queue, e.From)
			}
		}
	}
	return false
}

// withoutSolving returns a declaration's reach if that takes no new slice, and else "".
func (c *Cache) withoutSolving(g *index.Graph, n index.Node) model.Reach {
	if known, ok := c.byTopology.For(g).exact.Load(n); ok {
		return known.(model.Reach)
	}
	if calledByTest(g, n) {
		return model.ReachDirect
	}
	if nearTest(g, n) {
		return model.ReachIndirect
	}
	if s := c.solvedFor(g, n); s != nil {
		return s.Reach(n)
	}
	return ""
}

// Reach returns how tests get to each of some declarations.
func (c *Cache) Reach(ctx context.Context, g *index.Graph, nodes []index.Node) ([]model.Reach, error) {
	reaches := make([]model.Reach, len(nodes))
	var hard []index.Node
	for i, n := range nodes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		reaches[i] = c.withoutSolving(g, n)
		if reaches[i] == "" {
			hard = append(hard, n)
		}
	}
	switch len(hard) {
	case 0:
		return reaches, nil
	case 1: // An editor asks for its counts next, or for its neighbours' reach.
		err := c.Around(ctx, g, hard[0], hard, true, func(s *Slice) { reaches[slices.Index(reaches, "")] = s.Reach(hard[0]) })
		return reaches, err
	}
	err := c.eachSolution(ctx, g, hard, func(s *Slice) {
		for i, n := range nodes {
			if reaches[i] == "" && s.Find(n) >= 0 {
				reaches[i] = s.Reach(n)
			}
		}
	})
	return reaches, err
}

// eachSolution calls use with slices that between them say whether the suite gets to some nodes. Where much code leads to
// those, it is the kept slice of a whole component, which then serves later questions.
func (c *Cache) eachSolution(ctx context.Context, g *index.Graph, nodes []index.Node, use func(*Slice)) error {
	s, err := c.solveSuite(ctx, g, nodes, c.ownSliceLimit(g))
	if errors.Is(err, errTooLarge) && !g.IsHuge() {
		s, err = c.solveComponent(ctx, g, c.inLargestComponent(g, nodes))
		if err != nil {
			return err
		}
		use(s)
		nodes = slices.DeleteFunc(slices.Clone(nodes), func(n index.Node) bool { return s.Find(n) >= 0 })
		err = errTooLarge
	}
	if errors.Is(err, errTooLarge) {
		s, err = c.solveSuite(ctx, g, nodes, 0)
	}
	if err != nil {
		return err
	}
	defer s.Release()
	use(s)
	return nil
}

// All returns the reach of every symbol, found in one pass.
func (c *Cache) All(ctx context.Context, g *index.Graph) (func(index.Node) model.Reach, error) {
	known := c.byTopology.For(g)
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.reaches == nil {
		levels, err := c.allLevels(ctx, g)
		if err != nil {
			return nil, err
		}
		known.reaches = levels
	}
	levels := known.reaches
	return func(n index.Node) model.Reach { return levels[n.File][n.Decl].reach() }, nil
}

func (c *Cache) allLevels(ctx context.Context, g *index.Graph) ([][]level, error) {
	if err := g.Warm(ctx); err != nil {
		return nil, err
	}
	levels := make([][]level, g.Size())
	var symbols []index.Node
	for id := range g.Files() {
		levels[id] = make([]level, g.NodeCount(id))
		for i, d := range g.Infos(id) {
			if d.Visible() {
				symbols = append(symbols, index.Node{File: id, Decl: facts.DeclID(i)})
			}
		}
	}
	s, err := c.solveSuite(ctx, g, symbols, 0)
	if err != nil {
		return nil, err
	}
	defer s.Release()
	for _, n := range symbols {
		levels[n.File][n.Decl] = s.level(n)
	}
	return levels, nil
}

func (c *Cache) solveSuite(ctx context.Context, g *index.Graph, nodes []index.Node, limit int) (*Slice, error) {
	s, err := c.newSlice(ctx, g, nodes, limit)
	if err != nil {
		return nil, err
	}
	return s, s.solveSuite(ctx)
}
