package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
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

// maxParameterHops bounds the functions through which a value is followed, where each only hands its parameter on.
const maxParameterHops = 7

// callingKey is published by each file that passes an argument to something of that name.
func (u *Unit) callingKey(name string) uint64 { return SpaceKey(u.Lang, "=calling", name) }

// callingFilesKey changes only when a file starts or stops publishing a callingKey. So an edit of one call of `__init__`
// does not concern the files that only saw that the name is too common.
func callingFilesKey(callingKey uint64) uint64 { return facts.Mix(12, callingKey) }

// calls yields the calls that pass something other than literals, each with the last name of what is called.
func (u *Unit) calls(yield func(name string, call facts.ExprID) bool) {
	if !u.Lang.Resolver.UntypedParameters {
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

// An inferrer is a Resolver for which an untyped parameter has the class that its callers pass.
type inferrer struct {
	*Resolver
	parameters map[binding]*Value
}

// InferCallee returns the repository's functions that a call's callee denotes once untyped parameters are inferred, or nil.
func (e *Resolver) InferCallee(call facts.Expr) []*Value {
	isFallback := e.base != nil // It looks for what only its files have, and that is never inferred.
	if isFallback || !e.rules.UntypedParameters || !e.startsAtParameter(facts.ExprID(call.A)) {
		return nil
	}
	if e.inferrer == nil {
		e.inferrer = &inferrer{newResolver(e.world, e.self, spareMemos.Get().(*memo)), map[binding]*Value{}}
		e.inferrer.reads = e.reads
		e.inferrer.lookups = e.lookups
		e.inferrer.inferParam = e.inferrer.inferred
	}
	functions := e.inferrer.Denote(e.self, facts.ExprID(call.A)).Functions()
	if functions == nil || functions[0].Ref.Unit.Outside {
		return nil
	}
	return functions
}

// startsAtParameter reports whether a chain such as `page.owner().name` is unknown because an untyped parameter is.
func (e *Resolver) startsAtParameter(id facts.ExprID) bool {
	x := e.self.Exprs[id]
	for range 8 {
		var inner facts.ExprID
		switch {
		case x.Op == facts.OpFirst:
			inner = e.self.List(x)[0]
		case x.Op.HasOperand():
			inner = facts.ExprID(x.A)
		default:
			return false
		}
		v := e.Eval(e.self, inner)
		if slices.ContainsFunc(v.Options(), (*Value).isParameter) {
			return true
		}
		if v.Kind != KindUnknown {
			return false
		}
		x = e.self.Exprs[inner]
	}
	return false
}

// isParameter reports whether v stands for whatever an untyped parameter is given.
func (v *Value) isParameter() bool { return v.Kind == kindTypeVar && v.n > 0 }

// inferred replaces the untyped parameters in v by the class that they are given, where that is known.
func (in *inferrer) inferred(v *Value) *Value {
	return each(v, func(v *Value) *Value {
		if !v.isParameter() {
			return v
		}
		key := binding{param: v.Ref, n: v.n}
		if in.parameters[key] == nil {
			in.parameters[key] = unknown // what a cycle sees
			in.depth += maxDepth / maxParameterHops
			in.parameters[key] = in.deeper(func() *Value { return in.given(v) })
			in.depth -= maxDepth / maxParameterHops
		}
		return in.parameters[key]
	})
}

// given returns what all callers pass for a parameter, of those that pass something known, or else unknown.
func (in *inferrer) given(param *Value) *Value {
	if own := in.ownClass(param); own != nil {
		return own
	}
	f := in.dependOn(param.Ref)
	names := []string{f.Decl().Name}
	if f.Decl().Has(facts.Constructor) {
		names = append(names, in.dependOn(f.Parent()).Decl().Name)
	}
	passed := in.passedBy(names, param, false)
	if passed == nil { // A test may pass a stand-in, so it counts only where nothing else does.
		passed = in.passedBy(names, param, true)
	}
	return in.commonClass(passed)
}

// passedBy returns the known values that test files, or the other files, pass for a parameter of a function with some names.
// It stops once they have no class in common, as when one is a string.
func (in *inferrer) passedBy(names []string, param *Value, tests bool) []*Value {
	counts := func(v *Value) bool {
		return !tests || param.Ref.Decl().Has(facts.InTest) || v.Kind != KindInstance || !v.Ref.Decl().Has(facts.InTest)
	}
	var passed []*Value
	for _, name := range names {
		key := param.Ref.Unit.callingKey(name)
		in.read(callingFilesKey(key))
		paths := in.callingFiles(key)
		if name == "" || len(paths) > maxCallingFiles {
			continue
		}
		in.read(key)
		for _, path := range paths {
			u := in.world.Unit(path)
			if u.Decls[0].Has(facts.InTest) != tests {
				continue
			}
			more := filter.Keep(in.passedIn(u, name, param), counts)
			passed = append(passed, more...)
			if len(more) > 0 && in.commonClass(passed) == unknown {
				return passed
			}
		}
	}
	return passed
}

// callingFiles returns the paths of a callingKey's publishers. Thousands of files may call `get`, so they are sorted once.
func (in *inferrer) callingFiles(key uint64) []string {
	paths, ok := in.world.Tables().callers.Load(key)
	if !ok {
		paths, _ = in.world.Tables().callers.LoadOrStore(key, in.world.Publishing(key))
	}
	return paths.([]string)
}

// passedIn returns the known values that the calls of a name in one file pass for a parameter.
func (in *inferrer) passedIn(u *Unit, name string, param *Value) []*Value {
	var passed []*Value
	calls := u.callsByName()[name]
	for _, id := range calls[:min(len(calls), maxCalls)] {
		call := u.Exprs[id]
		at := u.CallSite(call)
		callee := in.Eval(u, facts.ExprID(call.A))
		functions := callee.Functions()
		if callee.Kind == KindClass {
			functions = in.constructorsOf(callee)
		}
		for _, f := range functions {
			if f.Ref != param.Ref && !in.overrides(param.Ref, f.Ref) {
				continue
			}
			for i, arg := range at.Args {
				if u.Exprs[arg].Op == facts.OpSpread {
					break
				}
				if at.ParamFor(f, i) == int(param.n)-1 {
					passed = append(passed, filter.Keep(in.inferred(in.Eval(u, arg)).Options(), func(v *Value) bool { return !v.vague() })...)
				}
			}
		}
	}
	return passed
}

// constructorsOf returns the functions that calling a class runs.
func (in *inferrer) constructorsOf(class *Value) []*Value {
	if instance := in.Instance(class); instance.Kind == KindInstance {
		return in.Constructors(instance)
	}
	return nil
}

// overrides reports whether a call of base may run a method of the same name in a subclass.
func (in *inferrer) overrides(method, base Ref) bool {
	if method.Decl().Kind != facts.Method || base.Decl().Kind != facts.Method || method.Parent().Decl().Kind != facts.Class {
		return false
	}
	sameKind := isStatic(method) == isStatic(base) && method.Decl().Name == base.Decl().Name
	return sameKind && len(method.Decl().Params) == len(base.Decl().Params) && in.Derives(in.Canonical(method.Parent()), in.Canonical(base.Parent()))
}

// commonClass returns an instance of the nearest class of the repository that all the values are instances of.
func (in *inferrer) commonClass(values []*Value) *Value {
	if len(values) == 0 || values[0].Kind != KindInstance {
		return unknown
	}
	for _, class := range in.Lineage(values[0].Ref) {
		isOther := func(v *Value) bool { return v.Kind != KindInstance || !in.Derives(v.Ref, class.Ref) }
		if class.IsRepoInstance() && !slices.ContainsFunc(values, isOther) {
			return &Value{Kind: KindInstance, Ref: class.Ref}
		}
	}
	return unknown
}

// ownClass returns the class around a function literal, if its parameter can only be an instance of that: the literal
// uses several members of it, the class has them all, and outsiders may not use one of them.
func (in *inferrer) ownClass(param *Value) *Value {
	class := param.Ref
	for class.ID != 0 && class.Decl().Kind != facts.Class {
		class = class.Parent()
	}
	if class.ID == 0 || class.Unit != in.self || param.Ref.Decl().Kind != facts.Closure {
		return nil
	}
	names := in.self.membersOfParameters()[facts.Expr{Op: facts.OpParam, A: int32(param.Ref.ID), B: int32(param.n) - 1}]
	self, restricted := in.generic(class), false
	for _, name := range names {
		member := in.Member(self, name).Options()[0].Declarations()
		if member == nil {
			return nil
		}
		restricted = restricted || member[0].Decl().Has(facts.Protected|facts.Confined)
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
