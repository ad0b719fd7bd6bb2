package testrun

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// A roll holds the tests of the files that were run, and what the runners said of each.
type roll struct {
	tests      []*Result
	byLastWord map[string][]*Result
	files      map[string][]string // By base name.
	doubtful   map[*Result]bool    // A test of its name was skipped.
	others     []Result
}

// results joins what the runners printed to the graph's tests. A test that is not named has passed only if the counts
// leave no other way: with 3 such tests, "3 passed" says so, and "2 passed, 1 skipped" does not.
func results(s *graph.Snapshot, selected *tools.AffectedTestsResult, endings []ending) []Result {
	r := newRoll(s, selected.Tests)
	certain, unnamedPasses, counted := true, 0, true
	for _, e := range endings {
		r.hear(e)
		unnamedPasses += e.Passed - len(e.PassedNames)
		certain = certain && !e.failedOutsideTests() && len(e.Failures) >= min(e.Failed, 1) && (e.Filtered || e.Skipped <= len(e.SkippedNames))
		counted = counted && (e.read || e.command.Prepares)
	}
	wanted := map[string]bool{}
	for _, test := range selected.Tests {
		wanted[test.ID] = true
	}
	r.tests = slices.DeleteFunc(r.tests, func(t *Result) bool { return t.State == Unknown && !wanted[t.Test.ID] })
	for _, test := range selected.WithoutCommand {
		delete(wanted, test.ID)
	}
	unnamed := slices.DeleteFunc(slices.Clone(r.tests), func(t *Result) bool { return t.State != Unknown || r.doubtful[t] || !wanted[t.Test.ID] })
	if certain && len(r.others) == 0 && (unnamedPasses >= len(unnamed) || !counted) {
		for _, t := range unnamed {
			t.State = Passed
		}
	}
	all := r.others
	for _, t := range r.tests {
		all = append(all, *t)
	}
	order := map[string]int{Failed: -1}
	slices.SortStableFunc(all, func(a, b Result) int { return order[a.State] - order[b.State] })
	return all
}

func newRoll(s *graph.Snapshot, selected []tools.Test) *roll {
	r := &roll{byLastWord: map[string][]*Result{}, files: map[string][]string{}, doubtful: map[*Result]bool{}}
	for _, test := range selected {
		base := path.Base(test.File)
		if slices.Contains(r.files[base], test.File) {
			continue
		}
		r.files[base] = append(r.files[base], test.File)
		for _, symbol := range s.Symbols(test.File) {
			if symbol.Kind != graph.KindTest && symbol.ID != test.ID {
				continue
			}
			name := strings.TrimPrefix(symbol.ID, symbol.File+"::")
			t := &Result{Test: symbol, Name: name, State: Unknown, File: symbol.File, Line: symbol.Line}
			r.tests = append(r.tests, t)
			if own := words(symbol.Name); own != nil {
				r.byLastWord[own[len(own)-1]] = append(r.byLastWord[own[len(own)-1]], t)
			}
		}
	}
	return r
}

// hear notes what one command said. A test with several cases has failed if one did, and else passed if one did.
func (r *roll) hear(e ending) {
	for _, name := range e.SkippedNames {
		found := r.named(name, nil)
		for _, t := range found {
			r.doubtful[t] = true
		}
		if len(found) == 1 && found[0].State == Unknown {
			found[0].State = Skipped
		}
	}
	for _, name := range e.PassedNames {
		found := r.named(name, nil)
		for _, t := range found {
			if t.State != Failed && (len(found) == 1 || !r.doubtful[t]) {
				t.State = Passed
			}
		}
	}
	for _, f := range e.Failures {
		r.fail(e, f)
	}
	if !e.passed && len(e.Failures) == 0 {
		lines := strings.Split(strings.TrimSpace(e.text), "\n")
		const shown = 40
		text := strings.Join(lines[max(0, len(lines)-shown):], "\n")
		r.fail(e, graph.TestFailure{Reason: cmp.Or(lines[len(lines)-1], "it failed and printed nothing"), Text: text})
	}
}

func (r *roll) fail(e ending, f graph.TestFailure) {
	places := r.placesIn(f.Text)
	found := r.named(f.TestName, places)
	if found == nil {
		other := Result{Name: cmp.Or(f.Name, e.command.Argv[0]), State: Failed, Reason: f.Reason, Text: f.Text}
		if places != nil {
			other.File, other.Line = places[0].file, places[0].line
		}
		r.others = append(r.others, other)
		return
	}
	t := found[0]
	if t.State == Failed {
		t.Text += "\n\n" + f.Text
		return
	}
	t.State, t.Reason, t.Text = Failed, f.Reason, f.Text
	if i := slices.IndexFunc(places, func(p place) bool { return p.isIn(t.Test) && p.line != t.Test.Line }); i >= 0 {
		t.Line = places[i].line
	}
}

// named returns the tests that fit a name best. The name must end with the test's own. Then a place within the test
// counts most, and after that the words of its suites and path: "SumTest#test_adds" is not OtherTest's test_adds.
func (r *roll) named(name graph.TestName, places []place) []*Result {
	spoken := words(name.Name)
	if spoken == nil {
		return nil
	}
	context := slices.Concat(spoken, words(name.Scope))
	var best []*Result
	bestScore := -1
	for _, t := range r.byLastWord[spoken[len(spoken)-1]] {
		own := words(t.Test.Name)
		if len(own) > len(spoken) || !slices.Equal(spoken[len(spoken)-len(own):], own) {
			continue
		}
		score := 10 * len(own)
		for _, word := range words(t.Test.ID) {
			if slices.Contains(context, word) {
				score++
			}
		}
		if slices.ContainsFunc(places, func(p place) bool { return p.isIn(t.Test) }) {
			score += 1000
		} else if slices.ContainsFunc(places, func(p place) bool { return p.file == t.Test.File }) {
			score += 5
		}
		if score > bestScore {
			best, bestScore = nil, score
		}
		if score == bestScore {
			best = append(best, t)
		}
	}
	return best
}

func words(text string) []string {
	found := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(found) == 0 {
		return nil
	}
	return found
}

type place struct {
	file string
	line int
}

func (p place) isIn(test graph.Symbol) bool {
	return p.file == test.File && p.line >= test.StartLine && p.line <= test.EndLine
}

// mention matches "a_test.go:7", `File "/app/tests.py", line 6` and "SumTest.cs:line 4".
var mention = regexp.MustCompile(`([^\s"'(\[]+\.\w+)(?::|", line |:line )(\d+)`)

// placesIn returns the places in the test files that a text mentions. A runner may give a path from any folder.
func (r *roll) placesIn(text string) []place {
	var places []place
	for _, match := range mention.FindAllStringSubmatch(text, -1) {
		spoken := "/" + strings.TrimPrefix(strings.ReplaceAll(match[1], `\`, "/"), "./")
		line, _ := strconv.Atoi(match[2])
		for _, file := range r.files[path.Base(spoken)] {
			if strings.HasSuffix(spoken, "/"+file) || strings.HasSuffix("/"+file, spoken) {
				places = append(places, place{file, line})
			}
		}
	}
	return places
}
