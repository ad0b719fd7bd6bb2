package ruby

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// The methods of Ruby's own objects and collections through which values flow.
var (
	givesReceiver = lang.Words("dup clone freeze tap itself presence")
	givesElement  = lang.Words("first last pop shift find detect sample min_by max_by fetch")
	keepsElements = lang.Words("each select filter reject sort sort_by reverse uniq compact to_a take drop values")
	visits        = lang.Words(`each each_with_index each_with_object each_value reverse_each map flat_map filter_map collect select
		filter reject find detect any? all? none? count sum sort_by min_by max_by group_by partition`)
	// rebinds run their block with another self.
	rebinds = lang.Words("instance_eval instance_exec class_eval class_exec module_eval")
	// constructs are Kernel's methods that make an instance of the class that they are given.
	constructs = lang.Words("raise fail")
)

// call reads a call, which for a bare name is the name itself.
func (x *extractor) call(n, at node) expr {
	name, receiver, list := at.Text(), n.Field("receiver"), n.Field("arguments")
	if !at.OK() { // f.()
		name, at = "call", list
	}
	x.noteDynamic(n, name)
	switch inBody := x.class != 0 && x.Current() == x.class; {
	case !receiver.OK() && x.require(n, name), x.InTest() && x.testBlock(n, at):
		return facts.Unknown
	case makesClass(n):
		return x.madeClass(n, node{}, n)
	case receiver.OK():
	case inBody && x.macro(n, name):
		return facts.Unknown
	case inBody:
		x.namedMethods(list)
	case name == "described_class" && x.described != facts.Unknown:
		return x.described
	case name == "subject" && x.described != facts.Unknown && !x.helpers.has(name):
		return x.Called(x.described, lang.Span(at), x.Spread(facts.Unknown))
	}
	of := x.self
	if receiver.OK() {
		of = x.operand(receiver, facts.UseReceiver)
	}
	args := x.arguments(list, of)
	value := x.send(n, of, name, at, args)
	block := facts.DeclID(x.Count())
	yielded := x.block(n, of, name)
	if n.Field("block").OK() && int(block) < x.Count() && x.Decl(block).Kind == facts.Closure && x.Decl(block).Context == facts.Unknown {
		x.Decl(block).Context = value // so that a pack can tell whose block it is
	}
	switch {
	case !receiver.OK() && constructs[name]:
		if list.Child(0).Is("constant", "scope_resolution") {
			x.Use(facts.UseImplicit, x.Call(args[0], x.Spread(facts.Unknown)), lang.Span(list.Child(0)))
		}
		return facts.Nothing
	case name == "class":
		return x.TypeOf(of)
	case name == "map" || name == "collect":
		return x.First(value, x.Builtin("array", yielded))
	case givesReceiver[name]:
		return x.First(value, of)
	case givesElement[name]:
		return x.First(value, x.Element(of))
	case keepsElements[name]:
		return x.First(value, x.Builtin("array", x.Element(of)))
	}
	return value
}

// send records the call of a method, and returns its result.
func (x *extractor) send(n node, of expr, name string, at node, args []expr) expr {
	first := n.Field("arguments").Child(0)
	switch name {
	case "super":
		super := x.SuperOf(x.class)
		if x.singleton {
			super = x.TypeOf(super)
		}
		if !n.Field("arguments").OK() {
			args = []expr{x.Spread(facts.Unknown)}
		}
		return x.Called(x.Member(super, x.method, facts.WantAny), lang.Span(at), args...)
	case "new":
		x.Implied(of, name, lang.Span(at), args...)
		return x.Called(of, lang.Span(at), args...)
	case "send", "public_send", "__send__", "try", "method", "instance_method":
		switch named := literalName(first); {
		case named != "" && (name == "method" || name == "instance_method"):
			x.Note(x.Use(facts.UseValue, x.Member(of, named, facts.WantMethod), lang.Span(first)), facts.Forced)
		case named != "":
			return x.Note(x.Called(x.Member(of, named, facts.WantMethod), lang.Span(first), args[1:]...), facts.Forced)
		case first.Child(0).Is("string_content"):
			x.Use(facts.UseByName, x.Member(of, first.Child(0).Text(), facts.WantAny), lang.Span(first))
		default:
			x.reflects = true
			if receiver := n.Field("receiver"); !receiver.OK() || receiver.Is("self") {
				x.reflectsOnSelf = true
			}
		}
	}
	if n.Field("receiver").OK() {
		return x.Called(x.Member(of, name, facts.WantMethod), lang.Span(at), args...)
	}
	return x.Called(x.bare(name, at), lang.Span(at), args...)
}

