package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// A Fault is a use that a change has affected.
type Fault struct {
	Edge
	// Broken says that the use certainly no longer works.
	Broken bool
	// Misfit says why the target cannot take the call's arguments.
	Misfit string
}

// Dangling returns the uses in a file that would mean a declaration of one of the base units, the earlier
// versions of files, if it still existed. After `save` is deleted, for example, each call of it dangles.
// Those for which nothing else can stand in are Broken.
func Dangling(w World, u *Unit, baseUnits []*Unit) []Fault {
	withBase, plain := newLinker(w, u), newEvaluator(w, u)
	withBase.baseUnits = baseUnits
	var faults []Fault
	for _, use := range u.Uses {
		withBase.edges = withBase.edges[:0]
		withBase.link(use)
		for _, edge := range withBase.edges {
			switch {
			case Running.Has(edge.Kind) || edge.To.Unit == nil:
			case slices.Contains(baseUnits, edge.To.Unit):
				faults = append(faults, Fault{Edge: edge, Broken: plain.undeclared(use, w.Unit(edge.To.Unit.Path) == nil)})
			case plain.undeclared(use, false): // Only the way to it is gone, such as its import.
				faults = append(faults, Fault{Edge: edge, Broken: true})
			}
		}
	}
	return faults
}

// undeclared reports whether the name that a use ends in is certainly not declared. The import of a deleted file
// looks like one of a library.
func (e *evaluator) undeclared(use facts.Use, deleted bool) bool {
	id := use.Expr
	if call := e.self.Exprs[id]; call.Op == facts.OpCall {
		id = facts.ExprID(call.A)
	}
	for x := e.self.Exprs[id]; x.Op == facts.OpInstance || x.Op == facts.OpGeneric; x = e.self.Exprs[id] {
		id = facts.ExprID(x.A)
	}
	if use.Kind == facts.UseImplicit {
		return false
	}
	return !slices.ContainsFunc(e.denoted(e.self, id).options(), func(v *value) bool {
		return !v.missing && (!deleted || v.kind != kLibraryName || v.member || e.rules.Builtins[v.name] && e.self.Exprs[id].Op == facts.OpName)
	})
}

// Misfits returns the calls in a file that mean a function for which changed is true, and fit none of its overloads.
func Misfits(w World, u *Unit, changed func(Ref) bool) []Fault {
	if u.Lang.LooseArity {
		return nil
	}
	e := newEvaluator(w, u)
	var faults []Fault
	for _, use := range u.Uses {
		call := u.Exprs[use.Expr]
		if use.Kind != facts.UseCall || call.Op != facts.OpCall {
			continue
		}
		at, callee := site{u, u.List(call)}, e.denoted(u, facts.ExprID(call.A))
		functions := callee.functions()
		if instance := e.instance(callee); callee.kind == kClass && instance.kind == kInstance {
			functions = e.constructors(instance)
		}
		target := slices.IndexFunc(functions, func(f *value) bool { return changed(f.ref) })
		if target < 0 || slices.ContainsFunc(functions, func(f *value) bool {
			return f.ref.Unit.Lang.LooseArity || f.ref.decl().Has(facts.Wrapped) || e.misfit(f, at) == ""
		}) {
			continue
		}
		f := functions[target]
		faults = append(faults, Fault{Edge{Kind: Calls, From: use.Owner, To: f.ref, Pos: use.Pos}, true, e.misfit(f, at)})
	}
	return faults
}
