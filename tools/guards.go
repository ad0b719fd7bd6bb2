package tools

import (
	"context"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// An EditPlace is a line that the change edited, or at which it deleted some, in the symbol ID.
type EditPlace struct {
	ID   string `json:"id"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// An OpenedRoute is a route that lost a guard, with the edit that most likely did it.
type OpenedRoute struct {
	graph.RouteChange
	At EditPlace
}

// OpenedRoutes returns the routes of a diff that lost a guard, but for those that are silenced.
func OpenedRoutes(ctx context.Context, env Env, diff *graph.Diff) ([]OpenedRoute, error) {
	if diff == nil || !slices.ContainsFunc(diff.Routes, func(r graph.RouteChange) bool { return r.Lost != nil }) {
		return nil, nil
	}
	lines, err := env.Snapshot.ChangedLines(ctx, diff, diff.Symbols, false)
	if err != nil {
		return nil, err
	}
	change := &Change{Symbols: diff.Symbols, Routes: slices.Clone(diff.Routes)}
	change.locateLostGuards(env.Sources(), lines)
	return change.opened, nil
}

// locateLostGuards finds the edit that opened each route. It clears the losses that are silenced, and counts those
// that a comment silences: at the edit, the handler or the route.
func (c *Change) locateLostGuards(s *Sources, lines []graph.ChangedLines) (ignored int) {
	var edits *editIndex
	for i, route := range c.Routes {
		if route.Lost == nil {
			continue
		}
		if edits == nil {
			edits = newEditIndex(editedLines(s.env.Snapshot, c.Symbols, lines))
		}
		at := edits.opening(route)
		switch {
		case s.isOff(CodeLostGuard):
			c.Routes[i].Lost = nil
		case s.ignores(at.File, at.Line, CodeLostGuard), s.ignores(route.Handler.File, route.Handler.Line, CodeLostGuard),
			s.ignores(route.File, route.Line, CodeLostGuard):
			c.Routes[i].Lost = nil
			ignored++
		default:
			c.opened = append(c.opened, OpenedRoute{route, at})
		}
	}
	return ignored
}

type editedLine struct {
	EditPlace
	text          string
	exempts       bool // It is new, and has a word by which frameworks let a request pass.
	isAboutAccess bool
}

var exemption = lazy.Regexp(`(?i)skip|without|exempt|except|allow_?(any|anon|unauth)|public|permit_?all|not_required|optional|ignoring`)

// editedLines returns the edits outside test code. A deleted line has the number of the line that now stands there.
func editedLines(s *graph.Snapshot, changes []graph.Change, lines []graph.ChangedLines) []editedLine {
	var edits []editedLine
	for i, c := range changes {
		next := c.Line
		if c.Change == removed { // A field may be all that made a guard. Its class stands for it.
			owner, _ := s.Symbol(strings.TrimSuffix(c.ID, "."+c.Name))
			next = owner.Line
		}
		if c.InTest || next == 0 {
			continue
		}
		var own []editedLine
		for _, line := range lines[i].Diff { // If nothing follows a deletion, it stands after the last line.
			next = max(next, line.New)
		}
		for _, line := range slices.Backward(lines[i].Diff) {
			if line.New != 0 {
				next = line.New
			}
			if text := strings.TrimSpace(line.Text); (line.Old == 0 || line.New == 0) && text != "" && !commentLine().MatchString(text) {
				exempts := line.Old == 0 && exemption().MatchString(text)
				own = append(own, editedLine{EditPlace{c.ID, c.File, next}, text, exempts, accessWords().MatchString(text)})
			}
		}
		slices.Reverse(own)
		edits = append(edits, own...)
	}
	return edits
}

// An editIndex finds the edit that opened a route. Only the edits in the files of the route and its handler are weighed for each
// route. Any other has the same signs for all routes that lost the same guards.
type editIndex struct {
	edits    []editedLine
	byFile   map[string][]int // Places among the edits.
	byGuards map[string]int   // The place of the edit whose text has most signs.
}

func newEditIndex(edits []editedLine) *editIndex {
	x := &editIndex{edits, map[string][]int{}, map[string]int{}}
	for i, edit := range edits {
		x.byFile[edit.File] = append(x.byFile[edit.File], i)
	}
	return x
}

// opening picks the first edit with most signs of having opened a route: it names a lost guard or an exemption, and it is
// at the handler or the route. With no sign, it is where the route is declared.
func (x *editIndex) opening(route graph.RouteChange) EditPlace {
	var names []string
	for _, guard := range route.Lost {
		guard = strings.TrimPrefix(guard, graph.FileOf(guard)+"::")
		names = append(names, guardWord().FindAllString(guard, -1)...)
	}
	places := slices.Concat(x.byFile[route.Handler.File], x.byFile[route.File])
	if len(x.edits) > 0 {
		places = append(places, x.bestByText(names))
	}
	slices.Sort(places)
	best, most := EditPlace{route.Handler.ID, route.File, route.Line}, 0
	for _, place := range slices.Compact(places) {
		edit := &x.edits[place]
		if signs := edit.signsInText(names) + edit.signsOfPlace(&route); signs > most {
			best, most = edit.EditPlace, signs
		}
	}
	return best
}

// bestByText returns the place of the first edit whose text has most signs. There must be an edit.
func (x *editIndex) bestByText(guardNames []string) int {
	key := strings.Join(guardNames, " ")
	if known, ok := x.byGuards[key]; ok {
		return known
	}
	best, most := 0, 0
	for place := range x.edits {
		if signs := x.edits[place].signsInText(guardNames); signs > most {
			best, most = place, signs
		}
	}
	x.byGuards[key] = best
	return best
}

func (e *editedLine) signsInText(guardNames []string) int {
	namesGuard := slices.ContainsFunc(guardNames, func(name string) bool { return strings.Contains(e.text, name) })
	return weightIf(namesGuard, 4) + weightIf(e.exempts, 3) + weightIf(e.isAboutAccess, 1)
}

func (e *editedLine) signsOfPlace(route *graph.RouteChange) int {
	handler := &route.Handler
	isAt := e.ID == handler.ID || e.File == route.File && e.Line == route.Line
	isInClass := strings.HasPrefix(handler.ID, e.ID+".")
	return weightIf(isAt, 2) + weightIf(isInClass, 1) + weightIf(e.File == handler.File || e.File == route.File, 2)
}

func weightIf(isSeen bool, weight int) int {
	if isSeen {
		return weight
	}
	return 0
}

var (
	guardWord   = lazy.Regexp(`\w{3,}`)
	accessWords = lazy.Regexp(`(?i)auth|login|permi|role|admin|secur|csrf|guard|middleware|matchers|_action|polic`)
)
