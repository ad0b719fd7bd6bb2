package resolve

import (
	"cmp"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// member returns of.name. Where the receiver is unknown, so is the result, but it carries the name for a guess.
func (e *Resolver) member(of *Value, name string, want facts.Want) *Value {
	v := e.findMember(of, name, want)
	if v.Kind == KindLibraryName && e.rules.Extensions && e.project(e.self).Marked(facts.ExtensionSpace("."+name)) {
		v = unknown // which library type this is, or derives from, is not known, and an extension marks the name as its own
	}
	if v == unknown || v.Absent() {
		return &Value{Kind: KindUnknown, Name: name, traits: traits{Missing: v.Missing}}
	}
	return v
}

func (e *Resolver) findMember(of *Value, name string, want facts.Want) *Value {
	if e.rules.Companions && name == e.rules.Call && (of.Kind == KindClass && !isStatic(of.Ref) || of.Kind == KindLibraryName || of.Functions() != nil) {
		return applied(of)
	}
	switch of.Kind {
	case kindUnion:
		return each(of, func(option *Value) *Value { return e.member(option, name, want) })
	case kindIntersection:
		for _, part := range of.args {
			if v := e.member(part, name, want); v.Kind != KindUnknown && v.Kind != KindLibraryName {
				return v
			}
		}
	case kindTypeVar:
		bound := of
		if e.inferParam != nil {
			bound = e.inferParam(of)
		}
		bound = e.bounded(bound)
		if bound.Kind == KindInstance { // its Self is the parameter, not the bound
			return e.instanceMember(bound, of, name, want)
		}
		return e.deeper(func() *Value { return e.member(bound, name, want) })
	case KindModule:
		return e.moduleMember(of, name, want)
	case KindSpace:
		return e.spaceMember(of, name, want)
	case kindFolder:
		if v := e.submodule(of, name); v != nil {
			return v
		}
		return &Value{Kind: KindLibraryName, Name: name}
	case KindLibraryName:
		return e.libraryNameMember(of, name, want)
	case KindLibraryValue, KindTuple:
		return e.libraryValueMember(of, name, want)
	case kindMeta:
		return e.staticMember(of.args[0], name, want)
	case KindClass:
		if of.Ref.Decl().Has(facts.TypeAlias) {
			return e.staticMember(e.Instance(of), name, want)
		}
		return e.instanceMember(of, of, name, want)
	case KindInstance:
		return e.instanceMember(of, of, name, want)
	case KindFunction, KindOverloads:
		if f := of.Functions()[0]; f.Ref.Decl().Kind != facts.Closure { // properties assigned to a function
			if v := e.denoteAll(filter.Keep(e.Declared(f.Ref, name), isStatic), nil); v != nil {
				return v
			}
		}
		return &Value{Kind: KindLibraryName, Name: name, traits: traits{OfInstance: true, mayReturnRepoType: true}}
	}
	return unknown
}

// applied returns the member that `f(1)` calls, for an f that is no object: a function is its own, and a class has none.
func applied(of *Value) *Value {
	if of.Functions() != nil {
		return of
	}
	return unknown
}

func isStatic(ref Ref) bool { return ref.Decl().Has(facts.Static) }

// staticMember looks in the type of a value that is no plain instance, such as an alias's or a type parameter's.
func (e *Resolver) staticMember(of *Value, name string, want facts.Want) *Value {
	return each(of, func(v *Value) *Value {
		return e.unbind(e.deeper(func() *Value { return e.member(v, name, want) }))
	})
}

func (e *Resolver) libraryNameMember(of *Value, name string, want facts.Want) *Value {
	switch {
	case of.Missing && of.mayReturnRepoType:
		return undeclared
	case of.OfInstance && (e.rules.UntypedLibraries || of.mayReturnRepoType):
		return unknown
	case of.OfInstance:
		return &Value{Kind: KindLibraryName, Name: name, traits: traits{OfInstance: true}}
	}
	if v := e.extensionMember(e.Instance(of), name, want); v != nil {
		return e.unbind(v)
	}
	if lang.Capitalised(of.Name) { // a library class's own member, which the prelude's top level cannot speak for
		return &Value{Kind: KindLibraryName, Name: name, traits: traits{mayReturnRepoType: of.mayHoldRepoType()}}
	}
	return e.libraryName(e.self, name, want)
}

func (e *Resolver) libraryValueMember(of *Value, name string, want facts.Want) *Value {
	if v := e.extensionMember(of, name, want); v != nil {
		return v
	}
	if slices.Contains(e.rules.Pointers, of.Name) && len(of.args) > 0 {
		return e.deeper(func() *Value { return e.member(of.args[0], name, want) })
	}
	if of.mayReturnRepoType {
		return unknown
	}
	return &Value{Kind: KindLibraryName, Name: name, traits: traits{OfInstance: true, mayReturnRepoType: of.mayHoldRepoType()}}
}

// instanceMember looks in a class and its supertypes, and then in what the instance wraps.
func (e *Resolver) instanceMember(of, receiver *Value, name string, want facts.Want) *Value {
	v := e.inheritedBy(of, receiver, name, want)
	if !v.Absent() {
		return v
	}
	if inner := e.Unwrap(of); inner != nil && name != e.rules.Deref {
		e.depth += maxDepth / 8 // a wrapper can wrap itself
		defer func() { e.depth -= maxDepth / 8 }()
		return e.deeper(func() *Value { return e.member(inner, name, want) })
	}
	if of.Ref.Unit.Outside || v == maybeInLibrary && !slices.ContainsFunc(e.Lineage(of.Ref), (*Value).vague) {
		return &Value{Kind: KindLibraryName, Name: name, traits: traits{OfInstance: true, mayReturnRepoType: of.mayHoldRepoType()}}
	}
	return v
}

func (e *Resolver) Unwrap(of *Value) *Value {
	if of.Kind != KindInstance {
		return nil
	}
	if of.Ref.Unit.Outside && slices.Contains(e.rules.Pointers, of.TypeName()) {
		return of.Arg(0)
	}
	return e.callMethod(of, e.rules.Deref)
}

// callMethod returns the result of an instance's method, or nil if it has none of that name.
func (e *Resolver) callMethod(of *Value, name string) *Value {
	if name == "" || of.Kind != KindInstance {
		return nil
	}
	method := e.Member(of, name)
	if method.Absent() {
		return nil
	}
	return e.deeper(func() *Value { return e.call(e.Held(method), CallSite{Unit: e.self}) })
}

// Member looks a name up in the class of an instance or of a class value, and then in its supertypes.
func (e *Resolver) Member(of *Value, name string) *Value {
	return e.inherited(of, name, facts.WantAny)
}

func (e *Resolver) inherited(of *Value, name string, want facts.Want) *Value {
	return e.inheritedBy(of, of, name, want)
}

// inheritedBy searches the lineage of an instance's or class value's class, nearest class first. The first declaration
// wins, with two exceptions. Overloads are gathered from all classes. And a field that is known only from an assignment,
// such as `self.db = None`, gives way to a declaration further up that says more.
func (e *Resolver) inheritedBy(of, receiver *Value, name string, want facts.Want) *Value {
	lineage := e.Lineage(of.Ref)
	if of.Super {
		lineage = lineage[1:]
	}
	var functions []*Value
	var inferred *Value
	miss := undeclared
	for _, ancestor := range lineage {
		found := e.reachable(e.membersOf(ancestor, name, want), of, name)
		if len(found) == 0 {
			if v := e.borrowedMember(ancestor, name, want); v != nil {
				return v
			}
			if e.MayHaveAnyMember(ancestor) {
				miss = maybeInLibrary
			}
			continue
		}
		v := e.bindMembers(found, of, receiver, ancestor)
		switch {
		case found[0].Decl().Has(facts.Inferred):
			if inferred == nil || e.Held(inferred).vague() {
				inferred = v
			}
		case e.rules.Overloads && v.Functions() != nil && name != facts.ConstructorName:
			functions = append(functions, e.notOverridden(v.Functions(), functions)...)
		case functions != nil: // nearer overloads hide a field
		case inferred != nil && v.Kind == KindVariable && e.Held(v).vague():
			return inferred
		default:
			return v
		}
	}
	switch {
	case functions != nil:
		return overloads(functions)
	case inferred != nil:
		return inferred
	}
	return miss
}

// reachable keeps the members that can be taken from a class or from an instance, whichever of is.
func (e *Resolver) reachable(found []Ref, of *Value, name string) []Ref {
	if !e.rules.SeparateStatics || name == facts.ConstructorName {
		return found
	}
	found = filter.Keep(found, func(ref Ref) bool {
		mixedIn := !isStatic(ref) && ref.Parent().Decl().Has(facts.Mixin)
		return ref.Decl().Kind != facts.Method || isStatic(ref) == (of.Kind == KindClass) || mixedIn
	})
	return filter.Prefer(found, isStatic)
}

// borrowedMember returns a member that an ancestor has without declaring it, or nil: a namespace inside a class,
// or an export of a module that is spread into an object, as in `{...helpers}`.
func (e *Resolver) borrowedMember(ancestor *Value, name string, want facts.Want) *Value {
	switch {
	case ancestor.Kind == KindInstance && e.rules.ClassNamespaces && lang.Capitalised(name) && ancestor.Ref.Decl().Inner != "":
		return e.nestedSpace(ancestor.Ref.Unit, ancestor.Ref.Decl().Inner, name)
	case ancestor.Kind == KindModule:
		if v := e.deeper(func() *Value { return e.moduleMember(ancestor, name, want) }); !v.Absent() {
			return v
		}
	}
	return nil
}

// notOverridden keeps the functions whose signature none of the nearer ones has.
func (e *Resolver) notOverridden(functions, nearer []*Value) []*Value {
	return filter.Keep(functions, func(f *Value) bool {
		return !slices.ContainsFunc(nearer, func(n *Value) bool { return e.sameSignature(n, f) })
	})
}

// MayHaveAnyMember reports whether a supertype's members are not all known. They are for the repository's classes, and for
// those that the prelude seals.
func (e *Resolver) MayHaveAnyMember(ancestor *Value) bool {
	if ancestor.Kind != KindInstance {
		return true
	}
	d := ancestor.Ref.Decl()
	return ancestor.Ref.Unit.Outside && !d.Has(facts.Sealed) && d.Name != e.rules.Top
}

// membersOf returns what one class declares, or is given by extensions, under a name.
func (e *Resolver) membersOf(class *Value, name string, want facts.Want) []Ref {
	var found []Ref
	if class.Kind == KindInstance {
		found = e.Declared(class.Ref, name)
	}
	if e.rules.Extensions {
		found = append(slices.Clip(found), e.extending(class, name)...)
	}
	if e.rules.OwnMethodsFirst && name != EveryMethod {
		found = filter.Prefer(found, func(ref Ref) bool {
			return ref.Parent().Decl().Kind != facts.Extension || ref.Parent().Decl().Supers == nil
		})
	}
	if e.rules.ExtensionDefaults && name != EveryMethod {
		found = e.withoutDefaults(found)
	}
	return accepted(found, want)
}

// MembersOf returns what one class declares under a name, or is given by extensions. It leaves out what is inherited.
func (e *Resolver) MembersOf(class Ref, name string) []Ref {
	return e.membersOf(e.generic(class), name, facts.WantAny)
}

// extending returns what extensions of a type publish under a name.
func (e *Resolver) extending(class *Value, name string) []Ref {
	if class.TypeName() == "" {
		return nil
	}
	found := e.publishedFor(class, name)
	if e.rules.HomeExtensions && class.Kind == KindInstance {
		found = slices.Concat(found, e.published(e.self.Lang, facts.HomeExtensionSpace(class.TypeName(), class.Ref.Unit.Path), name))
		slices.SortStableFunc(found, func(a, b Ref) int { return cmp.Or(cmp.Compare(a.Unit.Path, b.Unit.Path), cmp.Compare(a.ID, b.ID)) })
	}
	return filter.Keep(found, func(ref Ref) bool {
		if name != parts {
			ref = e.dependOn(ref.Parent())
		}
		return e.extends(ref, class)
	})
}

// extends reports whether an extension is for a type, whatever its type arguments.
func (e *Resolver) extends(extension Ref, class *Value) bool {
	target := e.TypeOf(extension)
	return target.Kind == class.Kind && target.Ref == class.Ref && target.Name == class.Name
}

func (e *Resolver) extensionMember(of *Value, name string, want facts.Want) *Value {
	if !e.rules.Extensions || of.Kind != KindLibraryValue {
		return nil
	}
	if found := e.membersOf(of, name, want); len(found) > 0 {
		return e.bindMembers(found, of, of, of)
	}
	return nil
}

// bindMembers denotes the members found in one ancestor, as seen from the receiver.
func (e *Resolver) bindMembers(found []Ref, of, receiver, ancestor *Value) *Value {
	self := *receiver
	self.Super = false
	if self.Kind == KindClass {
		self.Kind = KindInstance
	}
	under := &env{self: &self}
	if of.Kind != KindLibraryValue {
		ancestor = e.substitute(ancestor, &env{bindings: e.bindParams(of.Ref, of.args)})
	}
	for i, ref := range found {
		switch owner := e.dependOn(ref.Parent()); {
		case i > 0 && owner == found[i-1].Parent():
		case owner.Decl().Kind == facts.Extension && owner.Decl().TypeParams != nil:
			under.bindings = e.unify(under.bindings, e.TypeOf(owner), ancestor)
		default:
			under.bindings = append(under.bindings, e.bindParams(owner, ancestor.args)...)
		}
	}
	v := e.denoteAll(found, under)
	if of.Kind == KindClass {
		v = e.unbind(v)
	}
	if of.Exact || of.Super || of.Kind == KindClass && !of.self && !e.dependOn(of.Ref).Decl().Has(facts.Interface) {
		v = mapFunctions(v, func(f *Value) { f.Exact = true })
	}
	return v
}

// unbind marks methods that were taken from a type rather than from an instance.
func (e *Resolver) unbind(v *Value) *Value {
	if !e.rules.ExplicitReceiver {
		return v
	}
	return mapFunctions(v, func(f *Value) {
		f.unbound = f.Ref.Decl().Kind == facts.Method && !f.Ref.Decl().Has(facts.Static)
	})
}

// mapFunctions returns v with a changed copy of each function in it.
func mapFunctions(v *Value, change func(*Value)) *Value {
	if v.Functions() == nil {
		return v
	}
	var changed []*Value
	for _, f := range v.Functions() {
		copied := *f
		change(&copied)
		changed = append(changed, &copied)
	}
	return overloads(changed)
}

// Namesakes returns all that a class and its supertypes declare under a name, whether one hides another or not.
func (e *Resolver) Namesakes(class Ref, name string) []Ref {
	var found []Ref
	for _, ancestor := range e.Lineage(class) {
		if ancestor.Kind == KindInstance {
			found = append(found, e.Declared(ancestor.Ref, name)...)
		}
		if e.rules.Extensions {
			found = append(found, e.extending(ancestor, name)...)
		}
	}
	return found
}
