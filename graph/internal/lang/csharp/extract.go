package csharp

import (
	"regexp"
	"strings"
	"sync"

	grammar "github.com/smacker/go-tree-sitter/csharp"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var csharp = syntax.NewGrammar(grammar.GetLanguage, layout)

// repairs cover the newer syntax that the grammar lacks. They read collection expressions as parentheses, for example.
var repairs = sync.OnceValue(func() []lang.Repair {
	const before, after = `(?:[=(,>:?]|\breturn)\s`, `\s*[;,)]`
	return []lang.Repair{
		{Pattern: regexp.MustCompile(`(?:` + before + `|\()\s*(\[\])` + after), With: "0"},
		{Pattern: regexp.MustCompile(`(?:` + before + `|\()\s*(\[)[^\[\];]+\]` + after), With: "("},
		{Pattern: regexp.MustCompile(`(?:` + before + `|\()\s*\[[^\[\];]+?(,?\s*\])` + after), With: ")"},
		{Pattern: regexp.MustCompile(`[\[,]\s*(\.\.) ?\w`)},
		{Pattern: regexp.MustCompile(`\b(?:class|struct|interface) \w[^;{}=\n]*(;\r?\n)`), With: "{}"},
		{Pattern: regexp.MustCompile(`([:,]\s*allows\s+ref\s+struct)\b`), With: ": struct"},
		{Pattern: regexp.MustCompile(`\b(ref) (?:readonly )?partial struct\b`)},
		{Pattern: regexp.MustCompile(`(\?)(?:\.\w+|\[[^\]\n]*\])+ (?:[-+*/|&]|\?\?)?= `)},
		// See parameters. The keyword stays in the source.
		{Pattern: regexp.MustCompile(`[(,]\s*(params) [\w.]+(?:<[^()\n]*>)?\?? \w+\s*\)`)},
	}
})

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	source string // without repairs
}

var modifierFlags = map[string]facts.Flags{
	"private": facts.Confined, "protected": facts.Protected, "internal": facts.Internal, "abstract": facts.Abstract, "partial": facts.Open,
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	b.Modifiers = modifierFlags
	x := &extractor{lang.Walker{Builder: b}, text}
	x.Visit, b.ImplicitSelf = x.visit, true
	return lang.Walk(csharp, b, withoutDirectives(text), func(root node) {
		b.Publish(0, "")
		x.Children(root) // a file-scoped namespace stays open
	}, repairs()...)
}

// withoutDirectives blanks preprocessor lines, which may stand anywhere. All branches of a conditional are kept
// if each is whole statements or members, and otherwise the first.
func withoutDirectives(text string) string {
	if !strings.Contains(text, "#if") {
		return text
	}
	type conditional struct {
		depth   int  // of braces, at its start
		whole   bool // it starts between statements or members
		dropped bool
	}
	var out strings.Builder
	open, depth, whole := []conditional{{}}, 0, true
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "//")
		code = strings.TrimSpace(code)
		top := &open[len(open)-1]
		blank := true
		switch {
		case strings.HasPrefix(code, "#if"):
			open = append(open, conditional{depth, whole, top.dropped})
		case strings.HasPrefix(code, "#el") && len(open) > 1:
			top.dropped = top.dropped || !top.whole || !whole || depth != top.depth
		case strings.HasPrefix(code, "#endif") && len(open) > 1:
			open = open[:len(open)-1]
		case !top.dropped:
			blank = false
			if code != "" && code[0] != '#' {
				depth += strings.Count(code, "{") - strings.Count(code, "}")
				whole = strings.ContainsAny(code[len(code)-1:], ";{}")
			}
		}
		if body := strings.TrimSuffix(line, "\n"); blank {
			line = strings.Repeat(" ", len(body)) + line[len(body):]
		}
		out.WriteString(line)
	}
	return out.String()
}
