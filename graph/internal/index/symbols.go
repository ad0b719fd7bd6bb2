package index

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// A symbolTable names the declarations of one file.
type symbolTable struct {
	ids  []string // "" for those that users do not see
	byID map[string]facts.DeclID
}

// newSymbolTable gives each symbol its id. The second a.py::f in a file becomes a.py::f#2. Of a field and a method
// with one name, the field counts as the second.
func newSymbolTable(f *facts.File) *symbolTable {
	t := &symbolTable{ids: make([]string, len(f.Decls)), byID: map[string]facts.DeclID{f.Path: 0}}
	t.ids[0] = f.Path
	repeats := map[string]int{}
	var ids, fields []facts.DeclID
	for id := facts.DeclID(1); int(id) < len(f.Decls); id++ {
		switch d := &f.Decls[id]; {
		case d.Visible() && d.Kind == facts.Field:
			fields = append(fields, id)
		case d.Visible():
			ids = append(ids, id)
		}
	}
	for _, id := range append(ids, fields...) {
		plain := f.Path + "::" + strings.Join(append(Scope(f, id, false), f.Decls[id].Name), ".")
		name := plain
		for t.byID[name] != 0 {
			repeats[plain]++
			name = plain + "#" + strconv.Itoa(repeats[plain]+1)
		}
		t.ids[id] = name
		t.byID[name] = id
	}
	return t
}

// Scope returns the names around a declaration, outermost first. Suites count for tests alone.
func Scope(f *facts.File, id facts.DeclID, namespaces bool) []string {
	var names []string
	for in := f.Decls[id].Parent; in != 0; in = f.Decls[in].Parent {
		switch d := &f.Decls[in]; {
		case d.Name == "":
		case d.Kind == facts.Namespace && !namespaces:
		case d.Kind == facts.Suite && f.Decls[id].Kind != facts.Test:
		case d.Kind == facts.Variable && d.Has(facts.Hidden):
		default:
			names = append(names, d.Name)
		}
	}
	slices.Reverse(names)
	return names
}

// PlainID drops the suffix that tells repeats apart: a.py::f#2 becomes a.py::f.
func PlainID(id string) string {
	i := strings.LastIndexByte(id, '#')
	if i > 0 && i+1 < len(id) && strings.Trim(id[i+1:], "0123456789") == "" && strings.Contains(id[:i], "::") {
		return id[:i]
	}
	return id
}

var symbolKinds = [...]model.Kind{
	facts.FileKind: model.KindFile, facts.Function: model.KindFunction, facts.Method: model.KindMethod,
	facts.Test: model.KindTest, facts.Class: model.KindClass, facts.Variable: model.KindVariable, facts.Field: model.KindVariable,
}

// SymbolID returns the id of a declaration, or "" if users do not see it.
func (f *File) SymbolID(id facts.DeclID) string { return f.symbols().ids[id] }

// Symbol describes a declaration that users see.
func (f *File) Symbol(id facts.DeclID) model.Symbol {
	d := &f.Outline().Decls[id]
	at := f.Site(d.Pos)
	s := model.Symbol{
		ID: f.SymbolID(id), Name: d.Name, File: f.path, Kind: symbolKinds[d.Kind],
		Line: at.Line, Column: at.Column, EndColumn: at.EndColumn, StartLine: int(d.StartLine), EndLine: int(d.EndLine),
		InTest: d.Has(facts.InTest), HasBody: d.Callable() && d.Has(facts.HasBody),
	}
	if d.Has(facts.Wraps | facts.Attached) {
		s.Kind, s.HasBody = model.KindFunction, true
	}
	if d.Has(facts.Case) {
		s.Kind, s.HasBody = model.KindVariable, false
	}
	if id == 0 {
		s.Name = path.Base(f.path)
	}
	return s
}

// FileSymbol describes any file of the working tree, in the graph or not.
func FileSymbol(file string) model.Symbol {
	return model.Symbol{ID: file, Name: path.Base(file), File: file, Kind: model.KindFile, Line: 1, StartLine: 1, EndLine: 1}
}

// Site returns a position in the file as users see it.
func (f *File) Site(p facts.Pos) model.Site {
	return model.Site{File: f.path, Line: int(p.Line), Column: int(p.Column), EndColumn: int(p.Column + p.Width)}
}

// Decl returns a node's declaration, as the outline has it.
func (g *Graph) Decl(n Node) *facts.Decl { return &g.files[n.File].Outline().Decls[n.Decl] }

// Shown returns the node that stands for n in answers: itself, or the symbol that it is a part of.
// For example, a static initialiser is shown as its class, and a Rust impl block as its type.
func (g *Graph) Shown(n Node) Node {
	for d := g.Decl(n); !d.Visible(); d = g.Decl(n) {
		if d.Kind == facts.Extension {
			for _, e := range g.EdgesOnto(n.File, n) {
				if e.Kind == link.PartOf && g.Decl(g.Resolve(e.Other)).Visible() {
					return g.Resolve(e.Other)
				}
			}
		}
		n.Decl = d.Parent
	}
	return n
}

// Symbol describes the symbol that stands for a node.
func (g *Graph) Symbol(n Node) model.Symbol {
	n = g.Shown(n)
	return g.files[n.File].Symbol(n.Decl)
}

// Node returns the declaration with an exact id in a file.
func (g *Graph) Node(file, id string) (Node, bool) {
	in, ok := g.ID(file)
	if !ok {
		return Node{}, false
	}
	decl, ok := g.files[in].symbols().byID[id]
	return Node{in, decl}, ok
}

// NodesOf returns the nodes of those of the symbols that the graph has.
func (g *Graph) NodesOf(symbols ...model.Symbol) []Node {
	var nodes []Node
	for _, s := range symbols {
		if n, ok := g.Node(s.File, s.ID); ok {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Nodes returns a source file's own node and its symbols, in the order of their lines.
func (g *Graph) Nodes(file string) []Node {
	in, ok := g.ID(file)
	if !ok || !g.files[in].isSource {
		return nil
	}
	var nodes []Node
	decls := g.files[in].Outline().Decls
	for id := range decls {
		if decls[id].Visible() {
			nodes = append(nodes, Node{in, facts.DeclID(id)})
		}
	}
	slices.SortStableFunc(nodes[1:], func(a, b Node) int { return int(decls[a.Decl].Pos.Line - decls[b.Decl].Pos.Line) })
	return nodes
}
