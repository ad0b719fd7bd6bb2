package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// Denote returns what an expression names. A variable is left as such.
func (e *Resolver) Denote(u *Unit, id facts.ExprID) *Value {
	switch {
	case id == facts.Unknown || e.depth >= maxDepth:
		return unknown
	case id == facts.Nothing:
		return nothing
	}
	e.depth++
	var v *Value
	if u == e.self {
		v = e.own[id]
		if v == nil {
			e.own[id] = unknown
			v = e.compute(u, u.Exprs[id])
			e.own[id] = v
		}
	} else {
		key := exprRef{u, id}
		v = e.start(key)
		if v == nil {
			v = e.compute(u, u.Exprs[id])
			e.others.Set(key.hash(), key, v)
		}
	}
	e.depth--
	return v
}

// start returns the value that is kept under a key. If there is none it returns nil, and until the caller has worked
// the value out, a cycle that comes back to the key sees unknown.
func (e *Resolver) start(key exprRef) *Value {
	kept, _ := e.others.Put(key.hash(), key)
	v := *kept
	if v == nil {
		*kept = unknown
	}
	return v
}

// Eval returns an expression's value.
func (e *Resolver) Eval(u *Unit, id facts.ExprID) *Value { return e.Held(e.Denote(u, id)) }

// Held replaces variables by what they hold.
func (e *Resolver) Held(v *Value) *Value {
	switch {
	case v.Kind == KindVariable:
		return e.substitute(e.TypeOf(v.Ref), v.env)
	case v.Kind == kindUnion && slices.ContainsFunc(v.args, func(o *Value) bool { return o.Kind == KindVariable }):
		return each(v, e.Held)
	}
	return v
}

// TypeOf returns the value of a declaration's Type.
func (e *Resolver) TypeOf(ref Ref) *Value {
	id := e.typeExpr(ref)
	if id.Blank() {
		return e.Denote(ref.Unit, id)
	}
	// A variable that holds itself, through any number of others, would pass the memo of denoted forever.
	key := exprRef{ref.Unit, -id}
	v := e.start(key)
	if v == nil {
		v = e.deeper(func() *Value { return e.Eval(ref.Unit, id) })
		e.others.Set(key.hash(), key, v)
	}
	return v
}

func (e *Resolver) typeExpr(ref Ref) facts.ExprID {
	if ref.Unit != e.self && !ref.Unit.Outside {
		e.read(typeKey(ref.Unit.dependencyKeys[ref.ID]))
	}
	return ref.Decl().Type
}

func (e *Resolver) evalAll(u *Unit, ids []facts.ExprID) []*Value {
	values := make([]*Value, len(ids))
	for i, id := range ids {
		values[i] = e.Eval(u, id)
	}
	return values
}

