package golang

import (
	"go/ast"
	"path"
	"regexp"
	"strconv"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

var majorVersion = regexp.MustCompile(`[/.]v\d+$`)

func (x *extractor) importSpec(spec *ast.ImportSpec) {
	target, err := strconv.Unquote(spec.Path.Value)
	if err != nil {
		return
	}
	module := x.Use(facts.UseImport, x.Module(target), x.span(spec.Path))
	name, flags := path.Base(majorVersion.ReplaceAllString(target, "")), facts.Private
	switch {
	case spec.Name != nil && spec.Name.Name == "_":
		return
	case spec.Name != nil && spec.Name.Name == ".":
		name = facts.Star
	case spec.Name != nil:
		name = spec.Name.Name
	case !x.qualifiers[name]: // so the package is not named after its folder
		name, flags = facts.Star, flags|facts.SelfNamed
	}
	x.Alias(name, flags, x.span(spec), module)
}
