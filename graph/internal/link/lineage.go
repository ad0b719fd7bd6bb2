package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// maxLineage bounds the supertypes of one class.
const maxLineage = 100

// canonical returns the one declaration that stands for a class declared in several parts.
func (e *evaluator) canonical(class Ref) Ref {
	d := class.decl()
	if d.Inner == "" || d.Kind != facts.Class || class.Unit.Outside || e.rules.WholeClasses {
		return class
	}
	classes := keep(e.published(class.Unit.Lang, class.decl().Inner, parts), func(ref Ref) bool { return ref.decl().Kind == facts.Class })
	// Every file must agree, so nearness plays no part. The one that names the supertypes is the main one.
	classes = prefer(classes, func(ref Ref) bool { return !ref.decl().Has(facts.InTest) })
	classes = prefer(classes, func(ref Ref) bool { return ref.decl().Supers != nil })
	if len(classes) > 0 {
		return classes[0]
	}
	return class
}

// supers returns a class's direct supertypes, in terms of its own type parameters.
func (e *evaluator) supers(class Ref) []*value {
	own := e.generic(class)
	declarations := []Ref{class}
	if class.decl().Inner != "" && !e.rules.WholeClasses {
		declarations = append(declarations, e.published(class.Unit.Lang, class.decl().Inner, parts)...)
	}
	if e.rules.Extensions && class.decl().Kind == facts.Class {
		declarations = append(declarations, e.extending(own, parts)...)
	}
	var supers []*value
	for i, part := range declarations {
		if i > 0 && part == class {
			continue
		}
		under := &env{bindings: e.bindParams(part, own.args)}
		if part.decl().Kind == facts.Extension {
			under.bindings = e.unify(nil, e.typeOf(part), own)
		}
		for _, super := range e.declaredSupers(part) {
			supers = append(supers, e.substitute(super, under))
		}
	}
	return supers
}

func (e *evaluator) declaredSupers(of Ref) []*value {
	var supers []*value
	for _, id := range of.decl().Supers {
		super := e.bounded(e.eval(of.Unit, id))
		if super.kind == kAll {
			supers = append(supers, super.args...)
		} else {
			supers = append(supers, prefer(super.options(), func(v *value) bool { return v.kind == kInstance })[0])
		}
	}
	return keep(supers, func(v *value) bool { return v.kind != kNothing })
}

// lineage returns a class and all its supertypes in the order of lookup. Those that are not instances of a known class
// stand for members that cannot be seen.
func (e *evaluator) lineage(class Ref) []*value {
	if known, ok := e.lineages[class]; ok {
		return known
	}
	own := (&value{kind: kInstance, ref: class}).with(e.typeParams(e.dependOn(class)))
	e.lineages[class] = []*value{own} // what a cycle sees
	if e.depth >= maxDepth {
		return e.lineages[class]
	}
	e.depth++
	var rows [][]*value
	for _, super := range e.supers(class) {
		row := []*value{super}
		if super.kind == kInstance {
			under := &env{bindings: e.bindParams(super.ref, super.args)}
			for _, ancestor := range e.lineage(super.ref)[1:] {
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
	e.lineages[class] = all
	return all
}

func (e *evaluator) top(of Ref) *value {
	if of.Unit.Lang.Top == "" {
		return nil
	}
	if class := e.standard(of.Unit, of.Unit.Lang.Top, facts.WantType); class != nil && class.kind == kClass {
		return e.instance(class)
	}
	return nil
}

func (v *value) sameClass(w *value) bool {
	if v.kind == kInstance && w.kind == kInstance && v.ref.Unit != w.ref.Unit && v.ref.Unit.Outside && w.ref.Unit.Outside {
		return v.typeName() == w.typeName() // the languages of a family each describe the same library
	}
	return v.kind == w.kind && v.ref == w.ref && v.name == w.name
}

// merge joins the lineages of the direct supertypes. A shared ancestor comes after all that derive from it.
func (e *evaluator) merge(own *value, rows [][]*value) []*value {
	all := []*value{own}
	if e.rules.Shallowest {
		for depth := 0; slices.ContainsFunc(rows, func(row []*value) bool { return depth < len(row) }); depth++ {
			for _, row := range rows {
				if depth < len(row) && !slices.ContainsFunc(all, row[depth].sameClass) {
					all = append(all, row[depth])
				}
			}
		}
	} else {
		flat := slices.Concat(rows...)
		for i, v := range flat {
			if !v.sameClass(own) && !slices.ContainsFunc(flat[i+1:], v.sameClass) {
				all = append(all, v)
			}
		}
	}
	return all[:min(len(all), maxLineage)]
}

// as returns an instance as one of its ancestor class, with the type arguments that follow, or nil.
func (e *evaluator) as(v *value, class Ref) *value {
	if v.ref == class {
		return v
	}
	return e.ancestor(v, func(ancestor *value) bool { return ancestor.ref == class })
}

func (e *evaluator) ancestor(v *value, is func(*value) bool) *value {
	if v.kind != kInstance {
		return nil
	}
	for _, ancestor := range e.lineage(v.ref)[1:] {
		if is(ancestor) {
			return e.substitute(ancestor, &env{bindings: e.bindParams(v.ref, v.args)})
		}
	}
	return nil
}
