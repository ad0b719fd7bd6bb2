package resolve

import (
	"iter"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
)

// A Callee is a declaration that a use of a function may mean.
type Callee struct {
	Ref            // the definition. It is zero if only a Prototype was found.
	Prototype Ref  // the prototype through which it was found, or zero
	Exact     bool // No override can be meant, as in `super.save()`.
	Ambiguous bool // Another declaration is at least as likely.
	Subclass  Ref  // the receiver's class if that inherits the method, or zero
}

// Callees yields the declarations behind several functions of one name. For example, of a C function's prototype and two
// definitions, it yields both definitions, and marks the one that is further from the file as Ambiguous.
func (e *Resolver) Callees(functions []*Value) iter.Seq[Callee] {
	return func(yield func(Callee) bool) {
		functions := filter.Prefer(functions, func(f *Value) bool { return !f.Ref.Decl().Has(facts.Prototype) })
		if !e.rules.Overloads {
			functions = filter.Prefer(functions, func(f *Value) bool { return f.Ref.Decl().Has(facts.HasBody) })
		}
		winners := e.Nearest(functions)
		if e.rules.Includes && slices.ContainsFunc(functions, isRedefinition(winners)) {
			winners = nil
		}
		for _, f := range functions {
			var callee Callee
			if f.Ref.Decl().Has(facts.Prototype) {
				callee.Prototype = f.Ref
				f = e.definition(f)
			}
			if f != nil {
				callee.Ref, callee.Exact, callee.Subclass = f.Ref, f.Exact, e.subclassReceiver(f)
				callee.Ambiguous = len(functions) > 1 && (!slices.Contains(winners, f) || len(winners) > 1 && e.rivals(winners))
			}
			if !yield(callee) {
				return
			}
		}
	}
}

// isRedefinition tells a macro that an included file defines again, after an #undef. Which one holds is not known.
func isRedefinition(winners []*Value) func(*Value) bool {
	isMacro := func(f *Value) bool { return isStatic(f.Ref) && !f.Ref.Decl().Has(facts.HasBody|facts.Prototype) }
	return func(f *Value) bool {
		return f.Ref.Unit != winners[0].Ref.Unit && isMacro(f) && isMacro(winners[0]) && !winners[0].Ref.Decl().Has(facts.Conditional) &&
			!f.Ref.Decl().Has(facts.Conditional)
	}
}

// subclassReceiver returns the class of a method's receiver, if that class inherits the method.
func (e *Resolver) subclassReceiver(f *Value) Ref {
	if f.Exact || f.env == nil || f.env.self == nil || f.Ref.Decl().Kind != facts.Method || f.Ref.Decl().Has(facts.Constructor) {
		return Ref{}
	}
	self := f.env.self
	if !self.IsRepoInstance() || self.Ref == e.Canonical(f.Ref.Parent()) {
		return Ref{}
	}
	if d := e.dependOn(self.Ref).Decl(); d.Kind != facts.Class || d.Has(facts.Interface|facts.Embeds|facts.Mixin|facts.TypeAlias) || d.Supers == nil {
		return Ref{}
	}
	return self.Ref
}

// rivals reports whether only one of several equally ranked functions can be meant. In a language without overloads,
// repeats in one file are versions of the same function. So are those with one signature under #if and #else.
func (e *Resolver) rivals(functions []*Value) bool {
	first := functions[0]
	return slices.ContainsFunc(functions, func(f *Value) bool {
		isVersion := !e.rules.Overloads || f.Ref.Decl().Has(facts.Conditional) && e.sameSignature(f, first)
		return f.Ref.Parent() != first.Ref.Parent() || !isVersion
	})
}

// definition returns the function that a prototype announces, or nil.
func (e *Resolver) definition(prototype *Value) *Value {
	owner, name := e.dependOn(prototype.Ref.Parent()), prototype.Ref.Decl().Name
	found := e.Declared(owner, name)
	switch d := owner.Decl(); d.Kind {
	case facts.Class:
		found = e.membersOf(e.generic(owner), name, facts.WantAny)
	case facts.Namespace: // a definition under a qualified name cannot tell a namespace from a class
		found = slices.Concat(found, filter.Keep(e.published(owner.Unit.Lang, facts.ExtensionSpace(d.Name), name), func(ref Ref) bool {
			return e.TypeOf(e.dependOn(ref.Parent())).vague()
		}))
	}
	if len(found) > maxNamesakes { // They may be only a sample.
		found = ownThen(found, e.overloadsFor(e.ParamType(prototype, 0), prototype.Ref))
	}
	found = filter.Keep(found, func(ref Ref) bool {
		return ref.Decl().Callable() && ref.Decl().Has(facts.HasBody) && e.sameSignature(e.DenoteDecl(ref), prototype)
	})
	if len(found) == 0 {
		return nil
	}
	defined := *prototype
	defined.Ref = e.nearestDecls(found)[0]
	return &defined
}