func (e *Resolver) compute(u *Unit, x facts.Expr) *Value {
	here := Ref{u, facts.DeclID(x.A)}
	switch x.Op {
	case facts.OpName:
		if u.Lang.Resolver.ImplicitReceivers && x.Want != facts.WantType {
			return e.received(here, u.Name(x), x.Want)
		}
		return e.name(here, u.Name(x), x.Want)
	case facts.OpFixture:
		return each(e.fixture(here, u.Name(x)), func(f *Value) *Value { return e.await(e.call(f, CallSite{Unit: u})) })
	case facts.OpDecl:
		return e.denote(e.dependOn(here), nil)
	case facts.OpSelf, facts.OpSuper:
		return e.receiver(e.dependOn(here), x.Op == facts.OpSuper)
	case facts.OpParam:
		return e.untypedParam(e.dependOn(here), int(x.B))
	case facts.OpModule:
		if u.Lang.Resolve == nil || u.Outside {
			return &Value{Kind: KindLibraryName}
		}
		return e.module(u, e.imported(u, x))
	case facts.OpSpace:
		return &Value{Kind: KindSpace, Ref: Ref{Unit: u}, Name: u.Name(x)}
	case facts.OpBuiltin:
		return e.builtin(u, u.Name(x), e.evalAll(u, u.List(x))...)
	case facts.OpTuple:
		return compound(KindTuple, e.evalAll(u, u.List(x))...)
	case facts.OpAll:
		return compound(kindIntersection, e.evalAll(u, u.List(x))...)
	case facts.OpUnion:
		options := make([]*Value, 0, 4)
		for _, id := range u.List(x) {
			options = append(options, e.Denote(u, id))
		}
		return union(options...)
	case facts.OpFirst:
		return e.firstKnown(u, u.List(x))
	case facts.OpExcept:
		both := compound(KindTuple, e.evalAll(u, u.List(x))...)
		return union(filter.Prefer(both.Arg(0).Options(), func(v *Value) bool {
			return !slices.ContainsFunc(both.Arg(1).Options(), func(not *Value) bool {
				return not.Kind == KindInstance && v.Kind == KindInstance && e.as(v, not.Ref) != nil
			})
		})...)
	case facts.OpLiteral, facts.OpJoin, facts.OpItems, facts.OpHolds, facts.OpNamed:
		return e.Denote(u, facts.ExprID(x.A))
	case facts.OpExpected:
		return e.expected(u, u.Exprs[x.A], int(x.B))
	}
	return each(e.Eval(u, facts.ExprID(x.A)), func(of *Value) *Value { return e.apply(u, x, of) })
}

// apply computes an operation on one alternative of its operand.
func (e *Resolver) apply(u *Unit, x facts.Expr, of *Value) *Value {
	switch x.Op {
	case facts.OpMember:
		return e.memberOrExtension(u, x, of)
	case facts.OpCall:
		return e.call(of, u.CallSite(x))
	case facts.OpGeneric:
		return e.instantiate(of, e.evalAll(u, u.List(x)))
	case facts.OpInstance:
		return e.Instance(of)
	case facts.OpTypeOf:
		return typeOf(of)
	case facts.OpItem:
		return e.item(of, int(x.B))
	case facts.OpElement:
		return e.element(of)
	case facts.OpIndex:
		if of.Kind == KindTuple && x.B > 0 {
			return of.Arg(int(x.B) - 1)
		}
		return e.index(of)
	case facts.OpDeref:
		if of.IsLibraryInstance() && slices.Contains(e.rules.Pointers, of.TypeName()) {
			return of.Arg(0)
		}
		return of
	case facts.OpAwait:
		return e.await(of)
	case facts.OpKeyword:
		return of
	case facts.OpParamOf:
		return e.paramOf(of, u.Name(x), int(x.B))
	}
	return unknown
}

// denote returns what a declaration's name stands for.
func (e *Resolver) denote(ref Ref, under *env) *Value {
	switch d := ref.Decl(); {
	case d.Kind == facts.Alias:
		return e.noteAlias(ref, e.substitute(e.Denote(ref.Unit, e.typeExpr(ref)), under))
	case d.Kind == facts.Variable, d.Kind == facts.Field, d.Has(facts.Property):
		return &Value{Kind: KindVariable, Ref: ref, env: under, traits: traits{open: true}}
	case d.Callable():
		return &Value{Kind: KindFunction, Ref: ref, env: under, traits: traits{open: true}}
	case d.Kind == facts.Class:
		return &Value{Kind: KindClass, Ref: e.Canonical(ref), env: under}
	case d.Kind == facts.Object:
		return &Value{Kind: KindInstance, Ref: ref, traits: traits{Exact: true}}
	case d.Kind == facts.TypeParam:
		return compound(kindMeta, &Value{Kind: kindTypeVar, Ref: ref, traits: traits{open: true}})
	case d.Kind == facts.Namespace && d.Inner != "":
		return &Value{Kind: KindSpace, Ref: Ref{Unit: ref.Unit}, Name: d.Inner}
	}
	return &Value{Kind: KindModule, Ref: ref}
}

