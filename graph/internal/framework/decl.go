package framework

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// A Decl is a declaration or a file of the repository, in this file or another.
type Decl struct {
	file *File
	ref  resolve.Ref
}

// OK reports whether the declaration exists.
func (d Decl) OK() bool { return d.ref.Unit != nil }

func (d Decl) facts() *facts.Decl { return d.file.tracer.Decl(d.ref) }

// Name returns the declared name.
func (d Decl) Name() string { return d.facts().Name }

// FullName returns the dotted name of a class that files may share, such as Net.HTTP, or else "".
func (d Decl) FullName() string { return strings.TrimPrefix(d.facts().Inner, ".") }

// Kind says what is declared.
func (d Decl) Kind() facts.Kind { return d.facts().Kind }

// Has reports whether the declaration has any of the flags.
func (d Decl) Has(flags facts.Flags) bool { return d.facts().Has(flags) }

// InTest reports whether the declaration is test code.
func (d Decl) InTest() bool { return d.Has(facts.InTest) }

// IsFunction reports whether the declaration can be called as it is.
func (d Decl) IsFunction() bool { return d.Kind().Callable() || d.Has(facts.Wraps) }

// Path returns the path of the declaration's file.
func (d Decl) Path() string { return d.ref.Unit.Path }

// Parent returns the declaration around this one.
func (d Decl) Parent() Decl { return d.sibling(d.facts().Parent) }

func (d Decl) sibling(id facts.DeclID) Decl {
	return Decl{d.file, resolve.Ref{Unit: d.ref.Unit, ID: id}}
}

// Identity returns a name that only this declaration has, for use in a key.
func (d Decl) Identity() string {
	return d.Path() + "#" + strconv.FormatUint(d.facts().Key, 36)
}

// Site returns the place of the declaration's name. It must be in the file being linked.
func (d Decl) Site() Site { return Site{Owner: d, Pos: d.facts().Pos} }

func (d Decl) symbol() wiring.Symbol {
	if !d.OK() {
		return wiring.Symbol{}
	}
	return wiring.Symbol{Path: d.Path(), Key: d.facts().Key}
}

// Member returns a member of a file or class, an inherited one too.
func (d Decl) Member(name string) []Decl { return d.file.decls(d.file.tracer.Member(d.ref, name)) }

// Children returns what is declared directly inside, of some kinds.
func (d Decl) Children(kinds ...facts.Kind) []Decl {
	_, members := d.file.tracer.Body(d.ref)
	var children []Decl
	for _, id := range members {
		if child := d.sibling(id); slices.Contains(kinds, child.Kind()) {
			children = append(children, child)
		}
	}
	return children
}

// Methods returns the methods of a class and of its supertypes in the repository, without those that are overridden.
func (d Decl) Methods() []Decl {
	var methods []Decl
	hidden := map[string]bool{}
	for _, class := range d.Lineage() {
		own := slices.DeleteFunc(class.Children(facts.Method), func(m Decl) bool { return hidden[m.Name()] })
		for _, m := range own {
			hidden[m.Name()] = true
		}
		methods = append(methods, own...)
	}
	return methods
}

// MethodSet returns a type's own methods wherever they are declared, as Go's may be in any file of the package.
func (d Decl) MethodSet() []Decl {
	var methods []Decl
	for _, ref := range d.file.tracer.Methods(d.ref) {
		methods = append(methods, Decl{d.file, ref})
	}
	return methods
}

// Constructors returns what runs when a class is constructed.
func (d Decl) Constructors() []Decl { return d.Member(facts.ConstructorName) }

// Calls returns the calls that a declaration makes itself, with one of the last names, or with none given all.
func (d Decl) Calls(names ...string) []Call {
	return d.uses(names, func(use facts.Use) bool { return use.Kind == facts.UseCall })
}

// Annotations returns a declaration's decorators, annotations and attributes with one of the last names, or with
// none given all.
func (d Decl) Annotations(names ...string) []Call {
	return d.uses(names, func(use facts.Use) bool { return use.Kind == facts.UseDecorate || use.Kind == facts.UseAnnotate })
}

