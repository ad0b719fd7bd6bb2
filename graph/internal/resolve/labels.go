package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
)

// labelledParam is paramFor where arguments have labels: each takes the next parameter with its label.
func labelledParam(params []facts.Param, at CallSite, i int) int {
	n := -1
	for _, id := range at.Args[:i+1] {
		label, rest := "", params[n+1:]
		if arg := at.Unit.Exprs[id]; arg.Op == facts.OpKeyword {
			label = at.Unit.Name(arg)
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

// withoutDefaults drops what extensions supply for the members that an interface itself declares.
func (e *Resolver) withoutDefaults(found []Ref) []Ref {
	required := filter.Keep(found, func(ref Ref) bool { return ref.Parent().Decl().Has(facts.Interface) })
	return filter.Keep(found, func(ref Ref) bool {
		return ref.Parent().Decl().Kind != facts.Extension || !slices.ContainsFunc(required, func(own Ref) bool {
			return e.sameSignature(&Value{Kind: KindFunction, Ref: ref}, &Value{Kind: KindFunction, Ref: own})
		})
	})
}

// anyLabelled has the members of each type that an overload takes under a label, or with none at position i.
func (e *Resolver) anyLabelled(functions []*Value, label string, i int) *Value {
	var types []*Value
	for _, f := range functions {
		for n, p := range f.Ref.Decl().Params {
			if t := e.ParamType(f, n); p.Name == label && (label != "" || n == i) && !slices.ContainsFunc(types, t.equal) {
				types = append(types, t)
			}
		}
	}
	if len(types) == 1 {
		return types[0]
	}
	return compound(kindIntersection, types...)
}
