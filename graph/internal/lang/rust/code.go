package rust

import (
	"strconv"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var operators = map[string]string{
	"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "|": "bitor", "&": "bitand", "^": "bitxor", "<<": "shl", ">>": "shr",
	"==": "eq", "!=": "eq", "<": "partial_cmp", "<=": "partial_cmp", ">": "partial_cmp", ">=": "partial_cmp",
}

// standardVariants say which type argument a variant of Option or Result holds.
var standardVariants = map[string]int{"Some": 0, "Ok": 0, "Err": 1}

func (x *extractor) visit(n node) expr {
	if x.item(n) {
		return facts.Nothing
	}
	switch n.Type() {
	case "", "label", "attribute_item":
	case "block":
		x.Block()
		defer x.Leave()
		return x.sequence(n)
	case "unary_expression":
		if n.Has("*") {
			return x.Deref(x.Visit(n.Last()))
		}
		return x.Visit(n.Last())
	case "expression_statement":
		if n.Last().Is("call_expression") {
			return x.Note(x.Visit(n.Last()), facts.Discarded)
		}
		return x.Visit(n.Last())
	case "parenthesized_expression", "unsafe_block", "else_clause", "reference_expression":
		return x.Visit(n.Last())
	case "async_block":
		return x.Builtin("Future", x.Visit(n.Last()))
	case "let_declaration", "let_condition":
		value := x.Maybe(n.Field("value"))
		if t := n.Field("type"); t.OK() {
			declared := x.typ(t)
			x.Expect(value, declared)
			value = x.First(declared, value)
		}
		x.Maybe(n.Field("alternative"))
		x.pattern(n.Field("pattern"), value, n.End())
	case "if_expression", "while_expression":
		x.Block()
		x.Visit(n.Field("condition"))
		value := x.Visit(n.Field("consequence").Or(n.Field("body")))
		x.Leave()
		return x.Union(value, x.Maybe(n.Field("alternative")))
	case "match_expression":
		return x.match(n)
	case "for_expression":
		over := x.Visit(n.Field("value"))
		x.Implied(over, "next", lang.Point(n.Field("value")))
		x.Block()
		x.pattern(n.Field("pattern"), x.Element(over), n.Field("value").End())
		x.Visit(n.Field("body"))
		x.Leave()
	case "return_expression":
		x.Return(x.Maybe(n.Child(0)))
		return facts.Nothing
	case "break_expression", "continue_expression":
		x.Children(n)
		return facts.Nothing
	default:
		return x.operand(n, facts.UseValue)
	}
	return facts.Unknown
}

func (x *extractor) match(n node) expr {
	subject := x.Visit(n.Field("value"))
	x.noteMatch(n)
	return x.Union(lang.Each(n.Field("body"), func(arm node) expr {
		x.Block()
		defer x.Leave()
		pattern := arm.Field("pattern")
		if guard := pattern.Field("condition"); pattern.Child(0) != guard {
			x.pattern(pattern.Child(0), subject, pattern.Start())
		}
		x.Maybe(pattern.Field("condition"))
		return x.Maybe(arm.Field("value"))
	})...)
}

// pattern binds the names in a pattern to their parts of a value.
func (x *extractor) pattern(n node, value expr, from int32) {
	switch n.Type() {
	case "identifier", "shorthand_field_identifier":
		if lang.Capitalised(n.Text()) {
			x.path(n, facts.WantAny, facts.UseType)
		} else {
			x.Bind(n.Text(), from, value)
		}
	case "scoped_identifier":
		x.path(n, facts.WantAny, facts.UseType)
	case "tuple_pattern":
		x.positions(n, from, func(i int) expr { return x.Item(value, i) })
	case "slice_pattern":
		x.positions(n, from, func(int) expr { return x.Element(value) })
	case "tuple_struct_pattern":
		t := n.Field("type")
		variant := x.path(t, facts.WantAny, facts.UseType)
		x.positions(n, from, func(i int) expr {
			if side, ok := standardVariants[t.Text()]; ok {
				return x.Item(value, side)
			}
			return x.First(x.Member(x.Instance(variant), strconv.Itoa(i), facts.WantField), x.ParamOf(variant, "", i))
		})
	case "struct_pattern":
		variant := x.path(n.Field("type"), facts.WantAny, facts.UseType)
		for field := range n.Children() {
			if name := field.Field("name"); field.Is("field_pattern") {
				part := x.First(x.field(x.Instance(variant), name), x.ParamOf(variant, name.Text(), 0))
				x.pattern(field.Field("pattern").Or(name), part, from)
			}
		}
	default:
		for c := range n.Children() {
			x.pattern(c, value, from)
		}
	}
}

func (x *extractor) positions(n node, from int32, part func(i int) expr) {
	i := 0
	for c := range n.Tokens() {
		switch {
		case c.Is(","):
			i++
		case c.Is("remaining_field_pattern"):
			part = func(int) expr { return facts.Unknown }
		case c.Named() && c.Role() != "type":
			x.pattern(c, part(i), from)
		}
	}
}

// operand reads an expression. If it is a path, kind says how it is used.
func (x *extractor) operand(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "self":
		return x.Self()
	case "identifier", "scoped_identifier":
		return x.valueOf(x.path(n, facts.WantAny, facts.UseValue), n.Field("name").Or(n))
	case "field_expression":
		return x.field(x.Visit(n.Field("value")), n.Field("field"))
	case "generic_function":
		return x.Generic(x.operand(n.Field("function"), kind), x.typeArguments(n.Field("type_arguments"), facts.UseValue)...)
	case "call_expression":
		callee, name := x.callee(n.Field("function"))
		return x.call(callee, name, lang.Each(n.Field("arguments"), x.Visit))
	case "struct_expression":
		return x.structLiteral(n)
	case "closure_expression":
		return x.closure(n)
	case "macro_invocation":
		return x.macroCall(n)
	case "try_expression":
		return x.Item(x.Visit(n.Child(0)), 0)
	case "await_expression":
		return x.Await(x.Visit(n.Child(0)))
	case "type_cast_expression":
		x.Visit(n.Field("value"))
		return x.typ(n.Field("type"))
	case "index_expression":
		of := x.Visit(n.Child(0))
		x.Implied(of, "index", lang.Point(n.Child(1)), x.Visit(n.Child(1)))
		if n.Child(1).Is("range_expression") {
			return of
		}
		return x.Index(of)
	case "binary_expression":
		left, operator := x.Visit(n.Field("left")), n.Field("operator")
		return x.Implied(left, operators[operator.Type()], lang.Span(operator), x.Visit(n.Field("right")))
	case "assignment_expression":
		if value, left := x.Visit(n.Field("right")), n.Field("left"); left.Is("identifier") {
			x.Branch(n.End())
			x.Assign(left.Text(), n.End(), value)
			x.EndBranch()
		} else {
			x.Visit(left)
		}
		return facts.Nothing
	case "tuple_expression":
		return x.Tuple(lang.Each(n, x.Visit)...)
	case "array_expression":
		return x.Builtin("slice", x.First(lang.Each(n, x.Visit)...))
	case "string_literal", "raw_string_literal":
		return x.Literal(x.Builtin("str"), stringText(n))
	case "integer_literal", "float_literal", "boolean_literal", "char_literal":
		return x.Builtin("")
	}
	x.Children(n)
	return facts.Unknown
}

