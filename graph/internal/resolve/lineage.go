package resolve

import (
	"cmp"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
)

// maxLineage bounds the supertypes of one class.
const maxLineage = 100

// Canonical returns the one declaration that stands for a class declared in several parts.
func (e *Resolver) Canonical(class Ref) Ref {
	d := class.Decl()
	if d.Inner == "" || d.Kind != facts.Class || class.Unit.Outside || e.rules.WholeClasses {
		return class
	}
	key := SpaceKey(class.Unit.Lang, d.Inner, parts)
	main, isKnown := e.mainParts.Get(key, key)
	if !isKnown {
		main = mainPart(e.published(class.Unit.Lang, d.Inner, parts))
		e.mainParts.Set(key, key, main)
	}
	return cmp.Or(main, class)
}

// mainPart returns the part of a class that names the supertypes, or the zero Ref if there is no part. Every file must agree,
// so nearness does not count.
func mainPart(all []Ref) Ref {
	classes := filter.Keep(all, func(ref Ref) bool { return ref.Decl().Kind == facts.Class })
	classes = filter.Prefer(classes, func(ref Ref) bool { return !ref.Decl().Has(facts.InTest) })
	classes = filter.Prefer(classes, func(ref Ref) bool { return ref.Decl().Supers != nil })
	if len(classes) == 0 {
		return Ref{}
	}
	return classes[0]
}

// supers returns a class's direct supertypes, in terms of its own type parameters.
func (e *Resolver) supers(class Ref) []*Value {
	own := e.generic(class)
	declarations := []Ref{class}
	if class.Decl().Inner != "" && !e.rules.WholeClasses {
		declarations = append(declarations, e.published(class.Unit.Lang, class.Decl().Inner, parts)...)
	}
	if e.rules.Extensions && class.Decl().Kind == facts.Class {
		declarations = append(declarations, e.extending(own, parts)...)
	}
	var supers []*Value
	for i, part := range declarations {
		if i > 0 && part == class {
			continue
		}
		under := &env{bindings: e.bindParams(part, own.args)}
		if part.Decl().Kind == facts.Extension {
			under.bindings = e.unify(nil, e.TypeOf(part), own)
		}
		for _, super := range e.DeclaredSupers(part) {
			supers = append(supers, e.substitute(super, under))
		}
	}
	return supers
}

func (e *Resolver) DeclaredSupers(of Ref) []*Value {
	var supers []*Value
	for _, id := range of.Decl().Supers {
		super := e.bounded(e.Eval(of.Unit, id))
		if super.Kind == kindIntersection {
			supers = append(supers, super.args...)
		} else {
			supers = append(supers, filter.Prefer(super.Options(), func(v *Value) bool { return v.Kind == KindInstance })[0])
		}
	}
	return filter.Keep(supers, func(v *Value) bool { return v.Kind != kindNothing })
}

// Lineage returns a class and all its supertypes in the order of lookup. Those that are not instances of a known class
// stand for members that cannot be seen.
func (e *Resolver) Lineage(class Ref) []*Value {
	if known, ok := e.lineages.Get(class.Hash(), class); ok {
		return known
	}
	own := (&Value{Kind: KindInstance, Ref: class}).with(e.typeParams(e.dependOn(class)))
	alone := []*Value{own}
	e.lineages.Set(class.Hash(), class, alone) // what a cycle sees
	if e.depth >= maxDepth {
		return alone
	}
	e.depth++
	var rows [][]*Value
	for _, super := range e.supers(class) {
		row := []*Value{super}
		if super.Kind == KindInstance {
			under := &env{bindings: e.bindParams(super.Ref, super.args)}
			ancestors := e.Lineage(super.Ref)[1:]
			row = slices.Grow(row, len(ancestors))
			for _, ancestor := range ancestors {
				row = append(row, e.substitute(ancestor, under))
			}
		}
		rows = append(rows, row)
	}
	e.depth--
	all := e.merge(own, rows)
	if top := e.top(class); top != nil && !slices.ContainsFunc(all, top.sameClass) {
		all = append(all, top)
	}
	all = slices.Clip(all)
	e.lineages.Set(class.Hash(), class, all)
	return all
}

func (e *Resolver) top(of Ref) *Value {
	if of.Unit.Lang.Resolver.Top == "" {
		return nil
	}
	if class := e.standard(of.Unit, of.Unit.Lang.Resolver.Top, facts.WantType); class != nil && class.Kind == KindClass {
		return e.Instance(class)
	}
	return nil
}

func (v *Value) sameClass(w *Value) bool {
	if v.Kind == KindInstance && w.Kind == KindInstance && v.Ref.Unit != w.Ref.Unit && v.Ref.Unit.Outside && w.Ref.Unit.Outside {
		return v.TypeName() == w.TypeName() // the languages of a family each describe the same library
	}
	return v.Kind == w.Kind && v.Ref == w.Ref && v.Name == w.Name
}

// merge joins the lineages of the direct supertypes. A shared ancestor comes after all that derive from it.
func (e *Resolver) merge(own *Value, rows [][]*Value) []*Value {
	flat := slices.Concat(rows...)
	all := append(make([]*Value, 0, len(flat)+2), own) // The top class may follow.
	if e.rules.Shallowest {
		for depth := 0; slices.ContainsFunc(rows, func(row []*Value) bool { return depth < len(row) }); depth++ {
			for _, row := range rows {
				if depth < len(row) && !slices.ContainsFunc(all, row[depth].sameClass) {
					all = append(all, row[depth])
				}
			}
		}
	} else {
		later := flat
		for _, row := range rows {
			later = later[len(row):] // A row has no class twice.
			for _, v := range row {
				if !v.sameClass(own) && !slices.ContainsFunc(later, v.sameClass) {
					all = append(all, v)
				}
			}
		}
	}
	return all[:min(len(all), maxLineage)]
}

// as returns an instance as one of its ancestor class, with the type arguments that follow, or nil.
func (e *Resolver) as(v *Value, class Ref) *Value {
	if v.Ref == class {
		return v
	}
	return e.ancestor(v, func(ancestor *Value) bool { return ancestor.Ref == class })
}

// Derives reports whether a class is another, or has it among its supertypes.
func (e *Resolver) Derives(class, from Ref) bool {
	return class == from || slices.ContainsFunc(e.Lineage(class), func(ancestor *Value) bool { return ancestor.Ref == from })
}

func (e *Resolver) ancestor(v *Value, is func(*Value) bool) *Value {
	if v.Kind != KindInstance {
		return nil
	}
	for _, ancestor := range e.Lineage(v.Ref)[1:] {
		if is(ancestor) {
			return e.substitute(ancestor, &env{bindings: e.bindParams(v.Ref, v.args)})
		}
	}
	return nil
}

// RepoLineage returns those of a class and its supertypes that the repository declares, in the order of lookup.
func (e *Resolver) RepoLineage(class Ref) []Ref {
	var refs []Ref
	for _, ancestor := range e.Lineage(class) {
		if ancestor.IsRepoInstance() {
			refs = append(refs, ancestor.Ref)
		}
	}
	return refs
}
