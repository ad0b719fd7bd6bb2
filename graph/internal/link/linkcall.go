package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

func (l *linker) linkCall(call facts.Expr) {
	at := site{l.self, l.self.List(call)}
	callee := l.self.Exprs[call.A]
	for callee.Op == facts.OpGeneric {
		callee = l.self.Exprs[callee.A]
	}
	kind := Calls
	if l.use.Kind == facts.UseImplicit {
		kind = Implies
	}
	start := len(l.edges)
	options := l.denoted(l.self, facts.ExprID(call.A)).options()
	if l.rules.Overloads { // functions may share their name with a property or a class
		fits := func(v *value) bool {
			return slices.ContainsFunc(v.functions(), func(f *value) bool { return l.misfit(f, at) == "" })
		}
		options = prefer(options, func(v *value) bool { return v.functions() == nil || fits(v) })
		options = prefer(options, func(v *value) bool { return v.kind != kVariable })
	}
	for _, v := range options {
		l.noteImport(callee, v)
		if v.kind == kModule {
			if whole := l.whole(v); whole != nil {
				v = whole
			}
		}
		if v.kind == kUnknown && kind == Calls && l.linkInferred(call, v.name) {
			continue
		}
		if v.kind != kVariable {
			l.linkCallee(kind, v, at)
			continue
		}
		if v.ref.decl().Has(facts.Wraps) {
			l.add(kind, 0, v.ref)
		} else {
			l.linkVariable(v, Implies)
		}
		if v.ref.decl().Kind == facts.Field && l.rules.DuckTyping { // a method of another object may stand in its place
			l.guess(Runs, callKey(l.self.Lang, v.ref.decl().Name))
		}
		for _, held := range l.force(v).options() {
			if held.kind != kUnknown {
				l.linkCallee(kind, held, at)
			}
		}
	}
	l.linkLoading(start)
	if l.use.Kind == facts.UseDecorate {
		l.linkRegistration(callee, facts.ExprID(call.A))
	}
}

func (l *linker) linkCallee(kind Kind, v *value, at site) {
	switch v.kind {
	case kUnknown:
		if v.name != "" && kind == Calls {
			l.guess(Calls, callKey(l.self.Lang, v.name))
		}
	case kFunction, kOverloads:
		chosen := l.choose(v.functions(), at)
		if !l.mislabelled(chosen[0], at) {
			l.linkFunctions(kind, chosen)
			return
		}
		for _, f := range chosen {
			l.add(kind, Possible, f.ref)
		}
	case kClass:
		l.add(kind, 0, v.ref)
		if instance := l.instance(v); instance.kind == kInstance {
			l.add(Runs, 0, instance.ref)
			constructors := l.constructors(instance)
			if l.rules.Overloads {
				constructors = l.choose(constructors, at)
			}
			l.linkFunctions(Implies, constructors)
		}
	case kInstance:
		l.linkFunctions(Implies, l.choose(keep(l.signatures(v), func(f *value) bool { return f.ref.decl().Visible() }), at))
	}
}

// linkFunctions links the best of several functions of one name. If no one is best, all are guesses.
func (l *linker) linkFunctions(kind Kind, functions []*value) {
	functions = prefer(functions, func(f *value) bool { return !f.ref.decl().Has(facts.Prototype) })
	if !l.rules.Overloads {
		functions = prefer(functions, func(f *value) bool { return f.ref.decl().Has(facts.HasBody) })
	}
	winners := best(l.evaluator, functions, func(f *value) Ref { return f.ref })
	if l.rules.Includes && slices.ContainsFunc(functions, isRedefinition(winners)) {
		winners = nil
	}
	for _, f := range functions {
		if f.ref.decl().Has(facts.Prototype) {
			l.linkDefaults(f.ref)
			f = l.definition(f)
			if f == nil {
				continue
			}
		}
		var flags Flags
		if f.exact {
			flags |= Exact
		}
		if len(functions) > 1 && (!slices.Contains(winners, f) || len(winners) > 1 && l.rivals(winners)) {
			flags |= Possible
		}
		edge := Edge{Kind: kind, Flags: flags, From: l.use.Owner, To: f.ref, Pos: l.use.Pos}
		if class := l.subclassReceiver(f); class != nil && Using.Has(kind) {
			edge.Flags, edge.Other = flags|Narrowed, class.ref
		}
		l.emit(edge)
		owner := l.dependOn(f.ref.parent()).decl()
		if l.rules.DuckTyping && owner.Has(facts.Interface) && kind == Calls {
			l.guess(Runs, callKey(l.self.Lang, f.ref.decl().Name)) // a class need not name the interfaces that it fits
		}
	}
}

