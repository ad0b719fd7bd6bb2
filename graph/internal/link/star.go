package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// throughStars searches a container's star imports, the last first.
func (e *evaluator) throughStars(in Ref, name string, want facts.Want) *value {
	key := lookupKey{in, name}
	stars, result, isTabled := e.starsByTable(in, name)
	if !isTabled {
		stars, result = e.starsFor(in, name, want), undeclared
	}
	if len(stars) == 0 || slices.Contains(e.underway, key) {
		return result
	}
	// The key stays until the outermost search ends, so that a web of stars is searched once rather than path by path.
	outermost := len(e.underway) == 0
	e.underway = append(e.underway, key)
	if outermost {
		defer func() { e.underway = nil }()
	}
	if in.decl().Inner != "" && stars[0].Unit != stars[len(stars)-1].Unit { // of those that files share, the nearest first
		stars = slices.SortedStableFunc(slices.Values(stars), func(a, b Ref) int { return e.rank(a) - e.rank(b) })
	}
	for _, star := range slices.Backward(stars) {
		underway := e.underway
		e.underway = nil
		source := e.typeOf(star)
		e.underway = underway
		v := e.deeper(func() *value { return e.fromStar(star, source, name, want) })
		if !v.absent() {
			return v
		}
		if v == maybeInLibrary {
			result = maybeInLibrary
		}
	}
	return result
}

// starsFor returns the stars that may supply a name. The name with which a star's own target starts can only come from
// those before it, and a receiver supplies no types.
func (e *evaluator) starsFor(in Ref, name string, want facts.Want) []Ref {
	stars := e.declared(in, facts.Star)
	if !in.Unit.Lang.OrderedStars {
		return stars
	}
	for i, star := range stars {
		isReceiver := star.decl().Has(facts.Receives)
		if isReceiver && want == facts.WantType || !isReceiver && e.headOf(star) == name {
			return stars[:i]
		}
	}
	return stars
}

// headOf returns the name with which a star's target starts, as `shapes` does in `use shapes::round::*`; or "".
func (e *evaluator) headOf(star Ref) string {
	head := star.Unit.Exprs[e.typeExpr(star)]
	for head.Op.HasOperand() {
		head = star.Unit.Exprs[head.A]
	}
	if head.Op != facts.OpName {
		return ""
	}
	return star.Unit.Name(head)
}

func (e *evaluator) fromStar(star Ref, source *value, name string, want facts.Want) *value {
	switch {
	case star.decl().Has(facts.SelfNamed):
		if source.kind == kSpace && len(e.published(star.Unit.Lang, source.name, facts.SelfName+name)) > 0 {
			return source
		}
		return undeclared
	case source.kind == kModule:
		return e.inScope(e.exported(source.ref), name, want, e.rules.StarsSkipPrivate)
	case source.kind == kSpace:
		found := keep(accepted(e.visible(star.Unit, nil, source.name, name), want), func(ref Ref) bool {
			return want == facts.WantType || !ref.decl().Has(facts.TypeOnly) || ref.decl().Kind != facts.Class
		})
		if v := e.denoteAll(found, nil); v != nil {
			return v
		}
		if source.name == facts.SpaceName("") && want != facts.WantMethod {
			if v := e.nestedSpace(star.Unit, source.name, name); v != nil {
				return v
			}
		}
		if e.project(star.Unit).Marked(source.name) || source.name == facts.SpaceName("") || want == facts.WantMethod {
			return undeclared
		}
	case source.kind == kClass || source.kind == kInstance:
		return e.inherited(source, name, want)
	case source.kind == kFolder:
		return undeclared
	}
	return maybeInLibrary
}
