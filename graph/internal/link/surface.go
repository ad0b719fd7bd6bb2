package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// An Export is what a public name stands for: declarations, or a module with further names.
type Export struct {
	// Refs are its declarations, overloads included. There are none if it is a library's, or a module.
	Refs []Ref
	// Module is the file or namespace that it stands for, if it does.
	Module Ref
	// Private says that the name can be got at, but is not meant to be, as a name that a Python module merely imports.
	Private bool

	e *evaluator
}

// Exports are public names. The name facts.Star says that there may be any others, as after `export * from "library"`.
type Exports map[string]Export

// ExportsOf returns the names that users of a file can take from it.
func ExportsOf(w World, u *Unit) Exports {
	return Export{Module: Ref{Unit: u}, e: newEvaluator(w, u)}.Members()
}

// Members returns the names in a module, or the members of a class with those that it inherits.
func (x Export) Members() Exports {
	names := Exports{}
	if x.Module.Unit != nil {
		x.e.addExports(names, x.Module, map[Ref]bool{})
	} else if class := x.Class(); class.Unit != nil {
		x.e.addMembers(names, class)
	}
	return names
}

// Class returns the class that the name stands for, through any type aliases, or the zero Ref.
func (x Export) Class() Ref {
	for _, ref := range x.Refs {
		if instance := x.e.instance(x.e.denote(ref, nil)); ref.decl().Kind == facts.Class && instance.kind == kInstance {
			return instance.ref
		}
	}
	return Ref{}
}

// Held returns the class of a variable's value or a function's result, as if it were exported.
func (x Export) Held() Export {
	held := Export{e: x.e}
	if len(x.Refs) > 0 && x.Refs[0].decl().Kind != facts.Class {
		v := x.e.typeOf(x.Refs[0])
		if v.kind == kTuple {
			v = v.arg(0)
		}
		if v.kind == kInstance && !v.ref.Unit.Outside && v.ref.decl().Kind == facts.Class {
			held.Refs = []Ref{v.ref}
		}
	}
	return held
}

// Supertypes returns the names of all that a class derives from, and whether any may have members that cannot be seen.
func (x Export) Supertypes() (names []string, unseen bool) {
	for _, ancestor := range x.e.lineage(x.Class())[1:] {
		unseen = unseen || x.e.hidesMembers(ancestor) && (!x.e.rules.CapitalsExport || x.e.mayLendMethods(ancestor))
		if ancestor.typeName() != "" && (ancestor.library() || Exported(ancestor.ref)) {
			names = append(names, ancestor.typeName())
		}
	}
	return names, unseen
}

func (e *evaluator) addExports(names Exports, module Ref, seen map[Ref]bool) {
	if seen[module] {
		return
	}
	seen[module] = true
	in := e.exported(module)
	var stars []Ref
	for _, id := range in.Unit.bodies().members[in.Decl] {
		ref := Ref{in.Unit, id}
		d, isListed := ref.decl(), in.decl().Has(facts.Exports)
		isPublic := isListed || Exported(ref) && !d.Has(facts.Private|facts.InTest) && (d.Kind != facts.Alias || d.Has(facts.Public))
		switch {
		case slices.Contains(e.rules.CatchAll[facts.WantAny], d.Name):
			names[facts.Star] = Export{}
		case !foundByName(d) || !isPublic && (!e.rules.DuckTyping || in.Unit.exports != 0):
		case d.Name == facts.Star:
			stars = append(stars, ref)
		default:
			names[d.Name] = e.export(names[d.Name], ref, !isPublic)
		}
	}
	for _, star := range stars {
		e.addStarred(names, star, seen)
	}
}

func (e *evaluator) addStarred(names Exports, star Ref, seen map[Ref]bool) {
	starred := Exports{facts.Star: {}}
	if source := e.typeOf(star); source.kind == kModule {
		clear(starred)
		e.addExports(starred, source.ref, seen)
	}
	for name, export := range starred {
		if _, hidden := names[name]; !hidden && name != "default" {
			export.Private = export.Private || !star.decl().Has(facts.Public) && !star.parent().decl().Has(facts.Exports)
			names[name] = export
		}
	}
}

// export adds a declaration to what a name stands for.
func (e *evaluator) export(x Export, ref Ref, private bool) Export {
	x.e, x.Private = e, private && (x.e == nil || x.Private)
	if ref.decl().Kind != facts.Alias && ref.decl().Kind != facts.Namespace {
		x.Refs = append(x.Refs, ref)
		return x
	}
	for _, v := range e.denote(ref, nil).options() {
		if v.kind == kModule {
			x.Module = v.ref
		}
		x.Refs = append(x.Refs, keep(v.declarations(), func(ref Ref) bool { return !ref.Unit.Outside })...)
	}
	return x
}

