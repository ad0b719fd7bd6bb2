package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// structure adds the edges that follow from a declaration rather than from a use: overrides, and what runs with what.
func (l *linker) structure(ref Ref) {
	d := ref.decl()
	l.use = facts.Use{Owner: ref.Decl, Pos: d.Pos}
	switch {
	case ref.Decl == 0:
		l.linkTestFile(ref)
	case d.Kind == facts.Test, d.Kind == facts.Suite:
		around := ref.parent()
		for around.decl().Kind == facts.Closure {
			around = around.parent()
		}
		l.add(Runs, 0, around)
		l.linkTestClass(around)
		if shared := around.Unit.Symbol(around.Decl); shared != 0 && l.self.Decls[shared].Callable() { // whoever calls it defines the test
			l.emit(Edge{Kind: Runs, From: shared, To: ref})
		}
		l.add(Runs, 0, Ref{Unit: l.self})
	case d.HoldsMethods():
		l.linkHierarchy(ref)
		l.linkInheritedTests(ref)
	}
	if owner := ref.parent().decl(); d.Kind == facts.Method && owner.Kind == facts.Object && owner.Has(facts.Hidden) {
		l.handOver(ref)
	}
	switch {
	case ref.Decl == 0:
	case d.Has(facts.Setup), d.Kind == facts.Field && d.Has(facts.HasBody) && !d.Has(facts.Static):
		l.emit(Edge{Kind: Runs, From: d.Parent, To: ref})
	case d.Kind == facts.Method && l.calledBack(ref):
		l.emit(Edge{Kind: Runs, Flags: Possible, From: d.Parent, To: ref})
	}
}

// linkTestClass says that a test runs with the whole of its class, whose set-up may stand in another file, as that of
// a testify suite or a partial class may. A test in an initialiser, such as Kotlin's `init { }`, belongs to the class too.
func (l *linker) linkTestClass(around Ref) {
	if around.decl().Kind == facts.Field {
		around = around.parent()
	}
	if !around.decl().HoldsMethods() {
		return
	}
	if class := l.receiver(around, false); class.kind == kInstance {
		l.add(Runs, 0, class.ref)
	}
}

// linkInheritedTests says that the tests of a base class or a mixin also run with a subclass, and so with its set-up and
// its overrides. For example, StoreContract.saves runs once as SqlStoreTest.saves.
func (l *linker) linkInheritedTests(class Ref) {
	if d := class.decl(); d.Kind != facts.Class || d.Supers == nil || !d.Has(facts.InTest) {
		return
	}
	for _, ancestor := range l.lineage(class)[1:] {
		if ancestor.kind != kInstance || ancestor.ref.Unit.Outside {
			continue
		}
		for _, test := range l.declared(ancestor.ref, everyTest) {
			l.add(PartOf, 0, test)
		}
	}
}

// handOver says that code depends on a function which it defines for others to call, as it would on a closure.
func (l *linker) handOver(function Ref) {
	owner := function.parent()
	for owner.decl().Kind == facts.Object || owner.decl().Kind == facts.Closure {
		owner = owner.parent()
	}
	if d := owner.decl(); d.Callable() || d.Kind == facts.Field || d.Kind == facts.Variable {
		l.emit(Edge{Kind: Mentions, From: owner.Decl, To: function, Pos: function.decl().Pos})
	}
}

// linkTestFile says which files are loaded with a test file, beside its imports.
func (l *linker) linkTestFile(file Ref) {
	if !file.decl().Has(facts.InTest) {
		return
	}
	for _, fixtures := range l.fixtureFiles(l.self) {
		l.add(Runs, 0, fixtures)
	}
	if l.rules.PackageImports {
		l.emit(Edge{Kind: Runs, Key: PackageKey(l.self.Lang, file.decl()) + WithTests})
	}
}

// calledBack reports whether code outside the repository may call a method on any instance that it is given.
func (l *linker) calledBack(method Ref) bool {
	d, owner := method.decl(), method.parent()
	switch {
	case d.Has(facts.Callback):
		return true
	case d.Has(facts.Constructor | facts.Private | facts.Fixture), l.rules.StaticsHide && d.Has(facts.Static),
		l.rules.MarksOverrides && !d.Has(facts.Overrides):
		return false
	}
	for _, super := range l.supersFor(owner) {
		ancestors := []*value{super}
		if super.kind == kInstance {
			ancestors = l.lineage(super.ref)
		}
		if slices.ContainsFunc(ancestors, func(ancestor *value) bool { return l.mayDeclare(ancestor, d) }) {
			return true
		}
	}
	return false
}

// mayDeclare reports whether a supertype outside the repository may have a method that this one overrides.
func (l *linker) mayDeclare(ancestor *value, method *facts.Decl) bool {
	switch ancestor.kind {
	case kUnknown:
		return true
	case kLibraryValue:
		return !l.rules.CapitalsExport || lang.Capitalised(ancestor.name) && lang.Capitalised(method.Name)
	case kInstance:
		// An @Override is no sign of Object's doing, since the prelude lists all that Object has.
		marked := method.Has(facts.Overrides) && ancestor.typeName() != l.rules.Top
		return ancestor.library() && (marked || len(l.declared(ancestor.ref, method.Name)) > 0)
	}
	return false
}

