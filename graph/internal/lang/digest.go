package lang

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// Tokens returns the significant tokens of the nodes, one node after another.
func Tokens(nodes ...syntax.Node) facts.Tokens {
	return func(yield func(facts.Token)) {
		for _, n := range nodes {
			n.SignificantTokens(func(t syntax.Token) { yield(facts.Token(t)) })
		}
	}
}

// Digest hashes what the nodes say, whatever their layout. Any of them may be absent.
func Digest(nodes ...syntax.Node) uint64 {
	sum := uint64(0)
	for _, n := range nodes {
		own := uint64(0)
		if n.OK() {
			own = facts.DigestTokens(Tokens(n), "")
		}
		sum = facts.Mix(sum, own)
	}
	return sum
}

// Spelling returns a node's tokens with nothing between them, such as "a.b" for `a . b`.
func Spelling(n syntax.Node) string {
	var text []byte
	n.SignificantTokens(func(t syntax.Token) { text = append(text, t.Text...) })
	return string(text)
}

// SkipImport leaves out of the hashes a statement whose bindings are given to Import. A broken one is kept,
// since its bindings may not show what is wrong with it.
func (w *Walker) SkipImport(statement syntax.Node) {
	if !statement.Broken() {
		w.Skip(Span(statement))
	}
}

// ImportLine records a statement that makes a single binding, such as `import a.B;`, whose name is the token at.
func (w *Walker) ImportLine(name string, at, statement syntax.Node) {
	w.SkipImport(statement)
	w.Import(name, Span(at), Digest(statement))
}

// Guard says that what was declared or imported since a checkpoint stands under n, a branch such as
// `if TYPE_CHECKING:` or `#ifdef A`. Moving it in or out is then a change of it.
func (w *Walker) Guard(since facts.Checkpoint, n syntax.Node) {
	w.FoldSince(since, func() uint64 {
		return facts.Mix(facts.Digest(n.Type()), Digest(n.Field("condition"), n.Field("name")))
	})
}
