package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// memberOrExtension evaluates a member expression on one alternative of its receiver.
func (e *Resolver) memberOrExtension(u *Unit, x facts.Expr, of *Value) *Value {
	v := e.member(of, u.Name(x), x.Want)
	own := v.Functions()
	if x.B == 0 || v.Kind != KindUnknown && v.Kind != KindLibraryName && own == nil || of.Kind == KindLibraryName && !of.OfInstance ||
		of.vague() || of.Kind == KindSpace || of.Kind == KindClass && own != nil {
		return v
	}
	return extended(v, own, e.extensionsFor(Ref{u, facts.DeclID(x.B - 1)}, u.Name(x), of))
}

// extended returns the functions together with the extensions, or v if there are no extensions.
func extended(v *Value, functions, extensions []*Value) *Value {
	if methods := filter.Keep(extensions, func(f *Value) bool { return f.Kind == KindFunction }); len(methods) > 0 {
		return overloads(slices.Concat(functions, methods))
	}
	if len(extensions) > 0 && len(functions) == 0 {
		return extensions[0]
	}
	return v
}

func receives(v *Value) bool {
	return (v.Kind == KindFunction || v.Kind == KindVariable) && v.Ref.Decl().Has(facts.Receives) && len(v.Ref.Decl().Params) > 0
}

// extensionsFor binds to a receiver the extensions of a name that take it. Of a common name it first tries only those that
// are written for the receiver's own types. See writtenFor.
func (e *Resolver) extensionsFor(from Ref, name string, of *Value) []*Value {
	found, isAll := e.extensions(from, name, of)
	if fitting := e.fitting(found, of); len(fitting) > 0 || isAll {
		return fitting
	}
	found, _ = e.extensions(from, name, nil)
	return e.fitting(found, of)
}

// extensions returns the functions and properties of a name that take a receiver, in all the scopes around a
// declaration, nearest first. One does not hide another, since they may be for different types.
// Given a receiver, it may leave out those for other types, and then reports false.
func (e *Resolver) extensions(from Ref, name string, of *Value) (found []*Value, isAll bool) {
	isAll = true
	seen := map[Ref]bool{}
	add := func(v *Value) {
		for _, option := range v.Options() {
			for _, f := range append([]*Value{option}, option.args...) {
				if receives(f) && !seen[f.Ref] {
					seen[f.Ref] = true
					found = append(found, f)
				}
			}
		}
	}
	addAll := func(refs []Ref) {
		for _, ref := range accepted(refs, facts.WantMethod) {
			add(e.DenoteDecl(ref))
		}
	}
	for in := from; ; in = in.Parent() {
		if e.dependOn(in).Decl().HoldsMethods() {
			add(e.implicitMember(in, name, facts.WantMethod))
		} else if written, isCommon := e.extensionsWrittenFor(of, in.Unit, in.Decl().Inner, name); isCommon {
			isAll = false
			addAll(append(e.Children(in, name), written...))
		} else {
			addAll(e.Declared(in, name))
		}
		stars, _, isTabled := e.starsByTable(in, name)
		if !isTabled || in.Decl().Inner == "" { // A table gives only the first way to a module, and here all count.
			stars = e.Declared(in, facts.Star)
		}
		for _, star := range stars {
			source, space := e.TypeOf(star), ""
			if source.Kind == KindSpace && !star.Decl().Has(facts.SelfNamed) {
				space = source.Name
			}
			if written, isCommon := e.extensionsWrittenFor(of, star.Unit, space, name); isCommon {
				isAll = false
				addAll(written)
			} else {
				add(e.deeper(func() *Value { return e.fromStar(star, source, name, facts.WantMethod) }))
			}
		}
		if in.ID == 0 {
			break
		}
	}
	for _, ref := range e.implicitlyImported(from.Unit, name, facts.WantMethod) {
		add(e.DenoteDecl(ref))
	}
	if v := e.standard(from.Unit, name, facts.WantMethod); v != nil {
		add(v)
	}
	return found, isAll
}

// fitting binds to a receiver the extensions that take it, less those that a like one for a nearer type hides.
func (e *Resolver) fitting(extensions []*Value, of *Value) []*Value {
	var fitting []*Value
	scores := map[*Value]int{}
	for _, f := range extensions {
		declared := e.ParamType(f, 0)
		if score := (matcher{e}).match(declared, of); score > mismatch {
			bound := *f
			bound.OfInstance, bound.env = f.Kind == KindFunction, f.env.then(&env{bindings: e.unify(nil, declared, of)})
			fitting, scores[&bound] = append(fitting, &bound), score
		}
	}
	return filter.Keep(fitting, func(f *Value) bool {
		return !slices.ContainsFunc(fitting, func(rival *Value) bool {
			return scores[rival] > scores[f] && e.sameParams(rival, f, 1)
		})
	})
}

// received gives the extensions among what a bare name denotes the nearest receiver in scope that they take.
func (e *Resolver) received(from Ref, name string, want facts.Want) *Value {
	v := e.name(from, name, want)
	if v.Kind == KindLibraryName && !lang.Capitalised(name) && e.unknownReceiver(from) {
		return &Value{Kind: KindUnknown, Name: name}
	}
	// A property that holds a function does not hide an extension of its name. The arguments tell them apart.
	if v.Kind == KindVariable && want == facts.WantAny && !receives(v) {
		if fitting := e.receivedAround(from, name); len(fitting) > 0 {
			return union(v, extended(v, nil, fitting))
		}
	}
	if !receives(v) && !slices.ContainsFunc(v.Functions(), receives) {
		return v
	}
	if fitting := e.receivedAround(from, name); len(fitting) > 0 {
		return extended(v, filter.Keep(v.Functions(), func(f *Value) bool { return !receives(f) }), fitting)
	}
	return mapFunctions(v, func(f *Value) { f.OfInstance = receives(f) })
}

// receivedAround binds the extensions of a name to the nearest receiver around a declaration that any of them takes.
func (e *Resolver) receivedAround(from Ref, name string) []*Value {
	for in := from; in.ID != 0; in = in.Parent() {
		self := unknown
		if in.Decl().HoldsMethods() {
			self = e.Self(in)
		} else if stars := e.Children(in, facts.Star); len(stars) > 0 && in.Decl().Callable() {
			self = e.TypeOf(stars[0])
		}
		if self.vague() || self.Kind == KindSpace {
			continue
		}
		if fitting := e.extensionsFor(from, name, self); len(fitting) > 0 {
			return fitting
		}
	}
	return nil
}

// unknownReceiver reports whether a declaration stands in a function literal that may have a receiver of any type.
func (e *Resolver) unknownReceiver(in Ref) bool {
	for ; in.ID != 0; in = in.Parent() {
		if d := in.Decl(); d.Kind == facts.Closure && slices.ContainsFunc(e.Children(in, facts.Star), func(star Ref) bool {
			return star.Decl().Has(facts.Receives) && e.TypeOf(star).vague()
		}) && d.Context != facts.Unknown && e.Eval(in.Unit, d.Context).vague() {
			return true
		}
	}
	return false
}
