package reach

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// showMemberIn returns the declarations that may show a change to a field or an enum member without naming it.
// An instance's field shows wherever its class does, since instances are compared, printed and encoded whole.
// A constant such as Limits.MAX shows only in code that hands its class on, as `config.from_object(Limits)` does.
func showMemberIn(g *index.Graph, member index.Node, used bool) []index.Node {
	d := g.Info(member)
	class := g.Shown(index.Node{File: member.File, Decl: d.Parent})
	if !used || d.Has(facts.Reflected) {
		return append(showIn(g, class), class)
	}
	var nodes []index.Node
	for _, e := range g.Incoming(class) {
		whole := e.Kind == link.References || e.Kind == link.Inherits || e.Kind == link.Mentions && d.Has(facts.Case)
		if whole && e.Flags&link.Qualifier == 0 && walk.CanRun(g, e.From) {
			nodes = append(nodes, e.From)
		}
	}
	return nodes
}
