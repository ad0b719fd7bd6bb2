package swift

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// visit reads a declaration or statement. Anything else is an expression, of which the type expected may be known.
func (x *extractor) visit(n node, expected expr) expr {
	switch n.Type() {
	case "import_declaration":
		x.importLine(n)
	case "class_declaration", "protocol_declaration":
		x.typeDeclaration(n)
	case "typealias_declaration", "associatedtype_declaration":
		x.typeAlias(n)
	case "function_declaration", "protocol_function_declaration", "init_declaration", "deinit_declaration", "subscript_declaration":
		x.function(n)
	case "property_declaration", "protocol_property_declaration":
		x.properties(n)
	case "enum_entry":
		x.enumCases(n)
	case "statements":
		x.Scoped(n)
	case "computed_getter":
		x.statements(n.Find("statements"), x.result)
	case "computed_setter", "willset_clause", "didset_clause":
		x.Bind(n.Find("simple_identifier").Text(), n.Start(), x.result)
		x.Visit(n.Find("statements"))
	case "guard_statement":
		x.conditions(n)
	case "if_statement", "while_statement":
		x.Block()
		x.conditions(n)
		x.Leave()
	case "for_statement":
		over := n.Field("collection")
		item := x.Element(x.Visit(over))
		x.Block()
		x.pattern(n.Field("item"), item, true, over.End())
		x.Visit(n.Find("where_clause"))
		x.Visit(n.Find("statements"))
		x.Leave()
	case "switch_statement":
		subject := x.Visit(n.Field("expr"))
		for entry := range n.Children() {
			if entry.Is("switch_entry") {
				x.clause(entry, subject, expected)
			}
		}
	case "catch_block":
		x.clause(n, facts.Unknown, facts.Unknown)
	case "control_transfer_statement":
		if n.Has("return") {
			x.Return(x.visit(n.Field("result"), x.result))
		} else if !n.Has("break", "continue") {
			x.Children(n)
		}
	case "assignment":
		x.visit(n.Field("result"), x.operand(n.Field("target").Child(0), facts.UseReceiver, facts.Unknown))
	case "directive", "diagnostic", "availability_condition", "statement_label", "operator_declaration", "precedence_group_declaration":
	default:
		return x.operand(n, facts.UseValue, expected)
	}
	return facts.Unknown
}

// conditions reads a statement whose conditions may bind names. The grammar lists their parts side by side.
func (x *extractor) conditions(n node) {
	var pattern []node
	var annotation node
	matching, assigned := false, false
	for c := range n.Tokens() {
		switch {
		case c.Is("case", "value_binding_pattern") && pattern == nil:
			matching, pattern = c.Is("case"), []node{c}
		case pattern != nil && c.Is("="):
			assigned = true
		case pattern != nil && assigned && c.Named():
			value := x.Visit(c)
			if annotation.OK() {
				value = x.typ(annotation)
			}
			x.match(pattern, value, !matching, c.End())
			pattern, annotation, assigned = nil, node{}, false
		case pattern != nil && !matching && !assigned && c.Is(",", "else", "{"): // `if let name` keeps the name's value
			pattern = nil
		case pattern != nil && c.Is("type_annotation"):
			annotation = c
		case pattern != nil:
			pattern = append(pattern, c)
		case c.Named():
			x.Visit(c)
		}
	}
}

// clause reads a case of a switch, or a catch.
func (x *extractor) clause(n node, subject, expected expr) {
	x.Block()
	defer x.Leave()
	if n.Is("catch_block") {
		x.Bind("error", n.Start(), facts.Unknown)
	}
	for c := range n.Children() {
		switch {
		case c.Is("switch_pattern"):
			x.pattern(c.Child(0), subject, false, c.End())
		case c.Is("pattern"):
			x.pattern(c, subject, false, c.End())
		default:
			x.statements(c, expected)
		}
	}
}

// pattern takes a value apart. With binds, its bare names are new variables from the offset on.
func (x *extractor) pattern(n node, value expr, binds bool, from int32) {
	var parts []node
	for c := range n.Tokens() {
		parts = append(parts, c)
	}
	x.match(parts, value, binds, from)
}

func (x *extractor) match(parts []node, value expr, binds bool, from int32) {
	var enumCase expr
	dotted, i := false, 0
	if len(parts) > 1 && isType(parts[len(parts)-1]) { // `as Type` and `is Type`
		value, parts = x.typ(parts[len(parts)-1]), parts[:len(parts)-1]
	}
	for at, c := range parts {
		switch {
		case c.Is("value_binding_pattern"):
			binds = true
		case c.Is("user_type"):
			value = x.typ(c)
		case c.Is("."):
			dotted = true
		case c.Is("simple_identifier") && dotted:
			enumCase, dotted = x.Member(value, plain(c), facts.WantAny), false
		case c.Is("simple_identifier") && at+1 < len(parts) && parts[at+1].Is(":"):
		case c.Is("simple_identifier") && binds:
			x.Bind(plain(c), from, value)
		case c.Is("pattern") && enumCase != facts.Unknown:
			x.pattern(c, x.ParamOf(enumCase, "", i), binds, from)
			i++
		case c.Is("pattern") && parts[0].Is("("):
			x.pattern(c, x.Item(value, i), binds, from)
			i++
		case c.Is("pattern"):
			x.pattern(c, value, binds, from)
		case c.Named():
			x.visit(c, value)
		}
	}
}

