package rollcall

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// A group joins the cases that one report has for a file, class or package to the tests that are known there.
type group struct {
	places   []*place
	byName   map[string][]*place // By their letters.
	patterns map[*place]*regexp.Regexp
	heard    map[*place][]runner.Case
	strays   []runner.Case // The cases that are no known test's.
	all      []runner.Case
}

func (g *group) add(p *place) {
	if g.places == nil {
		g.byName, g.patterns, g.heard = map[string][]*place{}, map[*place]*regexp.Regexp{}, map[*place][]runner.Case{}
	}
	g.places = append(g.places, p)
	if p.Name == "" || p.Name == runner.Untitled {
		return
	}
	g.byName[letters(p.Name)] = append(g.byName[letters(p.Name)], p)
	if parts := placeholder().Split(p.Name, -1); len(parts) > 1 {
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(part)
		}
		g.patterns[p] = lazy.UserRegexp("(?s)^" + strings.Join(parts, ".*") + "$")()
	}
}

// placeholder matches what a runner fills into a title, as in "adds %d to $name".
var placeholder = lazy.Regexp(`%[a-z#$]|[$#]\{[^}]*\}|\$[\w.#]+`)

// letters drops what runners spell differently: "adds two" is "adds_two".
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
}

// hear gives a case to its tests, and reports whether it has any.
func (g *group) hear(c runner.Case) bool {
	g.all = append(g.all, c)
	if c.Name == "" {
		for _, p := range g.places {
			if c.State == runner.Skipped && len(p.Scope) >= len(c.Scope) && slices.Equal(p.Scope[:len(c.Scope)], c.Scope) {
				g.heard[p] = append(g.heard[p], c)
			}
		}
		return false
	}
	owners := g.ownersOf(c)
	for _, p := range owners {
		g.heard[p] = append(g.heard[p], c)
	}
	if owners == nil && !c.Part {
		g.strays = append(g.strays, c)
	}
	return owners != nil
}

// ownersOf returns the tests that fit a case best: by their name, or else by their lines, a title with placeholders, or
// the name of what is around the case. A Rust macro makes adds::case_1 of adds, and a helper may fill a whole suite.
func (g *group) ownersOf(c runner.Case) []*place {
	candidates := g.byName[letters(c.Name)]
	if c.Part { // A subtest may be a suite's method, and is never a function of its own.
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(p *place) bool { return len(p.Scope) == 0 })
	}
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(g.places), func(p *place) bool {
			return !p.holds(c) && (g.patterns[p] == nil || !g.patterns[p].MatchString(c.Name))
		})
	}
	for i := len(c.Scope) - 1; i >= 0 && len(candidates) == 0 && !c.Part; i-- {
		candidates = slices.DeleteFunc(slices.Clone(g.byName[letters(c.Scope[i])]), func(p *place) bool {
			return slices.Contains(p.Scope, p.Name) // That is its suite, which has the same title.
		})
	}
	var best []*place
	var bestFit []int
	for _, p := range candidates {
		switch fit := p.fit(c); slices.Compare(fit, bestFit) {
		case 1:
			best, bestFit = []*place{p}, fit
		case 0:
			best = append(best, p)
		}
	}
	return best
}

// holds reports whether a case stands within a test's own lines.
func (p *place) holds(c runner.Case) bool {
	return p.Name != "" && !p.Inherited && c.File == p.File && c.Line >= p.Line && c.Line <= p.EndLine
}

// fit returns the signs that a case is a test's, weightiest first.
func (p *place) fit(c runner.Case) []int {
	var holds, start, sameName, shared, inPath int
	if p.holds(c) {
		holds, start = 1, p.Line
	}
	if c.Name == p.Name {
		sameName = 1
	}
	folders := strings.Split(p.File, "/")
	for _, name := range c.Scope {
		if slices.Contains(p.Scope, name) {
			shared++
		} else if slices.ContainsFunc(folders, func(folder string) bool { return folder == name || strings.HasPrefix(folder, name+".") }) {
			inPath++
		}
	}
	return []int{holds, start, sameName, shared, shared - len(p.Scope), inPath}
}

// finish tells each test what the report said of it.
func (g *group) finish(renames func(runner.Test) bool) {
	hasFailure := slices.ContainsFunc(g.all, func(c runner.Case) bool { return c.State == runner.Failed })
	for _, p := range g.places {
		cases := g.heard[p]
		switch {
		case cases != nil:
		case p.Name == "":
			cases = g.all
		case renames != nil && renames(p.Test) && g.strays != nil:
			cases = standIn(g.strays)
		}
		switch {
		case cases == nil && hasFailure:
			p.setbacks++ // A panic may have ended the group's process.
		case cases != nil && (!p.settled || stateOf(cases) > stateOf(p.cases)):
			p.cases, p.settled = cases, stateOf(cases) != Deselected
		}
	}
}

// standIn returns the case that stands for a renamed test. If any of the strays failed, it is unknown whose that is.
func standIn(strays []runner.Case) []runner.Case {
	switch stateOf(strays) {
	case Failed:
		return []runner.Case{{}}
	case Passed:
		return []runner.Case{{State: runner.Passed}}
	}
	return strays[:1]
}
