package scala

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
)

func modified(n node, word string) bool { return n.Find("modifiers").Has(word) }

func access(n node) facts.Flags {
	return lang.If(strings.TrimSpace(n.Find("modifiers").Find("access_modifier").Text()) == "private", facts.Private)
}

// annotations reads a declaration's annotations, and returns their simple names.
func annotations(n node) []string {
	var names []string
	for a := range n.Children() {
		if a.Is("annotation") {
			names = append(names, typeName(a.Field("name")).Text())
		}
	}
	return names
}

func lists(n node) []node {
	return slices.DeleteFunc(slices.Collect(n.Children()), func(c node) bool { return !c.Is("parameters", "class_parameters") })
}

func implied(list node) bool { return list.Has("implicit", "using") }

func (x *extractor) definition(n node) {
	token, flags := n.Field("name"), facts.TypeOnly|lang.If(n.Is("trait_definition"), facts.Interface)
	if n.Is("object_definition", "given_definition") {
		flags = jvm.Singleton
	}
	outer := x.Current()
	id := x.Declare(facts.Class, name(token), flags, lang.Span(token.Or(n.Find("given"))), lang.Span(n))
	x.Enter(id)
	defer x.Leave()
	x.typeParams(n)
	params := x.constructor(n)
	if n.Is("full_enum_case") && !n.Field("extend").OK() {
		x.Extends(x.Instance(x.Ref(outer)), lang.Span(token))
	}
	if n.Has("case") && n.Is("class_definition") {
		for i := range params {
			params[i].Flags |= facts.Optional
		}
		copied := x.Declare(facts.Function, "copy", facts.Hidden, lang.Point(n), lang.Point(n))
		x.Decl(copied).Params, x.Decl(copied).Type = params, x.SelfOf(id)
	}
	x.supers(n.Field("extend"))
	if t := n.Field("return_type"); t.OK() {
		x.Extends(x.Instance(x.class(t, facts.NoUse)), lang.Span(typeName(t)))
	}
	extended, first := x.extended, x.Count()
	x.extended = (node{})
	if modified(n, "implicit") && n.Is("class_definition") {
		x.extended = n.Find("class_parameters").Child(0)
	}
	x.Children(n.Field("body"))
	x.extended = extended
	for m, end := facts.DeclID(first), facts.DeclID(x.Count()); m < end && modified(n, "implicit"); m++ {
		if d := x.Decl(m); d.Parent == id && d.Has(facts.Receives) { // whoever sees the class sees its methods
			x.PassOnExtension(x.DeclareIn(outer, facts.Alias, d.Name, 0, lang.Point(n), lang.Point(n)), m)
		}
	}
	if n.Is("object_definition") {
		x.caseApply(n)
	}
}

// caseApply declares the apply that a case class gives its companion, if written ones would otherwise hide it.
func (x *extractor) caseApply(object node) {
	if !slices.ContainsFunc(slices.Collect(object.Field("body").Children()), func(m node) bool { return m.Field("name").Text() == "apply" }) {
		return
	}
	for class := range object.Parent().Children() {
		if class.Is("class_definition") && class.Has("case") && name(class.Field("name")) == name(object.Field("name")) {
			x.Enter(x.Declare(facts.Function, "apply", facts.Hidden, lang.Point(object), lang.Point(object)))
			x.typeParams(class)
			for p := range class.Find("class_parameters").Children() {
				x.parameter(p)
			}
			x.Returns(x.Called(x.Name(name(class.Field("name")), object.Start(), facts.WantType), lang.Span(object.Field("name")),
				x.Spread(facts.Unknown)))
			x.Leave()
		}
	}
}

// constructor reads a class's parameters, which are its fields too, and returns those of the first list.
func (x *extractor) constructor(n node) []facts.Param {
	var first []facts.Param
	for i, list := range lists(n) {
		for p := range list.Children() {
			param, value := x.readParameter(p)
			x.Decl(x.Declare(facts.Field, param.Name, 0, lang.Span(p.Field("name")), lang.Point(p))).Type = value
			if i == 0 && !implied(list) {
				first = append(first, param)
			}
		}
	}
	if n.Has("class_parameters") {
		x.Decl(x.Declare(facts.Function, "", facts.Constructor, lang.Point(n), lang.Point(n))).Params = slices.Clone(first)
	}
	return first
}

// supers reads the supertypes in an extends clause or after new. The last one mixed in is the nearest.
func (x *extractor) supers(n node) {
	var types []node
	for c := range n.Children() {
		if c.Is("compound_type") {
			types = slices.AppendSeq(types, c.Children())
		} else if !c.Is("arguments", "template_body") {
			types = append(types, c)
		}
	}
	for _, t := range slices.Backward(types) {
		if t.Is("type_identifier", "stable_type_identifier", "generic_type") {
			x.Extends(x.Instance(x.class(t, facts.NoUse)), lang.Span(typeName(t)))
		} else {
			x.Extends(x.typ(t), lang.Span(t))
		}
	}
	for list := range n.Fields("arguments") {
		x.Use(facts.UseImplicit, x.Call(x.Constructors(x.Super()), x.arguments(list)...), lang.Point(list))
	}
}

// selfType reads `self: T =>`, by which a trait has T's members without deriving from it.
func (x *extractor) selfType(n node) {
	self := x.Self()
	if t := n.Child(1); t.OK() {
		parts := []node{t}
		if t.Is("compound_type") {
			parts = slices.Collect(t.Children())
		}
		for _, part := range parts {
			other := x.typ(part)
			x.Alias(facts.Star, facts.Private, lang.Span(part), other)
			self = x.All(self, other)
		}
	}
	x.Decl(x.Declare(facts.Field, name(n.Child(0)), facts.Private, lang.Point(n), lang.Point(n))).Type = self
}

