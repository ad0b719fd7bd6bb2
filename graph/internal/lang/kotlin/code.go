package kotlin

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
)

// visit reads a declaration or statement. Anything else is an expression.
func (x *extractor) visit(n node) expr {
	switch n.Type() {
	case "package_header":
		x.ImportLine(facts.Star, n.Child(0), n)
	case "import_header":
		x.importLine(n)
	case "class_declaration", "object_declaration", "companion_object":
		x.classDeclaration(n)
	case "enum_entry":
		x.enumEntry(n)
	case "type_alias":
		x.typeAlias(n)
	case "function_declaration", "secondary_constructor", "anonymous_function":
		return x.function(n)
	case "property_declaration":
		x.property(n)
	case "annotation":
		x.annotation(n)
	case "collection_literal":
		return x.Items(facts.Unknown, lang.Each(n, x.Visit)...)
	case "getter", "setter": // read with their property
	case "anonymous_initializer":
		x.Enter(x.Declare(facts.Field, "", facts.HasBody, lang.Point(n), lang.Span(n)))
		x.Children(n)
		x.Leave()
	case "function_body":
		value := x.Children(n)
		if n.Has("=") {
			x.Return(value)
		}
	case "statements", "control_structure_body":
		return x.Scoped(n)
	case "for_statement":
		variable := n.Find("variable_declaration", "multi_variable_declaration")
		over := x.Visit(variable.Next())
		x.Implied(over, "iterator", lang.Point(variable.Next()))
		x.Block()
		x.bind(variable, variable.Next().End(), x.Element(over))
		x.Visit(n.Find("control_structure_body"))
		x.Leave()
	case "catch_block":
		x.Block()
		x.bind(n, n.Start(), x.typ(n.Find(typeNodes...)))
		x.Visit(n.Find("statements"))
		x.Leave()
	case "jump_expression":
		value := x.Children(n)
		if n.Has("return") {
			x.Return(value)
		}
		return facts.Nothing
	case "if_expression":
		return x.conditional(n)
	case "when_expression":
		return x.when(n)
	case "assignment":
		x.assignment(n)
	default:
		return x.operand(n, facts.UseValue)
	}
	return facts.Unknown
}

func (x *extractor) assignment(n node) {
	target, value := x.operand(n.Child(0), facts.UseReceiver), x.Visit(n.Last())
	x.Expect(value, target)
	if operator := n.Find("+=", "-="); operator.OK() {
		x.operator(target, operators[operator.Text()[:1]]+"Assign", operator, value)
		x.operator(target, operators[operator.Text()[:1]], operator, value)
	}
}

func connective(n node) lang.Connective {
	switch n.Type() {
	case "parenthesized_expression":
		return lang.Parentheses
	case "conjunction_expression":
		return lang.And
	case "disjunction_expression":
		return lang.Or
	}
	return lang.Atom
}

// smartCast applies what a condition such as `x is A` says within a span, once it has come out as holds.
func (x *extractor) smartCast(condition node, holds bool, within facts.Span) {
	for test, passed := range lang.Logic(connective).Known(condition, holds) {
		if test.Is("check_expression") && test.Has("is") == passed {
			x.narrow(test.Child(0), test.Last(), within)
		}
	}
}

func (x *extractor) narrow(subject, t node, within facts.Span) {
	if subject.Is("simple_identifier") && t.Is("user_type") {
		x.Narrow(name(subject), within, x.Instance(x.class(t, facts.NoUse)))
	}
}

func (x *extractor) conditional(n node) expr {
	condition, then := n.Child(0), n.Child(1)
	x.Visit(condition)
	x.smartCast(condition, true, lang.Span(then))
	if last := then.Last(); last.Is("jump_expression") || last.Last().Is("jump_expression") {
		x.smartCast(condition, false, facts.Span{Start: n.End(), End: n.Parent().End()})
	}
	return x.Union(x.Visit(then), x.Maybe(n.Child(2)))
}

func (x *extractor) when(n node) expr {
	x.Block()
	defer x.Leave()
	head := n.Find("when_subject")
	subject, value := head.Last(), x.Visit(head.Last())
	if variable := head.Find("variable_declaration"); variable.OK() {
		subject = variable.Child(0)
		x.bind(variable, head.End(), value)
	}
	var results []expr
	for entry := range n.Children() {
		if !entry.Is("when_entry") {
			continue
		}
		if test := entry.Child(0).Child(0); entry.Child(1) == entry.Last() {
			x.smartCast(test, true, lang.Span(entry.Last()))
			if test.Has("is") && test.Is("type_test") {
				x.narrow(subject, test.Last(), lang.Span(entry.Last()))
			}
		}
		results = append(results, x.Children(entry))
	}
	return x.Union(results...)
}

