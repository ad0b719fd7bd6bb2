package link

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// How well an argument suits a parameter. Supertypes and conversions lie between undecided and perfect.
const (
	mismatch  = 0
	undecided = 1
	topType   = 2
	perfect   = 100
)

// choose narrows functions of one name to those that a call can mean. It never narrows to none.
func (e *evaluator) choose(functions []*value, at site) []*value {
	functions = prefer(functions, func(f *value) bool { return e.misfit(f, at) == "" })
	if len(functions) < 2 {
		return functions
	}
	scores := make(map[*value][]int, len(functions))
	for _, f := range functions {
		scores[f] = e.score(f, at)
	}
	functions = prefer(functions, func(f *value) bool { return !slices.Contains(scores[f], mismatch) })
	if !e.rules.Overloads {
		return functions
	}
	functions = prefer(functions, func(f *value) bool { return f.ref.Unit == at.unit || !f.ref.decl().Has(facts.Private) })
	functions = prefer(functions, func(f *value) bool { return !e.wantsArgumentList(f, at) })
	functions = prefer(functions, func(f *value) bool { return e.takesAsWritten(f, at, scores[f]) })
	if e.rules.FewestDefaults {
		functions = e.fewestDefaults(functions, at)
	}
	functions = prefer(functions, func(f *value) bool {
		return !f.member || !slices.ContainsFunc(functions, func(own *value) bool { return !own.member && hides(scores[own], scores[f]) })
	})
	functions = prefer(functions, func(f *value) bool {
		return !slices.ContainsFunc(functions, func(rival *value) bool { return beats(scores[rival], scores[f]) })
	})
	// Of those that the arguments certainly suit, one that needs no default and gathers no arguments is meant.
	functions = prefer(functions, func(f *value) bool {
		variadic := slices.ContainsFunc(f.ref.decl().Params, func(p facts.Param) bool { return p.Flags&facts.Variadic != 0 })
		return !variadic || slices.Contains(scores[f], undecided)
	})
	return prefer(functions, func(f *value) bool {
		return len(f.ref.decl().Params) == len(at.args)+f.shift() || slices.Contains(scores[f], undecided)
	})
}

// candidates yields what choose returns. Where the first signature that fits wins, the later ones are not looked at.
func (e *evaluator) candidates(functions []*value, at site) iter.Seq[*value] {
	return func(yield func(*value) bool) {
		found := false
		for i := 0; i < len(functions) && len(functions) > 1 && !e.rules.Overloads; i++ {
			if f := functions[i]; e.misfit(f, at) == "" && !slices.Contains(e.score(f, at), mismatch) {
				found = true
				if !yield(f) {
					return
				}
			}
		}
		if !found {
			slices.Values(e.choose(functions, at))(yield)
		}
	}
}

// wantsArgumentList reports whether a function takes a list of arguments, such as a va_list, where the call gives it
// something that is not known to be one. Such a list is always a declared variable, so its type is known.
func (e *evaluator) wantsArgumentList(f *value, at site) bool {
	last, list := len(at.args)-1, e.rules.ArgumentList
	return list != "" && last >= 0 && e.paramType(f, paramFor(f, at, last)).typeName() == list && e.eval(at.unit, at.args[last]).typeName() != list
}

// takesAsWritten reports whether a function is among those that are tried first: it has a variadic parameter just if
// the call passes a whole array for one. Where few of the library's types are known,
// one that the arguments certainly suit stays as a rival too.
func (e *evaluator) takesAsWritten(f *value, at site, scores []int) bool {
	variadic := slices.IndexFunc(f.ref.decl().Params, func(p facts.Param) bool { return p.Flags&facts.Variadic != 0 })
	last := len(at.args) - 1
	switch {
	case last >= 0 && at.unit.Exprs[at.args[last]].Op == facts.OpSpread:
		return variadic >= 0
	case variadic < 0 || last < 0 || variadic != last+f.shift():
		return variadic < 0
	}
	return strings.EqualFold(e.eval(at.unit, at.args[last]).typeName(), "array") || e.rules.VariadicRivals && scores[last] > perfect/2
}

