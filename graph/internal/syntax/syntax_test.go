package syntax_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/smacker/go-tree-sitter/python"

	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var grammar = syntax.NewGrammar(python.GetLanguage, &syntax.Layout{Comments: []string{"comment"}})

// TestTreeShape fails if tree-sitter's structures stop matching the declarations in flatten.c.
func TestTreeShape(t *testing.T) {
	tree, err := grammar.Parse("x = f(1)  # note\n")
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	const want = "(module (expression_statement (assignment left:(identifier `x`) " +
		"right:(call function:(identifier `f`) arguments:(argument_list (integer `1`))))))"
	if got := tree.Root().String(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	_, err := grammar.Parse(strings.Repeat("[", syntax.MaxDepth) + strings.Repeat("]", syntax.MaxDepth))
	if !errors.Is(err, syntax.ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}
