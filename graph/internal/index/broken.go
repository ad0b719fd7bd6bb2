package index

import (
	"fmt"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Broken is a use that a change has certainly broken.
type Broken struct {
	Edge
	Reason string
}

// faults runs a check over files, and visits what it finds in the order of their paths.
func (g *Graph) faults(files []slot, check func(*link.Unit) []link.Fault, visit func(in slot, f link.Fault)) {
	slices.SortFunc(files, g.byPath)
	files = slices.Compact(files)
	found := make([][]link.Fault, len(files))
	eachOf(len(files), func(i int) { found[i] = check(g.files[files[i]].unit()) })
	for i, faults := range found {
		for _, f := range faults {
			visit(files[i], f)
		}
	}
}

func (g *Graph) faultEdge(in slot, f link.Fault, to Symbol) Edge {
	return Edge{f.Kind, g.Symbol(Node{in, f.From}), to, g.files[in].path, f.Pos, f.Flags&link.Possible != 0, ""}
}

// dangling finds the uses of symbols that were removed, renamed or moved, by linking their possible users again
// with the earlier files as a fallback. The graph of the base is never built.
func (g *Graph) dangling(before map[string]*File, changes []Change) (former []Edge, broken []Broken) {
	gone, files := map[string]Change{}, map[string]bool{}
	for _, c := range changes {
		if c.How == Removed || c.How == Renamed || c.How == Moved {
			gone[c.Old.ID], files[c.Old.File] = c, true
		}
	}
	var ghosts []*link.Unit
	var keys []uint32
	var users []slot
	for _, path := range slices.Sorted(maps.Keys(files)) {
		ghost := before[path].unit()
		ghosts, keys = append(ghosts, ghost), append(keys, link.Changed(ghost, g.File(path).unitOrNil())...)
		if at, ok := g.slotOf(path); ok {
			users = append(users, at)
		} else {
			keys = append(keys, slices.DeleteFunc(ghost.Marks(), world{g}.Has)...)
		}
	}
	g.faults(append(users, g.readers(keys)...), func(u *link.Unit) []link.Fault { return link.Dangling(world{g}, u, ghosts) }, func(in slot, f link.Fault) {
		old := before[f.To.Unit.Path]
		c, ok := gone[old.symbols().ids[f.To.Decl]]
		if !ok || f.To.Decl == 0 {
			return
		}
		e := g.faultEdge(in, f, c.Old)
		former = append(former, e)
		// A file that has stopped parsing may only seem to have lost the symbol.
		if now := g.File(old.path); f.Broken && !e.Possible && (now == nil || !now.SyntaxErrors() || old.SyntaxErrors()) && !g.subclassHas(old, f.To.Decl) {
			broken = append(broken, Broken{e, goneReason(c)})
		}
	})
	return sorted(former), broken
}

func goneReason(c Change) string {
	switch c.How {
	case Renamed:
		return fmt.Sprintf("%s was renamed to %s", c.Old.Name, c.Name)
	case Moved:
		return fmt.Sprintf("%s was moved to %s", c.Old.Name, c.ID)
	}
	return c.Old.Name + " was removed"
}

// subclassHas reports whether a call of a removed method may still find one in a subclass, as a dynamic language lets it.
func (g *Graph) subclassHas(old *File, method facts.DeclID) bool {
	d := &old.outline().Decls[method]
	class, ok := g.Node(old.path, old.symbols().ids[d.Parent])
	if !ok || d.Kind != facts.Method || !old.lang.SubclassMembers {
		return false
	}
	for queue, i := []Node{class}, 0; i < len(queue); i++ {
		at := queue[i]
		if slices.ContainsFunc(g.files[at.slot].outline().Decls, func(m facts.Decl) bool { return m.Parent == at.decl && m.Name == d.Name }) {
			return true
		}
		for _, a := range g.arcs(at) {
			if a.kind == link.Inherits && !slices.Contains(queue, a.from) {
				queue = append(queue, a.from)
			}
		}
	}
	return false
}

// misfits finds the calls that a changed signature cannot take.
func (g *Graph) misfits(changes []Change) []Broken {
	changed := map[link.Ref]Symbol{}
	var users []slot
	for _, c := range changes {
		reshaped := c.How == Signature || c.How == Removed || c.How == Added && c.Has(facts.Constructor) ||
			(c.How == Moved || c.How == Renamed) && c.Signature != c.Old.Signature
		if !reshaped || !c.Callable() {
			continue
		}
		for _, n := range g.Find(plainID(c.ID)) { // with its overloads, which are what is left of a removed one
			changed[link.Ref{Unit: g.files[n.slot].unit(), Decl: n.decl}] = g.Symbol(n)
			g.eachOnto(g.target(n), func(in slot, e edge) {
				if e.kind <= link.Implies {
					users = append(users, in)
				}
			})
		}
	}
	var broken []Broken
	isChanged := func(ref link.Ref) bool { return changed[ref].ID != "" }
	g.faults(users, func(u *link.Unit) []link.Fault { return link.Misfits(world{g}, u, isChanged) }, func(in slot, f link.Fault) {
		broken = append(broken, Broken{g.faultEdge(in, f, changed[f.To]), changed[f.To].Name + " " + f.Misfit})
	})
	return broken
}