// bare is the method that a name with no receiver means: a suite's, the object's own, or one defined at the top of a file.
func (x *extractor) bare(name string, at node) expr {
	if x.helpers != nil && !x.inTestBody() {
		x.shared[name] = true
	}
	if x.helpers.has(name) {
		return x.Ident(at, facts.WantMethod)
	}
	places := []expr{x.self, x.Ref(0)}
	if x.InTest() {
		places = append(places, x.Space(supportSpace))
	}
	anywhere := x.Member(x.All(places...), name, facts.WantMethod)
	if x.class == 0 || x.helpers != nil || x.InTest() { // a runner may have mixed in any module
		return anywhere
	}
	return x.First(anywhere, x.Member(x.self, name, facts.WantMethod))
}

func (x *extractor) arguments(list node, of expr) []expr {
	var args []expr
	for arg := range list.Children() {
		switch name := literalName(arg.Child(0)); {
		case arg.Is("block_argument") && name != "":
			x.Called(x.Member(x.Element(of), name, facts.WantMethod), lang.Span(arg.Child(0)), x.Spread(facts.Unknown))
		case arg.Is("block_argument", "heredoc_body"):
			x.Visit(arg)
		case arg.Is("pair"): // pairs may be keywords, or one hash
			_, entry := x.pair(arg)
			args = append(args, x.Spread(x.Items(facts.Unknown, entry)))
		case arg.Is("splat_argument", "hash_splat_argument", "forward_argument"):
			args = append(args, x.Spread(x.Visit(arg)))
		default:
			args = append(args, x.Visit(arg))
		}
	}
	if args == nil && list.Child(0).OK() && !list.Child(0).Is("block_argument") {
		return []expr{facts.Unknown}
	}
	return args
}

// block reads the block of a call, and returns its value.
func (x *extractor) block(call node, of expr, name string) expr {
	block, given := call.Field("block"), facts.Unknown
	switch {
	case !block.OK():
		return facts.Unknown
	case name == "tap" || name == "then":
		given = of
	case visits[name] && (!block.Field("parameters").Child(1).OK() || name == "each_with_index" || name == "each_with_object"):
		given = x.Element(of)
	case rebinds[name]:
		outer := x.place
		defer func() { x.place = outer }()
		x.self = of
	}
	return x.closure(block, block.Field("parameters"), block.Field("body"), given)
}

// closure reads a block or lambda whose first parameter is given.
func (x *extractor) closure(n, params, body node, given expr) expr {
	outer := x.place
	defer func() { x.place = outer }()
	if x.class != 0 && x.Current() == x.class { // whoever takes it may run it on an instance
		x.self = x.All(x.self, x.SelfOf(x.class))
	}
	if x.method != "" && !n.Is("lambda") { // a return in it is the method's
		x.Block()
		x.Branch(n.End())
	} else {
		x.Enter(x.Define(facts.Closure, node{}, n, facts.Private))
	}
	defer x.Leave()
	x.locals = within(nil)
	if !params.OK() {
		x.assignLocal("_1", given, 0)
	}
	for p := range params.Children() {
		x.Visit(p.Field("value"))
		x.assignTo(p.Field("name").Or(p), given, 0)
		given = facts.Unknown
	}
	x.locals.outer = outer.locals
	return x.Visit(body)
}
