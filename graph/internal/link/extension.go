package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// memberOrExtension evaluates a member expression on one alternative of its receiver.
func (e *evaluator) memberOrExtension(u *Unit, x facts.Expr, of *value) *value {
	v := e.member(of, u.Name(x), x.Want)
	own := v.functions()
	if x.B == 0 || v.kind != kUnknown && v.kind != kLibraryName && own == nil || of.kind == kLibraryName && !of.member ||
		of.vague() || of.kind == kSpace || of.kind == kClass && own != nil {
		return v
	}
	fitting := e.fitting(e.extensions(Ref{u, facts.DeclID(x.B - 1)}, u.Name(x)), of)
	return extended(v, own, fitting)
}

// extended returns the functions together with the extensions, or v if there are no extensions.
func extended(v *value, functions, extensions []*value) *value {
	if methods := keep(extensions, func(f *value) bool { return f.kind == kFunction }); len(methods) > 0 {
		return overloads(slices.Concat(functions, methods))
	}
	if len(extensions) > 0 && len(functions) == 0 {
		return extensions[0]
	}
	return v
}

func receives(v *value) bool {
	return (v.kind == kFunction || v.kind == kVariable) && v.ref.decl().Has(facts.Receives) && len(v.ref.decl().Params) > 0
}

// extensions returns the functions and properties of a name that take a receiver, in all the scopes around a
// declaration, nearest first. One does not hide another, since they may be for different types.
func (e *evaluator) extensions(from Ref, name string) []*value {
	var found []*value
	add := func(v *value) {
		for _, option := range v.options() {
			for _, f := range append([]*value{option}, option.args...) {
				if receives(f) && !slices.ContainsFunc(found, func(g *value) bool { return g.ref == f.ref }) {
					found = append(found, f)
				}
			}
		}
	}
	for in := from; ; in = in.parent() {
		if e.dependOn(in).decl().HoldsMethods() {
			add(e.implicitMember(in, name, facts.WantMethod))
		} else {
			for _, ref := range accepted(e.declared(in, name), facts.WantMethod) {
				add(e.denote(ref, nil))
			}
		}
		for _, star := range e.declared(in, facts.Star) {
			add(e.deeper(func() *value { return e.fromStar(star, e.typeOf(star), name, facts.WantMethod) }))
		}
		if in.Decl == 0 {
			break
		}
	}
	for _, ref := range e.implicitlyImported(from.Unit, name, facts.WantMethod) {
		add(e.denote(ref, nil))
	}
	if v := e.standard(from.Unit, name, facts.WantMethod); v != nil {
		add(v)
	}
	return found
}

// fitting binds to a receiver the extensions that take it, less those that a like one for a nearer type hides.
func (e *evaluator) fitting(extensions []*value, of *value) []*value {
	var fitting []*value
	scores := map[*value]int{}
	for _, f := range extensions {
		declared := e.paramType(f, 0)
		if score := e.match(declared, of); score > mismatch {
			bound := *f
			bound.member, bound.env = f.kind == kFunction, f.env.then(&env{bindings: e.unify(nil, declared, of)})
			fitting, scores[&bound] = append(fitting, &bound), score
		}
	}
	return keep(fitting, func(f *value) bool {
		return !slices.ContainsFunc(fitting, func(rival *value) bool {
			return scores[rival] > scores[f] && e.sameParams(rival, f, 1)
		})
	})
}

// received gives the extensions among what a bare name denotes the nearest receiver in scope that they take.
func (e *evaluator) received(from Ref, name string, want facts.Want) *value {
	v := e.name(from, name, want)
	if v.kind == kLibraryName && !lang.Capitalised(name) && e.unknownReceiver(from) {
		return &value{kind: kUnknown, name: name}
	}
	// A property that holds a function does not hide an extension of its name. The arguments tell them apart.
	if v.kind == kVariable && want == facts.WantAny && !receives(v) {
		if fitting := e.receivedAround(from, e.extensions(from, name)); len(fitting) > 0 {
			return union(v, extended(v, nil, fitting))
		}
	}
	if !receives(v) && !slices.ContainsFunc(v.functions(), receives) {
		return v
	}
	if fitting := e.receivedAround(from, e.extensions(from, name)); len(fitting) > 0 {
		return extended(v, keep(v.functions(), func(f *value) bool { return !receives(f) }), fitting)
	}
	return mapFunctions(v, func(f *value) { f.member = receives(f) })
}

// receivedAround binds extensions to the nearest receiver around a declaration that any of them takes.
func (e *evaluator) receivedAround(from Ref, extensions []*value) []*value {
	for in := from; in.Decl != 0 && extensions != nil; in = in.parent() {
		self := unknown
		if in.decl().HoldsMethods() {
			self = e.receiver(in, false)
		} else if stars := e.children(in, facts.Star); len(stars) > 0 && in.decl().Callable() {
			self = e.typeOf(stars[0])
		}
		if self.vague() || self.kind == kSpace {
			continue
		}
		if fitting := e.fitting(extensions, self); len(fitting) > 0 {
			return fitting
		}
	}
	return nil
}

// unknownReceiver reports whether a declaration stands in a function literal that may have a receiver of any type.
func (e *evaluator) unknownReceiver(in Ref) bool {
	for ; in.Decl != 0; in = in.parent() {
		if d := in.decl(); d.Kind == facts.Closure && slices.ContainsFunc(e.children(in, facts.Star), func(star Ref) bool {
			return star.decl().Has(facts.Receives) && e.typeOf(star).vague()
		}) && d.Context != facts.Unknown && e.eval(in.Unit, d.Context).vague() {
			return true
		}
	}
	return false
}
