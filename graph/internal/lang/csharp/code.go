package csharp

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// visit reads a declaration or statement. Anything else is an expression.
func (x *extractor) visit(n node) expr {
	switch n.Type() {
	case "using_directive":
		x.using(n)
	case "namespace_declaration", "file_scoped_namespace_declaration":
		x.namespace(n)
	case "class_declaration", "struct_declaration", "interface_declaration", "record_declaration", "enum_declaration":
		x.typeDeclaration(n)
	case "delegate_declaration":
		x.delegate(n)
	case "field_declaration", "event_field_declaration":
		x.fields(n)
	case "property_declaration", "indexer_declaration", "event_declaration":
		x.property(n)
	case "method_declaration", "constructor_declaration", "destructor_declaration", "operator_declaration",
		"conversion_operator_declaration", "local_function_statement":
		x.method(n)
	case "attribute":
		x.attribute(n)
	case "block", "for_statement", "using_statement", "catch_clause", "switch_body", "switch_expression_arm", "query_expression":
		x.Scoped(n)
	case "variable_declaration":
		x.locals(n)
	case "foreach_statement":
		over := x.Visit(n.Field("right"))
		x.Implied(over, "GetEnumerator", lang.Point(n.Field("right")))
		x.Block()
		x.bind(n.Field("left"), n.Field("right").End(), x.declared(n.Field("type"), x.Element(over)))
		x.Visit(n.Field("body"))
		x.Leave()
	case "from_clause":
		x.bind(n.Field("name"), n.End(), x.declared(n.Field("type"), x.Element(x.Visit(n.Last()))))
	case "let_clause":
		x.bind(n.Child(0), n.End(), x.Visit(n.Last()))
	case "catch_declaration", "declaration_pattern", "declaration_expression", "recursive_pattern", "var_pattern":
		value := x.typ(n.Field("type"))
		x.bind(n.Field("name"), n.End(), value)
		x.Children(n.Find("property_pattern_clause", "positional_pattern_clause"))
		return value
	case "subpattern":
		x.Visit(n.Last())
	case "return_statement", "arrow_expression_clause":
		x.Return(x.value(n.Child(0), x.result()))
	default:
		return x.operand(n, facts.UseValue)
	}
	return facts.Unknown
}

// result returns what the current function is declared to return, once awaited.
func (x *extractor) result() expr {
	if d := x.Decl(x.Current()); d.Has(facts.Typed) {
		return x.Await(d.Type)
	}
	return facts.Unknown
}

func (x *extractor) declared(t node, value expr) expr {
	if !t.OK() || t.Text() == "var" {
		return value
	}
	return x.typ(t)
}

func (x *extractor) bind(pattern node, from int32, value expr) {
	if pattern.Is("identifier") {
		x.BindTyped(pattern.Text(), from, value)
	}
	for i, part := range lang.Indexed(pattern) {
		x.bind(part, from, x.Item(value, i))
	}
}

func (x *extractor) locals(n node) {
	stated := x.typ(n.Field("type"))
	for declarator := range n.Children() {
		if !declarator.Is("variable_declarator") {
			continue
		}
		value := x.value(initialValue(declarator), stated)
		if stated != facts.Unknown {
			value = x.Holding(stated, value)
		}
		x.bind(declarator.Child(0), declarator.End(), value)
		if n.Parent().Has("using") {
			x.Implied(value, "Dispose", lang.Point(declarator))
		}
	}
}

// value reads an expression of which a type is expected.
func (x *extractor) value(n node, expected expr) expr {
	if n.Is("implicit_object_creation_expression") {
		return x.construct(n, x.TypeOf(expected), n.Find("new"))
	}
	value := x.Visit(n)
	x.Expect(value, expected)
	return value
}

func (x *extractor) construct(n node, class expr, at node) expr {
	call := x.Called(class, lang.Span(at), x.arguments(n.Find("argument_list"))...)
	made := x.Instance(class)
	x.initialise(made, n.Find("initializer_expression"))
	return x.Holding(made, call)
}