// operand reads an expression. If it is a name or member, kind says how it is used.
func (x *extractor) operand(n node, kind facts.UseKind, expected expr) expr {
	switch t := n.Type(); t {
	case "":
		return facts.Unknown
	case "simple_identifier", "navigation_expression":
		want := facts.WantAny
		if kind == facts.UseReceiver || !strings.HasSuffix(n.Parent().Type(), "argument") {
			want = facts.WantField
		}
		value, at := x.name(n, want, expected)
		return x.Use(kind, value, lang.Span(at))
	case "self_expression":
		return x.Self()
	case "super_expression":
		return x.Super()
	case "call_expression", "constructor_expression":
		return x.call(n, expected)
	case "lambda_literal":
		closure := x.closure(n)
		x.Expect(closure, expected)
		return closure
	case "line_string_literal", "multi_line_string_literal", "raw_string_literal":
		x.Children(n)
		return x.literal("String", n, expected)
	case "integer_literal":
		return x.literal("Int", n, expected)
	case "real_literal":
		return x.literal("Double", n, expected)
	case "boolean_literal":
		return x.literal("Bool", n, expected)
	case "array_literal":
		items := lang.Each(n, func(item node) expr { return x.visit(item, x.Element(expected)) })
		if n.Parent().Is("value_argument") {
			return facts.Unknown
		}
		return x.Builtin("Array", x.First(x.Union(items...), facts.Unknown))
	case "tuple_expression":
		var items []expr
		for item := range n.Fields("value") {
			items = append(items, x.visit(item, expected))
		}
		return x.tuple(items)
	case "user_type", "array_type", "dictionary_type":
		return x.TypeOf(x.typ(n))
	}
	return x.operation(n, kind, expected)
}

// literal is a literal's usual type. As an argument it may be of any type that can be written so.
func (x *extractor) literal(usual string, n node, expected expr) expr {
	if n.Parent().Is("value_argument") && usual != "Bool" {
		return x.Union(x.Builtin(usual), facts.Unknown)
	}
	return x.First(expected, x.Builtin(usual))
}

func (x *extractor) operation(n node, kind facts.UseKind, expected expr) expr {
	switch n.Type() {
	case "try_expression", "await_expression":
		return x.operand(n.Last(), kind, expected)
	case "postfix_expression":
		return x.operand(n.Field("target"), kind, expected)
	case "prefix_expression":
		if n.Has(".") {
			value, at := x.name(n, facts.WantField, expected)
			return x.Use(kind, value, lang.Span(at))
		}
		return x.operand(n.Last(), kind, expected)
	case "as_expression", "check_expression":
		stated := x.typ(typeIn(n))
		x.visit(n.Child(0), stated)
		return stated
	case "nil_coalescing_expression":
		first := x.visit(n.Child(0), expected)
		return x.First(first, x.visit(n.Child(1), x.First(expected, first)))
	case "ternary_expression":
		x.Visit(n.Field("condition"))
		return x.First(x.visit(n.Field("if_true"), expected), x.visit(n.Field("if_false"), expected))
	case "equality_expression", "comparison_expression", "additive_expression", "multiplicative_expression", "infix_expression",
		"bitwise_operation":
		return x.binary(n, x.Visit(n.Field("rhs")))
	case "key_path_expression":
		if n.Child(0).OK() {
			return x.Instance(x.Use(facts.UseType, x.Ident(n.Child(0), facts.WantType), lang.Span(n.Child(0))))
		}
		return facts.Unknown
	}
	x.Children(n)
	return facts.Unknown
}

// binary reads an operator's left side, and calls the operator if that side's type declares it.
func (x *extractor) binary(n node, right expr) expr {
	left, operator := x.Visit(n.Field("lhs")), n.Field("op")
	result := x.Implied(left, operator.Text(), lang.Span(operator), left, right)
	if n.Is("equality_expression", "comparison_expression") {
		return x.Builtin("Bool")
	}
	return x.First(result, left)
}

