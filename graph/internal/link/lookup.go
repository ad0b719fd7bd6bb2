package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

type lookupKey struct {
	in   Ref
	name string
}

// declared returns a container's members of that name: its own, then those that other files add to its space.
func (e *evaluator) declared(in Ref, name string) []Ref {
	found, ok := e.lookups[lookupKey{in, name}]
	if ok {
		return found
	}
	found = e.children(in, name)
	if space := in.decl().Inner; space != "" && !in.Unit.Outside && in.decl().Kind != facts.Extension {
		found = e.visible(in.Unit, found, space, name)
	}
	e.lookups[lookupKey{in, name}] = found
	return found
}

// accepted filters by what is wanted. Of a value and a type with one name, the value is meant unless a type is wanted.
func accepted(found []Ref, want facts.Want) []Ref {
	found = keep(found, func(ref Ref) bool { return want.Accepts(ref.decl()) })
	if want == facts.WantType { // a Static class is a singleton, which may share its name with a type
		return prefer(found, func(ref Ref) bool { return !isStatic(ref) })
	}
	return prefer(found, func(ref Ref) bool { return !ref.decl().Has(facts.TypeOnly) })
}

// keep returns the items that pass, and leaves the slice that it was given as it is.
func keep[T any](items []T, pass func(T) bool) []T {
	fails := func(item T) bool { return !pass(item) }
	if !slices.ContainsFunc(items, fails) {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), fails)
}

// prefer returns the items that pass, or all if none does.
func prefer[T any](items []T, pass func(T) bool) []T {
	if len(items) < 2 {
		return items
	}
	if kept := keep(items, pass); len(kept) > 0 {
		return kept
	}
	return items
}

// rank orders declarations of one name in several files: the file's own, then those of the same build, then the nearest.
func (e *evaluator) rank(ref Ref) int {
	rank, file, own := lang.Closeness(e.self.Path, ref.Unit.Path), &ref.Unit.Decls[0], &e.self.Decls[0]
	if ref.Unit == e.self {
		rank += 1 << 20
	}
	if own.Has(facts.InTest) || !file.Has(facts.InTest) {
		rank += 1 << 12
	}
	if !file.Has(facts.Inactive) && !ref.decl().Has(facts.Inactive) {
		rank += 1 << 11
	}
	return rank
}

// best returns the items whose declarations rank highest.
func best[T any](e *evaluator, items []T, ref func(T) Ref) []T {
	if len(items) < 2 {
		return items
	}
	top := 0
	for _, item := range items {
		top = max(top, e.rank(ref(item)))
	}
	return keep(items, func(item T) bool { return e.rank(ref(item)) == top })
}

// maxNamesakes bounds the declarations of one name in one place that are told apart.
const maxNamesakes = 100

// denoteAll returns what the declarations of one name stand for together, or nil if there are none.
func (e *evaluator) denoteAll(found []Ref, under *env) *value {
	switch len(found) {
	case 0:
		return nil
	case 1:
		return e.denote(found[0], under)
	}
	if preferred := e.self.Lang.Preferred; preferred != nil && found[0].Unit != found[len(found)-1].Unit {
		found = prefer(found, func(ref Ref) bool { return preferred(e.project(e.self), e.self.Path, ref.Unit.Path) })
	}
	if len(found) > maxNamesakes {
		found = best(e, found, func(ref Ref) Ref { return ref })
		if len(found) > maxNamesakes {
			return unknown
		}
	}
	var functions, others []*value
	var rest []Ref
	for _, ref := range found {
		if d := ref.decl(); d.Callable() && !d.Has(facts.Property) {
			functions = append(functions, e.denote(ref, under))
		} else if d.Kind == facts.Alias && e.rules.Overloads && e.denote(ref, under).functions() != nil {
			functions = append(functions, e.denote(ref, under).functions()...)
		} else {
			rest = append(rest, ref)
		}
	}
	if e.rules.GenericNamesakes {
		rest = prefer(rest, func(ref Ref) bool { return ref.decl().TypeParams == nil })
	}
	for _, ref := range best(e, rest, func(ref Ref) Ref { return ref }) {
		others = append(others, e.denote(ref, under))
	}
	if functions != nil {
		others = append(others, overloads(functions))
	}
	// Of `try: from lib import X` and a fallback definition, the repository's is the one with something to say.
	return union(prefer(others, func(v *value) bool { return v.kind != kLibraryName })...)
}

func overloads(functions []*value) *value {
	if len(functions) == 1 {
		return functions[0]
	}
	return compound(kOverloads, functions...)
}

