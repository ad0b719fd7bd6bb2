package rust

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// access returns who may use an item. An item without `pub` is left to the language's default.
func (x *extractor) access(n node) facts.Flags {
	has := func(text string) bool {
		return slices.ContainsFunc(x.attributes, func(a node) bool { return strings.Contains(a.Text(), text) })
	}
	flags := lang.If(has("non_exhaustive") || n.Is("field_declaration", "enum_variant", "function_signature_item") && has("cfg"), facts.Omittable)
	switch visibility := n.Find("visibility_modifier").Text(); {
	case visibility == "pub" && !has("doc(hidden)"), has("macro_export"):
		return flags | facts.Public
	case visibility != "" || n.Is("mod_item", "macro_definition"):
		return flags | facts.Internal
	}
	return flags
}

// members yields the fields or variants in a body, each while x.attributes are its own.
func (x *extractor) members(body node) iter.Seq[node] {
	return func(yield func(node) bool) {
		x.attributes = nil
		for c := range body.Children() {
			if c.Is("attribute_item") {
				x.attributes = append(x.attributes, c)
				continue
			}
			if !yield(c) {
				return
			}
			x.attributes = nil
		}
	}
}

// variantsOf returns the paths of the variants that a pattern matches, or false if it may match others too.
func (x *extractor) variantsOf(pattern node) ([]expr, bool) {
	switch pattern.Type() {
	case "reference_pattern":
		return x.variantsOf(pattern.Last())
	case "or_pattern":
		var all []expr
		for option := range pattern.Children() {
			variants, ok := x.variantsOf(option)
			if !ok {
				return nil, false
			}
			all = append(all, variants...)
		}
		return all, true
	case "tuple_struct_pattern", "struct_pattern":
		return []expr{x.path(pattern.Field("type"), facts.WantAny, facts.NoUse)}, true
	case "scoped_identifier", "identifier":
		return []expr{x.path(pattern, facts.WantAny, facts.NoUse)}, pattern.Is("scoped_identifier") || lang.Capitalised(pattern.Text())
	}
	return nil, false
}

// noteMatch records a match whose arms all name variants, so that it must name them all.
func (x *extractor) noteMatch(n node) {
	var covered []expr
	for arm := range n.Field("body").Children() {
		variants, ok := x.variantsOf(arm.Field("pattern").Child(0))
		if !ok {
			return
		}
		covered = append(covered, variants...)
	}
	x.Use(facts.UseMatch, x.Tuple(covered...), lang.Span(n.Field("value")))
}

// published returns the root of a file's library crate. A package with a main.rs is an application, unless it has the
// description that crates.io asks for.
func published(p lang.Project, file string) []lang.Entry {
	manifest := lang.Nearest(p, file, "Cargo.toml")
	root, name := lang.FirstFile(p, p.Setting(manifest, "lib")...).File, p.Setting(manifest, "published")
	isCommand := p.Exists(path.Join(path.Dir(manifest), "src/main.rs")) && p.Setting(manifest, "described") == nil
	if root == "" || name == nil || isCommand {
		return nil
	}
	return []lang.Entry{{File: root, Name: name[0]}}
}
