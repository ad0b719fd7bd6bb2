package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// An Absence says how sure it is that a name means nothing.
type Absence uint8

// The degrees of absence, from none to certain.
const (
	Present Absence = iota // something has the name, or nothing is known
	Caught                 // a member such as `__getattr__` answers to any name
	Unseen                 // the class does not declare it, but a library base or generated code may
	Missing                // every place where it could be has been seen
)

// A Dangler is a use that would mean a declaration of a base unit, if that still existed.
type Dangler struct {
	Edge
	Absence Absence
	// Harmless says that the use does not fail without its target, as `cart.total = 0` does not in Python.
	Harmless bool
	// Expected says that the code around the use handles the name's absence.
	Expected bool
	// Supplied says that some file gives objects a member of this name from outside their class.
	Supplied bool
}

// Dangling returns the uses in a file that would mean a declaration of one of the earlier versions of files, if it still
// existed. After `save` is deleted, for example, each call of it dangles.
func (f *Fallback) Dangling(u *Unit) []Dangler {
	w := f.world
	withBase, plain := newLinker(w, u), newEvaluator(w, u)
	withBase.base, withBase.tables = f, &f.tables
	var found []Dangler
	for _, use := range u.Uses {
		withBase.edges = withBase.edges[:0]
		withBase.link(use)
		for _, edge := range withBase.edges {
			if Running.Has(edge.Kind) || edge.To.Unit == nil {
				continue
			}
			inBase := f.has(edge.To.Unit)
			absence := plain.absence(use, inBase && w.Unit(edge.To.Unit.Path) == nil)
			if inBase || absence == Missing { // If it is not in the base, only the way to it is gone, such as its import.
				found = append(found, Dangler{edge, absence, plain.harmless(use), expectsFailure(u, use), plain.supplied(use)})
			}
		}
	}
	return found
}

// named returns the name or member that a use ends in: `save` in `store.save(order)`.
func (e *evaluator) named(use facts.Use) facts.ExprID {
	id := use.Expr
	if call := e.self.Exprs[id]; call.Op == facts.OpCall {
		id = facts.ExprID(call.A)
	}
	for x := e.self.Exprs[id]; x.Op == facts.OpInstance || x.Op == facts.OpGeneric || x.Op == facts.OpTypeOf; x = e.self.Exprs[id] {
		id = facts.ExprID(x.A)
	}
	return id
}

// absence looks for the name that a use ends in. With deleted, the file that declared it is gone, whose import looks
// like one of a library.
func (e *evaluator) absence(use facts.Use, deleted bool) Absence {
	id := e.named(use)
	x := e.self.Exprs[id]
	if use.Kind == facts.UseImplicit && !e.rules.Mandatory[e.self.Name(x)] || e.isUniversal(x) {
		return Present
	}
	least := Missing
	for _, v := range e.denoted(e.self, id).options() {
		isBuiltin := x.Op == facts.OpName && e.isGlobal(e.self.Name(x))
		switch {
		case isBuiltin && (v.missing || v.kind == kLibraryName):
			return Present
		case v.missing, deleted && v.kind == kLibraryName && !v.member:
		case v.kind == kUnknown || v.kind == kLibraryName:
			least = Unseen
		default:
			return Present
		}
	}
	return min(e.absenceIn(e.holders(x), x.Want, least), e.absenceOfImport(x))
}

func (e *evaluator) isGlobal(name string) bool {
	return e.rules.Builtins[name] || e.rules.Globals[name]
}

// isUniversal reports whether a member is one that every object has, such as `toString`.
func (e *evaluator) isUniversal(x facts.Expr) bool {
	if x.Op == facts.OpFirst {
		x = e.self.Exprs[e.self.List(x)[0]]
	}
	return x.Op == facts.OpMember && e.rules.Universal[e.self.Name(x)]
}

// absenceOfImport returns Caught for a name that an import takes from a module which answers to any name.
func (e *evaluator) absenceOfImport(x facts.Expr) Absence {
	if x.Op != facts.OpName {
		return Missing
	}
	for _, ref := range e.children(Ref{Unit: e.self}, e.self.Name(x)) {
		if target := e.self.Exprs[ref.decl().Type]; ref.decl().Kind == facts.Alias && target.Op == facts.OpMember {
			return e.absenceIn(e.holders(target), target.Want, Missing)
		}
	}
	return Missing
}

