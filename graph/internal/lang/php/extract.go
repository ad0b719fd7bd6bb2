package php

import (
	grammar "github.com/tree-sitter/tree-sitter-php/bindings/go"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var php = syntax.NewGrammar(syntax.Own(grammar.LanguagePHP), layout)

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	text      string
	namespace facts.DeclID
	space     string            // the dotted name of the namespace
	imported  map[string]expr   // the classes and namespaces that `use` names
	fullNames map[string]string // of those
	this      expr
	parent    expr
	locals    map[string]bool
	pest      facts.DeclID
	blade     bool
}

func newExtractor(b *facts.Builder, text string) *extractor {
	x := &extractor{Walker: lang.Walker{Builder: b}, text: text, imported: map[string]expr{}, locals: map[string]bool{}}
	x.Visit, x.fullNames = x.visit, map[string]string{}
	b.Publish(0, "")
	return x
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	x := newExtractor(b, text)
	return walk(b, text, func(root node) {
		for n := range root.Children() {
			if n.Is("namespace_definition") {
				x.enterNamespace(n)
			} else {
				x.Visit(n)
			}
		}
	})
}
