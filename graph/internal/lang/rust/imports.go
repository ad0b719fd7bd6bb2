package rust

import (
	"path"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func (x *extractor) skipWithAttributes(n node) {
	x.Skip(facts.Span{Start: append(x.attributes, n)[0].Start(), End: n.End()})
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
		x.use(n.Field("list"), x.usePath(path, prefix), path.Field("name").Or(path))
	case "use_wildcard":
		x.Alias(facts.Star, 0, lang.Span(n), x.Use(facts.UseImport, x.usePath(n.Child(0), prefix), lang.Span(n)))
	default:
		path := n
		if n.Is("use_as_clause") {
			path = n.Field("path")
		}
		last := path.Field("name").Or(path)
		target := x.Use(facts.UseImport, x.usePath(path, prefix), lang.Span(last))
		if last.Is("self") {
			last = parent
		}
		if name := n.Field("alias").Or(last); n.Field("alias").OK() || prefix != facts.Unknown || path.Is("scoped_identifier") {
			x.Alias(name.Text(), 0, lang.Span(name), target)
		}
	}
}

func (x *extractor) usePath(n node, prefix expr) expr {
	switch {
	case !n.OK() || n.Is("self") && prefix != facts.Unknown:
		return prefix
	case n.Is("scoped_identifier") && n.Field("path").OK():
		return x.segment(x.usePath(n.Field("path"), prefix), n.Field("name"), facts.WantAny)
	case n.Is("scoped_identifier"):
		return x.head(n.Field("name"))
	case prefix == facts.Unknown:
		return x.head(n)
	}
	return x.segment(prefix, n, facts.WantAny)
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
		x.skipWithAttributes(n)
		x.Share(moduleKey(stem))
		x.Decl(x.define(facts.Alias, name, n, 0)).Type = x.Use(facts.UseImport, x.Module("/"+stem), lang.Span(name))
		return
	}
	x.skipBrackets(n, body)
	x.Enter(x.define(facts.Namespace, name, n, facts.Sealed))
	x.Alias(superName, facts.Private, facts.Span{}, x.Ref(x.moduleAround(x.Decl(x.Current()).Parent)))
	x.folder = stem
	x.sequence(body)
	x.folder = folder
	x.Leave()
}

// skipBrackets keeps a block's own words from counting as the file's code, so that adding one changes only its members.
func (x *extractor) skipBrackets(n, body node) {
	x.Skip(facts.Span{Start: append(x.attributes, n)[0].Start(), End: body.Start() + 1})
	x.Skip(facts.Span{Start: body.End() - 1, End: body.End()})
}
