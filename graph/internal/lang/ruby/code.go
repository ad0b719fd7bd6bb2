package ruby

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// visit reads a definition or control flow. Anything else is an operand.
func (x *extractor) visit(n node) expr {
	if n.Is("if", "unless", "elsif", "else", "if_modifier", "unless_modifier", "begin", "rescue") {
		defer x.Guard(x.Checkpoint(), n)
	}
	if x.Current() == 0 && n.Is("if", "if_modifier") && isMainGuard(n.Field("condition")) { // It does not run when the file is required.
		defer x.open(x.Declare(facts.Variable, "", facts.Private, lang.Point(n), lang.Span(n)), x.locals)()
		x.Block()
		defer x.Leave()
	}
	switch n.Type() {
	case "class", "module":
		x.module(n, n.Field("name"), n.Field("superclass").Child(0), n.Field("body"), func() {})
	case "singleton_class":
		x.singletonClass(n.Field("value"), n.Field("body"))
	case "method", "singleton_method":
		x.definition(n)
	case "alias":
		if name := n.Field("name"); x.class != 0 && !name.Is("global_variable") {
			x.forward(strings.TrimPrefix(name.Text(), ":"), name, "", strings.TrimPrefix(n.Field("alias").Text(), ":"))
		}
	case "undef":
	case "body_statement", "block_body", "begin", "then", "else", "parenthesized_statements":
		return x.statements(n)
	case "if", "elsif", "unless", "conditional":
		x.Visit(n.Field("condition"))
		x.narrow(n.Field("condition"), n.Field("consequence"), !n.Is("unless"))
		return x.Union(x.Maybe(n.Field("consequence")), x.Maybe(n.Field("alternative")))
	case "if_modifier", "unless_modifier", "while_modifier", "until_modifier", "while", "until":
		x.Visit(n.Field("condition"))
		x.narrow(n.Field("condition"), n.Field("body"), n.Is("if_modifier"))
		return x.Maybe(n.Field("body"))
	case "case", "case_match":
		return x.cases(n)
	case "for":
		x.assignTo(n.Field("pattern"), x.Element(x.Children(n.Field("value"))), n.Field("value").End())
		x.Maybe(n.Field("body"))
	case "rescue":
		x.noteRescue(n)
		caught := lang.Each(n.Field("exceptions"), x.instanceOf)
		x.assignTo(n.Field("variable").Child(0), x.First(x.Union(caught...), facts.Unknown), n.Field("variable").End())
		return x.Maybe(n.Field("body"))
	case "return":
		if values := lang.Each(n.Child(0), x.Visit); len(values) > 1 {
			x.Return(x.Tuple(values...))
		} else {
			x.Return(x.Union(values...))
		}
		return facts.Nothing
	default:
		return x.operand(n, facts.UseValue)
	}
	return facts.Unknown
}

// isMainGuard reports whether a condition is `__FILE__ == $PROGRAM_NAME`, in any of its spellings.
func isMainGuard(test node) bool {
	text := test.Text()
	return test.Field("operator").Is("==") && strings.Contains(text, "__FILE__") && (strings.Contains(text, "$0") || strings.Contains(text, "$PROGRAM_NAME"))
}

// statements returns the last one's value, or that of a rescue.
func (x *extractor) statements(n node) expr {
	value := facts.Nothing
	for c := range n.Children() {
		switch c.Type() {
		case "rescue":
			value = x.Union(value, x.Maybe(c))
		case "ensure", "heredoc_body":
			x.Visit(c)
		default:
			value = x.Visit(c)
		}
	}
	return value
}

func (x *extractor) instanceOf(class node) expr { return x.Instance(x.operand(class, facts.UseType)) }

// narrow applies a test such as `value.is_a?(Class)` to the code that runs if it holds.
func (x *extractor) narrow(test, code node, holds bool) {
	name, tested, class := test.Field("method").Text(), test.Field("receiver"), test.Field("arguments").Child(0)
	if holds && code.OK() && (name == "is_a?" || name == "kind_of?" || name == "instance_of?") && class.Is("constant", "scope_resolution") {
		x.Narrow(tested.Text(), lang.Span(code), x.Instance(x.constant(class, facts.NoUse, facts.WantField)))
	}
}

