package typescript

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// declaration reads one. whole includes the words around it, such as export.
func (x *extractor) declaration(n, whole node) {
	name := n.Field("name")
	switch n.Type() {
	case "lexical_declaration", "variable_declaration":
		for declarator := range n.Children() {
			if n.Child(1).OK() {
				whole = declarator
			}
			x.variable(declarator, whole, n.Is("variable_declaration"))
		}
	case "function_declaration", "generator_function_declaration", "function_signature":
		x.function(n, x.owner(x.Define(facts.Function, name, whole, 0)))
	case "class_declaration", "abstract_class_declaration":
		x.classBody(n, x.owner(x.Define(facts.Class, name, whole, 0)), whole)
	case "interface_declaration":
		x.interfaceBody(n, x.Define(facts.Class, name, whole, facts.Interface|facts.TypeOnly))
	case "type_alias_declaration":
		x.typeAlias(n, x.Define(facts.Class, name, whole, facts.TypeOnly))
	case "enum_declaration":
		x.Enter(x.Define(facts.Class, name, whole, 0))
		for member := range n.Field("body").Children() {
			x.Optional(member.Field("value"))
			x.Decl(x.Define(facts.Field, member.Field("name").Or(member), member, facts.Case)).Type = x.Builtin("number")
		}
		x.Leave()
	case "internal_module", "module":
		x.namespace(n, whole)
	case "ambient_declaration":
		if !n.Has("global") {
			x.declaration(n.Child(0), whole)
			return
		}
		id := x.Define(facts.Namespace, node{}, whole, 0)
		x.Publish(id, "")
		x.Enter(id)
		x.Children(n.Child(0))
		x.Leave()
	default:
		x.Visit(n)
	}
}

// owner notes a top-level declaration that later assignments may add members to.
func (x *extractor) owner(id facts.DeclID) facts.DeclID {
	if d := x.Decl(id); d.Parent == 0 {
		x.owners[d.Name] = id
	}
	return id
}

func (x *extractor) namespace(n, whole node) {
	names := strings.Split(n.Field("name").Text(), ".")
	if n.Field("name").Is("string") { // it describes another module
		names, x.augments = []string{""}, true
		defer func() { x.augments = false }()
	}
	for _, name := range names {
		x.Enter(x.Declare(facts.Namespace, name, facts.TypeOnly, lang.Span(n.Field("name")), lang.Span(whole)))
		defer x.Leave()
	}
	x.Children(n.Field("body"))
}

func unwrap(n node) node {
	for n.Is("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression") {
		n = n.Child(0)
	}
	return n
}

func isFunction(n node) bool {
	return unwrap(n).Is("arrow_function", "function_expression", "function", "generator_function")
}

// computing are the functions that take a function literal and give back something else.
var computing = lang.Words(`map flatMap filter reduce reduceRight find findIndex findLast some every forEach sort toSorted from then
	catch finally replace replaceAll setTimeout setInterval on listen subscribe computed watch createServer refine transform`)

// wrapsFunction reports whether a value is a call that wraps a function literal, as `retry(logged(async () => {}))` is.
func wrapsFunction(value node) bool {
	call := unwrap(value)
	callee, args := call.Field("function"), call.Field("arguments")
	if !call.Is("call_expression") || computing[callee.Field("property").Or(callee).Text()] {
		return false
	}
	return slices.ContainsFunc([]node{args.Child(0), args.Last()}, func(arg node) bool { return isFunction(arg) || wrapsFunction(arg) })
}

func (x *extractor) variable(n, whole node, hoisted bool) {
	name, value, annotation := n.Field("name"), n.Field("value"), n.Field("type")
	if !n.Is("variable_declarator") {
		x.Visit(n)
		return
	}
	switch bare := unwrap(value); {
	case x.requireInto(name, bare, whole):
	case name.Is("identifier") && isFunction(bare):
		id := x.owner(x.Define(facts.Function, name, whole, 0))
		x.Enter(id)
		expected := x.expectedOf(annotation, value)
		x.Leave()
		x.Expect(x.function(bare, id), expected)
	case name.Is("identifier") && bare.Is("class"):
		x.classBody(bare, x.owner(x.Define(facts.Class, name, whole, 0)), bare)
	case !x.Local():
		x.moduleVariable(n, whole)
	default:
		held := x.initial(name, value, annotation)
		x.pattern(name, held, func(name node, value expr) {
			if hoisted {
				x.BindOuter(name.Text(), n.End(), value)
			} else {
				x.binder(n.End(), annotation.OK() && !isLoose(annotation))(name, value)
			}
		})
	}
}

// expectedOf returns the type that a declaration states for its value, before it or with `as` or `satisfies` after it.
func (x *extractor) expectedOf(annotation, value node) expr {
	for ; !annotation.OK() && value != unwrap(value); value = value.Child(0) {
		annotation = value.Child(1)
	}
	return x.typ(annotation)
}

func isLoose(annotation node) bool {
	return annotation.Child(0).Text() == "any" || annotation.Child(0).Text() == "unknown"
}

// initial returns what a variable holds at first.
func (x *extractor) initial(name, value, annotation node) expr {
	var held expr
	if cast := value.Is("as_expression") && value.Child(1).OK(); unwrap(value).Is("object") && name.Is("identifier") && !cast {
		if !annotation.OK() && value.Is("satisfies_expression") {
			defer func() { x.Expect(held, x.typ(value.Child(1))) }()
		}
		held = x.object(unwrap(value), lang.If(x.Local(), facts.Hidden), name.Text())
	} else {
		held = x.Optional(value)
	}
	if !annotation.OK() || isLoose(annotation) {
		return held
	}
	declared := x.typ(annotation)
	x.Expect(held, declared)
	return x.Holding(declared, held)
}