func (x *extractor) typeDefinition(n node) {
	id := x.Define(facts.Class, n.Field("name"), n, facts.TypeAlias|facts.TypeOnly)
	x.Enter(id)
	defer x.Leave()
	x.typeParams(n)
	target := x.typ(n.Field("type").Or(n.Find("upper_bound")))
	x.Decl(id).Type = target
}

func (x *extractor) readParameter(p node) (param facts.Param, value expr) {
	t, fallback := p.Field("type"), p.Field("default_value")
	if !p.Is("parameter", "class_parameter", "binding") { // (using T)
		t = p
	}
	value = x.typ(t)
	x.Expect(x.Visit(fallback), value)
	param = facts.Param{Name: name(p.Field("name")), Type: value, Flags: lang.If(fallback.OK(), facts.Optional)}
	if t.Is("repeated_parameter_type") {
		param.Flags, value = facts.Variadic, x.Builtin("Seq", value)
	}
	return param, value
}

func (x *extractor) parameter(p node) {
	param, value := x.readParameter(p)
	x.Param(param)
	if param.Flags&facts.Variadic != 0 {
		x.BindTyped(param.Name, 0, value)
	}
}

func (x *extractor) extension(n node) {
	outer := x.extended
	x.extended = n.Find("parameters").Child(0)
	for member := range n.Fields("body") {
		if member.Is("template_body") {
			x.Children(member)
		} else if member.Named() {
			x.Visit(member)
		}
	}
	x.extended = outer
}

func (x *extractor) function(n node) {
	token, all, receiver := n.Field("name"), lists(n), x.extended
	text, written := name(token), slices.DeleteFunc(slices.Clone(all), implied)
	kind, flags := x.tools.Method(text, annotations(n))
	flags |= access(n) | lang.If(modified(n, "override"), facts.Overrides) | lang.If(receiver.OK(), facts.Receives) |
		lang.If(modified(n, "implicit") || strings.HasPrefix(text, "unapply"), facts.Callback) |
		lang.If(x.InTest() && setupHooks[text], facts.Setup) |
		lang.If(len(written) == 0 && kind != facts.Test, facts.Property)
	flags |= lang.If(text == "this", facts.Constructor)
	id := x.Declare(kind, text, flags, lang.Span(token), lang.Span(n))
	if modified(n, "implicit") && x.Decl(x.Current()).Kind == facts.Namespace {
		x.UseBy(0, facts.UseRuns, x.Ref(id), lang.Span(token))
	}
	x.Enter(id)
	x.extended = node{}
	defer func() { x.Leave(); x.extended = receiver }()
	if owner := receiver.Parent().Parent(); receiver.OK() {
		if owner.Is("extension_definition") {
			x.typeParams(owner)
		}
		x.parameter(receiver)
	}
	x.typeParams(n)
	var later [][]facts.Param
	for _, list := range all {
		var params []facts.Param
		for p := range list.Children() {
			if len(written) > 0 && list == written[0] {
				x.parameter(p)
				continue
			}
			param, value := x.readParameter(p)
			x.BindTyped(param.Name, 0, value)
			params = append(params, param)
		}
		if !implied(list) && list != written[0] {
			later = append(later, params)
		}
	}
	result := x.functionBody(n)
	for _, params := range slices.Backward(later) {
		rest := x.Declare(facts.Closure, "", facts.Private, lang.Point(n), lang.Point(n))
		x.Decl(rest).Params, x.Decl(rest).Type, result = params, result, x.Ref(rest)
	}
	x.Returns(result)
}

// functionBody reads the current function's body, if it has one, and returns its result.
func (x *extractor) functionBody(n node) expr {
	t, body := n.Field("return_type"), n.Field("body")
	declared := x.typ(t)
	if !body.OK() {
		x.NoBody()
		return declared
	}
	x.Body(body.Start())
	value := x.Visit(body)
	x.Expect(value, declared)
	if t.OK() {
		return declared
	}
	return value
}

// value reads a val, a var or a given.
func (x *extractor) value(n node) {
	pattern, t, body := n.Field("pattern").Or(n.Field("name")), n.Field("type").Or(n.Field("return_type")),
		n.Field("value").Or(n.Field("body"))
	read := func() expr {
		value, declared := x.Visit(body), x.typ(t)
		x.Expect(value, declared)
		if t.OK() {
			return declared
		}
		return value
	}
	switch {
	case x.Local() && pattern.Is("identifier") && body.Is("lambda_expression"):
		x.Expect(x.lambda(body, pattern), x.typ(t))
	case x.Local() && pattern.Is("identifier"):
		x.BindTyped(name(pattern), n.End(), read())
	case x.Local() || pattern.OK() && !pattern.Is("identifier"):
		x.pattern(pattern, read())
	default:
		kind, flags := facts.Field, access(n)|lang.If(body.OK() && jvm.Literal(body.Type(), "") == "", facts.HasBody)
		if !x.Decl(x.Current()).HoldsMethods() {
			kind = facts.Variable
		}
		id := x.Declare(kind, name(pattern), flags, lang.Span(pattern.Or(t)), lang.Span(n))
		x.Enter(id)
		x.Returns(read())
		x.Leave()
	}
}