func (x *extractor) cases(n node) expr {
	subject := n.Field("value")
	x.Visit(subject)
	var values []expr
	for clause := range n.Children() {
		switch {
		case clause == subject:
		case clause.Is("when", "in_clause"):
			var matched []expr
			for pattern := range clause.Fields("pattern") {
				matched = append(matched, x.pattern(pattern, clause.Is("in_clause")))
			}
			x.Visit(clause.Field("guard"))
			if body := clause.Field("body"); body.OK() && subject.Is("identifier") {
				x.Narrow(subject.Text(), lang.Span(body), x.First(x.Union(matched...), x.Name(subject.Text(), subject.Start(), facts.WantAny)))
			}
			values = append(values, x.Maybe(clause.Field("body")))
		default:
			values = append(values, x.Maybe(clause))
		}
	}
	return x.Union(values...)
}

// pattern returns what a value is if it matches. With binds, the names in it are new variables.
func (x *extractor) pattern(n node, binds bool) expr {
	switch {
	case n.Is("constant", "scope_resolution"):
		return x.instanceOf(n)
	case n.Is("pattern"):
		return x.pattern(n.Child(0), binds)
	case !binds || n.Is("variable_reference_pattern", "expression_reference_pattern"):
		x.Visit(n)
	case n.Is("as_pattern"):
		x.assignTo(n.Field("name"), x.pattern(n.Field("value"), binds), n.End())
	case n.Is("identifier") || n.Is("hash_key_symbol") && !n.Next().OK():
		x.assignLocal(n.Text(), facts.Unknown, n.End())
	default:
		for part := range n.Children() {
			x.pattern(part, binds)
		}
	}
	return facts.Unknown
}

// operand reads an expression. If it is a constant, kind says how it is used.
func (x *extractor) operand(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "":
		return facts.Unknown
	case "identifier", "hash_key_symbol":
		if x.locals.has(n.Text()) {
			return x.Ident(n, facts.WantAny)
		}
		return x.call(n, n)
	case "call":
		return x.call(n, n.Field("method"))
	case "super":
		return x.call(n, n)
	case "constant", "scope_resolution":
		return x.constant(n, kind, facts.WantField)
	case "self":
		return x.self
	case "instance_variable", "class_variable":
		return x.variable(n.Text())
	case "nil":
		return facts.Nothing
	case "integer", "float":
		return x.Builtin(n.Type())
	case "true", "false", "simple_symbol":
		return x.Literal(x.Builtin(n.Type()), strings.TrimPrefix(n.Text(), ":"))
	case "string":
		return x.String(n, x.stringType())
	case "heredoc_beginning", "chained_string":
		x.Children(n)
		return x.stringType()
	case "regex", "range", "delimited_symbol":
		x.Children(n)
		return x.Builtin(n.Type(), x.Builtin(""))
	case "string_array", "symbol_array":
		return x.Items(x.Builtin(n.Type(), x.Builtin("")), lang.Each(n, x.word)...)
	case "array", "hash":
		return x.collection(n)
	case "right_assignment_list":
		return x.Tuple(lang.Each(n, x.Visit)...)
	case "pair":
		value, _ := x.pair(n)
		return value
	case "lambda":
		x.closure(n, n.Field("parameters"), n.Field("body").Field("body"), facts.Unknown)
		return x.Builtin("Proc")
	}
	return x.operation(n)
}

// stringType is a String, which the repository may have reopened.
func (x *extractor) stringType() expr { return x.Instance(x.Global("String", 0, facts.WantField)) }

// word reads an item of %w[] or %i[].
func (x *extractor) word(n node) expr {
	x.Children(n)
	if n.Has("interpolation") {
		return facts.Unknown
	}
	return x.Literal(x.Builtin(""), n.Text())
}

// pair returns the value of `key: value` or `key => value`, and the whole entry.
func (x *extractor) pair(n node) (value, entry expr) {
	key := n.Field("key")
	name := x.Literal(x.Builtin(""), key.Text())
	if !key.Is("hash_key_symbol") {
		name = x.Visit(key)
	}
	value = x.Visit(n.Field("value").Or(key))
	return value, x.Entry(name, value)
}

func (x *extractor) collection(n node) expr {
	var values, items []expr
	for c := range n.Children() {
		var value, item expr
		if c.Is("pair") {
			value, item = x.pair(c)
		} else {
			value = x.Visit(c)
			item = value
		}
		values, items = append(values, value), append(items, item)
	}
	return x.Items(x.Builtin(n.Type(), x.First(x.Union(x.Plain(values...)...), facts.Unknown)), items...)
}

