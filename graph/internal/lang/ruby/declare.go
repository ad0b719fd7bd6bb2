package ruby

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var (
	// callbacks are the methods that Ruby and its standard library call on any object.
	callbacks = lang.Words(`to_s to_str to_a to_ary to_h to_hash to_proc to_i to_int to_json to_path inspect [] []= << + - * / hash
		eql? == === <=> each coerce call method_missing respond_to_missing? initialize_copy initialize_dup marshal_dump marshal_load
		included extended inherited prepended const_missing method_added`)
	hooks       = lang.Words("setup teardown before_setup after_setup before_teardown after_teardown")
	coreClasses = lang.Words(`Object BasicObject Kernel Module Class String Symbol Integer Float Numeric Array Hash Range Set Regexp Proc
		NilClass TrueClass FalseClass Enumerable Comparable Time Date DateTime IO File Dir Exception StandardError Struct`)
	// memberMacros give a class or module members of its own.
	memberMacros = lang.Words("include extend prepend attr_reader attr_writer attr_accessor define_method mattr_accessor")
)

// qualified returns the dotted name of the module that a definition's name declares.
func (x *extractor) qualified(name node) string {
	written := strings.ReplaceAll(name.Text(), "::", ".")
	if full, rooted := strings.CutPrefix(written, "."); rooted || x.space == "" {
		return full
	}
	around := strings.Split(x.space, ".")
	if first, _, compact := strings.Cut(written, "."); compact && slices.Contains(around, first) {
		around = around[:slices.Index(around, first)]
	}
	return strings.Join(append(around, written), ".")
}

// onlyNamespace reports whether a module's body holds other modules or suites, and no methods.
func onlyNamespace(body node) bool {
	nests := false
	for n := range body.Children() {
		name := n.Field("method").Text()
		if n.Is("method", "singleton_method", "singleton_class") || memberMacros[name] || n.Field("arguments").Has("method") {
			return false
		}
		nests = nests || n.Is("class", "module") || suiteWords[name] || name == "autoload"
	}
	return nests
}

// module reads a class or module, whether a keyword defines it or a call such as Struct.new.
func (x *extractor) module(whole, name, super, body node, members func()) expr {
	space := x.qualified(name)
	parent := x.Current()
	if name.Is("scope_resolution") {
		name = name.Field("name")
		parent = x.DeclareIn(parent, facts.Namespace, "", 0, lang.Point(whole), lang.Span(whole))
		x.Publish(parent, space[:max(0, strings.LastIndexByte(space, '.'))])
	}
	kind := facts.Class
	if whole.Is("module") && onlyNamespace(body) {
		kind = facts.Namespace
	}
	base := facts.Unknown
	if super.OK() {
		base = x.supertype(super)
	}
	if x.Decl(parent).Inner == "" { // a block is no scope for constants
		parent = x.DeclareIn(parent, facts.Namespace, "", 0, lang.Point(whole), lang.Span(whole))
		x.Publish(parent, x.space)
	}
	flags := lang.If(whole.Is("module"), facts.Mixin) | lang.If(coreClasses[space], facts.Reopens)
	id := x.DeclareIn(parent, kind, name.Text(), flags, lang.Span(name), lang.Span(whole))
	x.Publish(id, space)
	defer x.open(id, nil)()
	x.place = place{space: space, locals: x.locals}
	if kind == facts.Class {
		x.class, x.self = id, x.TypeOf(x.SelfOf(id))
	}
	if super.OK() {
		x.inherit(base, super)
	}
	members()
	x.Children(body)
	return x.Ref(id)
}

func (x *extractor) supertype(n node) expr {
	if n.Is("constant", "scope_resolution") {
		return x.Instance(x.constant(n, facts.NoUse, facts.WantType))
	}
	return x.Instance(x.Visit(n))
}

// inherit adds a supertype, which is searched before those that came earlier.
func (x *extractor) inherit(super expr, at node) {
	d := x.Decl(x.class)
	d.Supers = slices.Insert(d.Supers, 0, super)
	x.UseBy(x.class, facts.UseInherit, super, lang.Span(at.Field("name").Or(at)))
}

// makesClass reports whether a call is one of those that give a new class.
func makesClass(call node) bool {
	made := call.Field("receiver").Text() + "." + call.Field("method").Text()
	return made == "Class.new" || made == "Struct.new" || made == "Data.define" || made == "Module.new"
}