func (d Decl) uses(names []string, pass func(facts.Use) bool) []Call {
	u := d.ref.Unit
	uses, _ := d.file.tracer.Body(d.ref)
	var calls []Call
	for _, use := range uses {
		if pass(use) && isCall(u, use) && (names == nil || slices.Contains(names, u.Name(calleeOf(u, use.Expr)))) {
			calls = append(calls, d.file.callOf(u, use))
		}
	}
	return calls
}

func (d Decl) value(id facts.ExprID) Value {
	return Value{file: d.file, unit: d.ref.Unit, id: id, owner: d.ref.ID}
}

// Value returns what a variable or field holds, or what a function returns.
func (d Decl) Value() Value {
	d.file.tracer.Body(d.ref)
	if written := d.facts().Value; !written.Blank() {
		return d.value(written)
	}
	return d.Type()
}

// Type returns a variable's declared type, or a function's, and else its Value.
func (d Decl) Type() Value {
	d.file.tracer.Body(d.ref)
	return d.value(d.facts().Type)
}

// Params returns the declared types of a function's parameters.
func (d Decl) Params() []Value {
	var types []Value
	for _, p := range d.facts().Params {
		types = append(types, d.value(p.Type))
	}
	return types
}

// HasParam reports whether a function has a parameter of some name.
func (d Decl) HasParam(name string) bool {
	return slices.ContainsFunc(d.facts().Params, func(p facts.Param) bool { return p.Name == name })
}

// Supers returns what a class is declared to extend or implement.
func (d Decl) Supers() []Value {
	var supers []Value
	for _, id := range d.facts().Supers {
		supers = append(supers, d.value(id))
	}
	return supers
}

// maxLineage bounds the classes that are looked at above one.
const maxLineage = 50

// Lineage returns a class and its supertypes in the repository, nearest first.
func (d Decl) Lineage() []Decl {
	lineage := append(make([]Decl, 0, 4), d)
	for i := 0; i < len(lineage) && i < maxLineage; i++ {
		for _, super := range lineage[i].facts().Supers {
			for _, class := range lineage[i].value(super).Classes() {
				if !slices.Contains(lineage, class) {
					lineage = append(lineage, class)
				}
			}
		}
	}
	return lineage
}

// Bases returns the library names of the classes that a class derives from, at any distance: "django.db.models.Model".
// They must not be modified.
func (d Decl) Bases() []string {
	if d.facts().Supers == nil {
		return nil
	}
	bases, known := d.file.bases.Get(d.ref.Hash(), d.ref)
	if !known {
		bases = slices.Clip(d.findBases())
		d.file.bases.Set(d.ref.Hash(), d.ref, bases)
	}
	return bases
}

func (d Decl) findBases() []string {
	var bases []string
	for _, class := range d.Lineage() {
		for _, super := range class.Supers() {
			if len(super.Classes()) > 0 {
				continue
			}
			if name := super.Library(); name != "" {
				bases = append(bases, strings.TrimSuffix(name, "()"))
			}
		}
	}
	return bases
}

// Derives reports whether one of a class's Bases fits one of the patterns. See Matches.
func (d Decl) Derives(patterns ...string) bool {
	return slices.ContainsFunc(d.Bases(), func(base string) bool { return Matches(base, patterns...) })
}

// Matches reports whether a library name fits one of the patterns, in which * stands for any text:
// "django.*.path" fits django.urls.path and django.urls.conf.path.
func Matches(name string, patterns ...string) bool {
	return name != "" && slices.ContainsFunc(patterns, func(pattern string) bool { return fits(name, pattern) })
}

func fits(name, pattern string) bool {
	start, _, isWild := strings.Cut(pattern, "*")
	if !isWild {
		return name == pattern
	}
	return strings.HasPrefix(name, start) && wiring.Spells(strings.Split(pattern, "*"), name)
}

// IsMain reports whether a program starts at the declaration.
func (d Decl) IsMain() bool { return d.ref.Unit.Lang.IsMain(d.ref.Decl()) }
