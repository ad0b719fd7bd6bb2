package reach

import (
	"cmp"
	"context"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// reasons put into words the first guess on the way from a test, by its origin.
var reasons = [link.OriginCount]string{
	link.Written:       "a library may call it, or code that leads to it",
	link.FromRoute:     "a test sends a request that may lead to it",
	link.FromTemplate:  "a template that a test renders may use it",
	link.FromInjection: "a framework that a test starts may call it",
	link.FromEvent:     "an event or a job that a test causes may lead to it",
	link.FromString:    "a name in a string may mean it, or code that leads to it",
	link.FromProcedure: "a test calls a procedure that may lead to it",
	link.FromProcess:   "a test starts a program that may run it",
}

const unknownReceiver = "a call on a receiver of unknown type may lead to it"

// Explain is Reach that also says, for each declaration whose reach is possible, why it is. Any other gets "".
func (c *Cache) Explain(ctx context.Context, g *index.Graph, nodes []index.Node) (reaches []model.Reach, reasons []string, err error) {
	reaches, reasons = make([]model.Reach, len(nodes)), make([]string, len(nodes))
	var hard []index.Node
	for i, n := range nodes {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		reaches[i] = c.withoutSolving(g, n)
		if reaches[i] == "" || reaches[i] == model.ReachPossible {
			hard = append(hard, n)
		}
	}
	if hard == nil {
		return reaches, reasons, nil
	}
	s, err := c.solveSuite(ctx, g, hard, 0)
	if err != nil {
		return nil, nil, err
	}
	defer s.Release()
	byVertex := sync.OnceValue(s.spreadReasons)
	for i, n := range nodes {
		reaches[i] = cmp.Or(reaches[i], s.Reach(n))
		if reaches[i] == model.ReachPossible {
			reasons[i] = byVertex()[s.Find(n)]
		}
	}
	return reaches, reasons, nil
}

// spreadReasons walks forwards from the guesses that leave surely tested code, and hands each one's reason on. A vertex gets
// that of the nearest guess. Of several as near it gets the last in the alphabet, so the order of the walk plays no part.
func (s *Slice) spreadReasons() []string {
	byVertex := make([]string, len(s.Vertices))
	isSettled := make([]bool, len(s.Vertices))
	var next []int32
	take := func(e edge, reason string) {
		if isSettled[e.to] || s.row(e.to)[0]&(somehow|surely) != somehow || !s.takenBySuite(e) {
			return
		}
		if byVertex[e.to] == "" {
			next = append(next, e.to)
		}
		byVertex[e.to] = max(byVertex[e.to], reason)
	}
	for _, e := range s.edges {
		if e.doubts&guessed != 0 && s.row(e.from)[0]&surely != 0 {
			take(e, s.reasonOf(e))
		}
	}
	for len(next) > 0 {
		level := next
		next = nil
		for _, vertex := range level {
			isSettled[vertex] = true
		}
		for _, vertex := range level {
			for _, e := range s.exitsOf(vertex) {
				take(e, byVertex[vertex])
			}
		}
	}
	return byVertex
}

func (s *Slice) reasonOf(e edge) string {
	if e.origin == link.Written && s.Vertices[e.to].File.IsBucket() {
		return unknownReceiver
	}
	return reasons[e.origin]
}
