package graph

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/mention"
)

// WarningsAbout says why an answer about some symbols may be incomplete. It names the files that were skipped or have
// syntax errors, if they may use one of the symbols: they spell its name where the graph has no use of it, or cannot be
// read at all. The symbols are asked for only if there are such files.
func (w *Workspace) WarningsAbout(ctx context.Context, s *Snapshot, symbols func() []Symbol) []string {
	if len(s.skipped())+len(s.partial()) == 0 {
		return s.warnings(nil)
	}
	about := s.subjectOf(symbols())
	return append(s.warnings(w.skippedUsers(ctx, s, about)), w.syntaxWarnings(ctx, s, about)...)
}

// WarningsAboutName names the files that were skipped or have syntax errors, and may declare or use a name that is not in
// the graph.
func (w *Workspace) WarningsAboutName(ctx context.Context, s *Snapshot, name string) []string {
	about := subjectNamed(name)
	return append(skippedWarnings(w.skippedUsers(ctx, s, about)), w.syntaxWarnings(ctx, s, about)...)
}

// MayHide returns the files in which a syntax error may hide a use of a name: those that have one, and spell the name.
func (w *Workspace) MayHide(s *Snapshot, name string) []string {
	about := subjectNamed(name)
	return slices.DeleteFunc(s.partial(), func(file string) bool { return w.hiddenIn(s, file, about) == "" })
}

// A subject is what a question is about.
type subject struct {
	all      *mention.Names
	byFamily map[string]*mention.Names // Nil if the language is not known.
	symbols  map[string]Symbol         // by id
	hasOne   bool                      // Whether all symbols have one name.
}

func subjectNamed(name string) subject {
	about := subject{all: &mention.Names{}, hasOne: true}
	about.all.Add(name, name)
	return about
}

func (s *Snapshot) subjectOf(symbols []Symbol) subject {
	about := subject{all: &mention.Names{}, byFamily: map[string]*mention.Names{}, symbols: map[string]Symbol{}, hasOne: true}
	for _, symbol := range symbols {
		family := s.family(symbol.File)
		if about.byFamily[family] == nil {
			about.byFamily[family] = &mention.Names{}
		}
		for _, spelling := range s.spellings(symbol) {
			about.all.Add(spelling, symbol.Name)
			about.byFamily[family].Add(spelling, symbol.Name)
		}
		about.symbols[symbol.ID] = symbol
		about.hasOne = about.hasOne && symbol.Name == symbols[0].Name
	}
	return about
}

func (s *Snapshot) family(file string) string {
	return extract.LanguageOf(kindOf(s.scan.config, file)).Family
}

// spellings returns the names by which code may use a symbol. `Store()` calls `__init__`, and nothing calls a test.
func (s *Snapshot) spellings(symbol Symbol) []string {
	switch symbol.Kind {
	case KindTest:
		return nil
	case KindFile:
		return []string{strings.TrimSuffix(symbol.Name, path.Ext(symbol.Name))}
	}
	n, ok := s.graph.Node(symbol.File, symbol.ID)
	if !ok || symbol.Kind != KindMethod || !s.graph.Decl(n).Has(facts.Constructor|facts.Callback) {
		return []string{symbol.Name}
	}
	class := s.graph.Symbol(index.Node{File: n.File, Decl: s.graph.Decl(n).Parent})
	return []string{symbol.Name, class.Name}
}

func (s *Snapshot) wordsOf(file string) mention.Sieve {
	info, _ := s.info(file)
	return info.Words
}

