package typescript

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// untitled names a test whose title is not a string.
const untitled = "(test)"

var (
	testWords  = lang.Words("test it fit xit xtest specify")
	suiteWords = lang.Words("describe suite context fdescribe xdescribe")
	// modifiers may follow a test word without making it something else, as test.beforeEach and test.extend do.
	modifiers = lang.Words("only skip each for concurrent sequential serial parallel failing fails skipIf runIf todo shuffle")
)

// blockKind says whether a callee such as test, it.each([...]) or test.describe.only opens a test or a suite.
func blockKind(callee node) (kind facts.Kind, ok bool) {
	for {
		switch name := callee.Field("property").Or(callee).Text(); {
		case callee.Is("call_expression"):
			callee = callee.Field("function")
		case suiteWords[name]:
			return facts.Suite, true
		case testWords[name]:
			return facts.Test, callee.Is("identifier") || callee.Field("object").Is("identifier")
		case modifiers[name] && callee.Is("member_expression"):
			callee = callee.Field("object")
		default:
			return 0, false
		}
	}
}

// testBlock reads a call that defines a test or a suite, and reports whether it is one.
func (x *extractor) testBlock(call, callee, list node) bool {
	kind, ok := blockKind(callee)
	title := list.Child(0)
	isTitle := title.Is("string", "template_string")
	if !ok || !list.Child(1).OK() || !isTitle && !isFunction(list.Last()) || x.inTestBody() {
		return false
	}
	name := untitled
	if isTitle && lang.Unquote(title) != "" {
		name = lang.Unquote(title)
	}
	head := callee
	for head.Is("call_expression") {
		head = head.Field("function")
	}
	if kind == facts.Suite && !definesTests(list) { // a helper defines them, and this is as near as they can be named
		kind = facts.Test
	}
	x.Enter(x.Declare(kind, name, facts.Private, lang.Span(head), lang.Span(call)))
	defer x.Leave()
	x.Body(call.Start())
	x.operand(callee, facts.UseReceiver)
	x.Children(list)
	return true
}

// inTestBody reports whether a test is open, whose subtests are a part of it.
func (x *extractor) inTestBody() bool {
	id := x.Current()
	for id != 0 && x.Decl(id).Kind != facts.Test {
		id = x.Decl(id).Parent
	}
	return id != 0
}

func definesTests(n node) bool {
	if n.Is("call_expression") {
		if _, ok := blockKind(n.Field("function")); ok && n.Field("arguments").Child(1).OK() {
			return true
		}
	}
	for c := range n.Children() {
		if definesTests(c) {
			return true
		}
	}
	return false
}
