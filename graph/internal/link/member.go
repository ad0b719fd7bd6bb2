package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// member returns of.name. Where the receiver is unknown, so is the result, but it carries the name for a guess.
func (e *evaluator) member(of *value, name string, want facts.Want) *value {
	v := e.findMember(of, name, want)
	if v.kind == kLibraryName && e.rules.Extensions && e.project(e.self).Marked(facts.ExtensionSpace("."+name)) {
		v = unknown // which library type this is, or derives from, is not known, and an extension marks the name as its own
	}
	if v == unknown || v.absent() {
		return &value{kind: kUnknown, name: name, traits: traits{missing: v.missing}}
	}
	return v
}

func (e *evaluator) findMember(of *value, name string, want facts.Want) *value {
	if e.rules.Companions && name == e.rules.Call && (of.kind == kClass && !isStatic(of.ref) || of.kind == kLibraryName || of.functions() != nil) {
		return applied(of)
	}
	switch of.kind {
	case kUnion:
		return each(of, func(option *value) *value { return e.member(option, name, want) })
	case kAll:
		for _, part := range of.args {
			if v := e.member(part, name, want); v.kind != kUnknown && v.kind != kLibraryName {
				return v
			}
		}
	case kTypeVar:
		bound := e.bounded(e.inferred(of))
		if bound.kind == kInstance { // its Self is the parameter, not the bound
			return e.instanceMember(bound, of, name, want)
		}
		return e.deeper(func() *value { return e.member(bound, name, want) })
	case kModule:
		return e.moduleMember(of, name, want)
	case kSpace:
		return e.spaceMember(of, name, want)
	case kFolder:
		if v := e.submodule(of, name); v != nil {
			return v
		}
		return &value{kind: kLibraryName, name: name}
	case kLibraryName:
		return e.libraryNameMember(of, name, want)
	case kLibraryValue, kTuple:
		return e.libraryValueMember(of, name, want)
	case kMeta:
		return e.staticMember(of.args[0], name, want)
	case kClass:
		if of.ref.decl().Has(facts.TypeAlias) {
			return e.staticMember(e.instance(of), name, want)
		}
		return e.instanceMember(of, of, name, want)
	case kInstance:
		return e.instanceMember(of, of, name, want)
	case kFunction, kOverloads:
		if f := of.functions()[0]; f.ref.decl().Kind != facts.Closure { // properties assigned to a function
			if v := e.denoteAll(keep(e.declared(f.ref, name), isStatic), nil); v != nil {
				return v
			}
		}
		return &value{kind: kLibraryName, name: name, traits: traits{member: true, mayReturnRepoType: true}}
	}
	return unknown
}

// applied returns the member that `f(1)` calls, for an f that is no object: a function is its own, and a class has none.
func applied(of *value) *value {
	if of.functions() != nil {
		return of
	}
	return unknown
}

func isStatic(ref Ref) bool { return ref.decl().Has(facts.Static) }

// staticMember looks in the type of a value that is no plain instance, such as an alias's or a type parameter's.
func (e *evaluator) staticMember(of *value, name string, want facts.Want) *value {
	return each(of, func(v *value) *value {
		return e.unbind(e.deeper(func() *value { return e.member(v, name, want) }))
	})
}

func (e *evaluator) libraryNameMember(of *value, name string, want facts.Want) *value {
	switch {
	case of.missing && of.mayReturnRepoType:
		return undeclared
	case of.member && (e.rules.UntypedLibraries || of.mayReturnRepoType):
		return unknown
	case of.member:
		return &value{kind: kLibraryName, name: name, traits: traits{member: true}}
	}
	if v := e.extensionMember(e.instance(of), name, want); v != nil {
		return e.unbind(v)
	}
	if lang.Capitalised(of.name) { // a library class's own member, which the prelude's top level cannot speak for
		return &value{kind: kLibraryName, name: name, traits: traits{mayReturnRepoType: of.mayHoldRepoType()}}
	}
	return e.libraryName(e.self, name, want)
}

func (e *evaluator) libraryValueMember(of *value, name string, want facts.Want) *value {
	if v := e.extensionMember(of, name, want); v != nil {
		return v
	}
	if slices.Contains(e.rules.Pointers, of.name) && len(of.args) > 0 {
		return e.deeper(func() *value { return e.member(of.args[0], name, want) })
	}
	if of.mayReturnRepoType {
		return unknown
	}
	return &value{kind: kLibraryName, name: name, traits: traits{member: true, mayReturnRepoType: of.mayHoldRepoType()}}
}

