package java

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
)

// visit reads a declaration or statement. Anything else is an expression.
func (x *extractor) visit(n node) expr {
	switch n.Type() {
	case "package_declaration":
		x.ImportLine(facts.Star, n.Last(), n)
	case "module_declaration": // it counts as the file's own code, and names no symbol
	case "import_declaration":
		x.importLine(n)
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration":
		x.typeDeclaration(n)
	case "method_declaration", "constructor_declaration", "compact_constructor_declaration", "annotation_type_element_declaration":
		x.method(n)
	case "field_declaration", "constant_declaration":
		x.fields(n)
	case "enum_constant":
		x.enumConstant(n)
	case "static_initializer":
		x.staticBlock(n)
	case "annotation", "marker_annotation":
		x.annotation(n)
	case "element_value_pair":
		return x.Keyword(n.Field("key").Text(), x.Visit(n.Field("value")))
	case "element_value_array_initializer", "array_initializer":
		return x.Items(facts.Unknown, lang.Each(n, x.Visit)...)
	case "try_statement", "try_with_resources_statement":
		x.catches(n)
		x.Scoped(n)
	case "switch_expression":
		x.switchOn(n)
	case "switch_label":
		x.label(n)
	case "expression_statement":
		x.Note(x.Children(n), facts.Discarded)
	case "block", "for_statement", "catch_clause", "switch_block", "switch_rule":
		x.Scoped(n)
	case "local_variable_declaration":
		for declarator := range n.Fields("declarator") {
			x.local(declarator, n.Field("type"), x.Maybe(declarator.Field("value")))
		}
	case "resource":
		x.resource(n)
	case "enhanced_for_statement":
		over := x.Visit(n.Field("value"))
		x.Implied(over, "iterator", lang.Point(n.Field("value")))
		x.Block()
		x.local(n, n.Field("type"), x.Element(over))
		x.Visit(n.Field("body"))
		x.Leave()
	case "catch_formal_parameter":
		x.BindTyped(n.Field("name").Text(), n.End(), x.Union(lang.Each(n.Find("catch_type"), x.typ)...))
	case "type_pattern", "record_pattern_component":
		x.BindTyped(n.Last().Text(), n.End(), x.declared(n.Child(0), facts.Unknown))
	case "return_statement":
		x.Return(x.Maybe(n.Child(0)))
	case "labeled_statement":
		x.Visit(n.Last())
	case "break_statement", "continue_statement":
	default:
		return x.operand(n, facts.UseValue)
	}
	return facts.Unknown
}

func (x *extractor) local(declarator, t node, value expr) expr {
	name := declarator.Field("name")
	if t.Text() != "var" {
		value = x.Holding(x.arrayOf(x.declared(t, value), declarator.Field("dimensions")), value)
	}
	x.BindTyped(name.Text(), declarator.Field("value").Or(name).End(), value)
	return value
}

func (x *extractor) resource(n node) {
	value := x.Visit(n.Field("value").Or(n.Child(0)))
	if n.Field("name").OK() {
		value = x.local(n, n.Field("type"), value)
	}
	x.Implied(value, "close", lang.Point(n))
}

// operand reads an expression. If it is a name or field, kind says how it is used.
func (x *extractor) operand(n node, kind facts.UseKind) expr {
	switch t := n.Type(); t {
	case "":
		return facts.Unknown
	case "identifier":
		return x.Use(kind, x.Ident(n, facts.WantField), lang.Span(n))
	case "field_access":
		return x.field(n, kind)
	case "this":
		return x.Self()
	case "super":
		return x.Super()
	case "method_invocation":
		return x.call(n)
	case "object_creation_expression":
		return x.construct(n)
	case "explicit_constructor_invocation":
		callee := n.Field("constructor")
		x.Maybe(n.Field("object"))
		x.Use(facts.UseImplicit, x.Call(x.Constructors(x.Visit(callee)), lang.Each(n.Field("arguments"), x.Visit)...), lang.Span(callee))
		return facts.Unknown
	case "method_reference":
		return x.reference(n)
	case "lambda_expression":
		id := x.Define(facts.Closure, node{}, n, facts.Private)
		x.Enter(id)
		defer x.Leave()
		x.parameters(n.Field("parameters"))
		value := x.Visit(n.Field("body"))
		if !n.Field("body").Is("block") {
			x.Return(value)
		}
		return x.Ref(id)
	case "null_literal":
		return facts.Nothing
	case "class_literal": // whoever is given a class may construct it
		return jvm.ClassLiteral(x.Builder, "Class", x.typeAs(n.Child(0), facts.UseValue))
	case "string_literal":
		return x.String(n, x.Builtin("String"))
	case "type_identifier", "scoped_type_identifier", "generic_type", "array_type":
		return x.TypeOf(x.typ(n))
	default:
		if primitive := jvm.Literal(t, n.Text()); primitive != "" {
			return x.Builtin(primitive)
		}
	}
	return x.operation(n, kind)
}

