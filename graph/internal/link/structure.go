package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// structure adds the edges that follow from a declaration rather than from a use: overrides, and what runs with what.
func (l *linker) structure(ref resolve.Ref) {
	d := ref.Decl()
	l.use = facts.Use{Owner: ref.ID, Pos: d.Pos}
	switch {
	case ref.ID == 0:
		l.linkTestFile(ref)
	case d.Kind == facts.Test, d.Kind == facts.Suite:
		around := ref.Parent()
		for around.Decl().Kind == facts.Closure {
			around = around.Parent()
		}
		l.add(Runs, 0, around)
		l.linkTestClass(around)
		if shared := around.Unit.Symbol(around.ID); shared != 0 && l.self.Decls[shared].Callable() { // whoever calls it defines the test
			l.emit(Edge{Kind: Runs, From: shared, To: ref})
		}
		l.add(Runs, 0, resolve.Ref{Unit: l.self})
	case d.HoldsMethods():
		l.linkHierarchy(ref)
		l.linkInheritedTests(ref)
	}
	if owner := ref.Parent().Decl(); d.Kind == facts.Method && owner.Kind == facts.Object && owner.Has(facts.Hidden) {
		l.handOver(ref)
	}
	switch {
	case ref.ID == 0:
	case d.Has(facts.Setup), d.Kind == facts.Field && d.Has(facts.HasBody) && !d.Has(facts.Static):
		l.emit(Edge{Kind: Runs, From: d.Parent, To: ref})
	case d.Kind == facts.Method && l.calledBack(ref):
		edge := Edge{Kind: Runs, Flags: Possible, From: d.Parent, To: ref}
		if slices.Contains(l.rules.ForPeople, d.Name) {
			edge.Flags |= Demoted
		}
		l.emit(edge)
	}
}

// linkTestClass says that a test runs with the whole of its class, whose set-up may stand in another file, as that of
// a testify suite or a partial class may. A test in an initialiser, such as Kotlin's `init { }`, belongs to the class too.
func (l *linker) linkTestClass(around resolve.Ref) {
	if around.Decl().Kind == facts.Field {
		around = around.Parent()
	}
	if !around.Decl().HoldsMethods() {
		return
	}
	if class := l.Self(around); class.Kind == resolve.KindInstance {
		l.add(Runs, 0, class.Ref)
	}
}

// linkInheritedTests says that the tests of a base class or a mixin also run with a subclass, and so with its set-up and
// its overrides. For example, StoreContract.saves runs once as SqlStoreTest.saves.
func (l *linker) linkInheritedTests(class resolve.Ref) {
	if d := class.Decl(); d.Kind != facts.Class || d.Supers == nil || !d.Has(facts.InTest) {
		return
	}
	for _, ancestor := range l.Lineage(class)[1:] {
		if !ancestor.IsRepoInstance() {
			continue
		}
		for _, test := range l.Declared(ancestor.Ref, resolve.EveryTest) {
			l.add(PartOf, 0, test)
		}
	}
}

// handOver says that code depends on a function which it defines for others to call, as it would on a closure.
func (l *linker) handOver(function resolve.Ref) {
	owner := function.Parent()
	for owner.Decl().Kind == facts.Object || owner.Decl().Kind == facts.Closure {
		owner = owner.Parent()
	}
	if d := owner.Decl(); d.Callable() || d.Kind == facts.Field || d.Kind == facts.Variable {
		l.emit(Edge{Kind: Mentions, From: owner.ID, To: function, Pos: function.Decl().Pos})
	}
}

// linkTestFile says which files are loaded with a test file, beside its imports.
func (l *linker) linkTestFile(file resolve.Ref) {
	if !file.Decl().Has(facts.InTest) {
		return
	}
	for _, fixtures := range l.FixtureFiles(l.self) {
		l.add(Runs, 0, fixtures)
	}
	if l.resolverRules.PackageImports {
		l.emit(Edge{Kind: Runs, Key: resolve.PackageKey(l.self.Lang, file.Decl().Inner) + WithTests})
	}
}

// calledBack reports whether code outside the repository may call a method on any instance that it is given.
func (l *linker) calledBack(method resolve.Ref) bool {
	d, owner := method.Decl(), method.Parent()
	switch {
	case d.Has(facts.Callback):
		return true
	case d.Has(facts.Constructor | facts.Private | facts.Fixture), l.resolverRules.StaticsHide && d.Has(facts.Static),
		l.resolverRules.MarksOverrides && !d.Has(facts.Overrides):
		return false
	}
	for _, super := range l.Overridable(owner) {
		ancestors := []*resolve.Value{super}
		if super.Kind == resolve.KindInstance {
			ancestors = l.Lineage(super.Ref)
		}
		if slices.ContainsFunc(ancestors, func(ancestor *resolve.Value) bool { return l.mayDeclare(ancestor, d) }) {
			return true
		}
	}
	return false
}

// mayDeclare reports whether a supertype outside the repository may have a method that this one overrides.
func (l *linker) mayDeclare(ancestor *resolve.Value, method *facts.Decl) bool {
	switch ancestor.Kind {
	case resolve.KindUnknown:
		return true
	case resolve.KindLibraryValue:
		return l.rules.LibraryMayCall == nil || l.rules.LibraryMayCall(ancestor.Name, method.Name)
	case resolve.KindInstance:
		// An @Override is no sign of Object's doing, since the prelude lists all that Object has.
		marked := method.Has(facts.Overrides) && ancestor.TypeName() != l.resolverRules.Top
		return ancestor.IsLibraryInstance() && (marked || len(l.Declared(ancestor.Ref, method.Name)) > 0)
	}
	return false
}

// linkLeader ties the methods of an interface to those of the first that equals it, if many do.
func (l *linker) linkLeader(iface resolve.Ref) {
	leader, ok := l.Leader(iface)
	if !ok {
		return
	}
	for _, method := range l.Children(iface, resolve.EveryMethod) {
		for _, leading := range l.Children(leader, method.Decl().Name) {
			l.emit(Edge{Kind: Follows, From: iface.ID, To: method, Other: leading})
			l.emit(Edge{Kind: Leads, From: iface.ID, To: leading, Other: method})
		}
	}
}

// linkHierarchy links a class, object or extension to the class that it is a part of, and to the members of its supertypes.
func (l *linker) linkHierarchy(owner resolve.Ref) {
	if class := l.Self(owner); class.Kind == resolve.KindInstance && class.Ref != owner {
		l.add(PartOf, 0, class.Ref)
	}
	for _, override := range l.Overrides(owner) {
		edge := Edge{Kind: Overrides, From: owner.ID, To: override.Base, Other: override.Method}
		if override.OfGroup {
			edge.Flags = ForGroup
		}
		l.emit(edge)
	}
	l.linkLeader(owner)
	if !l.rules.BaseConstructors || owner.Decl().Kind == facts.Extension {
		return
	}
	for _, super := range filter.Keep(l.Overridable(owner), (*resolve.Value).IsRepoInstance) {
		for _, f := range l.Constructors(super) {
			if l.ArgumentError(f, resolve.CallSite{Unit: l.self}) == "" {
				l.add(Runs, 0, f.Ref)
			}
		}
	}
}