// hides reports whether a type's own member hides an extension, by their scores. It does unless an argument certainly
// suits the extension and may not suit the member, as a function literal may not suit a library's type.
func hides(own, extension []int) bool {
	for i := range own {
		if own[i] == undecided && extension[i] > perfect/2 {
			return false
		}
	}
	return true
}

// beats reports whether one row of scores is nowhere worse than another, and somewhere better.
func beats(a, b []int) bool {
	for i := range a {
		if a[i] < b[i] {
			return false
		}
	}
	return !slices.Equal(a, b)
}

func (e *evaluator) score(f *value, at site) []int {
	scores := make([]int, len(at.args))
	for i, id := range at.args {
		scores[i] = undecided
		if n := paramFor(f, at, i); n >= 0 && e.eval(at.unit, id).kind != kUnknown {
			declared, actual := e.paramType(f, n), e.eval(at.unit, id)
			scores[i] = e.match(declared, actual)
			if f.ref.decl().Params[n].Flags&facts.Variadic != 0 && actual.library() && len(actual.args) == 1 { // the array itself
				scores[i] = max(scores[i], e.match(declared, actual.args[0]))
			}
		}
	}
	return scores
}

// match rates an argument for a parameter, from mismatch to perfect. For a parameter of type Shape, a Shape is perfect,
// a Circle a little less, a String a mismatch, and a value of unknown type undecided.
func (e *evaluator) match(declared, actual *value) int {
	if declared.kind == kTypeVar {
		if declared.equal(actual) {
			return perfect
		}
		if !actual.vague() && e.bounded(declared).vague() { // a T with no bound takes anything
			return topType
		}
	}
	if actual.kind == kTypeVar && actual.n == 0 && e.bounded(actual).vague() && e.rules.Top != "" {
		actual = e.builtin(e.self, e.rules.Top)
	}
	declared, actual = e.bounded(declared), e.bounded(actual)
	switch {
	case declared.kind == kUnion:
		return slices.Max(e.matches(declared.args, []*value{actual}))
	case actual.kind != kUnion:
		return e.matchSingle(declared, actual)
	case e.rules.CheckedArguments: // every alternative must suit
		return slices.Min(e.matches([]*value{declared}, actual.args))
	}
	return slices.Max(e.matches([]*value{declared}, actual.args))
}

// matchSingle is match for two values that are neither unions nor type parameters.
func (e *evaluator) matchSingle(declared, actual *value) int {
	wanted, given := declared.typeName(), actual.typeName()
	takesAnything := wanted != "" && wanted == e.rules.Top
	switch {
	case actual.kind == kNothing:
		return e.matchNull(declared)
	case declared.vague() || actual.vague(), takesAnything && given == "":
		return undecided
	case takesAnything && given != wanted:
		return topType
	case wanted != "" && wanted == e.rules.Nullable && given != wanted:
		return e.matchNullable(declared, actual)
	case actual.functions() != nil:
		return e.matchFunction(declared, actual)
	case declared.kind == kFunction && actual.library() && e.known(actual) && e.signatures(actual) == nil:
		return mismatch
	case wanted == "" || given == "" && actual.kind != kInstance:
		return undecided
	}
	return e.matchClass(declared, actual)
}

func (e *evaluator) matches(declared, actual []*value) []int {
	var scores []int
	for _, d := range declared {
		for _, a := range actual {
			if d.kind == kTypeVar && e.bounded(d).kind == kUnion || a.kind == kTypeVar && e.bounded(a).kind == kUnion {
				scores = append(scores, undecided) // a bound may contain its own parameter
			} else {
				scores = append(scores, e.match(d, a))
			}
		}
	}
	return scores
}

// matchNullable rates a plain value for a nullable type, which suits it a little less than the plain type does.
func (e *evaluator) matchNullable(declared, actual *value) int {
	score := e.match(declared.arg(0), actual)
	if score > topType {
		return score - 1
	}
	return score
}

// matchNull rates null. Of the types that take it, the most specific is meant.
func (e *evaluator) matchNull(declared *value) int {
	switch name := declared.typeName(); {
	case !e.rules.CheckedArguments || name == "":
		return undecided
	case !lang.Capitalised(name) && e.rules.Converts[name] != nil:
		return mismatch
	case name == e.rules.Top:
		return topType
	}
	return topType + 1
}

