package scala

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
)

// visit reads a declaration or statement. Anything else is an expression.
func (x *extractor) visit(n node) expr {
	if n.Is("full_enum_case", "simple_enum_case") {
		x.ordinal(n)
	}
	switch n.Type() {
	case "package_clause", "package_object":
		x.packageClause(n)
	case "import_declaration":
		x.importLine(n)
	case "class_definition", "object_definition", "trait_definition", "enum_definition", "full_enum_case":
		x.definition(n)
	case "simple_enum_case":
		x.Decl(x.Define(facts.Field, n.Field("name"), n, facts.Static)).Type = x.Instance(x.Ref(x.Current()))
		x.Visit(n.Field("extend").Field("arguments"))
	case "given_definition":
		if n.Field("body").Is("with_template_body") {
			x.definition(n)
		} else {
			x.value(n)
		}
	case "self_type":
		x.selfType(n)
	case "type_definition":
		x.typeDefinition(n)
	case "extension_definition":
		x.extension(n)
	case "function_definition", "function_declaration":
		x.function(n)
	case "val_definition", "var_definition", "val_declaration", "var_declaration":
		x.value(n)
	case "block", "indented_block":
		return x.Scoped(n)
	case "if_expression":
		x.Visit(n.Field("condition"))
		return x.Union(x.Visit(n.Field("consequence")), x.Maybe(n.Field("alternative")))
	case "match_expression":
		return x.cases(n.Field("body"), x.Visit(n.Field("value")))
	case "for_expression":
		return x.comprehension(n)
	case "throw_expression", "return_expression":
		x.Children(n)
		return facts.Nothing
	default:
		return x.operand(n, facts.UseValue)
	}
	return facts.Unknown
}

func (x *extractor) cases(block node, subject expr) expr {
	return x.Union(lang.Each(block, func(clause node) expr {
		x.Block()
		defer x.Leave()
		value := facts.Nothing
		for part := range clause.Children() {
			if part.Role() == "pattern" {
				x.pattern(part, subject)
			} else {
				value = x.Visit(part)
			}
		}
		return value
	})...)
}

// pattern binds the names in a pattern that a value is matched against, and returns what it matches.
func (x *extractor) pattern(n node, value expr) expr {
	switch n.Type() {
	case "identifier":
		switch {
		case lang.Capitalised(n.Text()) || strings.HasPrefix(n.Text(), "`"):
			x.Visit(n)
		case x.Local():
			x.BindTyped(n.Text(), n.End(), value)
		default:
			x.Decl(x.Define(facts.Field, n, n, 0)).Type = value
		}
	case "stable_identifier":
		x.Visit(n)
	case "typed_pattern":
		return x.pattern(n.Field("pattern"), x.typ(n.Field("type")))
	case "capture_pattern":
		return x.pattern(n.Field("name"), x.pattern(n.Field("pattern"), value))
	case "tuple_pattern":
		for i, part := range lang.Indexed(n) {
			x.pattern(part, x.Item(value, i))
		}
	case "case_class_pattern":
		t := n.Field("type")
		class := x.class(t, facts.UseType)
		x.Implied(x.Name(name(t), t.Start(), facts.WantAny), "unapply", lang.Span(t), value)
		for i, part := range slices.Collect(n.Fields("pattern")) {
			held := x.ParamOf(class, "", i)
			if name := t.Text(); name == "Some" || name == "Right" || name == "Success" {
				held = x.Element(value)
			}
			x.pattern(part, held)
		}
		return x.Instance(class)
	default:
		for part := range n.Children() {
			x.pattern(part, facts.Unknown)
		}
	}
	return value
}

func (x *extractor) comprehension(n node) expr {
	x.Block()
	defer x.Leave()
	for step := range n.Find("enumerators").Children() {
		if source := step.Find("<-", "=").Next(); source.OK() {
			value := x.Visit(source)
			if step.Has("<-") {
				value = x.Element(value)
			}
			x.pattern(step.Child(0), value)
		}
		x.Visit(step.Find("guard"))
	}
	return x.Builtin("Iterable", x.Visit(n.Field("body")))
}