func (x *extractor) operation(n node) expr {
	left, right, operator := n.Field("left"), n.Field("right"), n.Field("operator")
	switch n.Type() {
	case "assignment":
		if left.Is("constant", "scope_resolution") {
			return x.constantAssignment(n, left, right)
		}
		value := x.Visit(right)
		x.assignTo(left, value, n.End())
		return value
	case "operator_assignment":
		if left.Is("constant") {
			return x.constantAssignment(n, left, right)
		}
		if left.Is("identifier") && !x.locals.has(left.Text()) {
			x.assignLocal(left.Text(), facts.Nothing, 0)
		}
		old, value := x.Visit(left), x.Maybe(right)
		if !operator.Is("||=", "&&=") {
			x.Implied(old, strings.TrimSuffix(operator.Text(), "="), lang.Span(operator), value)
			return old
		}
		if !left.Is("call", "element_reference") { // they have been read, and a node is read once
			x.Branch(n.End())
			x.assignTo(left, value, n.End())
			x.EndBranch()
		}
		return x.Union(old, value)
	case "binary":
		first, second := x.Visit(left), x.Maybe(right)
		switch operator.Text() {
		case "||", "or":
			return x.Union(first, second)
		case "&&", "and":
			x.narrow(left, right, true)
			return second
		case "!=":
			return x.Implied(first, "==", lang.Span(operator), second)
		}
		result := x.Implied(first, operator.Text(), lang.Span(operator), second)
		if operator.Text() == "+" {
			return x.Join(result, first, second)
		}
		return result
	case "element_reference":
		parts := lang.Each(n, x.Visit)
		if len(parts) == 0 {
			break
		}
		return x.First(x.Implied(parts[0], "[]", lang.Span(n.Find("[")), parts[1:]...), x.Element(parts[0]))
	case "match_pattern", "test_pattern":
		x.Visit(n.Field("value"))
		return x.pattern(n.Field("pattern"), true)
	}
	x.Children(n)
	return facts.Unknown
}

func (x *extractor) constant(n node, kind facts.UseKind, want facts.Want) expr {
	name, scope := n.Field("name").Or(n), n.Field("scope")
	var value expr
	switch {
	case n.Is("constant"):
		value = x.Global(name.Text(), x.Current(), want)
	case !scope.OK():
		value = x.Global(name.Text(), 0, want)
	case scope.Is("constant", "scope_resolution"):
		value = x.Member(x.constant(scope, facts.NoUse, want), name.Text(), want)
	default:
		value = x.Member(x.Visit(scope), name.Text(), want)
	}
	return x.Use(kind, value, lang.Span(name))
}

// variable is an instance or class variable's value.
func (x *extractor) variable(name string) expr {
	if x.class != 0 && x.helpers == nil {
		return x.Member(x.SelfOf(x.class), name, facts.WantField)
	}
	for in := x.Current(); ; in = x.Decl(in).Parent {
		if id, ok := x.fields[field{in, name}]; ok {
			return x.Ref(id)
		} else if in == 0 {
			return facts.Unknown
		}
	}
}

func (x *extractor) assignLocal(name string, value expr, from int32) {
	if x.locals.has(name) {
		x.Assign(name, from, value)
		return
	}
	x.locals.own[name] = true
	x.Bind(name, from, value)
}

func (x *extractor) assignTo(n node, value expr, from int32) {
	switch n.Type() {
	case "identifier":
		x.assignLocal(n.Text(), value, from)
	case "instance_variable", "class_variable":
		owner := x.class
		if owner == 0 || x.helpers != nil {
			for owner = x.Current(); owner != 0 && x.Decl(owner).Kind != facts.Suite && x.Decl(owner).Kind != facts.Test; {
				owner = x.Decl(owner).Parent
			}
		}
		x.fields[field{owner, n.Text()}] = x.Merge(owner, facts.Field, n.Text(), facts.Inferred, lang.Span(n), lang.Span(n), value)
	case "call":
		name := n.Field("method")
		x.Called(x.Member(x.operand(n.Field("receiver"), facts.UseReceiver), name.Text()+"=", facts.WantMethod), lang.Span(name), value)
	case "element_reference":
		if parts := lang.Each(n, x.Visit); parts != nil {
			x.Implied(parts[0], "[]=", lang.Span(n.Find("[")), append(parts[1:], value)...)
		}
	case "rest_assignment", "splat_parameter":
		x.assignTo(n.Child(0), x.Builtin("array", facts.Unknown), from)
	case "left_assignment_list", "destructured_left_assignment", "destructured_parameter":
		i := 0
		for part := range n.Children() {
			x.assignTo(part, x.Item(value, i), from)
			i++
		}
	}
}