func (x *extractor) moduleVariable(n, whole node) {
	name, parent := n.Field("name"), x.Current()
	flags := lang.If(n.Field("type").OK() && !isLoose(n.Field("type")), facts.Typed)
	declare := func(name node, flags facts.Flags, value expr) facts.DeclID {
		return x.Merge(parent, facts.Variable, name.Text(), flags, lang.Span(name), lang.Span(whole), value)
	}
	first := name
	for first.OK() && !first.Is("identifier", "shorthand_property_identifier_pattern") {
		first = first.Field("value").Or(first.Child(0))
	}
	if first.OK() {
		x.Enter(declare(first, lang.If(first == name && wrapsFunction(n.Field("value")), facts.Wraps), facts.Nothing))
		defer x.Leave()
	}
	if first == name {
		x.Spell(x.Current(), spelled(n.Field("type")))
	}
	next := facts.DeclID(x.Count())
	held := x.initial(name, n.Field("value"), n.Field("type"))
	if int(next) < x.Count() && x.Decl(next).Kind == facts.Object && parent == 0 && name == first {
		x.owners[name.Text()] = next
	}
	x.pattern(name, held, func(name node, value expr) {
		if id := declare(name, flags, value); name != first && id != x.Current() { // what the value uses, it uses through the first
			x.UseBy(id, facts.UseReceiver, x.Ref(x.Current()), lang.Span(name))
		}
	})
}

// function fills in a function that has been declared, and returns it.
func (x *extractor) function(n node, id facts.DeclID) expr {
	if n.Is("arrow_function") {
		return x.signature(n, id)
	}
	return x.method(n, id, 0)
}

// method is function for one whose `this` is an instance of class, or with 0 is not known.
func (x *extractor) method(n node, id, class facts.DeclID) expr {
	this, outer := x.this, x.class
	defer func() { x.this, x.class = this, outer }()
	if !n.Is("arrow_function") || class != 0 && x.Decl(class).Kind == facts.Class {
		x.this, x.class = x.SelfOf(class), class
		if x.Decl(id).Has(facts.Static) {
			x.this = x.TypeOf(x.this)
		}
	}
	return x.signature(n, id)
}

func (x *extractor) signature(n node, id facts.DeclID) expr {
	x.Enter(id)
	defer x.Leave()
	if own := n.Field("name"); n.Is("function_expression", "function", "generator_function") && own.OK() {
		x.Bind(own.Text(), 0, x.Ref(id))
	}
	x.Decl(id).Flags |= lang.If(n.Has("async") && !n.Has("*"), facts.Async)
	x.typeParams(n.Field("type_parameters"))
	if only := n.Field("parameter"); only.OK() {
		x.parameter(only)
	}
	for p := range n.Field("parameters").Children() {
		x.parameter(p)
	}
	if result := n.Field("return_type").Or(n.Field("type")); result.OK() {
		x.Returns(x.typ(result))
		x.Spell(id, spelled(result))
	}
	switch body := n.Field("body"); {
	case !body.OK():
		x.NoBody()
	case body.Is("statement_block"):
		x.Body(body.Start())
		x.Children(body)
	default:
		x.Body(body.Start())
		x.Return(x.Visit(body))
	}
	return x.Ref(id)
}

func (x *extractor) parameter(n node) {
	pattern, fallback := n.Field("pattern").Or(n.Field("left")).Or(n), n.Field("value").Or(n.Field("right"))
	x.decorators(n, facts.UseCall)
	p := facts.Param{Type: x.typ(n.Field("type")), Spelled: spelled(n.Field("type")),
		Flags: lang.If(fallback.OK() || n.Is("optional_parameter") || n.Field("type").Child(0).Text() == "void", facts.Optional)}
	if pattern.Is("this") {
		x.this = p.Type
		return
	}
	if initial := x.Optional(fallback); fallback.OK() {
		x.Expect(initial, p.Type)
		if p.Type == facts.Unknown && !isFunction(fallback) && !fallback.Is("object") {
			p.Type = x.Union(initial, facts.Unknown)
		}
	}
	if pattern.Is("rest_pattern") {
		x.pattern(pattern, p.Type, x.binder(0, false))
		x.Param(facts.Param{Type: x.Element(p.Type), Flags: facts.Variadic})
		return
	}
	if pattern.Is("identifier") {
		p.Name = pattern.Text()
	}
	value := x.Param(p)
	if p.Name == "" {
		x.pattern(pattern, value, x.binder(0, false))
	}
	if n.Has("accessibility_modifier", "readonly", "override_modifier") && x.class != 0 {
		x.Merge(x.class, facts.Field, p.Name, facts.Typed|memberFlags(n), lang.Span(pattern), lang.Span(n), value)
	}
}

// decorators reads those among a node's children. With UseDecorate, they may keep what they decorate.
func (x *extractor) decorators(n node, kind facts.UseKind) {
	for c := range n.Children() {
		if c.Is("decorator") {
			x.decorator(c, kind)
		}
	}
}

func (x *extractor) decorator(n node, kind facts.UseKind) {
	callee, args := n.Child(0), []expr{x.Spread(facts.Unknown)}
	if callee.Is("call_expression") {
		callee, args = callee.Field("function"), lang.Each(callee.Field("arguments"), x.Visit)
	}
	x.Decl(x.Current()).Flags |= lang.If(kind == facts.UseDecorate && x.Decl(x.Current()).Callable(), facts.Callback)
	x.Use(kind, x.Call(x.operand(callee, facts.NoUse), args...), lang.Span(callee.Field("property").Or(callee)))
}