// instanceMember looks in a class and its supertypes, and then in what the instance wraps.
func (e *evaluator) instanceMember(of, receiver *value, name string, want facts.Want) *value {
	v := e.inheritedBy(of, receiver, name, want)
	if !v.absent() {
		return v
	}
	if inner := e.unwrapped(of); inner != nil && name != e.rules.Deref {
		e.depth += maxDepth / 8 // a wrapper can wrap itself
		defer func() { e.depth -= maxDepth / 8 }()
		return e.deeper(func() *value { return e.member(inner, name, want) })
	}
	if of.ref.Unit.Outside || v == maybeInLibrary && !slices.ContainsFunc(e.lineage(of.ref), (*value).vague) {
		return &value{kind: kLibraryName, name: name, traits: traits{member: true, mayReturnRepoType: of.mayHoldRepoType()}}
	}
	return v
}

func (e *evaluator) unwrapped(of *value) *value {
	if of.kind != kInstance {
		return nil
	}
	if of.ref.Unit.Outside && slices.Contains(e.rules.Pointers, of.typeName()) {
		return of.arg(0)
	}
	return e.callMethod(of, e.rules.Deref)
}

// callMethod returns the result of an instance's method, or nil if it has none of that name.
func (e *evaluator) callMethod(of *value, name string) *value {
	if name == "" || of.kind != kInstance {
		return nil
	}
	method := e.inherited(of, name, facts.WantAny)
	if method.absent() {
		return nil
	}
	return e.deeper(func() *value { return e.call(e.force(method), site{unit: e.self}) })
}

func (e *evaluator) inherited(of *value, name string, want facts.Want) *value {
	return e.inheritedBy(of, of, name, want)
}

