package ruby

import (
	"cmp"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

const (
	untitled    = "(test)"
	sharedTitle = "behaves like " // starts the name of the test that stands for a group of shared examples
)

var (
	suiteWords  = lang.Words("describe context feature fdescribe xdescribe fcontext xcontext")
	testWords   = lang.Words("it its specify example scenario test should fit xit")
	helperWords = lang.Words("let let! subject subject! given")
	shareWords  = lang.Words("shared_examples shared_examples_for shared_context")
	reuseWords  = lang.Words("it_behaves_like it_should_behave_like include_examples")
)

// testBlock reads a call of a test framework that defines something, and reports whether it is one.
func (x *extractor) testBlock(n, at node) bool {
	word, args, block := at.Text(), n.Field("arguments"), n.Field("block")
	title, receiver := args.Child(0), n.Field("receiver")
	name := cmp.Or(literalName(title), lang.Unquote(title))
	switch {
	case receiver.OK() && receiver.Text() != "RSpec" && receiver.Text() != "::RSpec":
		return false
	case word == "include" && x.helpers != nil && x.Decl(x.Current()).Kind == facts.Suite:
		x.self = x.All(append(lang.Each(args, x.instanceOf), x.self)...)
	case word == "include_context" || reuseWords[word]:
		if reuseWords[word] && !x.inTestBody() {
			defer x.open(x.Declare(facts.Test, sharedTitle+name, facts.Private, lang.Span(at), lang.Span(n)), x.locals)()
			x.Body(n.Start())
		}
		x.Called(x.Name(name, n.Start(), facts.WantMethod), lang.Span(title), x.Spread(facts.Unknown))
		x.block(n, facts.Unknown, word)
	case !block.OK():
		return false
	case helperWords[word] && x.helpers != nil:
		x.helper(n, cmp.Or(name, "subject"), title.Or(at), word != "let" && word != "given")
	case x.inTestBody():
		return false
	case word == "define_method" && strings.HasPrefix(strings.TrimLeft(title.Text(), `:"'`), "test_"):
		x.example(n, x.Declare(facts.Test, cmp.Or(literalName(title), untitled), facts.Private, lang.Span(at), lang.Span(n)))
	case shareWords[word]:
		x.suite(n, x.Declare(facts.Function, name, 0, lang.Span(title), lang.Span(n)))
	case suiteWords[word]:
		x.suite(n, x.Declare(facts.Suite, cmp.Or(name, untitled), 0, lang.Span(at), lang.Span(n)))
	case testWords[word]:
		if !title.Is("string") || name == "" {
			name = untitled
		}
		x.example(n, x.Declare(facts.Test, name, facts.Private, lang.Span(at), lang.Span(n)))
	case hooks[word] && x.class != 0 && x.helpers == nil:
		x.example(n, x.Declare(facts.Function, word, facts.Setup, lang.Span(at), lang.Span(n)))
	default:
		return false
	}
	return true
}

// inTestBody reports whether a test, or a group of shared examples, is open. What it defines is a part of it.
func (x *extractor) inTestBody() bool {
	for id := x.Current(); id != 0; id = x.Decl(id).Parent {
		if d := x.Decl(id); d.Kind == facts.Test || d.Kind == facts.Function && d.Has(facts.Fixture) {
			return true
		}
	}
	return false
}

func (x *extractor) suite(n node, id facts.DeclID) {
	defer x.open(id, x.locals)()
	block := n.Field("block")
	if d := x.Decl(id); d.Kind == facts.Function {
		d.Flags |= facts.Fixture
		x.Body(block.Start())
		x.anyArguments()
	}
	if x.class != 0 && x.helpers == nil {
		x.self = x.SelfOf(x.class)
	}
	if subject := n.Field("arguments").Child(0); subject.Is("constant", "scope_resolution") {
		x.described = x.constant(subject, facts.UseType, facts.WantField)
	}
	x.helpers = within(x.helpers)
	for c := range block.Field("body").Children() {
		switch word := c.Field("method").Text(); {
		case c.Is("method"):
			x.helpers.own[c.Field("name").Text()] = true
		case helperWords[word]:
			x.helpers.own[literalName(c.Field("arguments").Child(0))] = true
			x.helpers.own["subject"] = x.helpers.own["subject"] || word == "subject" || word == "subject!"
		}
	}
	for p := range block.Field("parameters").Children() {
		x.assignTo(p, facts.Unknown, 0)
	}
	x.Children(block.Field("body"))
}

func (x *extractor) example(n node, id facts.DeclID) {
	defer x.open(id, x.locals)()
	x.Body(n.Start())
	if x.class != 0 && x.helpers == nil {
		x.self = x.SelfOf(x.class)
	}
	x.Children(n.Field("arguments"))
	x.block(n, facts.Unknown, "")
}

// helper reads let and subject. One that is eager, or that an outer hook or helper asks for, runs with its whole suite.
func (x *extractor) helper(n node, name string, at node, eager bool) {
	id := x.Declare(facts.Function, name, lang.If(eager || x.shared[name], facts.Setup), lang.Span(at), lang.Span(n))
	if word := n.Field("method").Text(); name != "subject" && (word == "subject" || word == "subject!") {
		x.Alias("subject", facts.Private, lang.Point(n), x.Ref(id))
	}
	defer x.open(id, x.locals)()
	x.body(node{}, n.Field("block").Field("body"), at.End())
}

// supportSpace holds the methods that a runner may give to any test, though no class of the test's says so.
const supportSpace = "test support"

// testBases are the classes of the test frameworks that projects open to add their helpers.
var testBases = lang.Words("Test TestCase IntegrationTest SystemTestCase Spec")

// isTestSupport reports whether a method is one of those: a test module's, as `config.include Helpers` and
// `module Minitest::Assertions` have, or one that is added to a framework's class.
func (x *extractor) isTestSupport(method facts.DeclID) bool {
	d := x.Decl(method)
	owner := x.Decl(d.Parent)
	return d.Kind == facts.Method && d.Has(facts.InTest) && !d.Has(facts.Static|facts.Setup|facts.Constructor|facts.Callback) &&
		(owner.Has(facts.Mixin) || testBases[owner.Name] && owner.Supers == nil)
}

// support returns the file's part of the supportSpace.
func (x *extractor) support() facts.DeclID {
	if x.supporting == 0 {
		x.supporting = x.DeclareIn(0, facts.Namespace, "", 0, facts.Span{}, facts.Span{})
		x.Decl(x.supporting).Inner = facts.SpaceName(supportSpace)
	}
	return x.supporting
}