// supersFor returns the types whose methods those of a class, object or extension may override.
func (l *linker) supersFor(owner Ref) []*value {
	d := owner.decl()
	switch {
	case d.Kind == facts.Object && d.Context != facts.Unknown:
		return keep(l.bounded(l.eval(owner.Unit, d.Context)).options(), func(v *value) bool { return v.kind == kInstance })
	case d.Kind != facts.Extension:
		return l.supers(owner)
	case d.Supers != nil && l.rules.MarksOverrides:
		return l.declaredSupers(owner)
	}
	if class := l.typeOf(owner); class.kind == kInstance {
		if l.rules.ExtensionDefaults && l.dependOn(class.ref).decl().Has(facts.Interface) {
			return []*value{class}
		}
		return l.supers(class.ref)
	}
	return l.declaredSupers(owner)
}

func (l *linker) linkHierarchy(owner Ref) {
	d := owner.decl()
	class := l.receiver(owner, false)
	if class.kind == kInstance && class.ref != owner {
		l.add(PartOf, 0, class.ref)
	}
	supers := keep(l.supersFor(owner), func(v *value) bool { return v.kind == kInstance && !v.ref.Unit.Outside })
	for _, super := range supers {
		for _, method := range l.children(owner, everyMethod) {
			l.linkOverride(class, method, super)
		}
		if l.rules.BaseConstructors && d.Kind != facts.Extension {
			for _, f := range l.constructors(super) {
				if l.misfit(f, site{unit: l.self}) == "" {
					l.add(Runs, 0, f.ref)
				}
			}
		}
	}
	switch {
	case d.Kind != facts.Class || d.Has(facts.Interface|facts.TypeAlias) || class.kind != kInstance:
	case d.Has(facts.Embeds):
		l.linkStructural(l.generic(owner))
	case len(supers) > 1 && !l.rules.SeparateSupertypes:
		l.linkMixins(class)
	}
}

func (l *linker) override(method, base Ref) {
	prototype := method.decl().Has(facts.Prototype) || base.decl().Has(facts.Prototype)
	if method != base && !method.Unit.Outside && base.decl().Callable() && !prototype {
		l.emit(Edge{Kind: Overrides, From: l.use.Owner, To: base, Other: method})
	}
}

func (l *linker) linkOverride(class *value, method Ref, super *value) {
	d := method.decl()
	if d.Has(facts.Static) && l.rules.StaticsHide || l.rules.MarksOverrides && !d.Has(facts.Overrides) ||
		class.kind == kInstance && class.ref.decl().Has(facts.Embeds) {
		return
	}
	own := &value{kind: kFunction, ref: method}
	if l.rules.SeparateStatics && d.Has(facts.Static) {
		super = typeOf(super)
	}
	for _, base := range l.inherited(super, d.Name, facts.WantAny).options() {
		if base.kind == kVariable {
			l.override(method, base.ref)
		}
		for _, f := range base.functions() {
			if !l.rules.Overloads || l.sameSignature(own, f) {
				l.override(method, f.ref)
			}
		}
	}
}

// methods returns the methods of a class and of its supertypes in the repository, nearest first.
func (l *linker) methods(class Ref) []Ref {
	var all []Ref
	for _, ancestor := range l.lineage(class) {
		if ancestor.kind == kInstance && !ancestor.ref.Unit.Outside {
			all = append(all, l.declared(ancestor.ref, everyMethod)...)
		}
	}
	return all
}

// linkMixins finds methods of one supertype that stand in for another's, which only their common subclass shows.
func (l *linker) linkMixins(class *value) {
	first := map[string][]Ref{}
	for _, method := range l.methods(class.ref) {
		name := method.decl().Name
		for _, nearer := range first[name] {
			if nearer.parent() != class.ref && l.as(l.generic(nearer.parent()), l.canonical(method.parent())) == nil &&
				(!l.rules.Overloads || l.sameSignature(l.denote(nearer, nil), l.denote(method, nil))) {
				l.override(nearer, method)
			}
		}
		if first[name] == nil || l.rules.Overloads {
			first[name] = append(first[name], method)
		}
	}
}

// linkStructural finds the interfaces whose whole method set a type has.
func (l *linker) linkStructural(class *value) {
	own := map[string][]Ref{}
	var names []string
	for _, method := range l.methods(class.ref) {
		name := method.decl().Name
		if own[name] == nil {
			names = append(names, name)
		}
		if own[name] == nil || own[name][0].parent().decl().Inner == l.dependOn(method.parent()).decl().Inner {
			own[name] = append(own[name], method) // repeats are for other builds
		}
	}
	unseen := slices.ContainsFunc(l.lineage(class.ref), func(v *value) bool { return v.kind == kLibraryValue && lang.Capitalised(v.name) })
	for _, name := range names {
		for _, first := range l.published(l.self.Lang, structural, name) {
			if iface := l.dependOn(first.parent()); l.satisfies(own, unseen, iface) {
				for _, base := range l.methods(iface) {
					for _, method := range own[base.decl().Name] {
						l.override(method, base)
					}
				}
			}
		}
	}
}

// satisfies reports whether the methods cover an interface. With unseen, the type also has a library type's methods.
func (l *linker) satisfies(own map[string][]Ref, unseen bool, iface Ref) bool {
	required := l.methods(iface)
	for _, base := range required {
		found := own[base.decl().Name]
		if found == nil && (!unseen || !lang.Capitalised(base.decl().Name)) ||
			found != nil && len(found[0].decl().Params) != len(base.decl().Params) {
			return false
		}
	}
	for _, base := range required {
		found := own[base.decl().Name]
		if found == nil {
			continue
		}
		if !lang.Capitalised(base.decl().Name) && found[0].Unit.Decls[0].Inner != base.Unit.Decls[0].Inner ||
			!l.sameSignature(l.denote(found[0], nil), l.denote(base, nil)) || !sameType(l.typeOf(found[0]), l.typeOf(base)) {
			return false
		}
	}
	return true
}