// madeClass reads such a call. Its class is a constant's if name is present.
func (x *extractor) madeClass(whole, name, call node) expr {
	var super node
	args, body := call.Field("arguments"), call.Field("block").Field("body")
	if call.Field("receiver").Text() == "Class" {
		super = args.Child(0)
	}
	members := func() { x.attributes(args, true, true) }
	if name.OK() {
		return x.module(whole, name, super, body, members)
	}
	base := x.supertype(super)
	id := x.Define(facts.Class, node{}, call, facts.Private)
	x.Use(facts.UseRuns, x.Ref(id), lang.Point(call))
	defer x.open(id, x.locals)()
	x.class, x.self, x.singleton, x.method, x.access = id, x.TypeOf(x.SelfOf(id)), false, "", 0
	if super.OK() {
		x.inherit(base, super)
	}
	members()
	x.Children(body)
	return x.Ref(id)
}

func (x *extractor) singletonClass(of, body node) {
	outer := x.place
	defer func() { x.place = outer }()
	x.singleton, x.access = true, 0
	if of.OK() && !of.Is("self") {
		id := x.Anonymous(body)
		x.Visit(of)
		x.Decl(id).Supers = []expr{facts.Unknown} // the object is someone else's, who may call any of them
		x.Enter(id)
		defer x.Leave()
		x.class, x.singleton = id, false
	}
	x.Children(body)
}

// definition reads `def`.
func (x *extractor) definition(n node) {
	name, object := n.Field("name"), n.Field("object")
	static := x.singleton || object.OK()
	if object.OK() && !object.Is("self") && (x.class == 0 || object.Text() != x.Decl(x.class).Name) { // one object's own method
		x.Visit(object)
		id := x.Anonymous(n)
		defer x.open(id, nil)()
		x.class, x.helpers, static = id, nil, false
	}
	defer x.function(name.Text(), name, n, static, nil)()
	x.reflects, x.reflectsOnSelf = false, false
	x.body(n.Field("parameters"), n.Field("body"), name.End())
	if x.reflects {
		x.guessSent(n)
	}
}

// function declares and enters a method, or outside classes a function. It returns what leaves it.
func (x *extractor) function(name string, at, whole node, static bool, locals *names) (leave func()) {
	kind, flags := facts.Function, lang.If(static && x.class != 0, facts.Static)|lang.If(callbacks[name], facts.Callback)
	switch {
	case name == "initialize":
		flags |= facts.Constructor
	case x.InTest() && !static && strings.HasPrefix(name, "test_") && x.class != 0:
		kind = facts.Test
	case x.InTest() && hooks[name]:
		flags |= facts.Setup
	}
	var id facts.DeclID
	if x.class != 0 && x.helpers == nil {
		flags |= lang.If(static == x.singleton && x.Current() == x.class && name != "initialize", x.access)
		id = x.DeclareIn(x.class, kind, name, flags, lang.Span(at), lang.Span(whole))
	} else {
		id = x.Declare(kind, name, flags, lang.Span(at), lang.Span(whole))
	}
	if x.isTestSupport(id) {
		x.Decl(x.DeclareIn(x.support(), facts.Alias, name, 0, lang.Point(at), lang.Point(at))).Type = x.Ref(id)
	}
	leave = x.open(id, locals)
	x.method, x.singleton = name, static
	if x.class != 0 && x.helpers == nil {
		x.self = x.SelfOf(x.class)
		if static {
			x.self = x.TypeOf(x.self)
		}
	}
	return leave
}

func (x *extractor) body(params, body node, start int32) {
	for p := range params.Children() {
		x.parameter(p)
	}
	x.Body(max(start, params.End()))
	if body.OK() {
		x.Return(x.Visit(body))
	}
}

func (x *extractor) parameter(n node) {
	name := n.Field("name").Or(n)
	p := facts.Param{Name: name.Text(), Flags: lang.If(n.Field("value").OK(), facts.Optional)}
	held := x.Visit(n.Field("value"))
	switch n.Type() {
	case "block_parameter":
		x.assignTo(name, facts.Unknown, 0)
		return
	case "destructured_parameter":
		x.assignTo(n, x.Param(facts.Param{}), 0)
		return
	case "forward_parameter":
		x.anyArguments()
		return
	case "splat_parameter":
		p.Flags, held = facts.Variadic, x.Builtin("Array", facts.Unknown)
	case "hash_splat_parameter", "hash_splat_nil":
		p.Flags, held = facts.Keywords, x.Builtin("Hash", facts.Unknown)
	case "keyword_parameter":
		p.Flags |= facts.KeywordOnly
	}
	value := x.Param(p)
	if p.Flags&(facts.Variadic|facts.Keywords) != 0 {
		x.Bind(p.Name, 0, held)
	} else if n.Field("value").OK() {
		x.Bind(p.Name, 0, x.Union(value, held))
	}
	x.locals.own[p.Name] = true
}

func (x *extractor) anyArguments() {
	x.Param(facts.Param{Flags: facts.Variadic})
	x.Param(facts.Param{Flags: facts.Keywords})
}