// operand reads an expression. If it is a name or member, kind says how it is used.
func (x *extractor) operand(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "", "label":
		return facts.Unknown
	case "simple_identifier", "interpolated_identifier":
		return x.Use(kind, x.Name(name(n), n.Start(), facts.WantField), lang.Span(n))
	case "navigation_expression", "indexing_expression", "directly_assignable_expression":
		value := x.operand(n.Child(0), facts.UseReceiver)
		for suffix := n.Child(0).Next(); suffix.OK(); suffix = suffix.Next() {
			value = x.suffix(value, suffix, n.Is("directly_assignable_expression") && suffix == n.Last())
		}
		return value
	case "this_expression":
		return x.this(n.Child(0).Text())
	case "super_expression":
		return x.Super()
	case "call_expression":
		if x.testBlock(n) {
			return facts.Unknown
		}
		return x.call(n)
	case "string_literal":
		return x.String(n, x.Builtin("String"))
	case "interpolated_expression":
		return x.Children(n)
	case "callable_reference":
		return x.reference(n)
	case "lambda_literal":
		return x.lambda(n, node{}, "")
	case "object_literal":
		return x.objectLiteral(n, facts.Unknown)
	case "null":
		return facts.Nothing
	}
	if n.Is(typeNodes...) {
		return x.TypeOf(x.typ(n))
	}
	if literal := jvm.Literal(n.Type(), n.Text()); literal != "" {
		x.Children(n)
		return x.Builtin(literal)
	}
	return x.operation(n, kind)
}

func (x *extractor) this(label string) expr {
	var candidates []expr
	for _, r := range slices.Backward(x.receivers) {
		if label == "" || r.label == label {
			candidates = append(candidates, r.value)
		}
	}
	return x.First(append(candidates[:min(len(candidates), 8)], facts.Unknown)...)
}

// suffix applies .name, ::name or [index] to a value.
func (x *extractor) suffix(of expr, n node, assigned bool) expr {
	token, verb := n.Find("simple_identifier"), "get"
	if assigned {
		verb = "set"
	}
	switch {
	case n.Is("indexing_suffix"):
		x.operator(of, verb, n, x.Spread(x.Children(n)))
		return x.Index(of)
	case n.Has("class"):
		return jvm.ClassLiteral(x.Builder, "KClass", x.Instance(of))
	case !token.OK():
		x.Children(n)
		return of
	case n.Has("::"):
		return x.Use(facts.UseValue, x.Extended(of, name(token), facts.WantAny), lang.Span(token))
	}
	member := x.Use(facts.UseReceiver, x.Extended(of, name(token), facts.WantField), lang.Span(token))
	accessor := verb + capitalise(name(token)) // Java's getters and setters read as properties
	if rest, ok := strings.CutPrefix(name(token), "is"); ok && lang.Capitalised(rest) && !assigned {
		accessor = name(token)
	}
	return x.First(member, x.Implied(of, accessor, lang.Span(token), x.Spread(facts.Unknown)))
}

func (x *extractor) reference(n node) expr {
	owner, token := n.Find("type_identifier"), n.Find("simple_identifier")
	if !owner.OK() {
		return x.Use(facts.UseValue, x.Name(name(token), n.Start(), facts.WantAny), lang.Span(token))
	}
	of := x.Name(name(owner), n.Start(), facts.WantField)
	if !token.OK() { // whoever is given a class may construct it
		return jvm.ClassLiteral(x.Builder, "KClass", x.Instance(x.Use(facts.UseValue, of, lang.Span(owner))))
	}
	x.Use(facts.UseReceiver, of, lang.Span(owner))
	if owner.Text() == "this" {
		of = x.this("")
	}
	return x.Use(facts.UseValue, x.Extended(x.First(x.Instance(of), of), name(token), facts.WantAny), lang.Span(token))
}

var operators = map[string]string{"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem", "..": "rangeTo"}

// operator records the call that an operator makes if its operand has the method, and returns the result.
func (x *extractor) operator(of expr, method string, at node, args ...expr) expr {
	if of.Blank() {
		return facts.Unknown
	}
	return x.Use(facts.UseImplicit, x.Call(x.Extended(of, method, facts.WantMethod), args...), lang.Point(at))
}

