package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A site is the arguments of a call.
type site struct {
	unit *Unit
	args []facts.ExprID
}

// call returns the result of calling a value.
func (e *evaluator) call(callee *value, at site) *value {
	switch callee.kind {
	case kUnion:
		return each(callee, func(option *value) *value { return e.call(option, at) })
	case kClass, kMeta:
		return e.construct(callee, at)
	case kLibraryName:
		return e.callLibrary(callee, at)
	case kLibraryValue:
		return e.libraryResult(callee)
	case kNothing:
		return nothing
	case kModule:
		if whole := e.whole(callee); whole != nil {
			return e.deeper(func() *value { return e.call(e.force(whole), at) })
		}
	}
	var chosen []*value
	for f := range e.candidates(e.signatures(callee), at) {
		chosen = append(chosen, f)
		if !e.rules.Overloads && !f.ref.decl().Has(facts.HasBody) {
			break
		}
	}
	if len(chosen) == 0 || e.mislabelled(chosen[0], at) {
		return unknown
	}
	// Where a function has both signatures and a body, the signatures say more.
	f := prefer(chosen, func(f *value) bool { return e.rules.Overloads || !f.ref.decl().Has(facts.HasBody) })[0]
	result := e.result(f, at)
	for _, rival := range chosen {
		if e.rules.Overloads && rival != f && !e.result(rival, at).sameClass(result) {
			return unknown
		}
	}
	return result
}

func (e *evaluator) result(f *value, at site) *value {
	result := e.substitute(e.typeOf(f.ref), f.env)
	if result.open {
		result = e.substitute(result, &env{bindings: e.infer(f, at, -1)})
	}
	if f.ref.decl().Has(facts.Async) && len(f.ref.Unit.Lang.Futures) > 0 {
		return e.builtin(f.ref.Unit, f.ref.Unit.Lang.Futures[0], e.await(result))
	}
	return result
}

func (e *evaluator) construct(class *value, at site) *value {
	v := e.instance(class)
	if v.kind != kInstance {
		return v
	}
	if params := e.typeParams(v.ref); len(v.args) == 0 && len(params) > 0 {
		if chosen := e.choose(e.constructors(e.generic(v.ref)), at); len(chosen) > 0 {
			under := &env{bindings: e.infer(chosen[0], at, -1)}
			for i, param := range params {
				params[i] = e.substitute(param, under)
			}
			return v.with(params)
		}
	}
	return v
}

func (e *evaluator) constructors(instance *value) []*value {
	return e.inherited(instance, constructors, facts.WantAny).functions()
}

// callLibrary returns the result of a library's function. It assumes only that a library gives back the repository's
// values if it was given some: `slices.Clone(orders)` may hold an Order, and `time.Now()` cannot.
func (e *evaluator) callLibrary(callee *value, at site) *value {
	switch {
	case callee.member && e.rules.UntypedLibraries:
		return unknown
	case !callee.member && lang.Capitalised(callee.name) && !e.rules.CapitalisedFunctions:
		return e.instance(callee)
	case callee.mayHoldRepoType() || slices.ContainsFunc(at.args, func(id facts.ExprID) bool { return e.eval(at.unit, id).mayHoldRepoType() }):
		if e.rules.UntypedLibraries || !e.rules.PlainLibraryMethods || !callee.member || callee.mayHoldRepoType() {
			return unknown
		}
	}
	return opaque
}

// signatures returns the functions that calling a value may run.
func (e *evaluator) signatures(v *value) []*value {
	v = e.bounded(v)
	switch v.kind {
	case kFunction, kOverloads:
		return v.functions()
	case kAll, kUnion:
		var all []*value
		for _, part := range v.args {
			if part.kind != kTypeVar {
				all = append(all, e.signatures(part)...)
			}
		}
		return all
	case kInstance:
		for _, name := range []string{facts.CallName, e.rules.Call} {
			if name == "" {
				continue
			}
			if functions := e.inherited(v, name, facts.WantAny).functions(); functions != nil {
				return functions
			}
		}
		if base := e.ancestor(v, func(a *value) bool { return a.kind == kFunction }); base != nil {
			return base.functions()
		}
	}
	return nil
}

// literalSignatures returns the signatures that a function literal may have to be a value of the type. For Java's Runnable,
// for example, that is the signature of run.
func (e *evaluator) literalSignatures(of *value) []*value {
	var all []*value
	for _, option := range e.bounded(of).options() {
		found := e.signatures(option)
		if found == nil && option.kind == kInstance && e.rules.SingleMethodTypes {
			found = e.singleMethod(option)
		}
		all = append(all, found...)
	}
	return all
}

func (e *evaluator) singleMethod(of *value) []*value {
	if !e.dependOn(of.ref).decl().Has(facts.Interface) {
		return nil
	}
	for _, ancestor := range e.lineage(of.ref) {
		abstract := keep(e.membersOf(ancestor, everyMethod, facts.WantAny), func(ref Ref) bool {
			return !ref.decl().Has(facts.HasBody | facts.Static)
		})
		if len(abstract) > 0 {
			return e.bindMembers(abstract[:1], of, of, ancestor).functions()
		}
	}
	return nil
}

// paramFor returns the index of the parameter that takes a call's i-th argument, or -1.
func paramFor(f *value, at site, i int) int {
	params := f.ref.decl().Params
	if at.unit.Lang.Labels {
		return labelled(params, at, i)
	}
	if arg := at.unit.Exprs[at.args[i]]; arg.Op == facts.OpKeyword {
		if at.unit.Name(arg) == facts.LastName {
			return len(params) - 1
		}
		return slices.IndexFunc(params, func(p facts.Param) bool {
			return p.Name == at.unit.Name(arg) && p.Flags&(facts.PositionOnly|facts.Keywords) == 0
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
func (v *value) shift() int {
	switch {
	case v.unbound:
		return -1
	case v.member:
		return 1
	}
	return 0
}

func (e *evaluator) paramType(f *value, i int) *value {
	params := f.ref.decl().Params
	if i < 0 || i >= len(params) {
		return unknown
	}
	return e.substitute(e.eval(f.ref.Unit, params[i].Type), f.env)
}

func (e *evaluator) paramOf(f *value, name string, i int) *value {
	functions := f.functions()
	if f.kind == kClass && name == facts.TypeParamName {
		return e.bounded(compound(kTuple, e.typeParams(f.ref)...).arg(i))
	}
	if f.kind == kClass {
		if instance := e.instance(f); instance.kind == kInstance {
			functions = e.constructors(instance)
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
		functions = prefer(functions, func(f *value) bool { return slices.ContainsFunc(f.ref.decl().Params, named) })
		i = slices.IndexFunc(functions[0].ref.decl().Params, named)
	}
	return e.paramType(functions[0], i)
}
