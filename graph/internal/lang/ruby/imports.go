package ruby

import (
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
	x.Skip(lang.Span(n))
	x.Use(facts.UseImport, x.Module(spec), lang.Span(source))
	return true
}