// operand reads an expression. If it is a name or member, kind says how it is used.
func (x *extractor) operand(n node, kind facts.UseKind) expr {
	if n.Is("unit", "parenthesized_expression", "tuple_expression") && x.Text()[n.Start()] == '<' { // see withoutXML
		x.Children(n)
		return x.Called(x.Member(x.Space("scala.xml"), "Elem", facts.WantType), lang.Point(n), x.Spread(facts.Unknown))
	}
	switch n.Type() {
	case "":
		return facts.Unknown
	case "identifier", "operator_identifier":
		switch n.Text() {
		case "this":
			return x.Self()
		case "super":
			return x.Super()
		}
		return x.Use(kind, x.Name(name(n), n.Start(), facts.WantAny), lang.Span(n))
	case "field_expression", "stable_identifier", "postfix_expression":
		if n.Last().Text() == "_" {
			return x.operand(n.Child(0), kind)
		}
		if n.Last().Text() == "this" {
			return x.Instance(x.class(n.Child(0), facts.UseType))
		}
		return x.Use(kind, x.Extended(x.operand(n.Child(0), facts.UseReceiver), name(n.Last()), facts.WantAny), lang.Span(n.Last()))
	case "generic_function":
		function, args := n.Field("function"), lang.Each(n.Field("type_arguments"), x.typ)
		if value := x.operand(function, kind); function.Field("field").Text() != "asInstanceOf" {
			return x.Generic(value, args...)
		}
		return x.Union(args...)
	case "call_expression", "infix_expression":
		if x.testBlock(n) {
			return facts.Unknown
		}
		if n.Is("infix_expression") {
			return x.infix(n)
		}
		return x.call(n)
	case "instance_expression":
		return x.construct(n)
	case "lambda_expression", "case_block", "indented_cases":
		return x.lambda(n, node{})
	case "wildcard":
		if x.holes != 0 && x.holes == x.Current() {
			return x.Param(facts.Param{})
		}
	case "null_literal":
		return facts.Nothing
	case "parenthesized_expression", "prefix_expression", "interpolated_string_expression":
		return x.operand(n.Last(), kind)
	case "ascription_expression":
		value := x.Visit(n.Child(0))
		if n.Last().Is("repeated_parameter_type") {
			return x.Spread(value)
		}
		return x.typ(n.Last())
	case "tuple_expression":
		return x.Tuple(lang.Each(n, x.Visit)...)
	case "try_expression":
		return append(lang.Each(n, x.Visit), facts.Unknown)[0]
	}
	x.Children(n)
	if literal := jvm.Literal(n.Type(), n.Text()); literal != "" {
		return x.Builtin(literal)
	}
	return facts.Unknown
}

func (x *extractor) call(n node) expr {
	function := n.Field("function")
	plain := function.Field("function").Or(function)
	token := plain.Field("field").Or(plain)
	if function.Is("call_expression") {
		plain, token = function, n.Field("arguments")
	}
	var callee expr
	switch {
	case plain.Text() == "this":
		callee = x.Constructors(x.Self())
	case token.Is("identifier") && lang.Capitalised(token.Text()):
		// An object's apply, or else a class's constructor.
		var object, class expr
		if plain == token {
			object, class = x.Name(name(token), token.Start(), facts.WantAny), x.class(token, facts.NoUse)
		} else {
			outer := x.operand(plain.Child(0), facts.UseReceiver)
			object, class = x.Member(outer, name(token), facts.WantAny), x.Member(outer, name(token), facts.WantType)
		}
		x.Use(facts.UseType, object, lang.Span(token))
		callee = x.First(x.Member(object, "apply", facts.WantMethod), class, object)
		callee = x.Generic(callee, lang.Each(function.Field("type_arguments"), x.typ)...)
	default:
		callee = x.operand(function, facts.NoUse)
	}
	return x.Called(callee, lang.Span(token), x.arguments(n.Field("arguments"))...)
}

