package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A CallSite is the arguments of a call.
type CallSite struct {
	Unit *Unit
	Args []facts.ExprID
}

// CallSite returns the arguments of one of the file's calls.
func (u *Unit) CallSite(call facts.Expr) CallSite { return CallSite{u, u.List(call)} }

// call returns the result of calling a value.
func (e *Resolver) call(callee *Value, at CallSite) *Value {
	callee, _ = e.ForCall(callee, at)
	switch callee.Kind {
	case kindUnion:
		return each(callee, func(option *Value) *Value { return e.call(option, at) })
	case KindClass, kindMeta:
		return e.construct(callee, at)
	case KindLibraryName:
		return e.callLibrary(callee, at)
	case KindLibraryValue:
		return e.libraryResult(callee)
	case kindNothing:
		return nothing
	case KindModule:
		if whole := e.ModuleValue(callee); whole != nil {
			return e.deeper(func() *Value { return e.call(e.Held(whole), at) })
		}
	}
	var chosen []*Value
	for f := range e.candidates(e.Signatures(callee), at) {
		chosen = append(chosen, f)
		if !e.rules.Overloads && !f.Ref.Decl().Has(facts.HasBody) {
			break
		}
	}
	if len(chosen) == 0 || e.Mislabelled(chosen[0], at) {
		return unknown
	}
	// Where a function has both signatures and a body, the signatures say more.
	f := filter.Prefer(chosen, func(f *Value) bool { return e.rules.Overloads || !f.Ref.Decl().Has(facts.HasBody) })[0]
	result := e.result(f, at)
	for _, rival := range chosen {
		if e.rules.Overloads && rival != f && !e.result(rival, at).sameClass(result) {
			return unknown
		}
	}
	return result
}

func (e *Resolver) result(f *Value, at CallSite) *Value {
	result := e.substitute(e.TypeOf(f.Ref), f.env)
	if result.open {
		result = e.substitute(result, &env{bindings: e.infer(f, at, -1)})
	}
	if f.Ref.Decl().Has(facts.Async) && len(f.Ref.Unit.Lang.Resolver.Futures) > 0 {
		return e.builtin(f.Ref.Unit, f.Ref.Unit.Lang.Resolver.Futures[0], e.await(result))
	}
	return result
}

func (e *Resolver) construct(class *Value, at CallSite) *Value {
	v := e.Instance(class)
	if v.Kind != KindInstance {
		return v
	}
	if params := e.typeParams(v.Ref); len(v.args) == 0 && len(params) > 0 {
		if chosen := e.Choose(e.Constructors(e.generic(v.Ref)), at); len(chosen) > 0 {
			under := &env{bindings: e.infer(chosen[0], at, -1)}
			for i, param := range params {
				params[i] = e.substitute(param, under)
			}
			return v.with(params)
		}
	}
	return v
}

func (e *Resolver) Constructors(instance *Value) []*Value {
	return e.Member(instance, facts.ConstructorName).Functions()
}

// callLibrary returns the result of a library's function. It assumes only that a library gives back the repository's
// values if it was given some: `slices.Clone(orders)` may hold an Order, and `time.Now()` cannot.
func (e *Resolver) callLibrary(callee *Value, at CallSite) *Value {
	switch {
	case callee.OfInstance && e.rules.UntypedLibraries:
		return unknown
	case !callee.OfInstance && lang.Capitalised(callee.Name) && !e.rules.CapitalisedFunctions:
		return e.Instance(callee)
	case callee.mayHoldRepoType() || slices.ContainsFunc(at.Args, func(id facts.ExprID) bool { return e.Eval(at.Unit, id).mayHoldRepoType() }):
		if e.rules.UntypedLibraries || !e.rules.PlainLibraryMethods || !callee.OfInstance || callee.mayHoldRepoType() {
			return unknown
		}
	}
	return opaque
}

