package resolve

import (
	"iter"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A View answers questions in terms of declarations, for callers that need no Values, such as framework packs.
// Like its Resolver, it records all that it reads.
type View struct{ resolver *Resolver }

// View returns the Resolver's view.
func (e *Resolver) View() View { return View{e} }

// A Target is something of the repository's that an expression denotes.
type Target struct {
	Ref
	Instance bool // it is an instance of the class Ref, not the class
}

func targets(v *Value) []Target { return slices.Collect(v.targets) }

func (v *Value) targets(yield func(Target) bool) {
	for _, option := range v.Options() {
		named := []*Value{option}
		switch option.Kind {
		case KindOverloads:
			named = option.args
		case KindClass, KindVariable, KindFunction, KindModule, KindInstance:
		default:
			continue
		}
		for _, one := range named {
			if !one.Ref.Unit.Outside && !yield(Target{one.Ref, option.Kind == KindInstance}) {
				return
			}
		}
	}
}

// noteAlias returns the value of an import. Of a library's names the evaluator keeps only the last, so it notes the
// innermost import that each came by, where a pack can read the rest.
func (e *Resolver) noteAlias(alias Ref, v *Value) *Value {
	if e.aliases == nil || v.Kind != KindLibraryName && (v.Ref.Unit == nil || !v.Ref.Unit.Outside) || alias.Unit.Outside {
		return v
	}
	if _, noted := e.aliases[v]; noted {
		return v
	}
	copied := *v
	e.aliases[&copied] = alias
	return &copied
}

// Unit returns the file being linked.
func (view View) Unit() *Unit { return view.resolver.self }

// Project answers questions about the other files.
func (view View) Project() lang.Project { return view.resolver.project(view.resolver.self) }

// Denoted yields the declarations and files that an expression names. A variable is left as such.
func (view View) Denoted(u *Unit, id facts.ExprID) iter.Seq[Target] {
	return func(yield func(Target) bool) { view.resolver.Denote(u, id).targets(yield) }
}

// Evaluated is Denoted with each variable replaced by what it holds.
func (view View) Evaluated(u *Unit, id facts.ExprID) iter.Seq[Target] {
	return func(yield func(Target) bool) { view.resolver.Eval(u, id).targets(yield) }
}

// ImportOf returns the import by which an expression names something of a library, if it does.
func (view View) ImportOf(u *Unit, id facts.ExprID) (Ref, bool) {
	for _, v := range view.resolver.Denote(u, id).Options() {
		if alias, ok := view.resolver.aliases[v]; ok {
			return alias, true
		}
	}
	return Ref{}, false
}

// Module returns the file that an import specifier means in the file from.
func (view View) Module(from *Unit, specifier string) (Ref, bool) {
	if from.Lang.Resolve == nil {
		return Ref{}, false
	}
	v := view.resolver.module(from, from.Lang.Resolve(view.resolver.project(from), from.Path, specifier))
	return v.Ref, v.Kind == KindModule
}

// File returns the file at a path.
func (view View) File(path string) (Ref, bool) {
	u := view.resolver.unit(path)
	return Ref{Unit: u}, u != nil
}

// FilesIn returns the files of this file's family that are directly in a folder.
func (view View) FilesIn(folder string) []Ref {
	key := folderKey(view.resolver.self.Lang, folder)
	view.resolver.read(key)
	var files []Ref
	for _, u := range view.resolver.world.Publishers(key) {
		files = append(files, Ref{Unit: u})
	}
	return files
}

// Global returns what a dotted package or namespace publishes under a name; "" is the global one.
func (view View) Global(space, name string) []Target {
	in := &Value{Kind: KindSpace, Ref: Ref{Unit: view.resolver.self}, Name: facts.SpaceName(space)}
	return targets(view.resolver.member(in, name, facts.WantAny))
}

// Member returns a member of a file, or of the instances of a class, inherited ones too.
func (view View) Member(of Ref, name string) []Target {
	e := view.resolver
	v := e.DenoteDecl(e.dependOn(of))
	if v.Kind != KindClass {
		return targets(e.member(e.Held(v), name, facts.WantAny))
	}
	if found := targets(e.member(e.Instance(v), name, facts.WantAny)); found != nil {
		return found
	}
	return targets(e.member(v, name, facts.WantAny))
}

// Methods returns the methods of a class, those that are declared apart from it too.
func (view View) Methods(class Ref) []Ref {
	e := view.resolver
	return e.membersOf(e.Instance(e.DenoteDecl(e.dependOn(class))), EveryMethod, facts.WantAny)
}

// Fixture returns the function that supplies the parameter of a test.
func (view View) Fixture(asker Ref, name string) []Target {
	return targets(view.resolver.fixture(asker, name))
}

// Decl returns a declaration. What was written as its Type or Value must be read through Body.
func (view View) Decl(ref Ref) *facts.Decl { return view.resolver.dependOn(ref).Decl() }

// Body returns what a declaration holds: its uses, those of its function literals too, and its members.
func (view View) Body(ref Ref) (uses []facts.Use, members []facts.DeclID) {
	if ref.Unit != view.resolver.self {
		owner := ref
		for !owner.Decl().Kind.OwnsUses() {
			owner = owner.Parent()
		}
		view.resolver.read(bodyKey(owner))
	}
	return ref.Unit.Body(ref.ID)
}
