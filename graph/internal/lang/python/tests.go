package python

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var prompted = regexp.MustCompile(`(?m)(?:^|["'])[ \t]*(?:>>>|\.\.\.) (.*)`)

// addDoctest notes the examples in a docstring, which run as one test.
func (x *extractor) addDoctest(docstring node) {
	if x.InTestBody() {
		return
	}
	if x.examples.Code == nil {
		x.examples = lang.NewExamples(x.Text())
	}
	text, start := strings.TrimRight(docstring.Text(), `"'`), int(docstring.Start())
	first := strings.Index(text, ">>>")
	for _, line := range prompted.FindAllStringSubmatchIndex(text, -1) {
		if line[2] > first {
			copy(x.examples.Code[start+line[2]:], text[line[2]:line[3]])
		}
	}
	name := cmp.Or(x.Decl(x.Current()).Name, lang.Stem(x.Path()))
	x.examples.Add(name, facts.Span{Start: int32(start + first), End: int32(start + len(text))})
}

// fixtureGetters take the names of fixtures as strings.
var fixtureGetters = lang.Words("getfixturevalue usefixtures lazy_fixture")

// namedFixtures records the fixtures that a call asks for, and returns the last. Those of `pytestmark = usefixtures(...)`
// are for the whole file or class.
func (x *extractor) namedFixtures(arguments node) expr {
	owner, fixture := x.Current(), facts.Unknown
	if x.Decl(owner).Name == "pytestmark" {
		owner = x.Decl(owner).Parent
	}
	for arg := range arguments.Children() {
		if arg.Is("string") && !arg.Has("interpolation") {
			fixture = x.UseBy(owner, facts.UseValue, x.Fixture(lang.Unquote(arg)), lang.Span(arg))
		}
	}
	return fixture
}

// plugins reads the value of pytest_plugins, whose modules lend their fixtures as a star import would.
func (x *extractor) plugins(n node) {
	if n.Is("string") {
		x.Alias(facts.Star, 0, lang.Span(n), x.Use(facts.UseImport, x.Module(lang.Unquote(n)), lang.Span(n)))
		return
	}
	for c := range n.Children() {
		x.plugins(c)
	}
}

var assertion = regexp.MustCompile(`\bassert|\braises\(`)

// isMixedIn reports whether a method named test_* is for subclasses to inherit, though its own class is no test class.
func isMixedIn(function node) bool {
	class := function.Parent().Parent()
	if function.Parent().Is("decorated_definition") {
		class = class.Parent()
	}
	return class.Is("class_definition") && class.Parent().Is("module") && assertion.MatchString(function.Text())
}

var (
	testWord      = regexp.MustCompile(`(^|[_/])test`)
	selfAssertion = regexp.MustCompile(`\bself\.assert`)
)

// isTestModule reports whether a file is test code though its name follows no convention: its path speaks of tests, and
// it has a TestCase. Django collects tests_views.py, for example, and tests elsewhere inherit those of testing/api.py.
func isTestModule(file string, root node) bool {
	return testWord.MatchString(file) && hasTestCase(root)
}

// hasTestCase looks into classes too, where a base is nested so that no runner collects it.
func hasTestCase(body node) bool {
	for statement := range body.Children() {
		class := statement.Field("definition").Or(statement)
		if class.Is("class_definition") && (isTestCase(class) || hasTestCase(class.Field("body"))) {
			return true
		}
	}
	return false
}

// isTestCase tells a unittest.TestCase that has tests by the name of its base, or else by its assertions.
func isTestCase(class node) bool {
	if !slices.ContainsFunc(methodNames(class), func(name string) bool { return strings.HasPrefix(name, "test") }) {
		return false
	}
	return strings.Contains(class.Field("superclasses").Text(), "TestCase") || selfAssertion.MatchString(class.Text())
}