// Signatures returns the functions that calling a value may run.
func (e *Resolver) Signatures(v *Value) []*Value {
	v = e.bounded(v)
	switch v.Kind {
	case KindFunction, KindOverloads:
		return v.Functions()
	case kindIntersection, kindUnion:
		var all []*Value
		for _, part := range v.args {
			if part.Kind != kindTypeVar {
				all = append(all, e.Signatures(part)...)
			}
		}
		return all
	case KindInstance:
		for _, name := range []string{facts.CallName, e.rules.Call} {
			if name == "" {
				continue
			}
			if functions := e.Member(v, name).Functions(); functions != nil {
				return functions
			}
		}
		if base := e.ancestor(v, func(a *Value) bool { return a.Kind == KindFunction }); base != nil {
			return base.Functions()
		}
	}
	return nil
}

// literalSignatures returns the signatures that a function literal may have to be a value of the type. For Java's Runnable,
// for example, that is the signature of run.
func (e *Resolver) literalSignatures(of *Value) []*Value {
	var all []*Value
	for _, option := range e.bounded(of).Options() {
		found := e.Signatures(option)
		if found == nil && option.Kind == KindInstance && e.rules.SingleMethodTypes {
			found = e.singleMethod(option)
		}
		all = append(all, found...)
	}
	return all
}

func (e *Resolver) singleMethod(of *Value) []*Value {
	if !e.dependOn(of.Ref).Decl().Has(facts.Interface) {
		return nil
	}
	for _, ancestor := range e.Lineage(of.Ref) {
		abstract := filter.Keep(e.membersOf(ancestor, EveryMethod, facts.WantAny), func(ref Ref) bool {
			return !ref.Decl().Has(facts.HasBody | facts.Static)
		})
		if len(abstract) > 0 {
			return e.bindMembers(abstract[:1], of, of, ancestor).Functions()
		}
	}
	return nil
}

// ParamFor returns the index of the parameter that takes a call's i-th argument, or -1.
func (at CallSite) ParamFor(f *Value, i int) int {
	params := f.Ref.Decl().Params
	if at.Unit.Lang.Resolver.Labels {
		return labelledParam(params, at, i)
	}
	if arg := at.Unit.Exprs[at.Args[i]]; arg.Op == facts.OpKeyword {
		if at.Unit.Name(arg) == facts.LastName {
			return len(params) - 1
		}
		return slices.IndexFunc(params, func(p facts.Param) bool {
			return p.Name == at.Unit.Name(arg) && p.Flags&(facts.PositionOnly|facts.Keywords) == 0
		})
	}
	i += f.shift()
	for n, p := range params {
		if p.Flags&(facts.KeywordOnly|facts.Keywords) == 0 && (n == i || n < i && p.Flags&facts.Variadic != 0) {
			return n
		}
	}
	return -1
}

// shift is what to add to an argument's position to get its parameter's.
func (v *Value) shift() int {
	switch {
	case v.unbound:
		return -1
	case v.OfInstance:
		return 1
	}
	return 0
}

func (e *Resolver) ParamType(f *Value, i int) *Value {
	params := f.Ref.Decl().Params
	if i < 0 || i >= len(params) {
		return unknown
	}
	return e.substitute(e.Eval(f.Ref.Unit, params[i].Type), f.env)
}

func (e *Resolver) paramOf(f *Value, name string, i int) *Value {
	functions := f.Functions()
	if f.Kind == KindClass && name == facts.TypeParamName {
		return e.bounded(compound(KindTuple, e.typeParams(f.Ref)...).Arg(i))
	}
	if f.Kind == KindClass {
		if instance := e.Instance(f); instance.Kind == KindInstance {
			functions = e.Constructors(instance)
		}
	}
	if len(functions) == 0 {
		return e.libraryResult(f)
	}
	if e.rules.Labels && len(functions) > 1 {
		return e.anyLabelled(functions, name, i)
	}
	if name != "" {
		named := func(p facts.Param) bool { return p.Name == name }
		functions = filter.Prefer(functions, func(f *Value) bool { return slices.ContainsFunc(f.Ref.Decl().Params, named) })
		i = slices.IndexFunc(functions[0].Ref.Decl().Params, named)
	}
	return e.ParamType(functions[0], i)
}
