package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// This file infers the class of an untyped parameter from the calls of its function. After `render(Page())` and
// `render(self.page)`, the call `page.title()` in `def render(page)` is one of Page.title.
//
// A caller that knockon cannot see may pass something else. So the inference only turns guesses into edges: tests are
// still chosen as the guess would have it, and nothing is ever called broken for its sake.

// Bounds on the calls that are read for one function. One with a more common name is not inferred.
const (
	maxCallingFiles = 64
	maxCalls        = 64
)

// callingKey is published by each file that passes an argument to something of that name.
func (u *Unit) callingKey(name string) uint64 { return spaceKey(u.Lang, "=calling", name) }

// calls yields the calls that pass something other than literals, each with the last name of what is called.
func (u *Unit) calls(yield func(name string, call facts.ExprID) bool) {
	if !u.Lang.UntypedParameters {
		return
	}
	isComputed := func(arg facts.ExprID) bool {
		x := u.Exprs[u.Plain(arg)]
		if x.Op == facts.OpKeyword {
			x = u.Exprs[u.Plain(facts.ExprID(x.A))]
		}
		isString := x.Op == facts.OpInstance // as Ruby's literals are
		return x.Op != facts.OpUnknown && x.Op != facts.OpNothing && x.Op != facts.OpBuiltin && x.Op != facts.OpSpread && !isString
	}
	for _, use := range u.Uses {
		call := u.Exprs[use.Expr]
		if use.Kind == facts.UseCall && call.Op == facts.OpCall && slices.ContainsFunc(u.List(call), isComputed) {
			if !yield(u.calledName(facts.ExprID(call.A)), use.Expr) {
				return
			}
		}
	}
}

// calledName returns the name by which something is called. That of `super(…)` is its method's.
func (u *Unit) calledName(callee facts.ExprID) string {
	switch x := u.Exprs[callee]; x.Op {
	case facts.OpName, facts.OpMember:
		return u.Name(x)
	case facts.OpDecl, facts.OpSelf:
		return u.Decls[x.A].Name
	case facts.OpTypeOf:
		return u.calledName(facts.ExprID(x.A))
	case facts.OpFirst:
		return u.calledName(u.List(x)[0])
	}
	return ""
}

// linkInferred links a call whose receiver is known only by inference, and reports whether it could.
func (l *linker) linkInferred(call facts.Expr, name string) bool {
	if !l.rules.UntypedParameters || name == "" || !l.startsAtParameter(facts.ExprID(call.A)) {
		return false
	}
	if l.inferrer == nil {
		l.inferrer = newEvaluator(l.world, l.self)
		l.inferrer.reads = l.reads
		l.inferrer.parameters = map[binding]*value{}
	}
	functions := l.inferrer.denoted(l.self, facts.ExprID(call.A)).functions()
	if functions == nil || functions[0].ref.Unit.Outside {
		return false
	}
	l.linkFunctions(Calls, functions)
	l.guess(Runs, callKey(l.self.Lang, name))
	return true
}

// startsAtParameter reports whether a chain such as `page.owner().name` is unknown because an untyped parameter is.
func (l *linker) startsAtParameter(id facts.ExprID) bool {
	x := l.self.Exprs[id]
	for range 8 {
		var inner facts.ExprID
		switch {
		case x.Op == facts.OpFirst:
			inner = l.self.List(x)[0]
		case x.Op.HasOperand():
			inner = facts.ExprID(x.A)
		default:
			return false
		}
		v := l.eval(l.self, inner)
		if slices.ContainsFunc(v.options(), (*value).isParameter) {
			return true
		}
		if v.kind != kUnknown {
			return false
		}
		x = l.self.Exprs[inner]
	}
	return false
}

// isParameter reports whether v stands for whatever an untyped parameter is given.
func (v *value) isParameter() bool { return v.kind == kTypeVar && v.n > 0 }

// inferred replaces the untyped parameters in v by the class that they are given, where that is known.
func (e *evaluator) inferred(v *value) *value {
	return each(v, func(v *value) *value {
		if !v.isParameter() || e.parameters == nil {
			return v
		}
		key := binding{param: v.ref, n: v.n}
		if e.parameters[key] == nil {
			e.parameters[key] = unknown // what a cycle sees
			e.depth += maxDepth / 5
			e.parameters[key] = e.deeper(func() *value { return e.given(v) })
			e.depth -= maxDepth / 5
		}
		return e.parameters[key]
	})
}

