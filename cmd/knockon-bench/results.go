package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph"
)

// A result is what a runner says of one test, in its own words.
type result struct {
	group  string // its package, class or file
	name   string // "" for a Go package that fails as a whole
	failed bool
}

// goResults reads the output of `go test -json`. A subtest counts as its test.
func goResults(output []byte) []result {
	var results []result
	explained := map[string]bool{} // the packages in which a test has failed
	for line := range bytes.Lines(output) {
		var event struct{ Action, Package, Test string }
		if json.Unmarshal(line, &event) != nil || event.Action != "pass" && event.Action != "fail" {
			continue
		}
		name, _, _ := strings.Cut(event.Test, "/")
		failed := event.Action == "fail"
		if name != "" || failed && !explained[event.Package] {
			results = append(results, result{event.Package, name, failed})
		}
		explained[event.Package] = explained[event.Package] || failed
	}
	return results
}

type junitSuite struct {
	Suites []junitSuite `xml:"testsuite"`
	Cases  []struct {
		Class   string    `xml:"classname,attr"`
		File    string    `xml:"file,attr"`
		Name    string    `xml:"name,attr"`
		Failure *struct{} `xml:"failure"`
		Error   *struct{} `xml:"error"`
	} `xml:"testcase"`
}

func junitResults(text []byte) ([]result, error) {
	var root junitSuite
	err := xml.Unmarshal(text, &root)
	return root.results(), err
}

func (s junitSuite) results() []result {
	var results []result
	for _, c := range s.Cases {
		results = append(results, result{c.File + " " + c.Class, c.Name, c.Failure != nil || c.Error != nil})
	}
	for _, inner := range s.Suites {
		results = append(results, inner.results()...)
	}
	return results
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(`/\.:$ `, r) })
}

// nearest returns the test whose id has most words of a text, and among equals the one with fewest others.
func nearest(tests []graph.Symbol, text string) graph.Symbol {
	wanted := words(text)
	score := func(test graph.Symbol) int {
		sum := 0
		for _, word := range words(test.ID) {
			sum += 100*count(slices.Contains(wanted, word)) - 1
		}
		return sum
	}
	return slices.MaxFunc(tests, func(a, b graph.Symbol) int { return score(a) - score(b) })
}

// names reports whether a runner's name means a test. Runners add parameters, as in "test_add[1-2]", or put the titles
// of the suites first, as in "cart adds a book".
func (r result) names(test graph.Symbol) bool {
	_, rest, found := strings.Cut(" "+r.name, " "+test.Name)
	return found && (rest == "" || strings.ContainsAny(rest[:1], "[(") || strings.HasPrefix(rest, " with data set"))
}

// locate finds a result's file. A test that knockon does not know keeps the runner's words, and so counts as missed.
func (r result) locate(tests []graph.Symbol) failure {
	if r.name == "" {
		dir := "."
		for _, test := range tests {
			if own := path.Dir(test.File); strings.HasSuffix(r.group, "/"+own) && len(own) >= len(dir) {
				dir = own
			}
		}
		return packageFailure(dir)
	}
	if named := slices.DeleteFunc(slices.Clone(tests), func(test graph.Symbol) bool { return !r.names(test) }); len(named) > 0 {
		test := nearest(named, r.group+" "+r.name)
		return failure{test.File, test.Name}
	}
	for _, test := range tests { // A file that cannot be loaded is reported under its own name, as in tests.test_cart.
		if slices.Equal(words(strings.TrimSuffix(test.File, path.Ext(test.File))), words(r.name)) || test.File == r.name {
			return failure{File: test.File}
		}
	}
	return failure{strings.TrimSpace(r.group), r.name}
}
