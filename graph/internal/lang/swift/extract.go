package swift

import (
	"path"
	"regexp"

	grammar "github.com/smacker/go-tree-sitter/swift"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// The pinned scanner keeps four bytes of state in what it gets from calloc(0).
var swift = syntax.NewGrammar(syntax.WithScannerState(grammar.GetLanguage), layout)

// repairs cover the newer syntax that the grammar lacks.
var repairs = []lang.Repair{
	{Pattern: regexp.MustCompile(`(#)(?:expect|require|Preview|Predicate)\b`), With: "_"},
	{Pattern: regexp.MustCompile(`(?m)^[ \t]*(#(?:if|else|elseif|endif|warning|error)\b.*)`)},
	{Pattern: regexp.MustCompile(`(@unchecked|@retroactive|@preconcurrency|nonisolated\(unsafe\)|\bsending|\bconsuming|\bborrowing) \w`)},
	{Pattern: regexp.MustCompile(`: (isolated|__shared|__owned) [\w(]`)},
	{Pattern: regexp.MustCompile(`(?m)(?:^|switch|=)[ \t]*(consume|discard) \w`)},
	{Pattern: regexp.MustCompile(`= (#)isolation\b`), With: "_"},
	{Pattern: regexp.MustCompile(`(~)(?:Copyable|Escapable)\b`)},
	{Pattern: regexp.MustCompile(`\bthrows(\([\w. ]+\))`)},
}

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	result expr // what the function being read returns
}

var modifierFlags = map[string]facts.Flags{
	"private": facts.Confined, "fileprivate": facts.Confined, "private(": facts.Internal, "fileprivate(": facts.Internal, "optional": facts.Omittable,
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	b.Modifiers = modifierFlags
	x := &extractor{Walker: lang.Walker{Builder: b}}
	x.Visit, b.ImplicitSelf = func(n node) expr { return x.visit(n, facts.Unknown) }, true
	return lang.Walk(swift, b, text, func(root node) {
		if path.Base(b.Path()) == manifest {
			x.targets(root)
			return
		}
		b.Publish(0, "")
		x.Children(root)
	}, repairs...)
}
