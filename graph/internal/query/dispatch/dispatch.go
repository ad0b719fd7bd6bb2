// Package dispatch says which methods a call may run, by the classes that derive from one another and their overrides.
package dispatch

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Bases returns the methods that one overrides, at any distance.
func Bases(g *index.Graph, method index.Node) []index.Node {
	return withBases(g, []index.Node{method}, g.Group)[1:]
}

// BasesAndLeaders is Bases, but it stops at each group of equal interfaces, and returns only its leader's method.
func BasesAndLeaders(g *index.Graph, method index.Node) (bases, leaders []index.Node) {
	all := withBases(g, []index.Node{method}, func(leader index.Node) []index.Node {
		leaders = append(leaders, leader)
		return nil
	})
	return all[1:], leaders
}

// GroupBases returns the Bases that a leader's method stands for: those of its group, and all that these override.
func GroupBases(g *index.Graph, leader index.Node) []index.Node {
	return withBases(g, g.Group(leader), g.Group)
}

// withBases appends what some methods override. It asks groupOf once for each leader's method that stands for a group.
func withBases(g *index.Graph, all []index.Node, groupOf func(leader index.Node) []index.Node) []index.Node {
	seen, asked := map[index.Node]bool{}, map[index.Node]bool{}
	for _, method := range all {
		seen[method] = true
	}
	add := func(bases ...index.Node) {
		for _, base := range bases {
			if !seen[base] {
				seen[base] = true
				all = append(all, base)
			}
		}
	}
	for i := 0; i < len(all); i++ {
		for _, e := range g.IncomingBundled(all[i]) {
			if e.Kind != link.Implements {
				continue
			}
			if base := g.Other(all[i], e); e.Flags&link.ForGroup == 0 {
				add(base)
			} else if !asked[base] {
				asked[base] = true
				add(groupOf(base)...)
			}
		}
	}
	return all
}

// maxRelatives bounds the subclasses that are searched. Beyond it, any two classes may be related.
const maxRelatives = 64

// Receivers returns a test of whether an instance of a class may have a method. One of Pine cannot have Oak.leaves,
// unless some class derives from both.
func Receivers(g *index.Graph, method index.Node) func(class index.Node) bool {
	var owners []index.Node
	var known map[index.Node]bool // Nil until the first question, which for most methods never comes.
	return func(class index.Node) bool {
		if known == nil {
			owners, known = Owners(g, method), map[index.Node]bool{}
		}
		may, ok := known[class]
		if !ok && owners != nil {
			others := Subclasses(g, class)
			may = others == nil || slices.ContainsFunc(others, func(n index.Node) bool { return slices.Contains(owners, n) })
			known[class] = may
		}
		return may || owners == nil
	}
}

// Owners returns a method's class and all that derive from it, or nil if any class may have the method.
func Owners(g *index.Graph, method index.Node) []index.Node {
	owner := whole(g, index.Node{File: method.File, Decl: g.Info(method).Parent})
	if d := g.Info(owner); d.Kind != facts.Class || d.Has(facts.Mixin) {
		return nil
	}
	return Subclasses(g, owner)
}

// Subclasses returns a class and all that derive from it, or nil if they are too many.
func Subclasses(g *index.Graph, class index.Node) []index.Node {
	all := []index.Node{class}
	for i := 0; i < len(all); i++ {
		for _, e := range g.IncomingBundled(all[i]) {
			if e.Kind == link.Inherits && !slices.Contains(all, whole(g, e.From)) {
				all = append(all, whole(g, e.From))
			}
			if len(all) > maxRelatives {
				return nil
			}
		}
	}
	return all
}

// whole returns the class that an extension or a partial class belongs to, or else the node itself.
func whole(g *index.Graph, part index.Node) index.Node {
	for _, e := range g.IncomingBundled(part) {
		if e.Kind == link.PartOf && g.Info(g.Other(part, e)).Kind == facts.Class {
			return g.Other(part, e)
		}
	}
	return part
}