// name looks a name up from a declaration outwards.
func (e *evaluator) name(from Ref, name string, want facts.Want) *value {
	u, certain := from.Unit, true
	for in := from; ; in = in.parent() {
		d := e.dependOn(in).decl()
		var v *value
		switch {
		case d.HoldsMethods() && u.Lang.ImplicitSelf:
			v = e.implicitMember(in, name, want)
			if v.absent() && u.Lang.ClassImports {
				if imported := e.throughStars(in, name, want); imported != undeclared {
					v = imported
				}
			}
		case !d.HoldsMethods():
			v = e.inScope(in, name, want, false)
		}
		if v != nil && !v.absent() {
			return v
		}
		certain = certain && (v == nil || v.missing)
		if in.Decl == 0 || d.Has(facts.Sealed) {
			break
		}
	}
	if v := e.denoteAll(e.implicitlyImported(u, name, want), nil); v != nil {
		return v
	}
	if u.Lang.Global != nil && !u.Outside {
		if m := u.Lang.Global(e.project(u), u.Path, name); m != (lang.Module{}) {
			return e.module(u, m)
		}
	}
	if v := e.standard(u, name, want); v != nil {
		return v
	}
	return &value{kind: kLibraryName, name: name, traits: traits{missing: certain && !u.Lang.Builtins[name]}}
}

// implicitlyImported returns the declarations of a name in the packages that a file's project imports for it.
func (e *evaluator) implicitlyImported(u *Unit, name string, want facts.Want) []Ref {
	if u.Lang.ImplicitImports == nil || u.Outside {
		return nil
	}
	if _, known := e.implicit[u]; !known {
		e.implicit[u] = u.Lang.ImplicitImports(e.project(u), u.Path)
	}
	var found []Ref
	for _, dotted := range e.implicit[u] {
		found = append(found, accepted(e.published(u.Lang, facts.SpaceName(dotted), name), want)...)
	}
	return found
}

// absent reports whether v is the answer of a lookup that found no declaration, in a place that may yet have one.
func (v *value) absent() bool { return v == undeclared || v == maybeInLibrary }

// The two answers of a lookup that finds nothing. They are told apart by identity.
var (
	// undeclared says that every place where the name could be has been seen.
	undeclared = &value{kind: kUnknown, traits: traits{missing: true}}
	// maybeInLibrary says that a library may declare it, as it may `self.assertEqual` in a subclass of unittest.TestCase.
	maybeInLibrary = &value{kind: kUnknown}
)

// implicitMember looks for a bare name among a class's members.
func (e *evaluator) implicitMember(in Ref, name string, want facts.Want) *value {
	own := accepted(e.declared(in, name), want)
	if len(own) > 0 && (want == facts.WantType || own[0].decl().Kind == facts.Class) {
		return e.denoteAll(own, nil) // without the supertypes, whose own names may be what is being looked up
	}
	self := e.receiver(in, false)
	if self.kind != kInstance {
		if v := e.extensionMember(self, name, want); v != nil {
			return v
		}
		return maybeInLibrary
	}
	return e.inherited(self, name, want)
}

// inScope looks in a file or namespace, and then in what it imports whole. From outside, private names are not seen
// through a star.
func (e *evaluator) inScope(in Ref, name string, want facts.Want, starred bool) *value {
	found := accepted(e.declared(in, name), want)
	if visible := in.Unit.Lang.Visible; visible != nil {
		found = keep(found, func(ref Ref) bool {
			return ref.Unit == in.Unit || visible(e.project(in.Unit), in.Unit.Path, ref.Unit.Path)
		})
	}
	if starred {
		found = keep(found, func(ref Ref) bool { return !ref.decl().Has(facts.Private) })
	}
	if e.rules.ImportsShadow {
		found = prefer(found, func(ref Ref) bool { return ref.decl().Kind == facts.Alias && ref.Unit == in.Unit })
	}
	own := e.denoteAll(found, nil)
	if want == facts.WantType && len(found) == 1 && found[0].decl().Kind == facts.Alias {
		own = e.aliasedType(own)
	}
	if own != nil && (own != unknown || found[0].decl().Kind != facts.Alias) {
		return own
	}
	if space := in.decl().Inner; space != "" && want != facts.WantMethod && !e.rules.FlatPackages {
		if v := e.nestedSpace(in.Unit, space, name); v != nil {
			return v
		}
	}
	if v := e.throughStars(in, name, want); own == nil || !v.absent() {
		return v
	}
	// An alias that leads back to itself, as `from . import x` in a package does, may still mean a submodule.
	if v := e.submodule(&value{kind: kModule, ref: in}, name); v != nil {
		return v
	}
	return maybeInLibrary
}

// aliasedType follows an alias to the type of that name, where a value of the same name is what it first denotes.
func (e *evaluator) aliasedType(denoted *value) *value {
	if denoted.kind != kVariable && denoted.functions() == nil {
		return denoted
	}
	namesake := denoted.declarations()[0]
	classes := keep(e.declared(namesake.parent(), namesake.decl().Name), func(ref Ref) bool { return ref.decl().Kind == facts.Class })
	if v := e.denoteAll(classes, nil); v != nil {
		return v
	}
	return denoted
}
