package swift

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func isType(n node) bool { return strings.HasSuffix(n.Type(), "_type") || n.Is("metatype") }

// typeIn returns the last type among a node's children.
func typeIn(n node) (found node) {
	for c := range n.Children() {
		if isType(c) {
			found = c
		}
	}
	return found
}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "user_type":
		return x.Instance(x.class(n, facts.UseType))
	case "optional_type", "opaque_type", "existential_type", "type_annotation", "tuple_type_item":
		return x.typ(typeIn(n))
	case "metatype":
		return x.TypeOf(x.typ(typeIn(n)))
	case "array_type":
		return x.Builtin("Array", lang.Each(n, x.typ)...)
	case "dictionary_type":
		return x.Builtin("Dictionary", lang.Each(n, x.typ)...)
	case "protocol_composition_type":
		return x.All(lang.Each(n, x.typ)...)
	case "tuple_type":
		return x.tuple(lang.Each(n, x.typ))
	case "function_type":
		id := x.Define(facts.Closure, node{}, n, facts.Private)
		x.Enter(id)
		defer x.Leave()
		for p := range n.Field("params").Children() {
			x.Param(facts.Param{Type: x.typ(p)})
		}
		x.Returns(x.typ(n.Last()))
		return x.Ref(id)
	}
	return facts.Unknown
}

func (x *extractor) tuple(items []expr) expr {
	if len(items) == 1 {
		return items[0]
	}
	return x.Tuple(items...)
}

// class returns what a type's dotted name denotes. kind says how its last part is used.
func (x *extractor) class(n node, kind facts.UseKind) expr {
	class := facts.Unknown
	for part := range n.Children() {
		use := facts.UseType
		if part == typeName(n) {
			use = kind
		}
		switch name := part.Text(); {
		case part.Is("type_arguments"):
			class = x.Generic(class, lang.Each(part, x.typ)...)
		case part != n.Child(0) && name == "Type":
			return x.TypeOf(class)
		case part != n.Child(0):
			class = x.Use(use, x.Member(class, name, facts.WantType), lang.Span(part))
		case name == "Self":
			class = x.TypeOf(x.Self())
		default:
			class = x.Use(use, x.Ident(part, facts.WantType), lang.Span(part))
		}
	}
	return class
}

// typeName returns the token that names a type.
func typeName(n node) node {
	name := n
	for part := range n.Children() {
		if part.Is("type_identifier") {
			name = part
		}
	}
	return name
}

// typeParams declares those of a declaration, with the bounds that stand beside them or in its where clause.
func (x *extractor) typeParams(n node) {
	ids := map[string]facts.DeclID{}
	bound := func(name string, t node) {
		value := x.typ(t)
		if id, ok := ids[name]; ok && x.Decl(id).Type == facts.Unknown {
			x.Decl(id).Type = value
		} else if ok {
			both := x.All(x.Decl(id).Type, value)
			x.Decl(id).Type = both
		}
	}
	for param := range n.Find("type_parameters").Children() {
		name := param.Child(0)
		ids[name.Text()] = x.TypeParam(name.Text(), lang.Span(name))
		bound(name.Text(), typeIn(param))
	}
	for constraint := range n.Find("type_constraints").Children() {
		bound(constraint.Child(0).Child(0).Text(), typeIn(constraint.Child(0)))
	}
}
