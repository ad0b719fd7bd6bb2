package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// An evaluator works out values on behalf of one file. It evaluates each expression once, with type parameters and
// the receiver left symbolic, and substitutes for them afterwards.
type evaluator struct {
	reader
	own      []*value // the values of the file's own expressions
	others   map[exprRef]*value
	lineages map[Ref][]*value
	lookups  map[lookupKey][]Ref
	aliases  map[*value]Ref // see noteAlias
	depth    int
	rules    *lang.Rules
	tables   *Tables            // nil in an evaluator that builds one
	sight    Sight              // see included
	ownSight []string           // the files at which that starts
	implicit map[*Unit][]string // see implicitlyImported
	underway []lookupKey        // the modules being searched through star imports
	// parameters holds what has been inferred of untyped parameters. It is nil in an evaluator that infers none.
	parameters map[binding]*value
}

type exprRef struct {
	unit *Unit
	id   facts.ExprID
}

// maxDepth bounds the steps of one inference. A cycle is cut at once; this cuts chains that are merely endless.
const maxDepth = 400

func newEvaluator(w World, u *Unit) *evaluator {
	size := min(len(u.Uses), 2000) // so that the tables seldom grow
	return &evaluator{
		reader:   reader{world: w, self: u, reads: make(map[uint64]struct{}, size)},
		own:      make([]*value, len(u.Exprs)),
		others:   make(map[exprRef]*value, size/2),
		lineages: make(map[Ref][]*value, size/16),
		lookups:  make(map[lookupKey][]Ref, size/2),
		implicit: map[*Unit][]string{},
		rules:    &u.Lang.Rules,
		tables:   w.Tables(),
	}
}

func (e *evaluator) project(u *Unit) lang.Project { return project{&e.reader, u.Lang} }

// deeper runs a step that may recur, or gives up.
func (e *evaluator) deeper(step func() *value) *value {
	if e.depth >= maxDepth {
		return unknown
	}
	e.depth++
	v := step()
	e.depth--
	return v
}

// denoted returns what an expression names. A variable is left as such.
func (e *evaluator) denoted(u *Unit, id facts.ExprID) *value {
	switch {
	case id == facts.Unknown || e.depth >= maxDepth:
		return unknown
	case id == facts.Nothing:
		return nothing
	}
	e.depth++
	var v *value
	if u == e.self {
		v = e.own[id]
		if v == nil {
			e.own[id] = unknown
			v = e.compute(u, u.Exprs[id])
			e.own[id] = v
		}
	} else {
		key := exprRef{u, id}
		v = e.others[key]
		if v == nil {
			e.others[key] = unknown
			v = e.compute(u, u.Exprs[id])
			e.others[key] = v
		}
	}
	e.depth--
	return v
}

// eval returns an expression's value.
func (e *evaluator) eval(u *Unit, id facts.ExprID) *value { return e.force(e.denoted(u, id)) }

// force replaces variables by what they hold.
func (e *evaluator) force(v *value) *value {
	switch {
	case v.kind == kVariable:
		return e.substitute(e.typeOf(v.ref), v.env)
	case v.kind == kUnion && slices.ContainsFunc(v.args, func(o *value) bool { return o.kind == kVariable }):
		return each(v, e.force)
	}
	return v
}

// typeOf returns the value of a declaration's Type.
func (e *evaluator) typeOf(ref Ref) *value {
	id := e.typeExpr(ref)
	if id.Blank() {
		return e.denoted(ref.Unit, id)
	}
	// A variable that holds itself, through any number of others, would pass the memo of denoted forever.
	key := exprRef{ref.Unit, -id}
	v := e.others[key]
	if v == nil {
		e.others[key] = unknown
		v = e.deeper(func() *value { return e.eval(ref.Unit, id) })
		e.others[key] = v
	}
	return v
}

func (e *evaluator) typeExpr(ref Ref) facts.ExprID {
	if ref.Unit != e.self && !ref.Unit.Outside {
		e.read(typeKey(ref.Unit.dependencyKeys[ref.Decl]))
	}
	return ref.decl().Type
}

