package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
)

// Of more than maxNamesakes declarations, a name denotes only the nearest. But a call of an overloaded name means the one that
// takes its arguments, wherever that is. For example, `Error::from(io_error)` may mean any of a crate's thousand `from`.
// So the others are noted, and a call picks from them by its first argument.

// isFreeOverload reports whether the types at a call tell a function from its namesakes. It is false for a method in a class's
// own body. The overrides of so many are not linked, so a call of one must stay a guess, which reaches those too.
func (e *Resolver) isFreeOverload(ref Ref) bool {
	d, owner := ref.Decl(), ref.Parent().Decl()
	return d.Callable() && !d.Has(facts.Property|facts.Receives) && (owner.Kind == facts.Extension || e.rules.Overloads && !owner.HoldsMethods())
}

// nearestOverloads returns the nearest of very many overloads, and notes the rest for ForCall. Where even the nearest are
// too many, the value is unknown, and has one of them as its argument.
func (e *Resolver) nearestOverloads(found []Ref, under *env) *Value {
	nearest := e.nearestDecls(found)
	if e.passedOver == nil {
		e.passedOver = map[Ref][]Ref{}
	}
	e.passedOver[nearest[0]] = found
	if len(nearest) <= maxNamesakes {
		return e.denoteAll(nearest, under)
	}
	v := &Value{Kind: KindUnknown, args: []*Value{e.denote(nearest[0], under)}}
	if d := nearest[0].Decl(); d.Kind == facts.Method {
		v.Name = d.Name
	}
	return v
}

// ForCall returns what a callee means for some arguments. That is the callee itself, unless it stands for very many overloads.
// It reports false if it has found none of those that certainly takes the first argument, so that any may be meant.
func (e *Resolver) ForCall(callee *Value, at CallSite) (v *Value, isSettled bool) {
	if e.passedOver == nil {
		return callee, true
	}
	model := callee
	if callee.Kind == KindOverloads || callee.Kind == KindUnknown {
		model = callee.Arg(0)
	}
	passedOver := e.passedOver[model.Ref]
	if passedOver == nil {
		return callee, true
	}
	if len(at.Args) == 0 {
		return callee, false
	}
	first := e.Eval(at.Unit, at.Args[0])
	takes := func(f *Value) bool {
		return e.ArgumentError(f, at) == "" && e.Accepts(e.ParamType(f, at.ParamFor(f, 0)), first)
	}
	if slices.ContainsFunc(callee.Functions(), takes) {
		return callee, true
	}
	var taking []*Value
	for _, ref := range ownThen(passedOver, e.overloadsFor(first, model.Ref)) {
		f := *model
		f.Ref = ref
		if takes(&f) {
			taking = append(taking, &f)
		}
	}
	if len(taking) == 0 || len(taking) > maxNamesakes {
		return callee, false
	}
	return overloads(taking), true
}

// overloadsFor returns those namesakes of a function whose first parameter is written for a value, if its name is a common one.
func (e *Resolver) overloadsFor(first *Value, function Ref) []Ref {
	written, _ := e.writtenFor(first, e.self, DependencyKey(function), function.Decl().Name)
	if len(written) > maxNamesakes {
		return nil
	}
	owner := e.dependOn(function.Parent())
	return filter.Keep(written, func(ref Ref) bool {
		isHidden := e.rules.Includes && isStatic(ref) && !e.includes(ref.Unit)
		return !isHidden && e.mayMean(e.self, ref.Unit) && e.isFreeOverload(ref) &&
			(owner.Decl().Kind != facts.Extension || e.extends(e.dependOn(ref.Parent()), e.TypeOf(owner)))
	})
}