func (x *extractor) initialise(made expr, list node) {
	for item := range list.Children() {
		switch left := item.Field("left"); {
		case item.Is("assignment_expression") && left.Is("identifier"):
			x.value(item.Field("right"), x.Use(facts.UseReceiver, x.Member(made, left.Text(), facts.WantField), lang.Span(left)))
		case item.Is("assignment_expression", "initializer_expression"):
			x.Visit(item)
		case item.Is("lambda_expression"):
			x.Implied(made, "Add", lang.Point(item), x.Visit(item))
		default:
			x.Implied(made, "Add", lang.Point(item), x.value(item, x.Element(made)))
		}
	}
}

func (x *extractor) arguments(list node) []expr {
	return lang.Each(list, func(arg node) expr {
		value := x.Visit(arg.Last())
		if name := arg.Field("name"); name.OK() {
			return x.Keyword(name.Text(), value)
		}
		return value
	})
}

// operand reads an expression. If it is a name or member, kind says how it is used.
func (x *extractor) operand(n node, kind facts.UseKind) expr {
	if n.Is("parenthesized_expression", "tuple_expression", "integer_literal") && strings.HasPrefix(x.source[n.Start():], "[") { // see repairs
		return x.Items(x.Builtin("Array", x.Builtin("Object")), lang.Each(n, x.Visit)...)
	}
	switch n.Type() {
	case "":
		return facts.Unknown
	case "identifier", "generic_name", "member_access_expression", "conditional_access_expression":
		return x.name(n, kind)
	case "predefined_type", "qualified_name", "alias_qualified_name", "array_type", "nullable_type":
		return x.TypeOf(x.typ(n))
	case "this":
		return x.Self()
	case "base":
		return x.Super()
	case "invocation_expression":
		return x.call(n)
	case "object_creation_expression":
		t := n.Field("type")
		if !t.Is("identifier", "generic_name", "qualified_name", "alias_qualified_name") {
			x.arguments(n.Field("arguments"))
			x.Children(n.Field("initializer"))
			return x.typ(t)
		}
		return x.construct(n, x.class(t, facts.NoUse), lastName(t))
	case "implicit_object_creation_expression":
		return x.value(n, facts.Unknown)
	case "lambda_expression", "anonymous_method_expression":
		id := x.Define(facts.Closure, node{}, n, facts.Private)
		x.Enter(id)
		defer x.Leave()
		x.parameters(n.Field("parameters"))
		if !n.Field("parameters").OK() { // `delegate { }` takes any
			x.Param(facts.Param{Flags: facts.Variadic})
		}
		value := x.Visit(n.Last())
		if !n.Last().Is("block") {
			x.Return(value)
		}
		return x.Ref(id)
	case "null_literal":
		return facts.Nothing
	case "string_literal", "verbatim_string_literal", "raw_string_literal", "interpolated_string_expression":
		return x.String(n, x.Builtin("String"))
	case "boolean_literal":
		return x.Literal(x.Builtin("bool"), n.Text())
	case "character_literal":
		return x.Builtin("char")
	case "integer_literal", "real_literal":
		return x.Builtin(numberType(n))
	}
	return x.operation(n, kind)
}

func numberType(n node) string {
	switch {
	case n.Is("integer_literal"):
		return lang.IntegerType(n.Text())
	case strings.ContainsAny(n.Text(), "mM"):
		return "decimal"
	}
	return lang.RealType(n.Text())
}

