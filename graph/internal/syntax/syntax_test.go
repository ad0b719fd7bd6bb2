package syntax_test

import (
	"errors"
	"fmt"
	"slices"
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

func TestLeavingOutBlankLinesMovesNoNode(t *testing.T) {
	blank := strings.Repeat(strings.Repeat(" ", 99)+"\n", 5)
	text := blank + "x = 1\n" + blank + "def f():\n" + blank + "    return '''a\n" + blank + "'''\n" + blank + "y = 2\n"
	places := func(g *syntax.Grammar) (all []string) {
		tree, err := g.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		defer tree.Close()
		for queue := []syntax.Node{tree.Root()}; len(queue) > 0; queue = slices.AppendSeq(queue[1:], queue[0].Tokens()) {
			all = append(all, fmt.Sprint(queue[0].Type(), queue[0].Start(), queue[0].End()))
		}
		return all
	}
	shortening := syntax.NewGrammar(python.GetLanguage, &syntax.Layout{BlanksLines: true})
	if got, want := places(shortening), places(grammar); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