// literalName returns what a symbol or a plain string spells, or "".
func literalName(n node) string {
	switch {
	case n.Is("simple_symbol"):
		return strings.TrimPrefix(n.Text(), ":")
	case n.Is("string", "delimited_symbol") && !n.Has("interpolation"):
		return n.Child(0).Text()
	}
	return ""
}

func (x *extractor) attributes(args node, reads, writes bool) {
	for arg := range args.Children() {
		name := literalName(arg)
		if name != "" && reads {
			leave := x.function(name, arg, arg, x.singleton, nil)
			x.Return(x.Member(x.self, "@"+name, facts.WantField))
			leave()
		}
		if name != "" && writes {
			leave := x.function(name+"=", arg, arg, x.singleton, nil)
			x.Merge(x.class, facts.Field, "@"+name, facts.Inferred, lang.Span(arg), lang.Span(arg), facts.Unknown)
			x.anyArguments()
			leave()
		}
	}
}

// forward declares a method that passes its arguments on: to another of its own, or to one of what `to` names.
func (x *extractor) forward(name string, at node, to, original string) {
	defer x.function(name, at, at, x.singleton, nil)()
	x.anyArguments()
	target := x.self
	if strings.HasPrefix(to, "@") {
		target = x.Member(target, to, facts.WantField)
	} else if to != "" {
		target = x.Called(x.Member(target, to, facts.WantMethod), lang.Point(at))
	}
	x.Return(x.Called(x.Member(target, original, facts.WantMethod), lang.Point(at), x.Spread(facts.Unknown)))
}

// macro reads a call in a class's body that declares something, and reports whether it is one.
func (x *extractor) macro(n node, name string) bool {
	args, block := n.Field("arguments"), n.Field("block")
	first := args.Child(0)
	switch name {
	case "include", "prepend", "extend":
		for _, arg := range slices.Backward(slices.Collect(args.Children())) {
			if !arg.Is("self") {
				x.inherit(x.supertype(arg), arg)
			}
		}
	case "attr", "attr_reader", "attr_writer", "attr_accessor":
		x.attributes(args, name != "attr_writer", name == "attr_writer" || name == "attr_accessor")
	case "alias_method":
		if literalName(first) == "" || literalName(first.Next()) == "" {
			return false
		}
		x.forward(literalName(first), first, "", literalName(first.Next()))
	case "def_delegators", "delegate":
		to, from := literalName(first), first.Next()
		if name == "delegate" {
			to, from = "", first
			for option := range args.Children() {
				if option.Field("key").Text() == "prefix" {
					return false
				} else if option.Field("key").Text() == "to" {
					to = literalName(option.Field("value"))
				}
			}
		}
		for ; to != "" && literalName(from) != ""; from = from.Next() {
			x.forward(literalName(from), from, to, literalName(from))
		}
		return to != ""
	case "define_method", "define_singleton_method":
		if literalName(first) == "" || !block.OK() {
			return false
		}
		defer x.function(literalName(first), first, n, x.singleton || name != "define_method", x.locals)()
		x.body(block.Field("parameters"), block.Field("body"), first.End())
	case "class_methods":
		x.singletonClass(node{}, block.Field("body"))
	case "private", "public", "protected", "module_function":
		x.visibility(name, args)
	case "private_class_method", "private_constant":
		x.Children(args)
	default:
		return false
	}
	return true
}

// namedMethods records the methods that a call in a class's body names, as `before_save :check, if: :new?` does.
func (x *extractor) namedMethods(args node) {
	for arg := range args.Children() {
		if key := arg.Field("key").Text(); key == "if" || key == "unless" || key == "with" {
			arg = arg.Field("value")
		}
		if arg.Is("array") {
			x.namedMethods(arg)
		}
		if arg.Is("simple_symbol") {
			x.Note(x.Use(facts.UseValue, x.Member(x.SelfOf(x.class), literalName(arg), facts.WantMethod), lang.Span(arg)), facts.Forced|facts.Quoted)
		}
	}
}

func (x *extractor) constantAssignment(n, name, value node) expr {
	if makesClass(value) {
		return x.madeClass(n, name, value)
	}
	parent := x.Current()
	if name.Is("scope_resolution") || x.Decl(parent).Inner == "" {
		space := x.qualified(name)
		parent = x.DeclareIn(parent, facts.Namespace, "", 0, lang.Point(n), lang.Span(n))
		x.Publish(parent, space[:max(0, strings.LastIndexByte(space, '.'))])
		name = name.Field("name").Or(name)
	}
	declare := func(held expr) facts.DeclID {
		return x.Merge(parent, facts.Variable, name.Text(), 0, lang.Span(name), lang.Span(n), held)
	}
	defer x.open(declare(facts.Nothing), x.locals)()
	return x.Ref(declare(x.Visit(value)))
}