func (x *extractor) operation(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "parenthesized_expression", "unary_expression", "update_expression":
		return x.operand(n.Child(0), kind)
	case "cast_expression":
		value, stated := x.Visit(n.Field("value")), x.typ(n.Field("type"))
		x.Expect(value, stated)
		return stated
	case "assignment_expression":
		target := x.operand(n.Field("left"), facts.UseReceiver)
		x.Expect(x.Visit(n.Field("right")), target)
		return target
	case "ternary_expression":
		x.Visit(n.Field("condition"))
		return x.Union(x.Visit(n.Field("consequence")), x.Visit(n.Field("alternative")))
	case "binary_expression":
		left, right := x.Visit(n.Field("left")), x.Visit(n.Field("right"))
		switch operator := n.Field("operator"); {
		case operator.Is("==", "!=", "<", ">", "<=", ">=", "&&", "||"):
			return x.Builtin("boolean")
		case operator.Is("+") && n.Field("right").Is("string_literal"):
			return x.Join(right, left, right)
		case operator.Is("+") && !n.Field("left").Is("decimal_integer_literal") && !strings.HasSuffix(n.Field("right").Type(), "point_literal"):
			return x.Join(left, left, right)
		case n.Field("right").Is("string_literal", "decimal_floating_point_literal") || n.Field("left").Is("decimal_integer_literal"):
			return right
		}
		return left
	case "instanceof_expression":
		x.Visit(n.Field("left"))
		if value, name := x.typ(n.Field("right")), n.Field("name"); name.OK() {
			x.BindTyped(name.Text(), n.End(), value)
		}
		x.Maybe(n.Field("pattern"))
		return x.Builtin("boolean")
	case "array_access":
		x.Visit(n.Field("index"))
		return x.Index(x.Visit(n.Field("array")))
	case "array_creation_expression":
		value := x.typ(n.Field("type"))
		for dimension := range n.Fields("dimensions") {
			x.Children(dimension)
			value = x.Builtin("array", value)
			if dimension.Is("dimensions") {
				value = x.arrayOf(x.Index(value), dimension)
			}
		}
		x.Maybe(n.Field("value"))
		return value
	}
	x.Children(n)
	return facts.Unknown
}

func (x *extractor) field(n node, kind facts.UseKind) expr {
	object, name := n.Field("object"), n.Field("field")
	if name.Is("this") {
		return x.Instance(x.operand(object, facts.UseType))
	}
	return x.Use(kind, x.Member(x.operand(object, facts.UseReceiver), name.Text(), facts.WantField), lang.Span(name))
}

func (x *extractor) call(n node) expr {
	name := n.Field("name")
	var callee expr
	if object := n.Field("object"); object.OK() {
		callee = x.Member(x.operand(object, facts.UseReceiver), name.Text(), facts.WantMethod)
	} else {
		callee = x.Ident(name, facts.WantMethod)
	}
	callee = x.Generic(callee, lang.Each(n.Field("type_arguments"), x.typ)...)
	return x.Called(callee, lang.Span(name), lang.Each(n.Field("arguments"), x.Visit)...)
}

func (x *extractor) construct(n node) expr {
	t := n.Field("type")
	class := x.class(t, facts.NoUse)
	if outer := n.Child(0); outer != t && !outer.Is("type_arguments", "annotation", "marker_annotation") { // outer.new Inner()
		class = x.Member(x.Visit(outer), typeName(t).Text(), facts.WantType)
	}
	made := x.Called(class, lang.Span(typeName(t)), lang.Each(n.Field("arguments"), x.Visit)...)
	if body := n.Find("class_body"); body.OK() {
		return x.anonymousClass(body, x.Instance(class), typeName(t))
	}
	return made
}

// reference reads Type::method, value::method and Type::new.
func (x *extractor) reference(n node) expr {
	if n.Has("new") {
		return x.operand(n.Child(0), facts.UseValue)
	}
	name := n.Last()
	method := x.Member(x.operand(n.Child(0), facts.UseReceiver), name.Text(), facts.WantMethod)
	return x.Use(facts.UseValue, method, lang.Span(name))
}