// inheritedBy searches the lineage of an instance's or class value's class, nearest class first. The first declaration
// wins, with two exceptions. Overloads are gathered from all classes. And a field that is known only from an assignment,
// such as `self.db = None`, gives way to a declaration further up that says more.
func (e *evaluator) inheritedBy(of, receiver *value, name string, want facts.Want) *value {
	lineage := e.lineage(of.ref)
	if of.super {
		lineage = lineage[1:]
	}
	var functions []*value
	var inferred *value
	miss := undeclared
	for _, ancestor := range lineage {
		found := e.reachable(e.membersOf(ancestor, name, want), of, name)
		if len(found) == 0 {
			if v := e.borrowedMember(ancestor, name, want); v != nil {
				return v
			}
			if ancestor.kind != kInstance || ancestor.ref.Unit.Outside && !e.complete(ancestor.ref) {
				miss = maybeInLibrary
			}
			continue
		}
		v := e.bindMembers(found, of, receiver, ancestor)
		switch {
		case found[0].decl().Has(facts.Inferred):
			if inferred == nil || e.force(inferred).vague() {
				inferred = v
			}
		case e.rules.Overloads && v.functions() != nil && name != constructors:
			functions = append(functions, e.notOverridden(v.functions(), functions)...)
		case functions != nil: // nearer overloads hide a field
		case inferred != nil && v.kind == kVariable && e.force(v).vague():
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
func (e *evaluator) reachable(found []Ref, of *value, name string) []Ref {
	if !e.rules.SeparateStatics || name == constructors {
		return found
	}
	found = keep(found, func(ref Ref) bool {
		mixedIn := !isStatic(ref) && ref.parent().decl().Has(facts.Mixin)
		return ref.decl().Kind != facts.Method || isStatic(ref) == (of.kind == kClass) || mixedIn
	})
	return prefer(found, isStatic)
}

// borrowedMember returns a member that an ancestor has without declaring it, or nil: a namespace inside a class,
// or an export of a module that is spread into an object, as in `{...helpers}`.
func (e *evaluator) borrowedMember(ancestor *value, name string, want facts.Want) *value {
	switch {
	case ancestor.kind == kInstance && e.rules.ClassNamespaces && lang.Capitalised(name) && ancestor.ref.decl().Inner != "":
		return e.nestedSpace(ancestor.ref.Unit, ancestor.ref.decl().Inner, name)
	case ancestor.kind == kModule:
		if v := e.deeper(func() *value { return e.moduleMember(ancestor, name, want) }); !v.absent() {
			return v
		}
	}
	return nil
}

// notOverridden keeps the functions whose signature none of the nearer ones has.
func (e *evaluator) notOverridden(functions, nearer []*value) []*value {
	return keep(functions, func(f *value) bool {
		return !slices.ContainsFunc(nearer, func(n *value) bool { return e.sameSignature(n, f) })
	})
}

// complete reports whether the prelude lists all members of one of its classes, which it says by sealing it.
func (e *evaluator) complete(class Ref) bool {
	return class.decl().Has(facts.Sealed) || class.decl().Name == e.rules.Top
}

// membersOf returns what one class declares, or is given by extensions, under a name.
func (e *evaluator) membersOf(class *value, name string, want facts.Want) []Ref {
	var found []Ref
	if class.kind == kInstance {
		found = e.declared(class.ref, name)
	}
	if e.rules.Extensions {
		found = append(slices.Clip(found), e.extending(class, name)...)
	}
	if e.rules.OwnMethodsFirst && name != everyMethod {
		found = prefer(found, func(ref Ref) bool {
			return ref.parent().decl().Kind != facts.Extension || ref.parent().decl().Supers == nil
		})
	}
	if e.rules.ExtensionDefaults && name != everyMethod {
		found = e.withoutDefaults(found)
	}
	return accepted(found, want)
}

// extending returns what extensions of a type publish under a name.
func (e *evaluator) extending(class *value, name string) []Ref {
	if class.typeName() == "" {
		return nil
	}
	return keep(e.published(e.self.Lang, facts.ExtensionSpace(class.typeName()), name), func(ref Ref) bool {
		if name != parts {
			ref = e.dependOn(ref.parent())
		}
		target := e.typeOf(ref)
		return target.kind == class.kind && target.ref == class.ref && target.name == class.name
	})
}

func (e *evaluator) extensionMember(of *value, name string, want facts.Want) *value {
	if !e.rules.Extensions || of.kind != kLibraryValue {
		return nil
	}
	if found := e.membersOf(of, name, want); len(found) > 0 {
		return e.bindMembers(found, of, of, of)
	}
	return nil
}

// bindMembers denotes the members found in one ancestor, as seen from the receiver.
func (e *evaluator) bindMembers(found []Ref, of, receiver, ancestor *value) *value {
	self := *receiver
	self.super = false
	if self.kind == kClass {
		self.kind = kInstance
	}
	under := &env{self: &self}
	if of.kind != kLibraryValue {
		ancestor = e.substitute(ancestor, &env{bindings: e.bindParams(of.ref, of.args)})
	}
	for i, ref := range found {
		switch owner := e.dependOn(ref.parent()); {
		case i > 0 && owner == found[i-1].parent():
		case owner.decl().Kind == facts.Extension && owner.decl().TypeParams != nil:
			under.bindings = e.unify(under.bindings, e.typeOf(owner), ancestor)
		default:
			under.bindings = append(under.bindings, e.bindParams(owner, ancestor.args)...)
		}
	}
	v := e.denoteAll(found, under)
	if of.kind == kClass {
		v = e.unbind(v)
	}
	if of.exact || of.super || of.kind == kClass && !of.self && !e.dependOn(of.ref).decl().Has(facts.Interface) {
		v = mapFunctions(v, func(f *value) { f.exact = true })
	}
	return v
}

// unbind marks methods that were taken from a type rather than from an instance.
func (e *evaluator) unbind(v *value) *value {
	if !e.rules.ExplicitReceiver {
		return v
	}
	return mapFunctions(v, func(f *value) {
		f.unbound = f.ref.decl().Kind == facts.Method && !f.ref.decl().Has(facts.Static)
	})
}

// mapFunctions returns v with a changed copy of each function in it.
func mapFunctions(v *value, change func(*value)) *value {
	if v.functions() == nil {
		return v
	}
	var changed []*value
	for _, f := range v.functions() {
		copied := *f
		change(&copied)
		changed = append(changed, &copied)
	}
	return overloads(changed)
}

// functions returns the overloads that v names, or nil if it is no function.
func (v *value) functions() []*value {
	switch v.kind {
	case kFunction:
		return []*value{v}
	case kOverloads:
		return v.args
	}
	return nil
}
