package python

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func (x *extractor) imports(n node) {
	x.SkipImport(n)
	from := n.Field("module_name")
	source := x.Module(dotted(from))
	if n.Has("wildcard_import") {
		x.Import(facts.Star, lang.Span(from), facts.Digest(dotted(from)))
		x.Alias(facts.Star, lang.If(lang.Stem(x.Path()) == "__init__", facts.Public), lang.Span(n), x.Use(facts.UseImport, source, lang.Span(from)))
	}
	for item := range n.Fields("name") {
		name, alias := item.Field("name").Or(item), item.Field("alias")
		local, target := alias.Or(name.Child(0)), x.Module(dotted(name))
		if from.OK() {
			target = x.Member(source, name.Text(), facts.WantAny)
		}
		x.Use(facts.UseImport, target, lang.Span(name))
		if !from.OK() && !alias.OK() {
			target = x.Module(local.Text())
		}
		// `import a.b` binds a, whereas `import a.b as a` binds b under that name.
		x.Import(local.Text(), lang.Span(local), facts.Digest(dotted(from), dotted(name), alias.Text()))
		x.note(x.Alias(local.Text(), lang.If(alias.Text() == name.Text(), facts.Public), lang.Span(local), target))
		for spec := dotted(from.Or(name)); strings.Contains(strings.TrimLeft(spec, "."), "."); { // the packages above it load first
			spec = spec[:strings.LastIndexByte(spec, '.')]
			x.UseBy(0, facts.UseRuns, x.Module(spec), lang.Span(name))
		}
	}
}

// futureImports reads `from __future__ import annotations`, which changes how the whole file is compiled.
func (x *extractor) futureImports(n node) {
	x.SkipImport(n)
	for feature := range n.Fields("name") {
		x.Import("", lang.Span(feature), lang.Digest(feature))
	}
}

func dotted(n node) string { return lang.WithoutSpace(n.Text()) }