func (x *extractor) operation(n node, kind facts.UseKind) expr {
	left, right := n.Child(0), n.Last()
	if n.Is("infix_expression", "additive_expression") && x.testBlock(n) {
		return facts.Unknown
	}
	switch n.Type() {
	case "parenthesized_expression", "postfix_expression":
		return x.operand(left, kind)
	case "prefix_expression", "annotated_lambda":
		return x.Children(n)
	case "spread_expression":
		return x.Spread(x.Visit(left))
	case "as_expression":
		x.Visit(left)
		return x.typ(right)
	case "elvis_expression":
		return x.First(x.Visit(left), x.Visit(right))
	case "try_expression":
		return append(lang.Each(n, x.Visit), facts.Unknown)[0]
	case "infix_expression":
		token := n.Child(1)
		return x.Called(x.Extended(x.Visit(left), name(token), facts.WantMethod), lang.Span(token), x.Visit(right))
	case "additive_expression", "multiplicative_expression", "range_expression":
		of, token := x.Visit(left), n.Find("+", "-", "*", "/", "%", "..")
		other := x.Visit(right)
		plain := of
		if token.Is("..") {
			plain = x.Builtin("IntRange", of)
		}
		result := x.First(x.operator(of, operators[token.Text()], token, other), plain)
		if token.Is("+") {
			return x.Join(result, of, other)
		}
		return result
	case "conjunction_expression", "disjunction_expression", "equality_expression", "comparison_expression", "check_expression":
		if n.Has("&&", "||") {
			x.smartCast(left, n.Has("&&"), lang.Span(right))
		}
		x.Children(n)
		return x.Builtin("boolean")
	}
	x.Children(n)
	return facts.Unknown
}

// arguments reads the parenthesised arguments in n.
func (x *extractor) arguments(n node) []expr {
	return lang.Each(n.Find("value_arguments"), func(arg node) expr {
		if !arg.Has("=") {
			return x.Visit(arg.Last().Or(arg.Find("null")))
		}
		return x.Keyword(name(arg.Child(0)), x.Visit(arg.Find("=").Next().Or(arg.Find("null"))))
	})
}

// calleeWant keeps a variable that cannot be called from hiding the function of its name.
func (x *extractor) calleeWant(name string) facts.Want {
	if x.data[name] {
		return facts.WantMethod
	}
	return facts.WantAny
}

// noteData finds the names that the file gives only to variables whose types are not spelled as functions.
func (x *extractor) noteData(n node) {
	if n.Is("parameter", "class_parameter", "variable_declaration") {
		text := name(n.Find("simple_identifier"))
		data, seen := x.data[text]
		x.data[text] = (data || !seen) && !strings.Contains(n.Text(), "->") && !n.Parent().Has("lambda_literal", "callable_reference")
	}
	for c := range n.Children() {
		x.noteData(c)
	}
}

func (x *extractor) call(n node) expr {
	function, suffix := n.Child(0), n.Last()
	trailing := suffix.Find("annotated_lambda").Last()
	if function.Is("call_expression") && !suffix.Has("value_arguments") && !function.Last().Has("annotated_lambda") { // f(a) { }
		function, suffix = function.Child(0), function.Last()
	}
	token := function
	var callee expr
	switch {
	case function.Is("simple_identifier"):
		callee = x.Name(name(token), token.Start(), x.calleeWant(name(token)))
	case function.Is("navigation_expression"):
		token = function.Last().Last()
		of := x.operand(function.Child(0), facts.UseReceiver)
		callee = x.First(x.Extended(of, name(token), facts.WantMethod), x.Member(of, name(token), facts.WantAny))
		if lang.Capitalised(name(token)) {
			callee = x.Extended(of, name(token), facts.WantAny)
		}
	default:
		callee = x.Visit(function)
	}
	callee = x.Generic(callee, lang.Each(suffix.Find("type_arguments"), x.typ)...)
	args := x.arguments(suffix)
	if trailing.OK() {
		args = append(args, x.Keyword(facts.LastName, x.lambda(trailing, node{}, name(token))))
	}
	return x.Called(callee, lang.Span(token), args...)
}

// lambda reads a function literal, which may be given a name, and has the label of the function that it is passed to.
func (x *extractor) lambda(n, token node, label string) expr {
	kind := facts.Closure
	if token.OK() {
		kind = facts.Function
	}
	id := x.Define(kind, token, n, facts.Private)
	x.Enter(id)
	defer x.Leave()
	if token.OK() {
		x.Body(n.Start())
	}
	star := x.Alias(facts.Star, facts.Private|facts.Receives, lang.Point(n), facts.Unknown)
	x.lambdas = append(x.lambdas, star)
	defer x.withReceiver(label, x.Ref(star))()
	list := n.Find("lambda_parameters")
	for p := range list.Children() {
		x.bind(p, 0, x.Param(facts.Param{Type: x.typ(p.Find(typeNodes...))}))
	}
	if outer := x.it; !list.OK() {
		x.it = x.First(x.Param(facts.Param{Flags: facts.Optional}), outer)
		x.BindTyped("it", 0, x.it)
		defer func() { x.it = outer }()
	}
	x.Return(x.Visit(n.Find("statements")))
	return x.Ref(id)
}
