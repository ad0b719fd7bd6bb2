package graph

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
)

// WarningsAbout says why an answer about some symbols may be incomplete. A skipped file counts only if it may use one:
// it is in a language that can, and has the name as a word or cannot be read at all. The symbols are asked for only
// if a file was skipped.
func (w *Workspace) WarningsAbout(ctx context.Context, s *Snapshot, symbols func() []Symbol) []string {
	skipped := s.skipped()
	if len(skipped) == 0 {
		return s.warnings(nil)
	}
	names := map[string]map[string]bool{} // by family
	for _, symbol := range symbols() {
		family := extract.LanguageOf(kindOf(s.scan.config, symbol.File)).Family
		if names[family] == nil {
			names[family] = map[string]bool{}
		}
		if symbol.Kind == KindFile {
			symbol.Name = strings.TrimSuffix(symbol.Name, path.Ext(symbol.Name))
		}
		for _, word := range strings.FieldsFunc(symbol.Name, endsWord) {
			names[family][word] = names[family][word] || symbol.Kind != KindTest
		}
	}
	maps.DeleteFunc(skipped, func(file, _ string) bool {
		wanted := names[extract.LanguageOf(kindOf(s.scan.config, file)).Family]
		return wanted == nil || s.Language(file) != "" && ctx.Err() == nil && !w.mayName(file, wanted)
	})
	return s.warnings(skipped)
}

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// mayName reports whether a file has one of the names as a word. Minified code is full of words of one or two letters,
// which say nothing.
func (w *Workspace) mayName(file string, names map[string]bool) bool {
	text := w.savedText(file)
	if text == nil {
		return true
	}
	minified := extract.Unfit(file, text) == extract.Minified
	text = slices.DeleteFunc(text, func(b byte) bool { return b == 0 }) // UTF-16 without its mark
	for word := range bytes.FieldsFuncSeq(text, endsWord) {
		if names[string(word)] && (!minified || len(word) > 2) {
			return true
		}
	}
	return false
}
