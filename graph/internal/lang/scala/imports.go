package scala

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/jvm"
)

func (x *extractor) packageClause(n node) {
	outer := x.packages[len(x.packages)-1]
	full := strings.TrimPrefix(outer+"."+strings.ReplaceAll(n.Field("name").Text(), "`", ""), ".")
	x.packages = append(x.packages, full)
	if !n.Field("body").OK() && n.Is("package_clause") {
		x.ImportLine(facts.Star, n.Field("name"), n)
		x.Alias(facts.Star, facts.Private, lang.Point(n), x.Space(outer))
		x.Publish(0, full)
		return
	}
	id := x.Declare(facts.Namespace, "", 0, lang.Span(n.Field("name")), lang.Span(n))
	x.Publish(id, full)
	x.Enter(id)
	for super := range n.Field("extend").Fields("type") {
		x.Alias(facts.Star, 0, lang.Span(super), x.typ(super))
	}
	x.Children(n.Field("body"))
	x.Leave()
	x.packages = x.packages[:len(x.packages)-1]
}

// importRoot returns what the first name of an import denotes. A package is not looked up through the other imports.
func (x *extractor) importRoot(n node) expr {
	text := name(n)
	switch {
	case text == "_root_":
		return x.Space("")
	case text == "this":
		return x.Self()
	case x.Current() != 0 || lang.Capitalised(text) || x.named[text]:
		return x.Name(text, n.Start(), facts.WantAny)
	}
	var candidates []string
	for _, outer := range slices.Backward(x.packages) {
		candidates = append(candidates, strings.TrimPrefix(outer+"."+text, "."))
	}
	return x.Module(strings.Join(candidates, " "))
}

func (x *extractor) importLine(n node) {
	x.importBindings(n)
	from := facts.Nothing
	var pending node // the last name, which is imported unless more follows
	step := func() {
		if from == facts.Nothing {
			from = x.importRoot(pending)
		} else if pending.OK() {
			from = x.Member(from, name(pending), facts.WantAny)
		}
		pending = node{}
	}
	for part := range n.Tokens() {
		switch {
		case part.Is("."):
			step()
		case part.Is(","):
			x.selector(from, pending)
			from, pending = facts.Nothing, node{}
		case part.Is("namespace_selectors"):
			for selector := range part.Children() {
				x.selector(from, selector)
			}
		case part.Named():
			pending = part
		}
	}
	x.selector(from, pending)
}

func (x *extractor) selector(from expr, n node) {
	token := n.Field("name").Or(n)
	bound := name(n.Field("alias").Or(n))
	switch {
	case !n.OK() || from == facts.Nothing:
	case n.Is("namespace_wildcard"):
		x.Alias(facts.Star, facts.Private, lang.Span(n), x.Use(facts.UseImport, from, lang.Span(n)))
	case bound != "_":
		x.named[bound] = true
		// A name may be both a type's and an object's.
		x.Alias(bound, facts.Private|jvm.Singleton, lang.Span(token),
			x.Use(facts.UseImport, x.Member(from, name(token), facts.WantAny), lang.Span(token)))
		if lang.Capitalised(name(token)) {
			x.Alias(bound, facts.Private|facts.TypeOnly, lang.Span(token),
				x.Use(facts.UseImport, x.Member(from, name(token), facts.WantType), lang.Span(token)))
		}
	}
}

// importBindings records what a line such as `import a.b.{C, D => E}, f._` binds.
func (x *extractor) importBindings(n node) {
	x.SkipImport(n)
	prefix := n.Type()
	bind := func(selector node) {
		bound := name(selector.Field("alias").Or(selector))
		if bound == "_" || !selector.Field("alias").Or(selector).Is("identifier", "operator_identifier") { // a wildcard, or a given
			bound = facts.Star
		}
		x.Import(bound, lang.Span(selector), facts.Mix(facts.Digest(prefix), lang.Digest(selector)))
	}
	for part := range n.Children() {
		switch next := part.NextToken(); {
		case next.Is("."):
			prefix += "." + part.Text()
			continue
		case part.Is("namespace_selectors"):
			for selector := range part.Children() {
				bind(selector)
			}
		default:
			bind(part)
		}
		prefix = n.Type()
	}
}
