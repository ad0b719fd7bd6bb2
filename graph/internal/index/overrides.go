package index

import (
	"iter"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Where many interfaces are equal, a type that satisfies them has overrides only of the first, their leader. Those have the
// flag link.ForGroup, and stand for the whole group. This file gives the single overrides back.

// Leader returns the method of the first interface in the group of a method's own, if that is in one.
func (g *Graph) Leader(method Node) (Node, bool) {
	leader, ok := g.incomingOf(method.File).leaders[method.Decl]
	if !ok {
		return Node{}, false
	}
	return g.Resolve(leader), true
}

// Group returns a leader's method as each interface of its group has it.
func (g *Graph) Group(leader Node) []Node {
	var group []Node
	for _, member := range g.incomingOf(leader.File).groups[leader.Decl] {
		group = append(group, g.Resolve(member))
	}
	return group
}

// Overridden returns the methods that one stands in for by an edge with some flags, which names the given base.
func (g *Graph) Overridden(method, base Node, flags link.Flags) []Node {
	if flags&link.ForGroup == 0 {
		return []Node{base}
	}
	// A struct that embeds one of the interfaces has that very method.
	return slices.DeleteFunc(g.Group(base), func(n Node) bool { return n == method })
}

// Overrides returns the methods that directly stand in for one.
func (g *Graph) Overrides(base Node) []Node {
	var methods []Node
	add := func(of Node, flags link.Flags) {
		for _, e := range g.IncomingBundled(of) {
			if e.Kind == link.Overrides && e.Flags&link.ForGroup == flags && g.Other(of, e) != base {
				methods = append(methods, g.Other(of, e))
			}
		}
	}
	add(base, 0)
	if leader, ok := g.Leader(base); ok {
		add(leader, link.ForGroup)
	}
	return methods
}

// IsOfGroup reports whether an edge is an override of a whole group of interfaces.
func IsOfGroup(e Edge) bool { return e.Kind == link.Overrides && e.Flags&link.ForGroup != 0 }

// Uses is OwnUses with the overrides that a method has as one of a group.
func (g *Graph) Uses(n Node) iter.Seq2[FileID, Edge] {
	return func(yield func(FileID, Edge) bool) {
		own := g.target(n)
		var leader *Target
		for in, e := range g.OwnUses(n) {
			if e.Kind == link.Follows {
				leader = &e.Other
			} else if !IsOfGroup(e) && !yield(in, e) {
				return
			}
		}
		if leader == nil {
			return
		}
		for in, e := range g.edgesOnto(*leader) {
			if e.To = own; IsOfGroup(e) && e.Other != own && !yield(in, e) {
				return
			}
		}
	}
}
