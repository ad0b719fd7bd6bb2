package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

func (l *linker) linkCall(call facts.Expr) {
	at := l.self.CallSite(call)
	callee := l.self.Exprs[call.A]
	for callee.Op == facts.OpGeneric {
		callee = l.self.Exprs[callee.A]
	}
	kind := Calls
	if l.use.Kind == facts.UseImplicit {
		kind = Implies
	}
	start := len(l.edges)
	options := l.Denote(l.self, facts.ExprID(call.A)).Options()
	if l.resolverRules.Overloads { // functions may share their name with a property or a class
		fits := func(v *resolve.Value) bool {
			return slices.ContainsFunc(v.Functions(), func(f *resolve.Value) bool { return l.ArgumentError(f, at) == "" })
		}
		options = filter.Prefer(options, func(v *resolve.Value) bool { return v.Functions() == nil || fits(v) })
		options = filter.Prefer(options, func(v *resolve.Value) bool { return v.Kind != resolve.KindVariable })
	}
	for _, v := range options {
		l.noteImport(callee, v)
		v = l.amongOverloads(kind, v, at)
		if v.Kind == resolve.KindModule {
			if whole := l.ModuleValue(v); whole != nil {
				v = whole
			}
		}
		if v.Kind == resolve.KindUnknown && kind == Calls && v.Name != "" && l.linkInferred(call, v.Name) {
			continue
		}
		if v.Kind != resolve.KindVariable {
			l.linkCallee(kind, v, at)
			continue
		}
		if v.Ref.Decl().Has(facts.Wraps) {
			l.add(kind, 0, v.Ref)
		} else {
			l.linkVariable(v, Implies)
		}
		if v.Ref.Decl().Kind == facts.Field && l.resolverRules.DuckTyping { // a method of another object may stand in its place
			l.guess(Runs, callKey(l.self.Lang, v.Ref.Decl().Name))
		}
		for _, held := range l.Held(v).Options() {
			if held.Kind != resolve.KindUnknown {
				l.linkCallee(kind, held, at)
			}
		}
	}
	l.linkLoading(start)
	if l.use.Kind == facts.UseDecorate {
		l.linkRegistration(callee, facts.ExprID(call.A))
	}
}

// amongOverloads returns what a callee means for a call. Where that is only the nearest of very many methods, it guesses the rest.
func (l *linker) amongOverloads(kind Kind, callee *resolve.Value, at resolve.CallSite) *resolve.Value {
	v, isSettled := l.ForCall(callee, at)
	if nearest := v.Declarations(); !isSettled && kind == Calls && nearest != nil && nearest[0].Decl().Kind == facts.Method {
		l.guess(Calls, callKey(l.self.Lang, nearest[0].Decl().Name))
	}
	return v
}

// linkInferred links a call whose receiver is known only by inference, and reports whether it could. A caller that knockon
// cannot see may pass something else, so the guess stays too, and tests are chosen as they would be without inference.
func (l *linker) linkInferred(call facts.Expr, name string) bool {
	functions := l.InferCallee(call)
	if functions == nil {
		return false
	}
	l.linkFunctions(Calls, functions)
	l.guess(Runs, callKey(l.self.Lang, name))
	return true
}

func (l *linker) linkCallee(kind Kind, v *resolve.Value, at resolve.CallSite) {
	switch v.Kind {
	case resolve.KindUnknown:
		if v.Name != "" && kind == Calls {
			l.guess(Calls, callKey(l.self.Lang, v.Name))
		}
	case resolve.KindFunction, resolve.KindOverloads:
		chosen := l.Choose(v.Functions(), at)
		if !l.Mislabelled(chosen[0], at) {
			l.linkFunctions(kind, chosen)
			return
		}
		for _, f := range chosen {
			l.add(kind, Possible, f.Ref)
		}
	case resolve.KindClass:
		l.add(kind, 0, v.Ref)
		if instance := l.Instance(v); instance.Kind == resolve.KindInstance {
			l.add(Runs, 0, instance.Ref)
			constructors := l.Constructors(instance)
			if l.resolverRules.Overloads {
				constructors = l.Choose(constructors, at)
			}
			l.linkFunctions(Implies, constructors)
		}
	case resolve.KindInstance:
		l.linkFunctions(Implies, l.Choose(filter.Keep(l.Signatures(v), func(f *resolve.Value) bool { return f.Ref.Decl().Visible() }), at))
	}
}

