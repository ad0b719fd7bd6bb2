package changes

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A fault is a use that a change has affected, with the symbol that makes it.
type fault struct {
	link.Fault
	from model.Symbol
	site model.Site
}

// findFaults runs a check over files, and returns what it finds in the order of their paths.
func findFaults(ctx context.Context, g *index.Graph, files []index.FileID, check func(*link.Unit) []link.Fault) ([]fault, error) {
	files = g.SortByPath(files)
	found, err := parallel.Map(ctx, len(files), func(i int) (faults []fault) {
		file := g.At(files[i])
		for _, f := range check(file.Unit()) {
			faults = append(faults, fault{f, g.Symbol(index.Node{File: files[i], Decl: f.From}), file.Site(f.Pos)})
		}
		return faults
	})
	return slices.Concat(found...), err
}

// dangling finds the uses of symbols that were removed, renamed or moved, by linking their possible users again with
// the base's files as a fallback.
func dangling(ctx context.Context, g *index.Graph, before map[string]*index.File, changes []change) ([]model.Edge, []model.Broken, error) {
	gone := map[string]change{}
	files := map[string]bool{}
	for _, c := range changes {
		if c.how == model.Removed || c.how == model.Renamed || c.how == model.Moved {
			gone[c.old.ID] = c
			files[c.old.File] = true
		}
	}
	for path, old := range before {
		if now := g.File(path); old != nil && (now == nil || len(changedBindings(old, now)) > 0) {
			files[path] = true // What it passed on or set up may be gone.
		}
	}
	var baseUnits []*link.Unit
	for _, path := range slices.Sorted(maps.Keys(files)) {
		baseUnits = append(baseUnits, before[path].Unit())
	}
	faults, err := findFaults(ctx, g, possibleUsers(g, baseUnits), func(u *link.Unit) []link.Fault {
		return link.Dangling(g.World(), u, baseUnits)
	})
	var former navigate.EdgeList
	var broken []model.Broken
	for _, f := range faults {
		old := before[f.To.Unit.Path]
		if old.Unit() != f.To.Unit {
			old = g.File(f.To.Unit.Path)
		}
		c, isGone := gone[old.SymbolID(f.To.Decl)]
		if f.To.Decl == 0 || old.SymbolID(f.To.Decl) == "" || !isGone && !f.Broken {
			continue
		}
		if !isGone {
			c.old.Symbol = old.Symbol(f.To.Decl)
		}
		possible := f.Flags&link.Possible != 0
		former.Add(f.Kind, model.Edge{From: f.from, To: c.old.Symbol, Site: f.site, Possible: possible})
		if f.Broken && !possible && !stoppedParsing(old, g.File(old.Path())) && !subclassHas(g, old, f.To.Decl) {
			broken = append(broken, model.Broken{From: f.from, Site: f.site, Target: c.old.ID, Reason: goneReason(c)})
		}
	}
	return former.Sorted(), broken, err
}

// possibleUsers returns the files that may link differently against the base's version of some files.
func possibleUsers(g *index.Graph, baseUnits []*link.Unit) []index.FileID {
	var keys []uint32
	var users []index.FileID
	for _, base := range baseUnits {
		keys = append(keys, link.Changed(base, g.File(base.Path).Unit())...)
		if id, ok := g.ID(base.Path); ok {
			users = append(users, id)
		} else {
			keys = append(keys, slices.DeleteFunc(base.Marks(), g.World().Has)...)
		}
	}
	return append(users, g.Readers(keys)...)
}

// stoppedParsing reports whether a file has gained syntax errors, so that it may only seem to have lost a symbol.
func stoppedParsing(old, now *index.File) bool {
	return now != nil && now.SyntaxErrors() && !old.SyntaxErrors()
}

func goneReason(c change) string {
	switch c.how {
	case model.Renamed:
		return fmt.Sprintf("%s was renamed to %s", c.old.Name, c.Name)
	case model.Moved:
		return fmt.Sprintf("%s was moved to %s", c.old.Name, c.ID)
	case model.Removed:
		return c.old.Name + " was removed"
	}
	return c.old.Name + " still exists, but the import or export that led to it is gone"
}

// subclassHas reports whether a call of a removed method may still find one in a subclass. In Python, for example,
// `self.area()` in Shape works without Shape.area as long as every shape in use has its own.
func subclassHas(g *index.Graph, old *index.File, method facts.DeclID) bool {
	d := &old.Outline().Decls[method]
	class, ok := g.Node(old.Path(), old.SymbolID(d.Parent))
	if !ok || d.Kind != facts.Method || !old.Language().SubclassMembers {
		return false
	}
	queue := []index.Node{class}
	for i := 0; i < len(queue); i++ {
		at := queue[i]
		if slices.ContainsFunc(g.At(at.File).Outline().Decls, func(m facts.Decl) bool { return m.Parent == at.Decl && m.Name == d.Name }) {
			return true
		}
		for _, e := range g.Incoming(at) {
			if e.Kind == link.Inherits && !slices.Contains(queue, e.From) {
				queue = append(queue, e.From)
			}
		}
	}
	return false
}

// mayRefuseCalls reports whether calls that fitted before the change may no longer. A new constructor, for example,
// takes away the default one.
func (c change) mayRefuseCalls() bool {
	switch {
	case !c.decl.Callable():
		return false
	case c.how == model.Added:
		return c.decl.Has(facts.Constructor)
	case c.how == model.Moved, c.how == model.Renamed:
		return c.decl.Signature != c.old.decl.Signature
	}
	return c.how == model.Signature || c.how == model.Removed
}

// misfits finds the calls that a changed signature cannot take.
func misfits(ctx context.Context, g *index.Graph, changes []change) ([]model.Broken, error) {
	changed := map[link.Ref]model.Symbol{}
	var users []index.FileID
	for _, c := range changes {
		if !c.mayRefuseCalls() {
			continue
		}
		overloads, err := navigate.Find(ctx, g, index.PlainID(c.ID)) // They are what is left of a removed one.
		if err != nil {
			return nil, err
		}
		for _, n := range overloads {
			changed[link.Ref{Unit: g.At(n.File).Unit(), Decl: n.Decl}] = g.Symbol(n)
			for from, e := range g.Uses(n) {
				if link.Calling.Has(e.Kind) {
					users = append(users, from)
				}
			}
		}
	}
	isChanged := func(ref link.Ref) bool { return changed[ref].ID != "" }
	faults, err := findFaults(ctx, g, users, func(u *link.Unit) []link.Fault { return link.Misfits(g.World(), u, isChanged) })
	var broken []model.Broken
	for _, f := range faults {
		target := changed[f.To]
		broken = append(broken, model.Broken{From: f.from, Site: f.site, Target: target.ID, Reason: target.Name + " " + f.Misfit})
	}
	return broken, err
}
