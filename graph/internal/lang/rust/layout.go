package rust

import (
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	Comments:   []string{"line_comment", "block_comment"},
	Directives: doctests,
	Literals:   []string{"string_literal", "raw_string_literal"},
	Leaves:     lang.Leaves{",": lang.TrailingComma("tuple_expression", "tuple_type", "tuple_pattern", "token_tree", "token_tree_pattern")},
	Terminator: ";",
}

// doctests returns the code blocks of doc comments, which `cargo test` runs. Those of `//!` belong to the module around
// them, and those of `///` to the next item.
func doctests(comments string) (here, next string) {
	var inner, outer strings.Builder
	var block *strings.Builder // of the /** or /*! comment that is open
	fenced := false
	for line := range strings.Lines(comments) {
		line = strings.TrimSpace(line)
		code := block
		switch marker := line[:min(3, len(line))]; marker {
		case "///", "/**":
			code = &outer
		case "//!", "/*!":
			code = &inner
		}
		if code == nil {
			continue
		}
		if strings.HasPrefix(line, "/*") {
			block = code
		}
		if strings.HasSuffix(line, "*/") {
			block = nil
		}
		text := strings.TrimLeft(line, "/*!")
		bare := strings.TrimSpace(text)
		fence := strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~")
		if bare != "" && (fenced || fence || strings.HasPrefix(text, "     ")) {
			code.WriteString(bare + "\n")
		}
		fenced = fenced != fence
	}
	return inner.String(), outer.String()
}
