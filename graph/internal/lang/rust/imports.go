package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// skipWithAttributes leaves an import out of the hashes. It returns a hash of its attributes and its visibility,
// which apply to each of its bindings.
func (x *extractor) skipWithAttributes(n node) uint64 {
	if !n.Broken() {
		x.Skip(facts.Span{Start: append(x.attributes, n)[0].Start(), End: n.End()})
	}
	return facts.Mix(lang.Digest(x.attributes...), lang.Digest(n.Find("visibility_modifier")))
}

// itemBinding records `mod name;` or `extern crate name;`.
func (x *extractor) itemBinding(name, n node) {
	attributes := x.skipWithAttributes(n)
	x.Import(name.Text(), lang.Span(name), facts.Mix(attributes, lang.Digest(n)))
}

// useBindings records each name in a use tree under its whole path, so that `use a::{b, c}` is `use a::b; use a::c`.
func (x *extractor) useBindings(n node, prefix string, attributes uint64) {
	switch n.Type() {
	case "use_list":
		for c := range n.Children() {
			x.useBindings(c, prefix, attributes)
		}
	case "scoped_use_list":
		x.useBindings(n.Field("list"), prefix+lang.Spelling(n.Field("path"))+"::", attributes)
	default:
		full := prefix + lang.Spelling(n)
		if n.Is("use_as_clause") {
			full = prefix + lang.Spelling(n.Field("path"))
		}
		full = strings.TrimSuffix(full, "::self")
		name := cmp.Or(n.Field("alias").Text(), full[strings.LastIndexByte(full, ':')+1:])
		if name == "_" { // it brings in a trait's methods
			name = facts.Star
		}
		alias := n.Field("alias")
		x.Import(name, lang.Span(alias.Or(n.Field("name")).Or(n)), facts.Mix(attributes, facts.Digest(full, alias.Text())))
	}
}

// use reads a use tree below a prefix, whose last name is parent.
func (x *extractor) use(n node, prefix expr, parent node) {
	switch n.Type() {
	case "use_list":
		for c := range n.Children() {
			x.use(c, prefix, parent)
		}
	case "scoped_use_list":
		path := n.Field("path")
		x.use(n.Field("list"), x.usePath(path, prefix, facts.WantType), path.Field("name").Or(path))
	case "use_wildcard":
		x.Alias(facts.Star, 0, lang.Span(n), x.Use(facts.UseImport, x.usePath(n.Child(0), prefix, facts.WantType), lang.Span(n)))
	default:
		path := n
		if n.Is("use_as_clause") {
			path = n.Field("path")
		}
		last := path.Field("name").Or(path)
		target := x.Use(facts.UseImport, x.usePath(path, prefix, facts.WantAny), lang.Span(last))
		if last.Is("self") {
			last = parent
		}
		if name := n.Field("alias").Or(last); n.Field("alias").OK() || prefix != facts.Unknown || path.Is("scoped_identifier") {
			x.Alias(name.Text(), 0, lang.Span(name), target)
		}
	}
}

func (x *extractor) usePath(n node, prefix expr, want facts.Want) expr {
	switch {
	case !n.OK() || n.Is("self") && prefix != facts.Unknown:
		return prefix
	case n.Is("scoped_identifier") && n.Field("path").OK():
		return x.segment(x.usePath(n.Field("path"), prefix, facts.WantType), n.Field("name"), want)
	case n.Is("scoped_identifier"):
		return x.head(n.Field("name"))
	case prefix == facts.Unknown:
		return x.head(n)
	}
	return x.segment(prefix, n, want)
}

func (x *extractor) module(n node) {
	name, body, folder := n.Field("name"), n.Field("body"), x.folder
	stem := path.Join(folder, strings.TrimPrefix(name.Text(), "r#"))
	for _, attribute := range x.attributes {
		if a := attribute.Child(0); a.Child(0).Text() == "path" {
			stem = moduleStem(path.Join(path.Dir(x.Path()), lang.Unquote(a.Field("value"))))
		}
	}
	if !body.OK() {
		x.itemBinding(name, n)
		x.Share(moduleKey(stem))
		if beside := besideRoot(x.Path(), stem); beside != stem {
			x.Share(rootModuleKey(beside))
		}
		x.Decl(x.define(facts.Alias, name, n, 0)).Type = x.Use(facts.UseImport, x.Module("/"+stem), lang.Span(name))
		return
	}
	defer x.foldHeading(x.Checkpoint(), x.skipHeading(n, body, ""))
	x.Enter(x.define(facts.Namespace, name, n, facts.Sealed))
	x.Alias(superName, facts.Private, facts.Span{}, x.Ref(x.moduleAround(x.Decl(x.Current()).Parent)))
	x.folder = stem
	x.sequence(body)
	x.folder = folder
	x.Leave()
}

// skipHeading keeps the words of `impl T for A { }` or `mod m { }` from counting as the file's code, so that adding
// a block changes only its members. It returns their hash, in which the name that the members' ids hold plays no part.
func (x *extractor) skipHeading(n, body node, name string) uint64 {
	heading := slices.Clone(x.attributes)
	for part := range n.Tokens() {
		if part != body {
			heading = append(heading, part)
		}
	}
	if body.OK() {
		x.Skip(facts.Span{Start: heading[0].Start(), End: body.Start() + 1})
		x.Skip(facts.Span{Start: body.End() - 1, End: body.End()})
	}
	return facts.DigestTokens(lang.Tokens(heading...), name)
}

// foldHeading gives a block's heading to its members. That of `impl Eq for A {}`, which has none, is code around it.
func (x *extractor) foldHeading(since facts.Checkpoint, heading uint64) {
	if !x.FoldSince(since, func() uint64 { return heading }) {
		x.Fold(x.Current(), facts.Mix(heading, facts.Digest(x.Decl(since.Next()).Name)))
	}
}