func (e *evaluator) matchFunction(declared, actual *value) int {
	signatures := e.literalSignatures(declared)
	switch {
	case signatures == nil && e.known(declared) && (e.rules.CheckedArguments || declared.library()):
		return mismatch
	case signatures != nil && e.rules.CheckedArguments && actual.kind == kFunction && actual.ref.decl().Kind == facts.Closure &&
		!e.sameCount(signatures[0], actual):
		return mismatch
	case signatures != nil:
		return perfect
	}
	return undecided
}

// sameCount reports whether a function literal may have the parameters of a signature, by their number.
func (e *evaluator) sameCount(signature, literal *value) bool {
	isPositional := func(p facts.Param) bool { return p.Flags&facts.KeywordOnly == 0 }
	own, wanted := keep(literal.ref.decl().Params, isPositional), len(keep(signature.ref.decl().Params, isPositional))
	switch {
	case slices.ContainsFunc(own, func(p facts.Param) bool { return p.Flags&facts.Variadic != 0 }):
		return true
	case len(own) == 1 && own[0].Flags&facts.Optional != 0: // Kotlin's `it`
		return wanted <= 1
	}
	return len(own) == wanted || len(own) < 2 && !e.rules.CountedLiterals
}

// known reports whether all supertypes of v's class are known.
func (e *evaluator) known(v *value) bool {
	if v.kind == kLibraryValue {
		return e.rules.Converts[v.name] != nil
	}
	return v.kind == kInstance && !slices.ContainsFunc(e.lineage(v.ref), func(a *value) bool { return a.kind != kInstance })
}

func (e *evaluator) matchClass(declared, actual *value) int {
	if declared.sameClass(actual) {
		if declared.kind == kLibraryValue && len(declared.args) == 1 && len(actual.args) == 1 && !lang.Capitalised(declared.name) {
			return e.match(declared.args[0], actual.args[0]) // arrays differ by their elements
		}
		return e.matchArguments(perfect, declared, actual)
	}
	if actual.library() {
		if i := slices.Index(e.rules.Converts[actual.typeName()], declared.typeName()); i >= 0 && declared.library() {
			return perfect/2 - i
		}
	}
	if actual.kind == kInstance {
		if i := slices.IndexFunc(e.lineage(actual.ref), declared.sameClass); i >= 0 {
			return e.matchArguments(max(perfect-i, topType+1), declared, e.ancestor(actual, declared.sameClass))
		}
	}
	switch {
	case e.rules.DuckTyping && (!actual.library() || !declared.library()): // types may be structural
		if !actual.library() || !e.known(actual) || declared.kind != kInstance || declared.ref.decl().Has(facts.Interface) {
			return undecided
		}
		return mismatch
	case !declared.library() && (actual.library() || !slices.ContainsFunc(e.lineage(actual.ref), (*value).vague)):
		return mismatch
	case e.known(actual) && (e.known(declared) || !actual.library()):
		return mismatch
	case e.rules.Converts[declared.typeName()] != nil: // nothing derives from a primitive
		return mismatch
	}
	return undecided
}

// matchArguments adjusts the score of a class by its type arguments. For a Box<String>, a parameter of type Box<Boolean>
// is a mismatch, and one of type Box<String> is better than one of type Box<T>.
func (e *evaluator) matchArguments(score int, declared, actual *value) int {
	if !e.rules.CheckedArguments || actual == nil || len(declared.args) != len(actual.args) || e.depth >= maxDepth {
		return score
	}
	e.depth += maxDepth / 8
	defer func() { e.depth -= maxDepth / 8 }()
	for i, wanted := range declared.args {
		switch given := actual.args[i]; {
		case wanted.typeName() == "" || given.typeName() == "" || wanted.typeName() == e.rules.Top:
		case wanted.sameClass(given):
			score++
		case wanted.typeName() == e.rules.Nullable, e.match(wanted, given) == mismatch && e.match(given, wanted) == mismatch:
			return mismatch
		}
	}
	return score
}

// sameSignature reports whether one function could override the other.
func (e *evaluator) sameSignature(f, g *value) bool { return e.sameParams(f, g, 0) }

