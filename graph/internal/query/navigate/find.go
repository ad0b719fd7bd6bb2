// Package navigate answers the questions that look one step from a symbol: what a name or a position means, who uses
// it, what it uses, and who imports a file. It keeps no cache, since each answer costs about as much as its length.
package navigate

import (
	"context"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Find returns the symbols that a name means: `save`, `Store.save`, an id or a path.
func Find(ctx context.Context, g *index.Graph, name string) ([]index.Node, error) {
	if nodes := g.Nodes(name); nodes != nil {
		return nodes[:1], nil
	}
	for i := range name {
		if !strings.HasPrefix(name[i:], "::") {
			continue
		}
		if nodes := g.Nodes(name[:i]); nodes != nil {
			return fieldsLast(g, slices.DeleteFunc(nodes, func(n index.Node) bool {
				id := g.At(n.File).SymbolID(n.Decl)
				return id != name && (!strings.HasPrefix(id, name) || index.PlainID(id) != name)
			})), nil
		}
	}
	dot := strings.LastIndexByte(name, '.') + 1
	found, err := findDotted(ctx, g, name)
	for _, sigil := range []string{"$", "@"} { // Cart.items means the field Cart.$items too.
		if err == nil && len(found) == 0 {
			found, err = findDotted(ctx, g, name[:dot]+sigil+name[dot:])
		}
	}
	if dot == 0 {
		found = fieldsLast(g, found)
	}
	return found, err
}

// fieldsLast leaves out the fields, unless there is nothing else. `name` is far more often a field than a function,
// and whoever means the field can write `User.name`.
func fieldsLast(g *index.Graph, nodes []index.Node) []index.Node {
	others := slices.DeleteFunc(slices.Clone(nodes), func(n index.Node) bool { return g.Decl(n).Kind == facts.Field })
	if len(others) == 0 {
		return nodes
	}
	return others
}

func findDotted(ctx context.Context, g *index.Graph, name string) ([]index.Node, error) {
	plain := strings.TrimPrefix(index.PlainID("::"+name), "::")
	last := plain[strings.LastIndexByte(plain, '.')+1:]
	var found []index.Node
	for _, id := range g.Declaring(name, last) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, n := range g.Nodes(g.At(id).Path())[1:] {
			own := g.Decl(n).Name
			if own == name || strings.Contains(name, own) && endsIn(g.At(id).SymbolID(n.Decl), name) {
				found = append(found, n)
			}
		}
	}
	return found, nil
}

func endsIn(id, dotted string) bool {
	return slices.ContainsFunc([]string{id, index.PlainID(id)}, func(id string) bool {
		return strings.HasSuffix(id, "::"+dotted) || strings.HasSuffix(id, "."+dotted)
	})
}

// Names returns the distinct bare names of all symbols, sorted.
func Names(ctx context.Context, g *index.Graph) ([]string, error) {
	var names []string
	for _, f := range g.Files() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		decls := f.Outline().Decls
		for i := 1; i < len(decls); i++ {
			if decls[i].Visible() {
				names = append(names, decls[i].Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Enclosing returns the innermost symbol around a line of a file, fields aside.
func Enclosing(g *index.Graph, file string, line int) (index.Node, bool) {
	nodes := g.Nodes(file)
	if nodes == nil {
		return index.Node{}, false
	}
	inner := nodes[0]
	for _, n := range nodes[1:] {
		if d := g.Decl(n); d.Kind != facts.Field && int(d.StartLine) <= line && line <= int(d.EndLine) {
			inner = n
		}
	}
	return inner, true
}

// At returns the symbols that are declared or used at a position.
func At(g *index.Graph, file string, line, column int) []index.Node {
	covers := func(p facts.Pos) bool {
		return int(p.Line) == line && p.Width > 0 && int(p.Column) <= column && column <= int(p.Column+p.Width)
	}
	nodes := g.Nodes(file)
	if nodes == nil {
		return nil
	}
	for _, n := range nodes[1:] {
		if covers(g.Decl(n).Pos) {
			return []index.Node{n}
		}
	}
	// What is written counts before what it implies: at `Store()` the class is meant, not its constructor.
	var written, implied []index.Node
	in := nodes[0].File
	for _, e := range g.SingleEdges(in, func(_ facts.DeclID, at facts.Pos) bool { return covers(at) }) {
		guess := e.To.File.IsBucket() && e.Kind != link.Imports
		if !link.Positioned.Has(e.Kind) || !covers(e.Pos) || guess {
			continue
		}
		list := &written
		if e.Kind == link.Implies || e.Kind == link.Imports {
			list = &implied
		}
		for _, n := range g.Ends(e) {
			if g.Decl(n).Visible() && !slices.Contains(*list, n) {
				*list = append(*list, n)
			}
		}
	}
	if written == nil {
		written = implied
	}
	slices.SortFunc(written, func(a, b index.Node) int { return strings.Compare(g.Symbol(a).ID, g.Symbol(b).ID) })
	return written
}