// holders returns what a name was looked for in: the receiver of a member, or the class around a bare name.
func (e *evaluator) holders(x facts.Expr) []*value {
	switch x.Op {
	case facts.OpMember:
		var all []*value
		for _, v := range e.eval(e.self, facts.ExprID(x.A)).options() {
			if v = e.bounded(v); v.kind == kAll {
				all = append(all, v.args...)
			} else {
				all = append(all, v)
			}
		}
		return all
	case facts.OpFirst:
		items := e.self.List(x)
		return e.holders(e.self.Exprs[items[len(items)-1]])
	case facts.OpName:
		for in := (Ref{e.self, facts.DeclID(x.A)}); in.Decl != 0 && e.rules.ImplicitSelf; in = in.parent() {
			if in.decl().HoldsMethods() {
				return []*value{e.receiver(in, false)}
			}
		}
	}
	return nil
}

// absenceIn lowers the absence of a name by what its holders may serve unseen.
func (e *evaluator) absenceIn(holders []*value, want facts.Want, absence Absence) Absence {
	inClass := false
	if every(holders, e.hasOnlySeenMembers) {
		absence = Missing
	}
	for _, holder := range holders {
		for _, ref := range e.containers(holder) {
			inClass = inClass || holder.kind != kModule
			if slices.ContainsFunc(e.rules.CatchAll[want], func(name string) bool { return len(e.declared(ref, name)) > 0 }) {
				return Caught
			}
			if ref.decl().Has(facts.Open) {
				absence = min(absence, Unseen)
				inClass = true
			}
		}
	}
	if absence == Unseen && !inClass {
		return Present
	}
	return absence
}

// hasOnlySeenMembers reports whether a value is of a class of the repository's whose library bases add no members, as
// Python's ABC does not.
func (e *evaluator) hasOnlySeenMembers(v *value) bool {
	if v.kind != kInstance && v.kind != kClass || v.ref.decl().Has(facts.TypeAlias) || e.unwrapped(v) != nil {
		return false
	}
	hides := e.hidesMembers
	if e.rules.CapitalsExport {
		hides = e.mayLendMethods
	}
	return v.ref.decl().Supers != nil && !slices.ContainsFunc(e.lineage(v.ref), hides)
}

// containers returns the repository's declarations that hold a value's members: a file, or a class and its supertypes.
func (e *evaluator) containers(v *value) []Ref {
	var refs []Ref
	switch v.kind {
	case kModule:
		refs = append(refs, v.ref)
	case kInstance, kClass:
		for _, ancestor := range e.lineage(v.ref) {
			if ancestor.kind == kInstance && !ancestor.ref.Unit.Outside {
				refs = append(refs, ancestor.ref)
			}
		}
	}
	return refs
}

// harmless reports whether a use of a member works, after a fashion, when the member does not exist.
func (e *evaluator) harmless(use facts.Use) bool {
	x := e.self.Exprs[use.Expr]
	if x.Op != facts.OpMember || use.Kind == facts.UseImport || use.Kind == facts.UseType {
		return false
	}
	if use.Traits&facts.Assigned != 0 {
		return e.rules.OpenObjects
	}
	isConstant := x.Want == facts.WantField && lang.Capitalised(e.self.Name(x))
	return e.rules.LooseReads && use.Kind == facts.UseValue && x.Want != facts.WantMethod && !isConstant
}

func (e *evaluator) supplied(use facts.Use) bool {
	return e.project(e.self).Marked(facts.SuppliedMark(e.self.Name(e.self.Exprs[e.named(use)])))
}

// expectsFailure reports whether a use stands in code that handles a missing name or a wrong call.
func expectsFailure(u *Unit, use facts.Use) bool {
	return slices.ContainsFunc(u.Handlers, func(h facts.Handler) bool { return h.Type == facts.Unknown && h.Covers(use.Pos) })
}

// CallsSuper reports whether a method calls its namesake in a supertype, which shows that there is one.
func CallsSuper(method Ref) bool {
	u := method.Unit
	return slices.ContainsFunc(u.bodies().uses[method.Decl], func(use facts.Use) bool {
		x := u.Exprs[use.Expr]
		if x.Op == facts.OpCall {
			x = u.Exprs[x.A]
		}
		if x.Op != facts.OpMember || u.Name(x) != method.decl().Name {
			return false
		}
		receiver := u.Exprs[x.A]
		return receiver.Op == facts.OpSuper || receiver.Op == facts.OpTypeOf && u.Exprs[receiver.A].Op == facts.OpSuper
	})
}