// linkFunctions links several functions of one name. Unless one is the best, all are guesses.
func (l *linker) linkFunctions(kind Kind, functions []*resolve.Value) {
	for callee := range l.Callees(functions) {
		if callee.Prototype.Unit != nil {
			l.linkDefaults(callee.Prototype)
		}
		if callee.Unit == nil {
			continue
		}
		edge := Edge{Kind: kind, From: l.use.Owner, To: callee.Ref, Pos: l.use.Pos}
		if callee.Exact {
			edge.Flags |= Exact
		}
		if callee.Ambiguous {
			edge.Flags |= Possible
		}
		if callee.Subclass.Unit != nil && Using.Has(kind) {
			edge.Flags |= Narrowed
			edge.Other = callee.Subclass
		}
		l.emit(edge)
		if l.view.Decl(callee.Parent()).Has(facts.Interface) && l.resolverRules.DuckTyping && kind == Calls {
			l.guess(Runs, callKey(l.self.Lang, callee.Decl().Name)) // A class need not name the interfaces that it fits.
		}
	}
}

// linkDefaults makes a call depend on a prototype's default arguments, which its definition does not repeat.
// For `int pad(int n, int by = 1);` they are code of the header, or of the class that declares it.
func (l *linker) linkDefaults(prototype resolve.Ref) {
	if slices.ContainsFunc(prototype.Decl().Params, func(p facts.Param) bool { return p.Flags&facts.Optional != 0 }) {
		l.add(Mentions, 0, prototype)
	}
}

// linkLoading says that the functions called by an initial value or a decorator run when the file is loaded.
func (l *linker) linkLoading(start int) {
	owner := l.use.Owner
	if l.use.Kind == facts.UseDecorate {
		owner = l.self.Decls[owner].Parent
	} else if l.use.Closure != 0 || l.rules.LazyStatics || l.self.Decls[owner].Callable() || owner == 0 || l.self.Decls[owner].Name == "" {
		return
	}
	for owner != 0 && !l.self.Decls[owner].Callable() && l.self.Decls[owner].Kind != facts.Suite {
		owner = l.self.Decls[owner].Parent
	}
	for _, edge := range l.edges[start:] {
		if edge.To.Unit != nil && edge.To.Decl().Callable() {
			l.emit(Edge{Kind: Loads, Flags: edge.Flags &^ Narrowed, From: owner, To: edge.To})
		}
	}
}

// linkRegistration says that a decorator which stores a function lets it run wherever the store is used.
func (l *linker) linkRegistration(callee facts.Expr, id facts.ExprID) {
	function := l.self.Ref(l.use.Owner)
	store, registers := function.Decl().Parent, function.Decl().Has(facts.Registered)
	if callee.Op == facts.OpMember {
		receiver := l.Denote(l.self, facts.ExprID(callee.A))
		registers = registers || receiver.Kind != resolve.KindModule && (receiver.Kind != resolve.KindLibraryName || receiver.OfInstance)
		if store == 0 && receiver.Kind == resolve.KindVariable && receiver.Ref.Unit == l.self {
			store = receiver.Ref.ID
		}
	}
	for _, f := range l.Eval(l.self, id).Functions() {
		registers = registers || f.Ref.Decl().Has(facts.Registers)
	}
	if registers || l.self.Decls[store].Callable() {
		l.emit(Edge{Kind: Runs, Flags: Possible, From: store, To: function})
		l.handOver(function)
	}
}