func (e *evaluator) evalAll(u *Unit, ids []facts.ExprID) []*value {
	values := make([]*value, len(ids))
	for i, id := range ids {
		values[i] = e.eval(u, id)
	}
	return values
}

func (e *evaluator) compute(u *Unit, x facts.Expr) *value {
	here := Ref{u, facts.DeclID(x.A)}
	switch x.Op {
	case facts.OpName:
		if u.Lang.ImplicitReceivers && x.Want != facts.WantType {
			return e.received(here, u.Name(x), x.Want)
		}
		return e.name(here, u.Name(x), x.Want)
	case facts.OpFixture:
		return each(e.fixture(here, u.Name(x)), func(f *value) *value { return e.await(e.call(f, site{unit: u})) })
	case facts.OpDecl:
		return e.denote(e.dependOn(here), nil)
	case facts.OpSelf, facts.OpSuper:
		return e.receiver(e.dependOn(here), x.Op == facts.OpSuper)
	case facts.OpParam:
		return e.untypedParam(e.dependOn(here), int(x.B))
	case facts.OpModule:
		if u.Lang.Resolve == nil || u.Outside {
			return &value{kind: kLibraryName}
		}
		if x.Want == facts.WantLoaded {
			return e.module(u, u.Lang.ResolveLoaded(e.project(u), u.Path, u.Name(x)))
		}
		return e.module(u, u.Lang.Resolve(e.project(u), u.Path, u.Name(x)))
	case facts.OpSpace:
		return &value{kind: kSpace, ref: Ref{Unit: u}, name: u.Name(x)}
	case facts.OpBuiltin:
		return e.builtin(u, u.Name(x), e.evalAll(u, u.List(x))...)
	case facts.OpTuple:
		return compound(kTuple, e.evalAll(u, u.List(x))...)
	case facts.OpAll:
		return compound(kAll, e.evalAll(u, u.List(x))...)
	case facts.OpUnion:
		options := make([]*value, 0, 4)
		for _, id := range u.List(x) {
			options = append(options, e.denoted(u, id))
		}
		return union(options...)
	case facts.OpFirst:
		return e.firstKnown(u, u.List(x))
	case facts.OpExcept:
		both := compound(kTuple, e.evalAll(u, u.List(x))...)
		return union(prefer(both.arg(0).options(), func(v *value) bool {
			return !slices.ContainsFunc(both.arg(1).options(), func(not *value) bool {
				return not.kind == kInstance && v.kind == kInstance && e.as(v, not.ref) != nil
			})
		})...)
	case facts.OpLiteral, facts.OpJoin, facts.OpItems, facts.OpHolds, facts.OpNamed:
		return e.denoted(u, facts.ExprID(x.A))
	case facts.OpExpected:
		return e.expected(u, u.Exprs[x.A], int(x.B))
	}
	return each(e.eval(u, facts.ExprID(x.A)), func(of *value) *value { return e.apply(u, x, of) })
}

