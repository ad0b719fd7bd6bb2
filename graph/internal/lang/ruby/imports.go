package ruby

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// require reads a call that loads a file by a plain name, and reports whether it is one.
func (x *extractor) require(n node, name string) bool {
	source := n.Field("arguments").Last()
	spec := literalName(source)
	if spec == "" || !source.Is("string") || name != "require" && name != "require_relative" && name != "autoload" && name != "load" {
		return false
	}
	if name == "require_relative" {
		spec = "./" + spec
	}
	bound := ""
	if name == "autoload" {
		bound = literalName(n.Field("arguments").Child(0))
	}
	x.SkipImport(n)
	arguments := slices.Collect(n.Field("arguments").Children()) // the parentheses around them are optional
	x.Import(bound, lang.Span(source), lang.Digest(append(arguments, n.Field("receiver"), n.Field("method"), n.Field("block"))...))
	x.Use(facts.UseImport, x.Module(spec), lang.Span(source))
	return true
}