func (e *evaluator) addMembers(names Exports, class Ref) {
	for _, ancestor := range e.containers(e.generic(class)) {
		self := e.generic(ancestor)
		members := slices.Concat(e.membersOf(self, everyMethod, facts.WantAny), e.membersOf(self, everyField, facts.WantAny))
		if ancestor == class || e.rules.DuckTyping {
			members = append(members, e.children(ancestor, constructors)...)
		}
		for _, id := range ancestor.Unit.bodies().members[ancestor.Decl] {
			if ancestor.Unit.Decls[id].Kind == facts.Class {
				members = append(members, Ref{ancestor.Unit, id})
			}
		}
		own := Exports{}
		for _, ref := range members {
			name := ref.decl().Name
			if ref.decl().Has(facts.Constructor) {
				name = constructors
			}
			if slices.Contains(e.rules.CatchAll[facts.WantAny], name) {
				names[facts.Star] = Export{}
			}
			// What implements a trait comes and goes with the trait, which is compared as a supertype.
			isImplementation := e.rules.OwnMethodsFirst && ref.decl().Has(facts.Overrides)
			if name != "" && !ref.decl().Has(facts.InTest) && !ref.Unit.Decls[0].Has(facts.Inactive) && !isImplementation {
				own[name] = e.export(own[name], ref, !Exported(ref))
			}
		}
		for name, x := range own {
			if nearer, hidden := names[name]; !hidden {
				names[name] = x
			} else if e.rules.Overloads {
				nearer.Refs = append(nearer.Refs, x.Refs...)
				names[name] = nearer
			}
		}
	}
}

// A Type is a type as it is written in a declaration of an Export.
type Type struct {
	In      Export
	Of      Ref
	Expr    facts.ExprID
	Spelled string
}

// Same reports whether two types, of any versions of the code, are the same. Names may differ if they stand for the
// same type, as after a type parameter or an import is renamed.
func (t Type) Same(other Type) bool {
	was, is := t.expanded(maxAliases), other.expanded(maxAliases)
	// A name that has become an alias, or stopped being one, is compared where it is declared.
	isRedeclared := SameSpelling(t.Spelled, other.Spelled) && (was == t.Spelled || is == other.Spelled || unqualified(was) == unqualified(is))
	if t.Spelled != "" && (SameSpelling(was, is) || isRedeclared) {
		return true
	}
	bothSpelled := t.Spelled != "" && other.Spelled != ""
	a, b := t.identity(), other.identity()
	if bothSpelled {
		return skeleton(was) == skeleton(is) && a == b && !strings.Contains(a, "?")
	}
	return a == b || strings.Contains(a+b, "?")
}

// maxAliases bounds the aliases of aliases that are followed.
const maxAliases = 4

// expanded returns the written type with each alias replaced by what it stands for. After `type ID = int`, `[]ID` is `[]int`.
func (t Type) expanded(depth int) string {
	u := t.Of.Unit
	return typeNames.ReplaceAllStringFunc(t.Spelled, func(name string) string {
		id, isWritten := u.typesByName()[typeName{unqualified(name), strings.Contains(name, ".")}]
		if !isWritten || depth == 0 {
			return name
		}
		for _, ref := range t.In.e.denoted(u, id).declarations() {
			if d := ref.decl(); d.Has(facts.TypeAlias) && d.Spelled != "" && d.TypeParams == nil && !ref.Unit.Outside {
				return Type{In: t.In, Of: ref, Spelled: d.Spelled}.expanded(depth - 1)
			}
		}
		return name
	})
}

// A typeName is the last name of a type, and whether another stands before it, as in `http.Handler`.
type typeName struct {
	name        string
	isQualified bool
}

// indexTypes finds the first expression of a file that names each type.
func (u *Unit) indexTypes() map[typeName]facts.ExprID {
	first := map[typeName]facts.ExprID{}
	for id, x := range slices.Backward(u.Exprs) {
		if x.Want == facts.WantType {
			first[typeName{u.Name(x), x.Op == facts.OpMember}] = facts.ExprID(id)
		}
	}
	return first
}

// Value returns the class that the type names, as if it were exported.
func (t Type) Value() Export {
	x := Export{e: t.In.e}
	if v := x.e.eval(t.Of.Unit, t.Expr); v.kind == kInstance && !v.ref.Unit.Outside {
		x.Refs = []Ref{v.ref}
	}
	return x
}

func (t Type) identity() string { return identity(t.In.e.eval(t.Of.Unit, t.Expr)) }

// identity names a type in a way that does not depend on the version of the code. A "?" stands for what is not known.
func identity(v *value) string {
	name := v.typeName()
	switch v.kind {
	case kInstance:
		name = v.ref.Unit.Decls[0].Inner + "." + name
	case kTypeVar:
		name = fmt.Sprint("#", v.ref.Decl-v.ref.decl().Parent)
	case kTuple, kUnion, kNothing:
		name = fmt.Sprint("(", v.kind)
	}
	if name == "" || name == "literal" || strings.HasSuffix(name, ".") {
		return "?"
	}
	for _, arg := range v.args {
		name += "[" + identity(arg) + "]"
	}
	return name
}

// ThrowsChecked reports whether a function declares an exception that its callers must handle.
func ThrowsChecked(x Export, function Ref) bool {
	return slices.ContainsFunc(function.decl().Throws, func(id facts.ExprID) bool {
		names, known := x.e.exceptionNames(x.e.eval(function.Unit, id))
		return known && !slices.Contains(names, lang.Unchecked)
	})
}