func (x *extractor) operation(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "parenthesized_expression", "postfix_unary_expression", "prefix_unary_expression", "checked_expression":
		return x.operand(n.Child(0).Or(n.Find("this")), kind)
	case "await_expression":
		return x.Await(x.Children(n))
	case "cast_expression", "default_expression", "array_creation_expression":
		x.Visit(n.Field("value").Or(n.Find("initializer_expression")))
		return x.typ(n.Field("type"))
	case "implicit_array_creation_expression":
		items := lang.Each(n.Last(), x.Visit)
		return x.Items(x.Builtin("Array", append([]expr{facts.Unknown}, items...)[len(items)]), items...)
	case "as_expression":
		x.Visit(n.Field("left"))
		return x.typ(n.Field("right"))
	case "typeof_expression": // whoever is given a type may construct it
		if t := n.Field("type"); t.Is("identifier", "generic_name", "qualified_name") {
			return x.Items(x.Builtin("Type"), x.class(t, facts.UseValue))
		}
		x.typ(n.Field("type"))
		return x.Builtin("Type")
	case "assignment_expression":
		target := x.operand(n.Field("left"), facts.UseReceiver)
		x.value(n.Field("right"), target)
		return target
	case "conditional_expression":
		x.Visit(n.Field("condition"))
		return x.Union(x.Visit(n.Field("consequence")), x.Visit(n.Field("alternative")))
	case "binary_expression":
		left, right, operator := x.Visit(n.Field("left")), x.Visit(n.Field("right")), n.Field("operator")
		if operator.Is("??") {
			return x.First(left, right)
		}
		x.Implied(left, "operator"+operator.Text(), lang.Span(operator), left, right)
		if operator.Is("==", "!=", "<", ">", "<=", ">=", "&&", "||") {
			return x.Builtin("bool")
		}
		if operator.Is("+") {
			return x.Join(left, left, right)
		}
		return left
	case "element_access_expression":
		of := x.Visit(n.Field("expression"))
		x.Implied(of, indexer, lang.Point(n.Field("subscript")), x.arguments(n.Field("subscript"))...)
		return x.Index(of)
	case "tuple_expression":
		return x.Tuple(x.arguments(n)...)
	case "with_expression":
		return append(lang.Each(n, x.Visit), facts.Unknown)[0]
	case "throw_expression":
		x.Children(n)
		return facts.Nothing
	}
	x.Children(n)
	return facts.Unknown
}

// parts splits a name or member access into the receiver, if any, and the simple name.
func parts(n node) (receiver, simple node) {
	switch n.Type() {
	case "member_access_expression":
		return n.Field("expression"), n.Field("name")
	case "conditional_access_expression":
		return n.Field("condition"), n.Last().Field("name").Or(n.Last())
	}
	return node{}, n
}

// name reads a name or member. NoUse means that it is called.
func (x *extractor) name(n node, kind facts.UseKind) expr {
	receiver, simple := parts(n)
	if simple.Is("element_binding_expression") {
		x.arguments(simple)
		return x.Index(x.Visit(receiver))
	}
	name, args := lastName(simple), lang.Each(simple.Find("type_argument_list"), x.typ)
	text, want := name.Text(), facts.WantAny
	if kind == facts.UseReceiver {
		text, want = withArity(text, len(args)), facts.WantField
	}
	var value expr
	switch {
	case !receiver.OK():
		value = x.Name(text, name.Start(), want)
	case kind == facts.NoUse:
		value = x.Extended(x.operand(receiver, facts.UseReceiver), text, want)
	default:
		value = x.Member(x.operand(receiver, facts.UseReceiver), text, want)
	}
	return x.Generic(x.Use(kind, value, lang.Span(name)), args...)
}

func (x *extractor) call(n node) expr {
	function := n.Field("function")
	args := x.arguments(n.Field("arguments"))
	if function.Text() == "nameof" {
		return x.Literal(x.Builtin("String"), lastName(n.Field("arguments").Child(0).Last()).Text())
	}
	_, simple := parts(function)
	callee := x.operand(function, facts.NoUse)
	for i, arg := range lang.Indexed(n.Field("arguments")) {
		if out := arg.Last(); out.Is("declaration_expression") && out.Field("type").Text() == "var" {
			x.bind(out.Field("name"), n.End(), x.ParamOf(callee, "", i))
		}
	}
	return x.Called(callee, lang.Span(lastName(simple)), args...)
}