func (x *extractor) infix(n node) expr {
	left, token, right := n.Field("left"), n.Field("operator"), n.Field("right")
	if strings.HasSuffix(token.Text(), ":") {
		left, right = right, left
	}
	of := x.operand(left, facts.UseReceiver)
	var args []expr
	switch {
	case right.Is("tuple_expression"), right.Is("parenthesized_expression"):
		args = x.arguments(right)
	default:
		args = []expr{x.argument(right, false)}
	}
	switch token.Text() {
	case "==", "!=", "&&", "||":
		return x.Builtin("boolean")
	case "->":
		return x.Tuple(of, x.Union(args...))
	}
	return x.Called(x.Extended(of, name(token), facts.WantMethod), lang.Span(token), args...)
}

func (x *extractor) arguments(list node) []expr {
	if !list.OK() {
		return nil
	}
	if !list.Is("arguments", "tuple_expression", "parenthesized_expression") {
		return []expr{x.argument(list, true)}
	}
	return lang.Each(list, func(arg node) expr {
		if left := arg.Field("left"); arg.Is("assignment_expression") && left.Is("identifier") {
			return x.Keyword(name(left), x.argument(arg.Field("right"), true))
		}
		return x.argument(arg, true)
	})
}

// argument reads an argument. If it is enclosed, the underscores in it make it a function.
func (x *extractor) argument(n node, enclosed bool) expr {
	if n.Is("block") && !n.Child(1).OK() && n.Child(0).OK() {
		n, enclosed = n.Child(0), true
	}
	if !enclosed || n.Is("wildcard") || !hasHole(n) {
		return x.Visit(n)
	}
	outer := x.holes
	x.holes = x.Define(facts.Closure, node{}, n, facts.Private)
	x.Enter(x.holes)
	defer func() { x.Leave(); x.holes = outer }()
	x.Return(x.Visit(n))
	return x.Ref(x.holes)
}

func hasHole(n node) bool {
	switch n.Type() {
	case "field_expression", "generic_function", "prefix_expression":
		return hasHole(n.Child(0))
	case "infix_expression":
		return hasHole(n.Field("left")) || hasHole(n.Field("right"))
	case "call_expression":
		return n.Field("arguments").Has("wildcard") || hasHole(n.Field("function"))
	}
	return n.Is("wildcard")
}

func (x *extractor) construct(n node) expr {
	t := n.Child(0)
	if !n.Has("template_body") && !t.Is("compound_type") {
		return x.Called(x.class(t, facts.NoUse), lang.Span(typeName(t)), x.arguments(n.Field("arguments"))...)
	}
	if t.Is("type_identifier", "stable_type_identifier", "generic_type") {
		x.Called(x.class(t, facts.NoUse), lang.Span(typeName(t)), x.Spread(facts.Unknown))
	}
	id := x.Anonymous(n)
	x.Decl(id).Flags |= facts.Hidden
	x.Enter(id)
	defer x.Leave()
	x.supers(n)
	extended := x.extended
	x.extended = node{}
	x.Children(n.Find("template_body"))
	x.extended = extended
	return x.Ref(id)
}

// lambda reads a function literal or a block of cases, which may be given a name.
func (x *extractor) lambda(n, token node) expr {
	kind := facts.Closure
	if token.OK() {
		kind = facts.Function
	}
	id := x.Define(kind, token, n, facts.Private)
	x.Enter(id)
	defer x.Leave()
	if !n.Is("lambda_expression") {
		x.Return(x.cases(n, x.Param(facts.Param{})))
		return x.Ref(id)
	}
	list := n.Field("parameters")
	if !list.Is("bindings") {
		x.Param(facts.Param{Name: name(list)})
	}
	for p := range list.Children() {
		x.parameter(p)
	}
	if token.OK() {
		x.Body(list.End())
	}
	x.Return(x.Visit(n.Last()))
	return x.Ref(id)
}