// name returns what a name, a member or `.member` denotes, and its token. It records no use of it.
func (x *extractor) name(n node, want facts.Want, expected expr) (expr, node) {
	var of expr
	at := n.Field("suffix").Field("suffix")
	switch {
	case n.Text() == "Self":
		return x.TypeOf(x.Self()), node{}
	case n.Is("simple_identifier"):
		if want == facts.WantMethod { // a variable may hold a function
			want = facts.WantAny
		}
		return x.Name(plain(n), n.Start(), want), n
	case n.Is("prefix_expression"):
		at, of = n.Last(), x.TypeOf(expected)
	default:
		of = x.receiver(n.Field("target"), expected)
	}
	switch name := at.Text(); {
	case name == "self":
		return of, node{}
	case name == "init" && n.Field("target").Is("self_expression", "super_expression"):
		return x.Constructors(of), at
	case name == "init":
		return of, at
	case at.Is("integer_literal") && len(name) == 1:
		return x.Item(of, int(name[0]-'0')), node{}
	case lang.Capitalised(name):
		want = facts.WantAny
	}
	return x.Member(of, plain(at), want), at
}

// receiver reads what stands before a dot. The grammar takes all of `a + b` for it in `a + b.c()`.
func (x *extractor) receiver(n node, expected expr) expr {
	if right := n.Field("rhs").Or(n.Field("if_nil")).Or(n.Field("if_false")); right.OK() {
		for c := range n.Children() {
			if c != right {
				x.Visit(c)
			}
		}
		return x.receiver(right, expected)
	}
	return x.operand(n, facts.UseReceiver, expected)
}

func (x *extractor) call(n node, expected expr) expr {
	target, suffix := n.Child(0), n.Last()
	if suffix.Child(0).Has("[") {
		of := x.receiver(target, facts.Unknown)
		args := x.arguments(suffix, facts.Unknown)
		x.Implied(of, subscript, lang.Point(suffix), args...)
		return x.Index(of)
	}
	for target.Field("rhs").OK() || target.Is("nil_coalescing_expression", "try_expression", "await_expression") ||
		target.Is("prefix_expression") && !target.Has(".") {
		last := target.Last() // likewise in `a + f()` and `!f()`
		for c := range target.Children() {
			if c != last {
				x.Visit(c)
			}
		}
		target = last
	}
	var callee expr
	var at node
	switch target.Type() {
	case "simple_identifier", "navigation_expression", "prefix_expression":
		callee, at = x.name(target, facts.WantMethod, expected)
	case "user_type":
		callee, at = x.class(target, facts.NoUse), typeName(target)
	default:
		callee = x.Visit(target)
	}
	args := x.arguments(suffix, callee)
	if (target.Text() == "XCTUnwrap" || target.Text() == "_require") && len(args) > 0 {
		return args[0]
	}
	return x.Called(callee, lang.Span(at.Or(target)), args...)
}

func (x *extractor) arguments(suffix node, callee expr) []expr {
	var args []expr
	for arg := range suffix.Find("value_arguments").Children() {
		label := plain(arg.Field("name"))
		value := facts.Nothing
		if written := arg.Field("value"); written.Named() {
			value = x.visit(written, x.expectedBy(callee, label, len(args), written))
		}
		if label != "" {
			value = x.Keyword(label, value)
		}
		args = append(args, value)
	}
	label := facts.TrailingName
	for c := range suffix.Children() {
		if c.Is("simple_identifier") {
			label = c.Text()
		} else if c.Is("lambda_literal") {
			args = append(args, x.Keyword(label, x.closure(c)))
		}
	}
	return args
}

// expectedBy is the type of a parameter, for an argument that leaves its own out.
func (x *extractor) expectedBy(callee expr, label string, i int, argument node) expr {
	if callee == facts.Unknown || !strings.HasPrefix(strings.TrimLeft(argument.Text(), "[ \t\r\n"), ".") {
		return facts.Unknown
	}
	return x.ParamOf(callee, label, i)
}

func (x *extractor) closure(n node) expr {
	id := x.Define(facts.Closure, node{}, n, facts.Private)
	outer, signature := x.result, n.Field("type")
	x.Enter(id)
	defer func() {
		x.Leave()
		x.result = outer
	}()
	for item := range n.Field("captures").Children() {
		if value := item.Field("value"); value.OK() {
			x.Bind(item.Field("name").Text(), item.End(), x.Visit(value))
		}
	}
	for p := range signature.Find("lambda_function_type_parameters").Children() {
		x.Bind(p.Field("name").Text(), 0, x.Param(facts.Param{Type: x.typ(typeIn(p))}))
	}
	for _, name := range []string{"$0", "$1"} {
		if !signature.OK() && mentions(n.Find("statements"), name) {
			for len(x.Decl(id).Params) <= int(name[1]-'0') {
				x.Bind(name, 0, x.Param(facts.Param{}))
			}
		}
	}
	x.result = x.typ(typeIn(signature))
	if typeIn(signature).OK() {
		x.Returns(x.result)
	}
	x.Return(x.statements(n.Find("statements"), x.result))
	return x.Ref(id)
}

// mentions reports whether a closure's own code has the name.
func mentions(n node, name string) bool {
	for c := range n.Children() {
		if c.Text() == name || !c.Is("lambda_literal") && mentions(c, name) {
			return true
		}
	}
	return false
}