// isRedefinition tells a macro that an included file defines again, after an #undef. Which one holds is not known.
func isRedefinition(winners []*value) func(*value) bool {
	isMacro := func(f *value) bool { return isStatic(f.ref) && !f.ref.decl().Has(facts.HasBody|facts.Prototype) }
	return func(f *value) bool {
		return f.ref.Unit != winners[0].ref.Unit && isMacro(f) && isMacro(winners[0]) && !winners[0].ref.decl().Has(facts.Conditional) &&
			!f.ref.decl().Has(facts.Conditional)
	}
}

// subclassReceiver returns the receiver of a method, if that is an instance of a class which inherits the method.
func (l *linker) subclassReceiver(f *value) *value {
	if f.exact || f.env == nil || f.env.self == nil || f.ref.decl().Kind != facts.Method || f.ref.decl().Has(facts.Constructor) {
		return nil
	}
	self := f.env.self
	if self.kind != kInstance || self.ref.Unit.Outside || self.ref == l.canonical(f.ref.parent()) {
		return nil
	}
	if d := l.dependOn(self.ref).decl(); d.Kind != facts.Class || d.Has(facts.Interface|facts.Embeds|facts.Mixin|facts.TypeAlias) || d.Supers == nil {
		return nil
	}
	return self
}

// linkDefaults makes a call depend on a prototype's default arguments, which its definition does not repeat.
// For `int pad(int n, int by = 1);` they are code of the header, or of the class that declares it.
func (l *linker) linkDefaults(prototype Ref) {
	if slices.ContainsFunc(prototype.decl().Params, func(p facts.Param) bool { return p.Flags&facts.Optional != 0 }) {
		l.add(Mentions, 0, prototype)
	}
}

// rivals reports whether only one of several equally ranked functions can be meant. In a language without overloads,
// repeats in one file are versions of the same function. So are those with one signature under #if and #else.
func (l *linker) rivals(functions []*value) bool {
	first := functions[0]
	return slices.ContainsFunc(functions, func(f *value) bool {
		isVersion := !l.rules.Overloads || f.ref.decl().Has(facts.Conditional) && l.sameSignature(f, first)
		return f.ref.parent() != first.ref.parent() || !isVersion
	})
}

// definition returns the function that a prototype announces, or nil.
func (l *linker) definition(prototype *value) *value {
	owner, name := l.dependOn(prototype.ref.parent()), prototype.ref.decl().Name
	found := l.declared(owner, name)
	switch d := owner.decl(); d.Kind {
	case facts.Class:
		found = l.membersOf(l.generic(owner), name, facts.WantAny)
	case facts.Namespace: // a definition under a qualified name cannot tell a namespace from a class
		found = slices.Concat(found, keep(l.published(owner.Unit.Lang, facts.ExtensionSpace(d.Name), name), func(ref Ref) bool {
			return l.typeOf(l.dependOn(ref.parent())).vague()
		}))
	}
	found = keep(found, func(ref Ref) bool {
		return ref.decl().Callable() && ref.decl().Has(facts.HasBody) && l.sameSignature(l.denote(ref, nil), prototype)
	})
	if len(found) == 0 {
		return nil
	}
	defined := *prototype
	defined.ref = best(l.evaluator, found, func(ref Ref) Ref { return ref })[0]
	return &defined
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
		if edge.To.Unit != nil && edge.To.decl().Callable() {
			l.emit(Edge{Kind: Loads, Flags: edge.Flags &^ Narrowed, From: owner, To: edge.To})
		}
	}
}

// linkRegistration says that a decorator which stores a function lets it run wherever the store is used.
func (l *linker) linkRegistration(callee facts.Expr, id facts.ExprID) {
	function := Ref{l.self, l.use.Owner}
	store, registers := function.decl().Parent, function.decl().Has(facts.Registered)
	if callee.Op == facts.OpMember {
		receiver := l.denoted(l.self, facts.ExprID(callee.A))
		registers = registers || receiver.kind != kModule && (receiver.kind != kLibraryName || receiver.member)
		if store == 0 && receiver.kind == kVariable && receiver.ref.Unit == l.self {
			store = receiver.ref.Decl
		}
	}
	for _, f := range l.eval(l.self, id).functions() {
		registers = registers || f.ref.decl().Has(facts.Registers)
	}
	if registers || l.self.Decls[store].Callable() {
		l.emit(Edge{Kind: Runs, Flags: Possible, From: store, To: function})
		l.handOver(function)
	}
}