// apply computes an operation on one alternative of its operand.
func (e *evaluator) apply(u *Unit, x facts.Expr, of *value) *value {
	switch x.Op {
	case facts.OpMember:
		return e.memberOrExtension(u, x, of)
	case facts.OpCall:
		return e.call(of, site{u, u.List(x)})
	case facts.OpGeneric:
		return e.instantiate(of, e.evalAll(u, u.List(x)))
	case facts.OpInstance:
		return e.instance(of)
	case facts.OpTypeOf:
		return typeOf(of)
	case facts.OpItem:
		return e.item(of, int(x.B))
	case facts.OpElement:
		return e.element(of)
	case facts.OpIndex:
		if of.kind == kTuple && x.B > 0 {
			return of.arg(int(x.B) - 1)
		}
		return e.index(of)
	case facts.OpDeref:
		if of.library() && slices.Contains(e.rules.Pointers, of.typeName()) {
			return of.arg(0)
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
func (e *evaluator) denote(ref Ref, under *env) *value {
	switch d := ref.decl(); {
	case d.Kind == facts.Alias:
		return e.noteAlias(ref, e.substitute(e.denoted(ref.Unit, e.typeExpr(ref)), under))
	case d.Kind == facts.Variable, d.Kind == facts.Field, d.Has(facts.Property):
		return &value{kind: kVariable, ref: ref, env: under, traits: traits{open: true}}
	case d.Callable():
		return &value{kind: kFunction, ref: ref, env: under, traits: traits{open: true}}
	case d.Kind == facts.Class:
		return &value{kind: kClass, ref: e.canonical(ref), env: under}
	case d.Kind == facts.Object:
		return &value{kind: kInstance, ref: ref, traits: traits{exact: true}}
	case d.Kind == facts.TypeParam:
		return compound(kMeta, &value{kind: kTypeVar, ref: ref, traits: traits{open: true}})
	case d.Kind == facts.Namespace && d.Inner != "":
		return &value{kind: kSpace, ref: Ref{Unit: ref.Unit}, name: d.Inner}
	}
	return &value{kind: kModule, ref: ref}
}

func (e *evaluator) module(from *Unit, m lang.Module) *value {
	switch {
	case m.File != "":
		if u := e.unit(m.File); u != nil {
			return &value{kind: kModule, ref: e.dependOn(Ref{Unit: u})}
		}
	case m.Space != "":
		return &value{kind: kSpace, ref: Ref{Unit: from}, name: m.Space}
	case m.Dir != "":
		return &value{kind: kFolder, ref: Ref{Unit: from}, name: m.Dir}
	}
	return &value{kind: kLibraryName, traits: traits{missing: m.Missing, mayReturnRepoType: m.Missing, unresolved: m.Unresolved}}
}

// receiver returns `self` inside a class, object or extension.
func (e *evaluator) receiver(in Ref, super bool) *value {
	v := e.generic(in)
	if in.decl().Kind == facts.Extension {
		v = e.typeOf(in)
	}
	if v.kind != kInstance {
		return v
	}
	self := *v
	self.self, self.open, self.super = true, true, super
	return &self
}

// instance returns a value of a type.
func (e *evaluator) instance(class *value) *value {
	switch class.kind {
	case kClass:
		if class.ref.decl().Has(facts.TypeAlias) {
			target := e.substitute(e.typeOf(class.ref), &env{bindings: e.bindParams(class.ref, class.args), next: class.env})
			if class.ref.Unit.Outside && target.kind == kInstance { // The prelude takes Partial<T> and its like for T.
				part := *target
				part.partial = true
				return &part
			}
			return target
		}
		return (&value{kind: kInstance, ref: class.ref, traits: traits{self: class.self}}).with(class.args)
	case kLibraryName:
		return (&value{kind: kLibraryValue, name: class.name, traits: traits{mayReturnRepoType: class.mayReturnRepoType}}).with(class.args)
	case kMeta:
		return class.args[0]
	case kUnion:
		return each(class, e.instance)
	case kNothing, kLibraryValue:
		return class
	}
	return unknown
}

func typeOf(v *value) *value {
	if v.kind == kInstance {
		return (&value{kind: kClass, ref: v.ref, traits: traits{self: v.self, super: v.super}}).with(v.args)
	}
	if v.vague() {
		return unknown
	}
	return compound(kMeta, v)
}

// standard returns the prelude's declaration of a name, or nil.
func (e *evaluator) standard(from *Unit, name string, want facts.Want) *value {
	prelude := e.world.Prelude(from.Lang)
	if prelude == nil {
		return nil
	}
	return e.denoteAll(accepted(e.children(Ref{Unit: prelude}, name), want), nil)
}

func (e *evaluator) builtin(from *Unit, name string, args ...*value) *value {
	if class := e.standard(from, name, facts.WantType); class != nil {
		return e.instance(e.instantiate(class, args))
	}
	return (&value{kind: kLibraryValue, name: name}).with(args)
}

// firstKnown returns the first of some expressions of which anything is known, or else the last.
func (e *evaluator) firstKnown(u *Unit, options []facts.ExprID) *value {
	v := unknown
	for _, id := range options {
		// A module stands in only for a default export that it lacks, not for a variable that holds something unknown.
		if v.kind == kVariable && u.Exprs[id].Op == facts.OpModule {
			break
		}
		v = e.denoted(u, id)
		if !e.force(v).vague() {
			break
		}
	}
	return v
}
