package php

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var scalars = lang.Words("int integer float string bool boolean true false resource")

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "named_type":
		return x.Instance(x.classAt(n.Child(0), facts.UseType))
	case "optional_type", "union_type", "type_list", "disjunctive_normal_form_type":
		return x.Union(lang.Each(n, x.typ)...)
	case "intersection_type":
		return x.All(lang.Each(n, x.typ)...)
	case "primitive_type", "bottom_type":
		return x.written(n.Text())
	}
	return facts.Unknown
}

// stated is a declaration's type. A doc comment says more of a collection than PHP's syntax can.
func (x *extractor) stated(n node, documented string) expr {
	declared := x.typ(n)
	if documented != "" && (!n.OK() || strings.ContainsAny(documented, "<[$")) {
		return x.First(x.written(documented), declared)
	}
	return declared
}

// written returns a value of a type as a doc comment spells it.
func (x *extractor) written(t string) expr {
	t = strings.TrimPrefix(strings.TrimSpace(t), "?")
	if options := split(t, '|'); len(options) > 1 {
		return x.Union(x.allWritten(options)...)
	}
	if parts := split(t, '&'); len(parts) > 1 {
		return x.All(x.allWritten(parts)...)
	}
	if element, ok := strings.CutSuffix(t, "[]"); ok {
		return x.Builtin("array", x.written(element))
	}
	name, args, generic := strings.Cut(strings.TrimSuffix(t, ">"), "<")
	switch {
	case t == "null" || t == "void" || t == "never":
		return facts.Nothing
	case scalars[name]:
		return x.Builtin(name)
	case strings.HasSuffix(name, "array") || strings.HasSuffix(name, "list") || name == "iterable":
		return x.Builtin("array", x.allWritten(split(args, ','))...)
	case name == "self" || name == "static" || name == "$this":
		return x.this
	case strings.ContainsAny(name, "({ ") || !lang.Capitalised(strings.TrimPrefix(name, `\`)) || x.isTemplate(name):
		return facts.Unknown
	case generic:
		return x.Instance(x.Generic(x.class(name), x.allWritten(split(args, ','))...))
	}
	return x.Instance(x.class(name))
}

// isTemplate reports whether a name is written as type parameters are: T, or TValue.
func (x *extractor) isTemplate(name string) bool {
	_, imported := x.imported[name]
	return !imported && name[0] == 'T' && (len(name) == 1 || lang.Capitalised(name[1:]))
}

func (x *extractor) allWritten(types []string) []expr {
	values := make([]expr, len(types))
	for i, t := range types {
		values[i] = x.written(t)
	}
	return values
}

// split cuts a type at each separator that is outside brackets.
func split(t string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := range len(t) {
		switch c := t[i]; {
		case c == '<' || c == '(' || c == '{':
			depth++
		case c == '>' || c == ')' || c == '}':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, t[start:i]), i+1
		}
	}
	return append(parts, t[start:])
}

// A doc is the comment before a declaration or statement.
type doc string

// maxTag bounds the part of a tag's line that is read.
const maxTag = 300

func (x *extractor) doc(n node) doc {
	before, ok := strings.CutSuffix(strings.TrimRight(x.text[:n.Start()], " \t\r\n"), "*/")
	if !ok {
		return ""
	}
	if open := strings.LastIndex(before, "/*"); open >= 0 {
		return doc(before[open:])
	}
	return ""
}

// tags returns the words after each use of a tag.
func (d doc) tags(tag string) [][]string {
	var all [][]string
	for line := range strings.Lines(string(d)) {
		if _, rest, ok := strings.Cut(strings.TrimSpace(line)+" ", tag+" "); ok {
			all = append(all, slices.DeleteFunc(split(rest[:min(len(rest), maxTag)], ' '), func(word string) bool { return word == "" }))
		}
	}
	return all
}

// typeOf returns the type that a tag gives the variable, or with "" the first that it gives at all.
func (d doc) typeOf(tag, variable string) string {
	for _, words := range d.tags(tag) {
		if len(words) > 0 && (variable == "" || len(words) > 1 && words[1] == variable) {
			return words[0]
		}
	}
	return ""
}
