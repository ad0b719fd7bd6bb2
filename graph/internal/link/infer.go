package link

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// infer binds a function's type parameters and untyped parameters from the arguments. With skip set, it leaves out
// the function literals from that argument on, whose own parameters are waiting for the answer.
func (e *evaluator) infer(f *value, at site, skip int) []binding {
	var bindings []binding
	for i, id := range at.args {
		n := paramFor(f, at, i)
		if n < 0 || skip >= 0 && i >= skip && isLiteral(at.unit, id) {
			continue
		}
		if p := f.ref.decl().Params[n]; p.Type == facts.Unknown {
			bindings = append(bindings, binding{f.ref, int16(n + 1), e.eval(at.unit, id)})
		} else if declared := e.paramType(f, n); declared.open {
			bindings = e.unify(bindings, declared, e.eval(at.unit, id))
		}
	}
	return bindings
}

func isLiteral(u *Unit, id facts.ExprID) bool {
	x := u.Exprs[id]
	if x.Op == facts.OpKeyword {
		x = u.Exprs[x.A]
	}
	return x.Op == facts.OpDecl
}

// unify adds the bindings that make declared describe actual. The first binding of a parameter stands.
func (e *evaluator) unify(bindings []binding, declared, actual *value) []binding {
	if !declared.open || actual.vague() || e.depth >= maxDepth {
		return bindings
	}
	e.depth += maxDepth / 16
	defer func() { e.depth -= maxDepth / 16 }()
	switch declared.kind {
	case kTypeVar:
		if (&env{bindings: bindings}).find(declared) != nil || declared.equal(actual) {
			return bindings
		}
		bindings = append(bindings, binding{declared.ref, declared.n, actual})
		// As in F: Fn(T) -> U, the bound may hold further parameters. But in Sub : T, T may be any supertype.
		if declared.n == 0 && e.typeOf(declared.ref).kind != kTypeVar {
			return e.unify(bindings, e.typeOf(declared.ref), actual)
		}
	case kUnion, kAll:
		// A bare parameter would swallow what a more specific alternative describes.
		for _, bare := range []bool{false, true} {
			for _, option := range declared.args {
				if (option.kind == kTypeVar) == bare {
					bindings = e.unify(bindings, option, actual)
				}
			}
		}
	case kMeta:
		return e.unify(bindings, declared.args[0], e.instance(actual))
	default:
		return e.unifyParts(bindings, declared, actual)
	}
	return bindings
}

func (e *evaluator) unifyParts(bindings []binding, declared, actual *value) []binding {
	if actual.functions() != nil || actual.kind == kClass && declared.kind != kInstance {
		if signatures := e.literalSignatures(declared); len(signatures) > 0 && signatures[0].ref != actual.ref {
			result := e.substitute(e.typeOf(signatures[0].ref), signatures[0].env)
			if result.open {
				return e.unify(bindings, result, e.call(actual, site{unit: e.self}))
			}
		}
		return bindings
	}
	actual = prefer(e.bounded(actual).options(), func(v *value) bool { return len(v.args) > 0 })[0]
	if !actual.sameClass(declared) {
		actual = e.ancestor(actual, declared.sameClass)
		if actual == nil {
			return bindings
		}
	}
	for i, arg := range declared.args {
		bindings = e.unify(bindings, arg, actual.arg(i))
	}
	return bindings
}

// expected returns the type that a call wants for one of its arguments.
func (e *evaluator) expected(u *Unit, call facts.Expr, i int) *value {
	at := site{u, u.List(call)}
	if call.Op != facts.OpCall || i >= len(at.args) {
		return unknown
	}
	callee := e.eval(u, facts.ExprID(call.A))
	candidates := e.signatures(callee)
	if instance := e.instance(callee); callee.kind == kClass && instance.kind == kInstance {
		candidates = e.constructors(instance)
	}
	literal := e.eval(u, at.args[i])
	for f := range e.candidates(candidates, at) {
		declared := e.paramType(f, paramFor(f, at, i))
		if declared.open {
			under := &env{bindings: e.infer(f, at, i)}
			declared = e.substitute(e.substitute(each(declared, e.bounded), f.env), under)
		}
		if literal.kind == kFunction && e.literalSignatures(declared) != nil ||
			literal.kind != kFunction && declared.mayHoldRepoType() && !declared.vague() {
			return declared
		}
	}
	return unknown
}

// untypedParam returns a parameter's type from the function's context, or else a placeholder that a call can fill.
func (e *evaluator) untypedParam(f Ref, i int) *value {
	e.typeExpr(f) // the key of the Type covers the Context too
	if context := f.decl().Context; context != facts.Unknown {
		for _, signature := range e.literalSignatures(e.eval(f.Unit, context)) {
			n := min(i, len(signature.ref.decl().Params)-1)
			if n >= 0 && signature.ref.decl().Params[n].Flags&facts.KeywordOnly != 0 && e.rules.ImplicitReceivers { // the literal's receiver
				continue
			}
			if signature.ref != f && n >= 0 && (n == i || signature.ref.decl().Params[n].Flags&facts.Variadic != 0) {
				return e.paramType(signature, n)
			}
		}
	}
	return &value{kind: kTypeVar, ref: f, n: int16(i + 1), traits: traits{open: true}}
}
