package csharp

import (
	"strconv"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func withArity(name string, arity int) string {
	if arity == 0 {
		return name
	}
	return name + "`" + strconv.Itoa(arity)
}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "predefined_type":
		switch name := n.Text(); name {
		case "void":
			return facts.Nothing
		case "string":
			return x.Builtin("String")
		case "object":
			return x.Builtin("Object")
		default:
			return x.Builtin(name)
		}
	case "nullable_type":
		if isValueType(n.Field("type")) {
			return x.Builtin(nullable, x.typ(n.Field("type")))
		}
		return x.typ(n.Field("type"))
	case "pointer_type", "ref_type", "scoped_type", "tuple_element":
		return x.typ(n.Field("type"))
	case "array_type":
		x.Children(n.Field("rank"))
		return x.Builtin("Array", x.typ(n.Field("type")))
	case "tuple_type":
		return x.Tuple(lang.Each(n, x.typ)...)
	case "identifier", "generic_name", "qualified_name", "alias_qualified_name", "member_access_expression":
		if function := n.Find("type_argument_list").Child(0); lastName(n).Text() == "Expression" && function.OK() {
			return x.typ(function) // A function literal stands for an expression tree as it does for a delegate.
		}
		if n.Text() != "dynamic" && n.Text() != "var" {
			return x.Instance(x.class(n, facts.UseType))
		}
	}
	return facts.Unknown
}

var structs = lang.Words("DateTime DateTimeOffset DateOnly TimeOnly TimeSpan Guid")

// isValueType reports whether a type is certainly a struct: one of the standard ones, or a type parameter that must be.
func isValueType(t node) bool {
	if t.Is("predefined_type") {
		return t.Text() != "string" && t.Text() != "object"
	}
	for around := t.Parent(); around.OK() && t.Is("identifier"); around = around.Parent() {
		if !around.Is("method_declaration", "class_declaration", "local_function_statement") {
			continue
		}
		for clause := range around.Children() {
			if clause.Is("type_parameter_constraints_clause") && clause.Child(0).Text() == t.Text() {
				return clause.Child(1).Text() == "struct"
			}
		}
	}
	return structs[t.Text()]
}

// class returns the type or namespace that a name denotes.
func (x *extractor) class(n node, kind facts.UseKind) expr { return x.suffixed(n, kind, "") }

// suffixed is class, with a suffix to the last name.
func (x *extractor) suffixed(n node, kind facts.UseKind, suffix string) expr {
	simple := n.Field("name").Or(n)
	name, args := lastName(n), lang.Each(simple.Find("type_argument_list"), x.typ)
	text := withArity(name.Text()+suffix, len(args))
	var class expr
	switch {
	case n.Is("alias_qualified_name"):
		class = x.Member(x.Space(""), text, facts.WantType)
	case simple != n:
		class = x.Member(x.class(n.Child(0), facts.UseType), text, facts.WantType)
	default:
		class = x.Name(text, n.Start(), facts.WantType)
	}
	return x.Generic(x.Use(kind, class, lang.Span(name)), args...)
}

// lastName returns the token that names a type or member.
func lastName(n node) node {
	n = n.Field("name").Or(n)
	if n.Is("generic_name") {
		return n.Child(0)
	}
	return n
}