// sameParams compares the parameters of two functions from a position on.
func (e *evaluator) sameParams(f, g *value, from int) bool {
	if len(f.ref.decl().Params) != len(g.ref.decl().Params) {
		return false
	}
	for i := from; i < len(f.ref.decl().Params); i++ {
		if e.rules.Labels && f.ref.decl().Params[i].Name != g.ref.decl().Params[i].Name || !sameType(e.paramType(f, i), e.paramType(g, i)) {
			return false
		}
	}
	return true
}

// sameType compares types by their classes, and takes whatever is not known as equal.
func sameType(a, b *value) bool {
	switch {
	case a.vague() || b.vague() || a.kind == kTypeVar || b.kind == kTypeVar || a.kind == kUnion || b.kind == kUnion:
		return true
	case a.kind == kFunction || b.kind == kFunction:
		return a.kind == b.kind
	case a.kind == kTuple || a.kind == kLibraryValue && !lang.Capitalised(a.name):
		return a.sameClass(b) && slices.EqualFunc(a.args, b.args, sameType)
	}
	return a.sameClass(b)
}

// misfit says why a function cannot take a call's arguments, or "" if it may.
func (e *evaluator) misfit(f *value, at site) string {
	d := f.ref.decl()
	filled := make([]bool, len(d.Params))
	if f.member && len(filled) > 0 {
		filled[0] = true
	}
	takesAnyName := slices.ContainsFunc(d.Params, func(p facts.Param) bool { return p.Flags&facts.Keywords != 0 })
	for i, id := range at.args {
		arg := at.unit.Exprs[id]
		if arg.Op == facts.OpSpread || e.fillsSeveral(at) {
			return ""
		}
		switch n := paramFor(f, at, i); {
		case n >= 0 && filled[n] && arg.Op == facts.OpKeyword && e.rules.NamedArguments:
			return fmt.Sprintf("gets %s twice, by position and by name", d.Params[n].Name)
		case n >= 0:
			filled[n] = true
		case arg.Op == facts.OpKeyword && !takesAnyName:
			return fmt.Sprintf("has no parameter %s", at.unit.Name(arg))
		case arg.Op != facts.OpKeyword && i+f.shift() >= 0:
			return countMisfit(f, at)
		}
	}
	for n, p := range d.Params {
		if !filled[n] && p.Flags&(facts.Optional|facts.Variadic|facts.Keywords) == 0 {
			if p.Name != "" && (p.Flags&facts.KeywordOnly != 0 || positionalCount(at) < len(at.args)) {
				return fmt.Sprintf("needs the argument %s, which the call does not pass", p.Name)
			}
			return countMisfit(f, at)
		}
	}
	return ""
}

func (e *evaluator) fillsSeveral(at site) bool {
	if !e.rules.TupleArguments || len(at.args) != 1 || at.unit.Exprs[at.args[0]].Op != facts.OpCall {
		return false
	}
	v := e.eval(at.unit, at.args[0])
	return v.kind == kTuple || v.vague() || v == opaque
}

func countMisfit(f *value, at site) string {
	least, most, endless := -f.shift(), -f.shift(), false
	for _, p := range f.ref.decl().Params {
		switch {
		case p.Flags&(facts.Keywords|facts.KeywordOnly) != 0:
		case p.Flags&facts.Variadic != 0:
			endless = true
		case p.Flags&facts.Optional != 0:
			most++
		default:
			least, most = least+1, most+1
		}
	}
	takes := fmt.Sprint(least)
	if endless {
		takes, most = "at least "+takes, least
	} else if most > 0 && least == 0 {
		takes = fmt.Sprint("at most ", most)
	} else if most > least {
		takes = fmt.Sprintf("%d to %d", least, most)
	}
	noun := "arguments"
	if most == 1 {
		noun = "argument"
	}
	if positionalCount(at) < len(at.args) {
		noun += " by position"
	}
	return fmt.Sprintf("takes %s %s, but the call passes %d", takes, noun, positionalCount(at))
}

func positionalCount(at site) int {
	return len(keep(at.args, func(id facts.ExprID) bool {
		arg := at.unit.Exprs[id]
		return arg.Op != facts.OpKeyword || at.unit.Name(arg) == facts.LastName || at.unit.Name(arg) == facts.TrailingName
	}))
}
