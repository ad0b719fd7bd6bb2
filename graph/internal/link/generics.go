package link

import (
	"slices"
)

// generic returns an instance of a class whose arguments are its own type parameters.
func (e *evaluator) generic(class Ref) *value {
	return (&value{kind: kInstance, ref: e.canonical(class)}).with(e.typeParams(class))
}

func (e *evaluator) typeParams(of Ref) []*value {
	var params []*value
	for _, id := range of.decl().TypeParams {
		if v := e.instance(e.eval(of.Unit, id)); v.kind == kTypeVar && !slices.ContainsFunc(params, v.equal) {
			params = append(params, v)
		}
	}
	return params
}

// bindParams pairs a declaration's type parameters with arguments.
func (e *evaluator) bindParams(of Ref, args []*value) []binding {
	if len(args) == 0 || len(of.decl().TypeParams) == 0 {
		return nil
	}
	var bindings []binding
	for i, param := range e.typeParams(of) {
		if i < len(args) && args[i].kind != kUnknown {
			bindings = append(bindings, binding{param: param.ref, to: args[i]})
		}
	}
	return bindings
}

func (e *evaluator) instantiate(of *value, args []*value) *value {
	switch of.kind {
	case kClass, kLibraryName:
		return of.with(args)
	case kFunction:
		bound := *of
		bound.env = of.env.then(&env{bindings: e.bindParams(of.ref, args)})
		return &bound
	case kOverloads:
		overloads := make([]*value, len(of.args))
		for i, f := range of.args {
			overloads[i] = e.instantiate(f, args)
		}
		return of.with(overloads)
	case kMeta:
		if of.args[0].kind == kLibraryValue {
			return compound(kMeta, of.args[0].with(args))
		}
	}
	return of
}

// substitute replaces the type parameters and the receiver in v.
func (e *evaluator) substitute(v *value, under *env) *value {
	for ; under != nil && v.open; under = under.next {
		if under.self != nil || under.bindings != nil {
			v = e.replace(v, under)
		}
	}
	return v
}

func (e *evaluator) replace(v *value, under *env) *value {
	switch {
	case !v.open:
		return v
	case v.kind == kTypeVar:
		if to := under.find(v); to != nil {
			return to
		}
		return v
	case v.kind == kFunction, v.kind == kVariable:
		bound := *v
		bound.env = v.env.then(&env{bindings: under.bindings, self: under.self})
		return &bound
	case v.self && under.self != nil && (under.self.kind != kInstance || e.as(under.self, v.ref) != nil):
		if v.kind == kClass {
			return typeOf(under.self)
		}
		return under.self
	}
	var args []*value
	for i, a := range v.args {
		if replaced := e.replace(a, under); replaced != a {
			if args == nil {
				args = slices.Clone(v.args)
			}
			args[i] = replaced
		}
	}
	if args == nil {
		return v
	}
	switch v.kind {
	case kUnion:
		return union(args...)
	case kMeta:
		return each(args[0], typeOf)
	}
	return v.with(args)
}

// bounded replaces a type parameter by its bound.
func (e *evaluator) bounded(v *value) *value {
	for range 4 {
		if v.kind != kTypeVar {
			return v
		}
		if v.n > 0 {
			break
		}
		v = e.typeOf(v.ref)
	}
	return unknown
}
