package syntax_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/python"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var grammar = syntax.NewGrammar(python.GetLanguage, &syntax.Layout{Comments: []string{"comment"}})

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

// TestNodesAreThoseOfTheCursor fails if tree-sitter's structures stop matching the declarations in abi.h.
func TestNodesAreThoseOfTheCursor(t *testing.T) {
	texts := []string{
		"",
		"  # only a comment\n",
		"@d\nclass A(B):\n    def f(self, *a, b: int = 1):  # note\n        return [x for x in a if x is not None]\n",
		"import { a as b } from 'm';\nexport const f = async <T>(x: T, /* why */ y?: T) => ({ x, [y]: `a${x}b` });\n",
		"größe = f('计算', \"\xff\")\r\nif größe: g(1,\n" + strings.Repeat(" ", 300) + "'" + strings.Repeat("long", 100) + "')",
		"def f(:\n  x = (1 +\nclass { if (a { b ) ] } $",
		strings.Repeat("a.b(c, 1)\n", 500),
	}
	for _, language := range []func() *sitter.Language{python.GetLanguage, syntax.Own(typescript.LanguageTypescript)} {
		for _, text := range texts {
			tree, err := syntax.NewGrammar(language, &syntax.Layout{}).Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			root, err := sitter.ParseCtx(t.Context(), []byte(text), language())
			if err != nil {
				t.Fatal(err)
			}
			if got, want := describeFlat(tree.Root()), describeCursor(sitter.NewTreeCursor(root)); got != want {
				t.Errorf("%q:\ngot  %s\nwant %s", text, got, want)
			}
			tree.Close()
		}
	}
}

func describeFlat(n syntax.Node) string {
	var children []string
	for child := range n.Tokens() {
		children = append(children, describeFlat(child))
	}
	return fmt.Sprintln(n.Role(), n.Type(), n.Start(), n.End(), children)
}

func describeCursor(c *sitter.TreeCursor) string {
	var children []string
	if c.GoToFirstChild() {
		for more := true; more; more = c.GoToNextSibling() {
			children = append(children, describeCursor(c))
		}
		c.GoToParent()
	}
	n := c.CurrentNode()
	return fmt.Sprintln(c.CurrentFieldName(), n.Type(), n.StartByte(), n.EndByte(), children)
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
