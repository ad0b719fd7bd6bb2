package cpp

import (
	"path"
	"strings"

	cgrammar "github.com/smacker/go-tree-sitter/c"
	cppgrammar "github.com/smacker/go-tree-sitter/cpp"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var (
	cGrammar   = syntax.NewGrammar(cgrammar.GetLanguage, layout)
	cppGrammar = syntax.NewGrammar(cppgrammar.GetLanguage, layout)
)

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	*source
	plain    bool // the file is C
	header   bool
	internal bool            // inside a namespace with no name
	classes  map[string]bool // see isClass
	template node            // the parameters that the next class, function or alias takes
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	extension := path.Ext(b.Path())
	x := &extractor{Walker: lang.Walker{Builder: b}, source: prepare(text), header: !strings.HasPrefix(extension, ".c")}
	x.plain = extension == ".c" || extension == ".h" && !x.looksLikeCpp()
	x.Visit, b.ImplicitSelf = x.visit, !x.plain
	grammar := cppGrammar
	if x.plain {
		grammar = cGrammar
	}
	return lang.Walk(grammar, b, string(x.text), func(root node) {
		b.Publish(0, "")
		x.Children(root)
		x.unparsed(x.takeLost(facts.Span{End: int32(len(text))}))
	})
}
