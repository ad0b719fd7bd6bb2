package index

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// PlainID drops the suffix that tells repeats apart: a.py::f#2 becomes a.py::f.
func PlainID(id string) string {
	i := strings.LastIndexByte(id, '#')
	if i > 0 && i+1 < len(id) && strings.Trim(id[i+1:], "0123456789") == "" && strings.Contains(id[:i], "::") {
		return id[:i]
	}
	return id
}

// FileSymbol describes any file of the working tree, in the graph or not.
func FileSymbol(file string) model.Symbol {
	return model.Symbol{ID: file, Name: path.Base(file), File: file, Kind: model.KindFile, Line: 1, StartLine: 1, EndLine: 1}
}

// Decl returns a node's declaration, as the outline has it.
func (g *Graph) Decl(n Node) *facts.Decl { return &g.At(n.File).Outline().Decls[n.Decl] }

// Decls returns a file's declarations for a pass over most files. Of a huge graph it keeps none, as they would only push
// each other out of the budget. They are then valid until the buffer is next used.
func (g *Graph) Decls(id FileID, buffer *[]facts.Decl) []facts.Decl {
	if g.IsHuge() {
		return g.At(id).DeclsInto(buffer)
	}
	return g.At(id).Outline().Decls
}

// Shown returns the node that stands for n in answers: itself, or the symbol that it is a part of.
// For example, a static initialiser is shown as its class, and a Rust impl block as its type.
func (g *Graph) Shown(n Node) Node {
	for d := g.shape(n); !d.Visible(); d = g.shape(n) {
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

// shape returns a declaration's kind, flags and parent. A walk has them at hand, and any other question has the outline.
func (g *Graph) shape(n Node) DeclInfo {
	if in := g.filledIncomingOf(n.File); in != nil {
		return in.decls[n.Decl]
	}
	d := g.Decl(n)
	return DeclInfo{Flags: d.Flags, Parent: d.Parent, Kind: d.Kind}
}

// Symbol describes the symbol that stands for a node.
func (g *Graph) Symbol(n Node) model.Symbol {
	n = g.Shown(n)
	return g.At(n.File).Symbol(n.Decl)
}

// Node returns the declaration with an exact id in a file.
func (g *Graph) Node(file, id string) (Node, bool) {
	in, ok := g.ID(file)
	if !ok {
		return Node{}, false
	}
	decl, ok := g.At(in).DeclWithID(id)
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
	if !ok || !g.At(in).IsSource() {
		return nil
	}
	var nodes []Node
	decls := g.At(in).Outline().Decls
	for id := range decls {
		if decls[id].Visible() {
			nodes = append(nodes, Node{in, facts.DeclID(id)})
		}
	}
	slices.SortStableFunc(nodes[1:], func(a, b Node) int { return int(decls[a.Decl].Pos.Line - decls[b.Decl].Pos.Line) })
	return nodes
}
