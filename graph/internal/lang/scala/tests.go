package scala

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

const sbt = "build.sbt"

var (
	testCalls  = lang.Words("test it they property scenario Scenario testAsync")
	suiteCalls = lang.Words("describe feature Feature suite")
	suiteWords = lang.Words("should must can when which that -")
	setupHooks = lang.Words("beforeAll afterAll beforeEach afterEach withFixture")
)

// testBlock reads test("title") { }, "title" in { } or the like, and reports whether n is one.
func (x *extractor) testBlock(n node) bool {
	if !x.InTest() || x.Class() == 0 || x.InTestBody() {
		return false
	}
	var head, title, body node
	var isTest, isSuite bool
	if n.Is("infix_expression") {
		head, body = n.Field("left"), n.Field("right")
		word := n.Field("operator").Text()
		title = head.Field("right").Or(head)
		isTest, isSuite = word == "in" || word == ">>", suiteWords[word]
		if isSuite && body.Is("block", "indented_block") && word == "-" && !strings.Contains(body.Text(), " in ") &&
			!strings.Contains(body.Text(), `" - `) {
			isTest = true
		}
	} else {
		call := n.Field("function")
		head, body = call.Field("arguments"), n.Field("arguments")
		word := call.Field("function")
		word = word.Field("field").Or(word)
		title = head.Child(0)
		isTest, isSuite = testCalls[word.Text()], suiteCalls[word.Text()]
	}
	for title.Is("field_expression", "call_expression") { // "title".ignore
		title = title.Child(0)
	}
	if !title.Is("string", "interpolated_string_expression") || lang.Unquote(title) == "" ||
		!isTest && (!isSuite || !body.Is("block", "indented_block", "colon_argument")) {
		return false
	}
	kind := facts.Suite
	if isTest {
		kind = facts.Test
	}
	x.Enter(x.Declare(kind, lang.Unquote(title), facts.Private|facts.TypeOnly, lang.Span(title), lang.Span(n)))
	defer x.Leave()
	x.Body(body.Start())
	x.Visit(n.Field("function").Field("function"))
	x.Visit(head)
	x.Visit(body)
	return true
}
