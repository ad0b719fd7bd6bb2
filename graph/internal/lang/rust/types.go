package rust

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// typeName returns the token that names a type, past references, paths and arguments.
func typeName(n node) node {
	for {
		inner := n.Field("name").Or(n.Field("type")).Or(n.Field("trait"))
		if !inner.OK() {
			return n
		}
		n = inner
	}
}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr { return x.typeAs(n, facts.UseType) }

func (x *extractor) typeAs(n node, kind facts.UseKind) expr {
	switch n.Type() {
	case "reference_type", "pointer_type":
		if kind == facts.UseValue {
			kind = facts.UseType
		}
		return x.typeAs(n.Field("type"), kind)
	case "type_binding", "higher_ranked_trait_bound":
		return x.typeAs(n.Field("type"), kind)
	case "dynamic_type", "abstract_type":
		return x.typ(n.Field("trait"))
	case "bounded_type":
		return x.bounds(n)
	case "primitive_type":
		return x.Builtin(n.Text())
	case "array_type":
		return x.Builtin("slice", x.typeAs(n.Field("element"), kind))
	case "tuple_type":
		return x.Tuple(lang.Each(n, func(c node) expr { return x.typeAs(c, kind) })...)
	case "unit_type", "never_type", "":
		return facts.Nothing
	case "function_type":
		id := x.Define(facts.Closure, node{}, n, facts.Private)
		x.Enter(id)
		defer x.Leave()
		for p := range n.Field("parameters").Children() {
			x.Param(facts.Param{Type: x.typ(p.Field("type").Or(p))})
		}
		x.Returns(x.typ(n.Field("return_type")))
		return x.Ref(id)
	case "type_identifier", "scoped_type_identifier", "generic_type":
		if n.Text() != "_" {
			return x.Instance(x.path(n, facts.WantType, kind))
		}
	}
	return facts.Unknown
}

func (x *extractor) bounds(n node) expr {
	var all []expr
	for bound := range n.Children() {
		if !bound.Is("lifetime", "removed_trait_bound") {
			all = append(all, x.typ(bound))
		}
	}
	if all == nil {
		return facts.Unknown
	}
	return x.All(all...)
}

func (x *extractor) typeArguments(list node, kind facts.UseKind) []expr {
	if kind != facts.UseValue {
		kind = facts.UseType
	}
	var args []expr
	for arg := range list.Children() {
		if !arg.Is("lifetime", "trait_bounds") {
			args = append(args, x.typeAs(arg, kind))
		}
	}
	return args
}

// generics declares an item's type parameters, with their bounds from the list and from the where clause.
func (x *extractor) generics(n node) {
	ids := map[string]facts.DeclID{}
	var constraints []node
	for param := range n.Field("type_parameters").Children() {
		if param.Is("optional_type_parameter") {
			param = param.Field("name")
		}
		if name := param.Field("left").Or(param); name.Is("type_identifier") {
			ids[name.Text()] = x.TypeParam(name.Text(), lang.Span(name))
			constraints = append(constraints, param)
		}
	}
	for predicate := range n.Find("where_clause").Children() {
		constraints = append(constraints, predicate)
	}
	for _, c := range constraints {
		bound := x.bounds(c.Field("bounds"))
		if id, ok := ids[c.Field("left").Text()]; ok && bound != facts.Unknown {
			if earlier := x.Decl(id).Type; earlier != facts.Unknown {
				bound = x.All(earlier, bound)
			}
			x.Decl(id).Type = bound
		}
	}
}

// path returns what a path denotes, and records the use of its last name as kind.
func (x *extractor) path(n node, want facts.Want, kind facts.UseKind) expr {
	switch n.Type() {
	case "generic_type", "generic_type_with_turbofish":
		return x.Generic(x.path(n.Field("type"), facts.WantType, kind), x.typeArguments(n.Field("type_arguments"), kind)...)
	case "scoped_identifier", "scoped_type_identifier":
		name := n.Field("name")
		if !n.Field("path").OK() {
			return x.head(name)
		}
		return x.Use(kind, x.segment(x.path(n.Field("path"), facts.WantType, facts.UseType), name, want), lang.Span(name))
	case "bracketed_type":
		if inner := n.Child(0); inner.Is("qualified_type") {
			return x.TypeOf(x.All(x.typ(inner.Field("type")), x.typ(inner.Field("alias"))))
		}
		return x.TypeOf(x.typ(n.Child(0)))
	case "identifier", "type_identifier":
		if n.Text() != "Self" {
			return x.Use(kind, x.Ident(n, want), lang.Span(n))
		}
		return x.Use(kind, x.head(n), lang.Span(n))
	}
	return x.head(n)
}

// head returns what the first name of a path denotes.
func (x *extractor) head(n node) expr {
	switch n.Text() {
	case "Self":
		return x.TypeOf(x.Self())
	case "crate", "$crate":
		return x.Module("crate")
	case "self":
		return x.Ref(x.moduleAround(x.Current()))
	case "super":
		if module := x.moduleAround(x.Current()); module != 0 {
			return x.Ref(x.moduleAround(x.Decl(module).Parent))
		}
		return x.Module("super")
	}
	return x.Ident(n, facts.WantType)
}

func (x *extractor) moduleAround(id facts.DeclID) facts.DeclID {
	for id != 0 && x.Decl(id).Kind != facts.Namespace {
		id = x.Decl(id).Parent
	}
	return id
}

func (x *extractor) segment(of expr, name node, want facts.Want) expr {
	switch name.Text() {
	case "self":
		return of
	case "super":
		return x.Member(of, superName, facts.WantAny)
	}
	return x.Member(of, name.Text(), want)
}
