package index

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Bases returns the methods that one overrides, at any distance.
func (g *Graph) Bases(method Node) []Node {
	all := []Node{method}
	for i := 0; i < len(all); i++ {
		for _, e := range g.Incoming(all[i]) {
			if e.Kind == link.Implements && !slices.Contains(all, g.Other(all[i], e)) {
				all = append(all, g.Other(all[i], e))
			}
		}
	}
	return all[1:]
}

// maxRelatives bounds the subclasses that are searched. Beyond it, any two classes may be related.
const maxRelatives = 64

// Receivers returns a test of whether an instance of a class may have a method. One of Pine cannot have Oak.leaves,
// unless some class derives from both.
func (g *Graph) Receivers(method Node) func(class Node) bool {
	owners := g.Owners(method)
	known := map[Node]bool{}
	return func(class Node) bool {
		may, ok := known[class]
		if !ok && owners != nil {
			others := g.Subclasses(class)
			may = others == nil || slices.ContainsFunc(others, func(n Node) bool { return slices.Contains(owners, n) })
			known[class] = may
		}
		return may || owners == nil
	}
}

// Owners returns a method's class and all that derive from it, or nil if any class may have the method.
func (g *Graph) Owners(method Node) []Node {
	owner := g.whole(Node{method.File, g.Info(method).Parent})
	if d := g.Info(owner); d.Kind != facts.Class || d.Has(facts.Mixin) {
		return nil
	}
	return g.Subclasses(owner)
}

// Subclasses returns a class and all that derive from it, or nil if they are too many.
func (g *Graph) Subclasses(class Node) []Node {
	all := []Node{class}
	for i := 0; i < len(all); i++ {
		for _, e := range g.Incoming(all[i]) {
			if e.Kind == link.Inherits && !slices.Contains(all, g.whole(e.From)) {
				all = append(all, g.whole(e.From))
			}
			if len(all) > maxRelatives {
				return nil
			}
		}
	}
	return all
}

// whole returns the class that an extension or a partial class belongs to, or else the node itself.
func (g *Graph) whole(part Node) Node {
	for _, e := range g.EdgesOnto(part.File, part) {
		if e.Kind == link.PartOf && g.Info(g.Resolve(e.Other)).Kind == facts.Class {
			return g.Resolve(e.Other)
		}
	}
	return part
}
