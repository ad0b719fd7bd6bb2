package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// labelled is paramFor where arguments have labels: each takes the next parameter with its label.
func labelled(params []facts.Param, at site, i int) int {
	n := -1
	for _, id := range at.args[:i+1] {
		label, rest := "", params[n+1:]
		if arg := at.unit.Exprs[id]; arg.Op == facts.OpKeyword {
			label = at.unit.Name(arg)
		}
		if label == "" && n >= 0 && params[n].Flags&facts.Variadic != 0 {
			continue
		}
		step := slices.IndexFunc(rest, func(p facts.Param) bool {
			return p.Name == label || label == facts.TrailingName && p.Flags&(facts.Optional|facts.Variadic) == 0
		})
		if step < 0 && label == facts.TrailingName {
			step = len(rest) - 1
		}
		if step < 0 {
			return -1
		}
		n += step + 1
	}
	return n
}

// mislabelled reports whether a call's labels are not a function's, so that a namesake in a library may be meant.
func (e *evaluator) mislabelled(f *value, at site) bool {
	return e.rules.Labels && f.ref.decl().Kind != facts.Closure && e.misfit(f, at) != ""
}

// withoutDefaults drops what extensions supply for the members that an interface itself declares.
func (e *evaluator) withoutDefaults(found []Ref) []Ref {
	return keep(found, func(ref Ref) bool {
		return ref.parent().decl().Kind != facts.Extension || !slices.ContainsFunc(found, func(own Ref) bool {
			return own.parent().decl().Has(facts.Interface) && e.sameSignature(&value{kind: kFunction, ref: ref}, &value{kind: kFunction, ref: own})
		})
	})
}

// anyLabelled has the members of each type that an overload takes under a label, or with none at position i.
func (e *evaluator) anyLabelled(functions []*value, label string, i int) *value {
	var types []*value
	for _, f := range functions {
		for n, p := range f.ref.decl().Params {
			if t := e.paramType(f, n); p.Name == label && (label != "" || n == i) && !slices.ContainsFunc(types, t.equal) {
				types = append(types, t)
			}
		}
	}
	if len(types) == 1 {
		return types[0]
	}
	return compound(kAll, types...)
}

// fewestDefaults picks, of overloads that fit equally well, those that leave fewest parameters to their defaults.
func (e *evaluator) fewestDefaults(functions []*value, at site) []*value {
	return prefer(functions, func(f *value) bool {
		return !slices.ContainsFunc(functions, func(rival *value) bool {
			return len(rival.ref.decl().Params) < len(f.ref.decl().Params) && e.sameArguments(f, rival, at)
		})
	})
}

// sameArguments reports whether two functions take a call's arguments as the same types.
func (e *evaluator) sameArguments(f, g *value, at site) bool {
	for i := range at.args {
		if !sameType(e.paramType(f, paramFor(f, at, i)), e.paramType(g, paramFor(g, at, i))) {
			return false
		}
	}
	return true
}
