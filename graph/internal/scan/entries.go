package scan

import (
	"path"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/dependency"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// This file finds the files that run with the tests, though no test is known in them.

// IsEntry reports whether a test runner or a build runs a file of the graph, other than for the tests that it declares.
func (s *Scan) IsEntry(g *index.Graph, id index.FileID) bool {
	file := g.At(id)
	return file.IsSource() && (s.Runners.IsSetup(file.Path()) || dependency.IsBuildScript(file.Path()) || s.IsOpaqueTest(g, id))
}

// IsOpaqueTest reports whether a runner collects a file in which no test is recognised, as when a helper makes its tests.
// A file that others use is a helper itself, unless it is named as a test is.
func (s *Scan) IsOpaqueTest(g *index.Graph, id index.FileID) bool {
	file := g.At(id)
	if !file.InTest() || file.HasTests() || !file.IsSource() {
		return false
	}
	isUsed := len(g.OtherSources(id)) > 0
	if isUsed && !testName().MatchString(path.Base(file.Path())) {
		return false
	}
	// A class that inherits tests runs as a part of those.
	inherits := slices.ContainsFunc(g.EdgesBetween(id, id), func(e index.Edge) bool { return e.Kind == link.PartOf })
	return !inherits && s.Runners.Collects(file.Path())
}

// testName matches test_cart.py, cart_test.exs, cart.spec.js and CartSpec.groovy.
var testName = lazy.Regexp(`(?:^|/)test_[^/]*$|[._-](?:test|spec)\.\w+$|[a-z0-9](?:Tests?|Spec|Specification|IT)\.\w+$`)

// scenarioExtensions are those of files that hold nothing but tests.
var scenarioExtensions = []string{".feature", ".bats", ".robot", ".t"}

// UnreadTests returns the test files that are not in the graph, since knockon does not read their language.
func (s *Scan) UnreadTests() []string { return s.unreadTests() }

func (s *Scan) findUnreadTests() []string {
	var tests []string
	for _, file := range slices.Concat(s.Listing.Tracked, s.Listing.Untracked) {
		isCode := extract.OtherLanguage(file) != ""
		isTest := isCode && (testName().MatchString(file) || s.Config.IsTest(file)) || slices.Contains(scenarioExtensions, path.Ext(file))
		if (isTest || s.Runners.RunsProse(file)) && s.Config.LeftOut(file, false) == "" {
			tests = append(tests, file)
		}
	}
	slices.Sort(tests)
	return tests
}