// given returns what all callers pass for a parameter, of those that pass something known, or else unknown.
func (e *evaluator) given(param *value) *value {
	if own := e.ownClass(param); own != nil {
		return own
	}
	f := e.dependOn(param.ref)
	names := []string{f.decl().Name}
	if f.decl().Has(facts.Constructor) {
		names = append(names, e.dependOn(f.parent()).decl().Name)
	}
	var passed, passedByTests []*value
	for _, name := range names {
		key := f.Unit.callingKey(name)
		e.read(key)
		if name == "" || e.world.Count(key) > maxCallingFiles {
			continue
		}
		for _, u := range e.world.Publishers(key) {
			if u.Decls[0].Has(facts.InTest) {
				passedByTests = append(passedByTests, e.passedIn(u, name, param)...)
			} else {
				passed = append(passed, e.passedIn(u, name, param)...)
			}
		}
	}
	if passed == nil { // A test may pass a stand-in, so it counts only where nothing else does.
		passed = keep(passedByTests, func(v *value) bool {
			return f.decl().Has(facts.InTest) || v.kind != kInstance || !v.ref.decl().Has(facts.InTest)
		})
	}
	return e.commonClass(passed)
}

// passedIn returns the known values that the calls of a name in one file pass for a parameter.
func (e *evaluator) passedIn(u *Unit, name string, param *value) []*value {
	var passed []*value
	calls := u.callsByName()[name]
	for _, id := range calls[:min(len(calls), maxCalls)] {
		call := u.Exprs[id]
		at := site{u, u.List(call)}
		for _, f := range e.called(e.eval(u, facts.ExprID(call.A))) {
			if f.ref != param.ref && !e.overrides(param.ref, f.ref) {
				continue
			}
			for i, arg := range at.args {
				if u.Exprs[arg].Op == facts.OpSpread {
					break
				}
				if paramFor(f, at, i) == int(param.n)-1 {
					passed = append(passed, keep(e.inferred(e.eval(u, arg)).options(), func(v *value) bool { return !v.vague() })...)
				}
			}
		}
	}
	return passed
}

// called returns the functions that calling a value runs, a class's constructors included.
func (e *evaluator) called(callee *value) []*value {
	if instance := e.instance(callee); callee.kind == kClass && instance.kind == kInstance {
		return e.constructors(instance)
	}
	return callee.functions()
}

// overrides reports whether a call of base may run a method of the same name in a subclass.
func (e *evaluator) overrides(method, base Ref) bool {
	if method.decl().Kind != facts.Method || base.decl().Kind != facts.Method || method.parent().decl().Kind != facts.Class {
		return false
	}
	sameKind := isStatic(method) == isStatic(base) && method.decl().Name == base.decl().Name
	return sameKind && len(method.decl().Params) == len(base.decl().Params) && e.as(e.generic(method.parent()), e.canonical(base.parent())) != nil
}

// commonClass returns an instance of the nearest class of the repository that all the values are instances of.
func (e *evaluator) commonClass(values []*value) *value {
	if len(values) == 0 || values[0].kind != kInstance {
		return unknown
	}
	for _, class := range e.lineage(values[0].ref) {
		isOther := func(v *value) bool { return v.kind != kInstance || e.as(v, class.ref) == nil }
		if class.kind == kInstance && !class.ref.Unit.Outside && !slices.ContainsFunc(values, isOther) {
			return &value{kind: kInstance, ref: class.ref}
		}
	}
	return unknown
}

// ownClass returns the class around a function literal, if its parameter can only be an instance of that: the literal
// uses several members of it, the class has them all, and outsiders may not use one of them.
func (e *evaluator) ownClass(param *value) *value {
	class := param.ref
	for class.Decl != 0 && class.decl().Kind != facts.Class {
		class = class.parent()
	}
	if class.Decl == 0 || class.Unit != e.self || param.ref.decl().Kind != facts.Closure {
		return nil
	}
	names := e.self.membersOfParameters()[facts.Expr{Op: facts.OpParam, A: int32(param.ref.Decl), B: int32(param.n) - 1}]
	self, restricted := e.generic(class), false
	for _, name := range names {
		member := e.inherited(self, name, facts.WantAny).options()[0].declarations()
		if member == nil {
			return nil
		}
		restricted = restricted || member[0].decl().Has(facts.Protected|facts.Confined)
	}
	if len(names) < 2 || !restricted {
		return nil
	}
	return self
}

func (u *Unit) indexCalls() map[string][]facts.ExprID {
	byName := map[string][]facts.ExprID{}
	seen := make([]bool, len(u.Exprs))
	for name, call := range u.calls {
		if !seen[call] {
			byName[name], seen[call] = append(byName[name], call), true
		}
	}
	return byName
}

func (u *Unit) indexMembersOfParameters() map[facts.Expr][]string {
	names := map[facts.Expr][]string{}
	for _, x := range u.Exprs {
		if x.Op != facts.OpMember {
			continue
		}
		if of := u.Exprs[u.Plain(facts.ExprID(x.A))]; of.Op == facts.OpParam && !slices.Contains(names[of], u.Name(x)) {
			names[of] = append(names[of], u.Name(x))
		}
	}
	return names
}
