package cpp

import (
	"path"
	"strings"
	"sync"

	cgrammar "github.com/smacker/go-tree-sitter/c"
	cppgrammar "github.com/tree-sitter/tree-sitter-cpp/bindings/go"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var (
	cGrammar   = syntax.NewGrammar(cgrammar.GetLanguage, layout)
	cppGrammar = syntax.NewGrammar(syntax.Own(cppgrammar.Language), layout)
)

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	*source
	plain        bool // the file is C
	header       bool
	internal     bool            // inside a namespace with no name
	classes      map[string]bool // see isClass
	conditionals int             // the number of #if branches around
	template     node            // the parameters that the next class, function or alias takes
}

// spareTokens passes the memory for a file's tokens on to the next file.
var spareTokens = sync.Pool{New: func() any { return new(tokens) }}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	scanned := spareTokens.Get().(*tokens)
	*scanned = appendTokens((*scanned)[:0], text, 0)
	defer func() {
		clear(*scanned) // They are parts of the text.
		spareTokens.Put(scanned)
	}()
	extension := path.Ext(b.Path()) // By convention, a.C is C++.
	x := &extractor{Walker: lang.Walker{Builder: b}, source: prepare(text, *scanned, extension == ".c")}
	x.header = !strings.HasPrefix(b.Extension(), ".c")
	x.plain = extension == ".c" || extension == ".h" && !x.looksLikeCpp()
	x.Visit, b.ImplicitSelf = x.visit, !x.plain
	grammar := cppGrammar
	if x.plain {
		grammar = cGrammar
	}
	tree, err := x.parse(grammar)
	if err != nil {
		return nil, err
	}
	return lang.WalkTree(tree, b, text, func(root node) {
		b.Publish(0, "")
		x.Children(root)
		x.macrosBefore(int32(len(text)))
		x.unparsed(x.takeLost(facts.Span{End: int32(len(text))}))
	}), nil
}
