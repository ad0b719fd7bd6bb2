package warnings

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/mention"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// A subject is what a question is about.
type subject struct {
	byFamily map[string]*mention.Names // Nil if the language is not known.
	// only has the spellings of the symbols if they all have one name, whatever their language. Else it is nil.
	only  *mention.Names
	name  string
	files map[string]bool         // The symbols that are files.
	decls map[index.FileID][]bool // The symbols that are in the graph.
}

func subjectNamed(name string) *subject {
	about := &subject{only: &mention.Names{}}
	about.only.Add(name, name)
	return about
}

func subjectOf(v *scan.View, symbols []model.Symbol) *subject {
	about := &subject{only: &mention.Names{}, byFamily: map[string]*mention.Names{}, files: map[string]bool{}, decls: map[index.FileID][]bool{}}
	for _, symbol := range symbols {
		spelled := spelling{name: symbol.Name, word: symbol.Name}
		if n, ok := v.Graph.Node(symbol.File, symbol.ID); ok {
			spelled = spellingOf(v.Graph, n)
			about.note(n)
		}
		switch symbol.Kind {
		case model.KindFile:
			spelled = spellingOfFile(symbol.File)
			about.files[symbol.ID] = true
		case model.KindTest:
			spelled.word = ""
		}
		about.add(v.Family(symbol.File), spelled)
	}
	return about
}

// addLevels adds declarations of the graph, the nearest first. It reads their files in order, and so each only once.
func (about *subject) addLevels(v *scan.View, levels [][]index.Node) {
	type placed struct {
		level int32
		decl  facts.DeclID
	}
	byFile := make([][]placed, v.Graph.Size())
	var files []index.FileID
	for level, nodes := range levels {
		for _, n := range nodes {
			if byFile[n.File] == nil {
				files = append(files, n.File)
			}
			byFile[n.File] = append(byFile[n.File], placed{int32(level), n.Decl})
		}
	}
	type found struct {
		family string
		spelling
	}
	byLevel := make([][]found, len(levels))
	for level, nodes := range levels {
		byLevel[level] = make([]found, 0, len(nodes))
	}
	var buffer []facts.Decl
	for _, file := range v.Graph.SortByPath(files) {
		family := v.Family(v.Graph.At(file).Path())
		decls := v.Graph.Decls(file, &buffer)
		slices.SortFunc(byFile[file], func(a, b placed) int { return int(a.decl - b.decl) })
		for _, p := range byFile[file] {
			n := index.Node{File: file, Decl: p.decl}
			if d := &decls[n.Decl]; !isBlockOfTests(d.Name, d.Has(facts.InTest)) {
				about.note(n)
				byLevel[p.level] = append(byLevel[p.level], found{family, spellingOfDecl(v.Graph, file, d)})
			}
		}
	}
	for _, level := range byLevel {
		for _, f := range level {
			about.add(f.family, f.spelling)
		}
	}
}

// isBlockOfTests reports whether a declaration is one that no code can name, such as `describe("a full cart")`.
func isBlockOfTests(name string, inTest bool) bool { return inTest && strings.Contains(name, " ") }

func (about *subject) add(family string, s spelling) {
	if about.name != "" && about.name != s.name {
		about.only = nil
	}
	about.name = s.name
	if about.byFamily[family] == nil {
		about.byFamily[family] = &mention.Names{}
	}
	for _, word := range s.words() {
		about.byFamily[family].Add(word, s.name)
		if about.only != nil {
			about.only.Add(word, s.name)
		}
	}
}

func (about *subject) note(n index.Node) {
	decls := about.decls[n.File]
	decls = append(decls, make([]bool, max(0, int(n.Decl)+1-len(decls)))...)
	decls[n.Decl] = true
	about.decls[n.File] = decls
}

// has reports whether a declaration is one of the symbols.
func (about *subject) has(n index.Node) bool {
	return int(n.Decl) < len(about.decls[n.File]) && about.decls[n.File][n.Decl]
}

// A spelling has the words by which code may use a symbol. `Store()` calls `__init__`, and nothing calls a test.
type spelling struct{ name, word, class string }

func (s spelling) words() []string {
	switch {
	case s.word == "":
		return nil
	case s.class == "":
		return []string{s.word}
	}
	return []string{s.word, s.class}
}

func spellingOf(g *index.Graph, n index.Node) spelling {
	if n.Decl == 0 {
		return spellingOfFile(g.At(n.File).Path())
	}
	return spellingOfDecl(g, n.File, g.Decl(n))
}

func spellingOfDecl(g *index.Graph, in index.FileID, d *facts.Decl) spelling {
	spelled := spelling{name: d.Name, word: d.Name}
	switch {
	case d.Has(facts.Wraps | facts.Attached | facts.Case):
	case d.Kind == facts.Test:
		spelled.word = ""
	case d.Kind == facts.Method && d.Has(facts.Constructor|facts.Callback):
		spelled.class = g.Symbol(index.Node{File: in, Decl: d.Parent}).Name
	}
	return spelled
}

func spellingOfFile(file string) spelling {
	name := path.Base(file)
	return spelling{name: name, word: strings.TrimSuffix(name, path.Ext(name))}
}
