package typescript

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A source is what all bindings of one import or export statement share.
type source struct {
	hash     uint64 // of the keyword, the specifier and the attributes
	typeOnly string
}

func sourceOfBindings(n, specifier node) source {
	keyword := n.Find("import", "export")
	return source{lang.Digest(keyword, specifier, n.Find("import_attribute")), n.Find("type", "typeof").Text()}
}

// bind records that the token local stands for what the module calls name. `import type {A}` is `import {type A}`.
func (x *extractor) bind(from source, local node, name string) {
	typeOnly := from.typeOnly + local.Parent().Find("type", "typeof").Text()
	x.Import(lang.Unquote(local), lang.Span(local), facts.Mix(from.hash, facts.Digest(name, typeOnly)))
}

func (x *extractor) bindEach(from source, specifiers node) {
	for item := range specifiers.Children() {
		x.bind(from, item.Field("alias").Or(item.Field("name")), lang.Unquote(item.Field("name")))
	}
}

// importBindings records what a statement such as `import a, {b as c} from "m"` binds.
func (x *extractor) importBindings(n node) {
	if required := n.Find("import_require_clause"); required.OK() {
		x.ImportLine(required.Child(0).Text(), required.Child(0), n)
		return
	}
	x.SkipImport(n)
	from, before := sourceOfBindings(n, n.Field("source")), x.Checkpoint()
	for clause := range n.Find("import_clause").Children() {
		switch clause.Type() {
		case "namespace_import":
			x.bind(from, clause.Child(0), facts.Star)
		case "named_imports":
			x.bindEach(from, clause)
		default:
			x.bind(from, clause, "default")
		}
	}
	if x.Checkpoint() == before {
		x.Import("", lang.Span(n.Field("source")), lang.Digest(n))
	}
}

// exportBindings records what `export {a as b}` or `export * from "m"` exports.
func (x *extractor) exportBindings(n node) {
	switch namespace, clause := n.Find("namespace_export"), n.Find("export_clause"); {
	case namespace.OK():
		x.ImportLine(lang.Unquote(namespace.Child(0)), namespace, n)
	case !clause.OK():
		x.ImportLine(facts.Star, n.Field("source"), n)
	case !clause.Child(0).OK():
		x.ImportLine("", clause, n)
	default:
		x.SkipImport(n)
		x.bindEach(sourceOfBindings(n, n.Field("source")), clause)
	}
}

// requireBindings records what `const a = require("m")` or `const {a, b: c} = require("m")` binds.
func (x *extractor) requireBindings(pattern, value, whole node) {
	x.SkipImport(whole)
	declarator := pattern.Parent()
	statement := declarator.Parent()
	var export node
	if statement.Parent().Is("export_statement") { // Any other parent may have thousands of children to search.
		export = statement.Parent().Find("export")
	}
	from := lang.Digest(export, statement.Find("const", "let", "var"), declarator.Field("type"),
		declarator.Field("value").Or(value))
	parts := []node{pattern}
	if pattern.Is("object_pattern") && pattern.Child(0).OK() {
		parts = slices.Collect(pattern.Children())
	}
	for _, part := range parts {
		local := part.Field("value").Or(part)
		local = local.Field("left").Or(local)
		name := facts.Star // a nested pattern
		if local.Is("identifier", "shorthand_property_identifier_pattern") {
			name = local.Text()
		}
		x.Import(name, lang.Span(local), facts.Mix(from, facts.Mix(facts.Digest(pattern.Type()), lang.Digest(part))))
	}
}
