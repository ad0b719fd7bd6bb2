package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// An Override is a method that stands in for another, in some class.
type Override struct {
	Method, Base Ref
	OfGroup      bool // Base is a Leader's, and stands for that of each equal interface.
}

// An overrideFinder collects the overrides of one class.
type overrideFinder struct {
	*Resolver
	found []Override
}

// Overrides returns the overrides that a class, object or extension brings about. The Method need not be its own: in
// `class Page(Cached, View)`, Cached.get stands in for View.get.
func (e *Resolver) Overrides(owner Ref) []Override {
	o := overrideFinder{Resolver: e}
	d, class := owner.Decl(), e.Self(owner)
	supers := filter.Keep(e.Overridable(owner), (*Value).IsRepoInstance)
	for _, super := range supers {
		for _, method := range e.Children(owner, EveryMethod) {
			o.findInherited(class, method, super)
		}
	}
	switch {
	case d.Kind != facts.Class || d.Has(facts.Interface|facts.TypeAlias) || class.Kind != KindInstance:
	case d.Has(facts.Embeds):
		o.findStructural(e.generic(owner))
	case len(supers) > 1 && !e.rules.SeparateSupertypes && (class.Ref == owner || !e.hasManyParts(owner)):
		o.findMixedIn(class)
	}
	return o.found
}

// Overridable returns the types whose methods those of a class, object or extension may override.
func (e *Resolver) Overridable(owner Ref) []*Value {
	d := owner.Decl()
	switch {
	case d.Kind == facts.Object && d.Context != facts.Unknown:
		return filter.Keep(e.bounded(e.Eval(owner.Unit, d.Context)).Options(), func(v *Value) bool { return v.Kind == KindInstance })
	case d.Kind != facts.Extension:
		return e.supers(owner)
	case d.Supers != nil && e.rules.MarksOverrides:
		return e.DeclaredSupers(owner)
	}
	if class := e.TypeOf(owner); class.Kind == KindInstance {
		if e.rules.ExtensionDefaults && e.dependOn(class.Ref).Decl().Has(facts.Interface) {
			return []*Value{class}
		}
		return e.supers(class.Ref)
	}
	return e.DeclaredSupers(owner)
}

func (o *overrideFinder) add(method, base Ref) {
	prototype := method.Decl().Has(facts.Prototype) || base.Decl().Has(facts.Prototype)
	if method != base && !method.Unit.Outside && base.Decl().Callable() && !prototype {
		o.found = append(o.found, Override{Method: method, Base: base})
	}
}

func (o *overrideFinder) findInherited(class *Value, method Ref, super *Value) {
	d := method.Decl()
	if d.Has(facts.Static) && o.rules.StaticsHide || o.rules.MarksOverrides && !d.Has(facts.Overrides) ||
		class.Kind == KindInstance && class.Ref.Decl().Has(facts.Embeds) {
		return
	}
	own := &Value{Kind: KindFunction, Ref: method}
	if o.rules.SeparateStatics && d.Has(facts.Static) {
		super = typeOf(super)
	}
	for _, base := range o.Member(super, d.Name).Options() {
		if base.Kind == KindVariable {
			o.add(method, base.Ref)
		}
		for _, f := range base.Functions() {
			if !o.rules.Overloads || o.sameSignature(own, f) {
				o.add(method, f.Ref)
			}
		}
	}
}

// methods returns the methods of a class and of its supertypes in the repository, nearest first.
func (o *overrideFinder) methods(class Ref) []Ref {
	var all []Ref
	for _, ancestor := range o.RepoLineage(class) {
		all = append(all, o.Declared(ancestor, EveryMethod)...)
	}
	return all
}

// findMixedIn finds methods of one supertype that stand in for another's, which only their common subclass shows.
func (o *overrideFinder) findMixedIn(class *Value) {
	first := map[string][]Ref{}
	for _, method := range o.methods(class.Ref) {
		name := method.Decl().Name
		for _, nearer := range first[name] {
			if nearer.Parent() != class.Ref && o.as(o.generic(nearer.Parent()), o.Canonical(method.Parent())) == nil &&
				(!o.rules.Overloads || o.sameSignature(o.DenoteDecl(nearer), o.DenoteDecl(method))) {
				o.add(nearer, method)
			}
		}
		if first[name] == nil || o.rules.Overloads {
			first[name] = append(first[name], method)
		}
	}
}

// findStructural finds the interfaces whose whole method set a type has.
func (o *overrideFinder) findStructural(class *Value) {
	own := map[string][]Ref{}
	var names []string
	for _, method := range o.methods(class.Ref) {
		name := method.Decl().Name
		if own[name] == nil {
			names = append(names, name)
		}
		if own[name] == nil || own[name][0].Parent().Decl().Inner == o.dependOn(method.Parent()).Decl().Inner {
			own[name] = append(own[name], method) // repeats are for other builds
		}
	}
	unseen := slices.ContainsFunc(o.Lineage(class.Ref), func(v *Value) bool { return v.Kind == KindLibraryValue && lang.Capitalised(v.Name) })
	for _, name := range names {
		for _, iface := range o.interfacesFor(name, names, unseen) {
			if o.satisfies(own, unseen, o.dependOn(iface)) {
				o.addSatisfied(own, iface)
			}
		}
	}
}

// addSatisfied adds the overrides of an interface's methods by a type's own.
func (o *overrideFinder) addSatisfied(own map[string][]Ref, iface Ref) {
	_, isLeader := o.Leader(iface)
	for _, base := range o.methods(iface) {
		for _, method := range own[base.Decl().Name] {
			if !isLeader {
				o.add(method, base)
			} else if !method.Unit.Outside { // Even the leader's own method, if it is embedded, stands in for those of the others.
				o.found = append(o.found, Override{Method: method, Base: base, OfGroup: true})
			}
		}
	}
}

// satisfies reports whether the methods cover an interface. With unseen, the type also has a library type's methods.
func (o *overrideFinder) satisfies(own map[string][]Ref, unseen bool, iface Ref) bool {
	required := o.methods(iface)
	for _, base := range required {
		found := own[base.Decl().Name]
		if found == nil && (!unseen || !lang.Capitalised(base.Decl().Name)) ||
			found != nil && len(found[0].Decl().Params) != len(base.Decl().Params) {
			return false
		}
	}
	for _, base := range required {
		found := own[base.Decl().Name]
		if found == nil {
			continue
		}
		if !lang.Capitalised(base.Decl().Name) && found[0].Unit.Decls[0].Inner != base.Unit.Decls[0].Inner ||
			!o.SameTypes(found[0], base) {
			return false
		}
	}
	return true
}

// SameTypes reports whether two functions may have the same parameters and results.
func (e *Resolver) SameTypes(f, g Ref) bool {
	return e.sameSignature(e.DenoteDecl(f), e.DenoteDecl(g)) && sameType(e.TypeOf(f), e.TypeOf(g))
}
