package typescript

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "":
		return facts.Unknown
	case "type_annotation", "parenthesized_type", "readonly_type", "constraint", "default_type", "optional_type",
		"opting_type_annotation", "omitting_type_annotation":
		return x.typ(n.Child(0))
	case "required_parameter", "optional_parameter":
		return x.typ(n.Field("type"))
	case "type_identifier", "nested_type_identifier", "generic_type":
		return x.named(n, facts.UseType)
	case "predefined_type", "literal_type":
		return x.primitive(n)
	case "template_literal_type":
		return x.Builtin("string")
	case "type_predicate_annotation":
		x.typ(n.Child(0).Field("type"))
		return x.Builtin("boolean")
	case "this_type":
		return x.Self()
	case "union_type":
		return x.Union(lang.Each(n, x.typ)...)
	case "intersection_type":
		return x.All(lang.Each(n, x.typ)...)
	case "array_type":
		return x.Builtin("Array", x.typ(n.Child(0)))
	case "tuple_type":
		return x.Tuple(lang.Each(n, x.typ)...)
	case "rest_type":
		return x.Element(x.typ(n.Child(0)))
	case "function_type", "constructor_type":
		return x.signature(n, x.Define(facts.Closure, node{}, n, facts.Private))
	case "object_type":
		id := x.Define(facts.Object, node{}, n, facts.Private|facts.Interface)
		x.Enter(id)
		defer x.Leave()
		x.members(n, id)
		return x.Ref(id)
	case "type_query":
		return x.operand(n.Child(0), facts.UseType)
	case "lookup_type":
		of := x.typ(n.Child(0))
		if key := n.Child(1).Child(0); key.Is("string") {
			return x.Member(of, lang.Unquote(key), facts.WantAny)
		}
		x.typ(n.Child(1))
		return x.Index(of)
	case "conditional_type":
		x.typ(n.Field("left"))
		x.typ(n.Field("right"))
		return x.Union(x.typ(n.Field("consequence")), x.typ(n.Field("alternative")))
	case "member_expression": // import("x").Y
		return x.Instance(x.operand(n, facts.UseType))
	case "infer_type":
		return facts.Unknown
	}
	lang.Each(n, x.typ)
	return facts.Unknown
}

func (x *extractor) primitive(n node) expr {
	name := n.Text()
	if n.Is("literal_type") {
		name = n.Child(0).Type()
	}
	switch name {
	case "void", "never", "null", "undefined":
		return facts.Nothing
	case "true", "false":
		return x.Builtin("boolean")
	case "string", "number", "boolean", "symbol", "bigint":
		return x.Builtin(name)
	}
	return facts.Unknown
}

// named returns a value of a type that is written by name.
func (x *extractor) named(n node, kind facts.UseKind) expr {
	var args []expr
	if n.Is("generic_type") {
		args, n = lang.Each(n.Field("type_arguments"), x.typ), n.Field("name")
	}
	switch name := n.Text(); {
	case name == "undefined":
		return facts.Nothing
	case len(args) == 0:
	case name == "ReturnType" || name == "InstanceType":
		return x.Call(args[0], x.Spread(facts.Unknown))
	case name == "Awaited":
		return x.Await(args[0])
	case name == "Generator" || name == "AsyncGenerator":
		return x.Builtin("IterableIterator", args[0])
	}
	class := x.Ident(n, facts.WantType)
	if n.Is("nested_type_identifier") {
		class, n = x.Member(x.qualifier(n.Field("module")), n.Field("name").Text(), facts.WantType), n.Field("name")
	}
	return x.Instance(x.Generic(x.Use(kind, class, lang.Span(n)), args...))
}

func (x *extractor) qualifier(n node) expr {
	if object := n.Field("object"); object.OK() {
		return x.Member(x.qualifier(object), n.Field("property").Text(), facts.WantType)
	}
	return x.Ident(n, facts.WantType)
}

func (x *extractor) typeParams(list node) {
	for param := range list.Children() {
		id := x.TypeParam(param.Field("name").Text(), lang.Span(param.Field("name")))
		bound := x.typ(param.Field("constraint"))
		x.Decl(id).Type = x.First(bound, x.typ(param.Field("value")))
	}
}

// typeAlias reads one for an object type as an interface, so that its methods have its name in their ids.
func (x *extractor) typeAlias(n node, id facts.DeclID) {
	x.Enter(id)
	defer x.Leave()
	x.typeParams(n.Field("type_parameters"))
	if value := n.Field("value"); value.Is("object_type") {
		x.Decl(id).Flags |= facts.Interface
		x.members(value, id)
	} else {
		target := x.typ(value)
		x.Spell(id, value.Text())
		x.Decl(id).Type, x.Decl(id).Flags = target, x.Decl(id).Flags|facts.TypeAlias
	}
}
