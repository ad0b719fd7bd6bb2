package kotlin

import (
	"cmp"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
)

// blockWords open a test or a group of tests in the styles of Kotest and Spek.
var blockWords = lang.Words(`test it should describe context feature scenario expect given when then and Given When Then And Context
	xtest xit xshould xdescribe xcontext -`)

// blockOf splits `test("title") { }`, `"title" { }` and `"title" should { }`, each perhaps with `.config(...)`.
func blockOf(n node) (title, body node) {
	if n.Is("infix_expression", "additive_expression") {
		if blockWords[jvm.Unescaped(n.Child(0).NextToken().Text())] && n.Last().Is("lambda_literal") {
			return n.Child(0), n.Last()
		}
		return node{}, node{}
	}
	body = n.Last().Find("annotated_lambda").Last()
	for head := n; body.OK() && head.OK(); head = head.Child(0) {
		switch {
		case head.Is("string_literal"):
			return head, body
		case head.Is("call_expression") && blockWords[name(head.Child(0))]:
			return head.Last().Find("value_arguments").Child(0).Last(), body
		case head.Is("call_expression"), head.Is("navigation_expression") && head.Last().Last().Text() == "config":
		default:
			return node{}, node{}
		}
	}
	return node{}, node{}
}

func holdsBlock(n node) bool {
	for c := range n.Children() {
		if title, _ := blockOf(c); title.OK() || holdsBlock(c) {
			return true
		}
	}
	return false
}

// inSpec reports whether n stands in a class such as `class CartTest : FunSpec({ ... })`, or in a factory such as `funSpec { }`.
func inSpec(n node) bool {
	for ; n.OK(); n = n.Parent() {
		super, _, _ := strings.Cut(n.Find("delegation_specifier").Text(), "(")
		isFactory := n.Is("call_expression") && strings.HasSuffix(n.Child(0).Text(), "Spec")
		if isFactory || strings.HasSuffix(super, "Spec") || strings.HasSuffix(super, "Test") || super == "Spek" {
			return true
		}
	}
	return false
}

// testBlock reads a block that defines a test or a group of them, and reports whether n is one.
func (x *extractor) testBlock(n node) bool {
	if !x.InTest() {
		return false
	}
	title, body := blockOf(n)
	if !title.OK() || !inSpec(n) || x.InTestBody() {
		return false
	}
	kind, text := facts.Test, ""
	if holdsBlock(body) {
		kind = facts.Suite
	}
	if title.Is("string_literal") {
		text = lang.Unquote(title)
	}
	x.Enter(x.Declare(kind, cmp.Or(text, "(test)"), facts.Private|facts.TypeOnly, lang.Span(title), lang.Span(n)))
	defer x.Leave()
	x.Body(body.Start())
	x.Visit(title)
	x.lambda(body, node{}, "")
	return true
}