func (e *Resolver) module(from *Unit, m lang.Module) *Value {
	switch {
	case m.File != "":
		if u := e.unit(m.File); u != nil {
			return &Value{Kind: KindModule, Ref: e.dependOn(Ref{Unit: u})}
		}
	case m.Space != "":
		return &Value{Kind: KindSpace, Ref: Ref{Unit: from}, Name: m.Space}
	case m.Dir != "":
		return &Value{Kind: kindFolder, Ref: Ref{Unit: from}, Name: m.Dir}
	}
	return &Value{Kind: KindLibraryName, traits: traits{Missing: m.Missing, mayReturnRepoType: m.Missing, Unresolved: m.Unresolved}}
}

// receiver returns `self` inside a class, object or extension.
func (e *Resolver) receiver(in Ref, super bool) *Value {
	v := e.generic(in)
	if in.Decl().Kind == facts.Extension {
		v = e.TypeOf(in)
	}
	if v.Kind != KindInstance {
		return v
	}
	self := *v
	self.self, self.open, self.Super = true, true, super
	return &self
}

// Instance returns a value of a type.
func (e *Resolver) Instance(class *Value) *Value {
	switch class.Kind {
	case KindClass:
		if class.Ref.Decl().Has(facts.TypeAlias) {
			target := e.substitute(e.TypeOf(class.Ref), &env{bindings: e.bindParams(class.Ref, class.args), next: class.env})
			if class.Ref.Unit.Outside && target.Kind == KindInstance { // The prelude takes Partial<T> and its like for T.
				part := *target
				part.Partial = true
				return &part
			}
			return target
		}
		return (&Value{Kind: KindInstance, Ref: class.Ref, traits: traits{self: class.self}}).with(class.args)
	case KindLibraryName:
		return (&Value{Kind: KindLibraryValue, Name: class.Name, traits: traits{mayReturnRepoType: class.mayReturnRepoType}}).with(class.args)
	case kindMeta:
		return class.args[0]
	case kindUnion:
		return each(class, e.Instance)
	case kindNothing, KindLibraryValue:
		return class
	}
	return unknown
}

func typeOf(v *Value) *Value {
	if v.Kind == KindInstance {
		return (&Value{Kind: KindClass, Ref: v.Ref, traits: traits{self: v.self, Super: v.Super}}).with(v.args)
	}
	if v.vague() {
		return unknown
	}
	return compound(kindMeta, v)
}

// standard returns the prelude's declaration of a name, or nil.
func (e *Resolver) standard(from *Unit, name string, want facts.Want) *Value {
	prelude := e.world.Prelude(from.Lang)
	if prelude == nil {
		return nil
	}
	return e.denoteAll(accepted(e.Children(Ref{Unit: prelude}, name), want), nil)
}

func (e *Resolver) builtin(from *Unit, name string, args ...*Value) *Value {
	if class := e.standard(from, name, facts.WantType); class != nil {
		return e.Instance(e.instantiate(class, args))
	}
	return (&Value{Kind: KindLibraryValue, Name: name}).with(args)
}

// firstKnown returns the first of some expressions of which anything is known, or else the last.
func (e *Resolver) firstKnown(u *Unit, options []facts.ExprID) *Value {
	v := unknown
	for _, id := range options {
		// A module stands in only for a default export that it lacks, not for a variable that holds something unknown.
		if v.Kind == KindVariable && u.Exprs[id].Op == facts.OpModule {
			break
		}
		v = e.Denote(u, id)
		if !e.Held(v).vague() {
			break
		}
	}
	return v
}

// DenoteDecl returns what a declaration's name stands for. For an import, that is what it imports.
func (e *Resolver) DenoteDecl(ref Ref) *Value { return e.denote(ref, nil) }

// Self returns the value of `self` inside a class, object or extension.
func (e *Resolver) Self(in Ref) *Value { return e.receiver(in, false) }
