package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// maxNamesakes bounds the declarations of one name in one place that are told apart.
const maxNamesakes = 100

// denoteAll returns what the declarations of one name stand for together, or nil if there are none.
func (e *Resolver) denoteAll(found []Ref, under *env) *Value {
	switch len(found) {
	case 0:
		return nil
	case 1:
		return e.denote(found[0], under)
	}
	if preferred := e.self.Lang.Preferred; preferred != nil && found[0].Unit != found[len(found)-1].Unit {
		found = filter.Prefer(found, func(ref Ref) bool { return preferred(e.project(e.self), e.self.Path, ref.Unit.Path) })
	}
	if len(found) > maxNamesakes {
		if !slices.ContainsFunc(found, func(ref Ref) bool { return !e.isFreeOverload(ref) }) {
			return e.nearestOverloads(found, under)
		}
		found = e.nearestDecls(found)
		if len(found) > maxNamesakes {
			return unknown
		}
	}
	var functions, others []*Value
	var rest []Ref
	for _, ref := range found {
		if d := ref.Decl(); d.Callable() && !d.Has(facts.Property) {
			functions = append(functions, e.denote(ref, under))
		} else if d.Kind == facts.Alias && e.rules.Overloads && e.denote(ref, under).Functions() != nil {
			functions = append(functions, e.denote(ref, under).Functions()...)
		} else {
			rest = append(rest, ref)
		}
	}
	if e.rules.GenericNamesakes {
		rest = filter.Prefer(rest, func(ref Ref) bool { return ref.Decl().TypeParams == nil })
	}
	for _, ref := range e.nearestDecls(rest) {
		others = append(others, e.denote(ref, under))
	}
	if functions != nil {
		others = append(others, overloads(functions))
	}
	// Of `try: from lib import X` and a fallback definition, the repository's is the one with something to say.
	return union(filter.Prefer(others, func(v *Value) bool { return v.Kind != KindLibraryName })...)
}

func overloads(functions []*Value) *Value {
	if len(functions) == 1 {
		return functions[0]
	}
	return compound(KindOverloads, functions...)
}

// name looks a name up from a declaration outwards.
func (e *Resolver) name(from Ref, name string, want facts.Want) *Value {
	u, certain := from.Unit, true
	for in := from; ; in = in.Parent() {
		d := e.dependOn(in).Decl()
		var v *Value
		switch {
		case d.HoldsMethods() && u.Lang.Resolver.ImplicitSelf:
			v = e.implicitMember(in, name, want)
			if v.Absent() && u.Lang.Resolver.ClassImports {
				if imported := e.throughStars(in, name, want); imported != undeclared {
					v = imported
				}
			}
		case !d.HoldsMethods():
			v = e.inScope(in, name, want, false)
		}
		if v != nil && !v.Absent() {
			return v
		}
		certain = certain && (v == nil || v.Missing)
		if in.ID == 0 || d.Has(facts.Sealed) {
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
	return &Value{Kind: KindLibraryName, Name: name, traits: traits{Missing: certain && !u.Lang.Resolver.Builtins[name]}}
}

// Absent reports whether v is the answer of a lookup that found no declaration, in a place that may yet have one.
func (v *Value) Absent() bool { return v == undeclared || v == maybeInLibrary }

// The two answers of a lookup that finds nothing. They are told apart by identity.
var (
	// undeclared says that every place where the name could be has been seen.
	undeclared = &Value{Kind: KindUnknown, traits: traits{Missing: true}}
	// maybeInLibrary says that a library may declare it, as it may `self.assertEqual` in a subclass of unittest.TestCase.
	maybeInLibrary = &Value{Kind: KindUnknown}
)

// implicitMember looks for a bare name among a class's members.
func (e *Resolver) implicitMember(in Ref, name string, want facts.Want) *Value {
	own := accepted(e.Declared(in, name), want)
	if len(own) > 0 && (want == facts.WantType || own[0].Decl().Kind == facts.Class) {
		return e.denoteAll(own, nil) // without the supertypes, whose own names may be what is being looked up
	}
	self := e.Self(in)
	if self.Kind != KindInstance {
		if v := e.extensionMember(self, name, want); v != nil {
			return v
		}
		return maybeInLibrary
	}
	return e.inherited(self, name, want)
}

// inScope looks in a file or namespace, and then in what it imports whole. From outside, private names are not seen
// through a star.
func (e *Resolver) inScope(in Ref, name string, want facts.Want, starred bool) *Value {
	found := accepted(e.Declared(in, name), want)
	if visible := in.Unit.Lang.Visible; visible != nil {
		found = filter.Keep(found, func(ref Ref) bool {
			return ref.Unit == in.Unit || visible(e.project(in.Unit), in.Unit.Path, ref.Unit.Path)
		})
	}
	if starred {
		found = filter.Keep(found, func(ref Ref) bool { return !ref.Decl().Has(facts.Private) })
	}
	if e.rules.ImportsShadow {
		found = filter.Prefer(found, func(ref Ref) bool { return ref.Decl().Kind == facts.Alias && ref.Unit == in.Unit })
	}
	own := e.denoteAll(found, nil)
	if want == facts.WantType && len(found) == 1 && found[0].Decl().Kind == facts.Alias {
		own = e.aliasedType(own)
	}
	if own != nil && (own != unknown || found[0].Decl().Kind != facts.Alias) {
		return own
	}
	if space := in.Decl().Inner; space != "" && want != facts.WantMethod && !e.rules.FlatPackages {
		if v := e.nestedSpace(in.Unit, space, name); v != nil {
			return v
		}
	}
	if v := e.throughStars(in, name, want); own == nil || !v.Absent() {
		return v
	}
	// An alias that leads back to itself, as `from . import x` in a package does, may still mean a submodule.
	if v := e.submodule(&Value{Kind: KindModule, Ref: in}, name); v != nil {
		return v
	}
	return maybeInLibrary
}

// aliasedType follows an alias to the type of that name, where a value of the same name is what it first denotes.
func (e *Resolver) aliasedType(denoted *Value) *Value {
	if denoted.Kind != KindVariable && denoted.Functions() == nil {
		return denoted
	}
	namesake := denoted.Declarations()[0]
	classes := filter.Keep(e.Declared(namesake.Parent(), namesake.Decl().Name), func(ref Ref) bool { return ref.Decl().Kind == facts.Class })
	if v := e.denoteAll(classes, nil); v != nil {
		return v
	}
	return denoted
}

// Receivers returns what a name was looked for in: the receiver of a member, or the class around a bare name.
func (e *Resolver) Receivers(x facts.Expr) []*Value {
	switch x.Op {
	case facts.OpMember:
		var all []*Value
		for _, v := range e.Eval(e.self, facts.ExprID(x.A)).Options() {
			if v = e.bounded(v); v.Kind == kindIntersection {
				all = append(all, v.args...)
			} else {
				all = append(all, v)
			}
		}
		return all
	case facts.OpFirst:
		items := e.self.List(x)
		return e.Receivers(e.self.Exprs[items[len(items)-1]])
	case facts.OpName:
		for in := (Ref{e.self, facts.DeclID(x.A)}); in.ID != 0 && e.rules.ImplicitSelf; in = in.Parent() {
			if in.Decl().HoldsMethods() {
				return []*Value{e.Self(in)}
			}
		}
	}
	return nil
}
