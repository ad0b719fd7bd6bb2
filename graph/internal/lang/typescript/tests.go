package typescript

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// untitled names a test whose title is not a string.
const untitled = "(test)"

// blockKind says whether a callee such as test, it.each([...]) or test.describe.only opens a test or a suite.
func (x *extractor) blockKind(callee node) (kind facts.Kind, ok bool) {
	for {
		switch name := callee.Field("property").Or(callee).Text(); {
		case callee.Is("call_expression"):
			callee = callee.Field("function")
		case x.family.suiteWords[name]:
			return facts.Suite, true
		case x.family.testWords[name]:
			return facts.Test, callee.Is("identifier") || callee.Field("object").Is("identifier")
		case callee.Is("identifier"):
			kind, ok = x.testAliases[name]
			return kind, ok
		case x.family.modifiers[name] && callee.Is("member_expression"):
			callee = callee.Field("object")
		default:
			return 0, false
		}
	}
}

// testBlock reads a call that defines a test or a suite, and reports whether it is one.
func (x *extractor) testBlock(call, callee, list node) bool {
	kind, ok := x.blockKind(callee)
	title := list.Child(0)
	isTitle := title.Is("string", "template_string")
	_, isAlias := x.testAliases[callee.Text()]
	if isAlias && !x.family.testWords[callee.Text()] && (!isTitle || !isFunction(list.Child(1)) && !isFunction(list.Last())) {
		return false
	}
	if !ok || !list.Child(1).OK() || !isTitle && !isFunction(list.Last()) || x.InTestBody() {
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
	if kind == facts.Suite && !x.definesTests(list) { // a helper defines them, and this is as near as they can be named
		kind = facts.Test
	}
	x.Enter(x.Declare(kind, name, facts.Private|facts.InTest, lang.Span(head), lang.Span(call)))
	defer x.Leave()
	x.Body(call.Start())
	x.operand(callee, facts.UseReceiver)
	x.Children(list)
	return true
}

func (x *extractor) definesTests(n node) bool {
	if n.Is("call_expression") {
		if _, ok := x.blockKind(n.Field("function")); ok && n.Field("arguments").Child(1).OK() {
			return true
		}
	}
	for c := range n.Children() {
		if x.definesTests(c) {
			return true
		}
	}
	return false
}

// testLike matches the names that projects give to their own test functions, such as dbTest and itOnLinux.
var testLike = lazy.Regexp(`^(test|it)[A-Z]|[a-z](Test|It)$`)

// noteTestAliases finds the other names of test functions: `const dbTest = test.extend({})`, `const maybe = ok ? it : it.skip`,
// `import { test as check }`, and imports that are named like one.
func (x *extractor) noteTestAliases(n node) {
	switch n.Type() {
	case "import_specifier":
		name := n.Field("alias").Or(n.Field("name"))
		if kind, ok := x.blockKind(n.Field("name")); ok {
			x.testAliases[name.Text()] = kind
		} else if testLike().MatchString(name.Text()) {
			x.testAliases[name.Text()] = facts.Test
		}
	case "variable_declarator":
		name, value := n.Field("name"), n.Field("value")
		value = value.Field("consequence").Or(value)
		callee := value.Field("function")
		if slices.Contains(x.family.TestExtenders, callee.Field("property").Text()) || slices.Contains(x.family.TestMergers, callee.Text()) {
			x.testAliases[name.Text()] = facts.Test
		} else if kind, ok := x.blockKind(value); ok && name.Is("identifier") {
			x.testAliases[name.Text()] = kind
		}
	}
	for c := range n.Children() {
		x.noteTestAliases(c)
	}
}

// spy makes a test depend on the member that it names, as in `jest.spyOn(mail, "send")`. That does not run it.
func (x *extractor) spy(callee, list node, args []expr) {
	function, name := callee.Field("property").Or(callee).Text(), list.Child(1)
	if x.InTest() && x.family.spies[function] && name.Is("string") && len(args) > 1 && !list.Child(0).Is("string", "regex") {
		x.Use(facts.UseType, x.Member(args[0], lang.Unquote(name), facts.WantAny), lang.Span(name))
	}
}