// valueOf returns a path's value: the name of a unit struct is also its only instance.
func (x *extractor) valueOf(path expr, name node) expr {
	switch text := name.Text(); {
	case text == "None":
		return facts.Nothing
	case lang.Capitalised(text) && strings.ToUpper(text) != text:
		return x.First(x.Instance(path), path)
	}
	return path
}

// callee returns what is called and its name token, if it has one.
func (x *extractor) callee(n node) (expr, node) {
	switch n.Type() {
	case "generic_function":
		function, name := x.callee(n.Field("function"))
		return x.Generic(function, x.typeArguments(n.Field("type_arguments"), facts.UseValue)...), name
	case "field_expression":
		return x.Member(x.Visit(n.Field("value")), n.Field("field").Text(), facts.WantMethod), n.Field("field")
	case "identifier", "scoped_identifier":
		if path := n.Field("path"); n.Field("name").Text() == "default" { // it may be derived
			x.path(path, facts.WantType, facts.UseValue)
		}
		return x.path(n, facts.WantAny, facts.NoUse), n.Field("name").Or(n)
	}
	return x.Visit(n), node{}
}

func (x *extractor) call(callee expr, name node, args []expr) expr {
	if !name.OK() {
		return x.Call(callee, args...)
	}
	return x.Called(callee, lang.Span(name), args...)
}

func (x *extractor) structLiteral(n node) expr {
	name := n.Field("name")
	class := x.path(name, facts.WantAny, facts.NoUse)
	made := x.Called(class, lang.Span(typeName(name)), x.Spread(facts.Unknown))
	var given []expr
	for field := range n.Field("body").Children() {
		value, label := x.Visit(field.Field("value").Or(field.Last())), field.Field("field").Or(field.Last())
		if field.Is("base_field_initializer") {
			given = append(given, x.Spread(facts.Unknown))
			continue
		}
		x.Expect(value, x.field(x.Instance(class), label))
		given = append(given, x.Keyword(label.Text(), facts.Unknown))
	}
	x.Use(facts.UseLiteral, x.Call(class, given...), lang.Span(typeName(name)))
	return made
}

// field returns a field of a value. One that has a name is used.
func (x *extractor) field(of expr, name node) expr {
	member := x.Member(of, name.Text(), facts.WantField)
	if name.Is("integer_literal") || of == facts.Unknown {
		return member
	}
	return x.Use(facts.UseReceiver, member, lang.Span(name))
}

func (x *extractor) closure(n node) expr {
	var id facts.DeclID
	if let := n.Parent(); let.Is("let_declaration") && let.Field("pattern").Is("identifier") {
		name := let.Field("pattern")
		id = x.DeclareIn(x.Current(), facts.Function, name.Text(), facts.Private, lang.Span(name), lang.Span(let))
	} else {
		id = x.Define(facts.Closure, node{}, n, facts.Private)
	}
	x.Enter(id)
	defer x.Leave()
	for p := range n.Field("parameters").Tokens() {
		if p.Is("parameter") {
			x.parameter(p.Field("pattern"), x.typ(p.Field("type")))
		} else if p.Named() || p.Is("_") {
			x.parameter(p, facts.Unknown)
		}
	}
	if result := n.Field("return_type"); result.OK() {
		x.Returns(x.typ(result))
	}
	x.Body(n.Field("body").Start())
	x.Return(x.Visit(n.Field("body")))
	return x.Ref(id)
}

// stringText returns what stands between the quotes of "a", b"a" or r#"a"#.
func stringText(n node) string {
	_, text, _ := strings.Cut(strings.TrimRight(n.Text(), "#"), `"`)
	return strings.TrimSuffix(text, `"`)
}