// skippedUsers returns the skipped files that may use the subject, and why each was skipped. A manifest that cannot be
// read may hide any use in its language.
func (w *Workspace) skippedUsers(ctx context.Context, s *Snapshot, about subject) map[string]string {
	skipped := s.skipped()
	maps.DeleteFunc(skipped, func(file, _ string) bool {
		names := about.byFamily[s.family(file)]
		if about.byFamily == nil {
			names = about.all
		}
		_, isSubject := about.symbols[file]
		switch {
		case isSubject:
			return false
		case names == nil:
			return true
		case s.Language(file) == "":
			return about.byFamily == nil // It declares nothing.
		case !names.MayBeIn(s.wordsOf(file)):
			return true
		case ctx.Err() != nil:
			return false
		}
		text := w.savedText(file)
		if text == nil {
			return false
		}
		// Minified code is full of words of one or two letters, which say nothing.
		minified := extract.Unfit(file, text) == extract.Minified
		for found := range names.In(text) {
			if !minified || len(found.Text) > 2 {
				return false
			}
		}
		return true
	})
	return skipped
}

// syntaxWarnings names the files with syntax errors that are a part of the subject, and then those that may use it.
func (w *Workspace) syntaxWarnings(ctx context.Context, s *Snapshot, about subject) []string {
	var own, users, names []string
	for _, file := range s.partial() {
		if _, isSubject := about.symbols[file]; isSubject {
			own = append(own, file)
			continue
		}
		if ctx.Err() != nil {
			break
		}
		if name := w.hiddenIn(s, file, about); name != "" {
			users, names = append(users, file), append(names, name)
		}
	}
	var warnings []string
	if own != nil {
		warnings = append(warnings, "syntax errors, or syntax that the parser does not know, may hide code in "+firstFew(own))
	}
	if users != nil {
		slices.Sort(names)
		warnings = append(warnings, fmt.Sprintf("syntax errors may hide a use of %s in %s", firstFew(slices.Compact(names)), firstFew(users)))
	}
	return warnings
}

// hiddenIn returns a name of the subject that a file spells where the graph does not account for it, or "". Of many names,
// some are always found by chance, so then only those of the file's own language count.
func (w *Workspace) hiddenIn(s *Snapshot, file string, about subject) string {
	names := about.all
	if !about.hasOne {
		names = about.byFamily[s.family(file)]
	}
	if names == nil || !names.MayBeIn(s.wordsOf(file)) {
		return ""
	}
	text, unsaved := s.unsaved[file]
	if !unsaved {
		text = w.savedText(file)
	}
	if text == nil {
		return names.Any()
	}
	var known map[lineOfName]int
	for found := range names.In(text) {
		if known == nil {
			known = s.knownMentions(file, about)
		}
		at := lineOfName{found.Line, found.Text}
		if known[at] == 0 {
			return found.Name
		}
		known[at]--
	}
	return ""
}

// A lineOfName is a line, and a word or operator on it.
type lineOfName struct {
	line int
	text string
}

// knownMentions counts the places at which the graph knows a file to declare, import or use the subject.
func (s *Snapshot) knownMentions(file string, about subject) map[lineOfName]int {
	known := map[lineOfName]int{}
	type place struct {
		lineOfName
		column int
	}
	seen := map[place]bool{}
	note := func(id string, line, column int) {
		symbol, isSubject := about.symbols[id]
		if !isSubject {
			return
		}
		for _, spelling := range s.spellings(symbol) {
			for _, part := range mention.Parts(spelling) {
				if at := (place{lineOfName{line, part}, column}); !seen[at] {
					seen[at] = true
					known[at.lineOfName]++
				}
			}
		}
	}
	for _, symbol := range s.Symbols(file) {
		note(symbol.ID, symbol.Line, symbol.Column)
	}
	id, ok := s.graph.ID(file)
	if !ok {
		return known
	}
	for _, e := range s.graph.Edges(id) {
		if e.Pos.Line == 0 {
			continue
		}
		for _, to := range s.graph.Ends(e) {
			note(s.graph.At(to.File).SymbolID(to.Decl), int(e.Pos.Line), int(e.Pos.Column))
		}
	}
	return known
}

// firstFew lists the first few of many names.
func firstFew(names []string) string {
	if len(names) <= namedInWarning {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namedInWarning], ", "), len(names)-namedInWarning)
}
