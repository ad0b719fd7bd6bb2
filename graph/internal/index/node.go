package index

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A Node is a declaration in one Graph.
type Node struct {
	slot slot
	decl facts.DeclID
}

// A Symbol is a declaration that users see, apart from any graph.
type Symbol struct {
	ID, File string
	*facts.Decl
}

// A symbolTable names the declarations of one file.
type symbolTable struct {
	ids  []string // "" for those that users do not see
	byID map[string]facts.DeclID
}

func newSymbolTable(f *facts.File) *symbolTable {
	t := &symbolTable{ids: make([]string, len(f.Decls)), byID: map[string]facts.DeclID{f.Path: 0}}
	t.ids[0] = f.Path
	repeats := map[string]int{}
	for id := facts.DeclID(1); int(id) < len(f.Decls); id++ {
		if !f.Decls[id].Visible() {
			continue
		}
		name := f.Path + "::" + strings.Join(append(scope(f, id, false), f.Decls[id].Name), ".")
		for first := name; t.byID[name] != 0; name = first + "#" + strconv.Itoa(repeats[first]+1) {
			repeats[first]++
		}
		t.ids[id], t.byID[name] = name, id
	}
	return t
}

// scope returns the names around a declaration, outermost first. Suites count for tests alone.
func scope(f *facts.File, id facts.DeclID, namespaces bool) []string {
	var names []string
	for in := f.Decls[id].Parent; in != 0; in = f.Decls[in].Parent {
		switch d := &f.Decls[in]; {
		case d.Name == "", d.Kind == facts.Namespace && !namespaces, d.Kind == facts.Suite && f.Decls[id].Kind != facts.Test:
		case d.Kind == facts.Variable && d.Has(facts.Hidden):
		default:
			names = append(names, d.Name)
		}
	}
	slices.Reverse(names)
	return names
}

// plainID drops the suffix that tells repeats apart.
func plainID(id string) string {
	if i := strings.LastIndexByte(id, '#'); i > 0 && i+1 < len(id) && strings.Trim(id[i+1:], "0123456789") == "" && strings.Contains(id[:i], "::") {
		return id[:i]
	}
	return id
}

func (f *File) symbol(id facts.DeclID) Symbol {
	return Symbol{f.symbols().ids[id], f.path, &f.outline().Decls[id]}
}

func (g *Graph) decl(n Node) *facts.Decl { return &g.files[n.slot].outline().Decls[n.decl] }

func (g *Graph) target(n Node) target { return target{n.slot, g.decl(n).Key} }

// node returns the declaration that an edge's end names.
func (g *Graph) node(t target) Node { return Node{t.slot, g.files[t.slot].byKey()[t.key]} }

// shown returns the node that stands for n in answers: itself, or the symbol that it is a part of.
func (g *Graph) shown(n Node) Node {
	for d := g.decl(n); !d.Visible(); d = g.decl(n) {
		if d.Kind == facts.Extension {
			for _, e := range g.links[n.slot].onto(g.target(n)) {
				if e.kind == link.PartOf && g.decl(g.node(e.other)).Visible() {
					return g.node(e.other)
				}
			}
		}
		n.decl = d.Parent
	}
	return n
}

// Symbol describes a node.
func (g *Graph) Symbol(n Node) Symbol {
	n = g.shown(n)
	return g.files[n.slot].symbol(n.decl)
}

// Node returns the declaration with an exact id in a file.
func (g *Graph) Node(file, id string) (Node, bool) {
	at, ok := g.slotOf(file)
	if !ok {
		return Node{}, false
	}
	decl, ok := g.files[at].symbols().byID[id]
	return Node{at, decl}, ok
}

// Nodes returns a source file's own node and its symbols, in the order of their lines.
func (g *Graph) Nodes(file string) []Node {
	at, ok := g.slotOf(file)
	if !ok || Language(file) == "" {
		return nil
	}
	var nodes []Node
	decls := g.files[at].outline().Decls
	for id := range decls {
		if decls[id].Visible() {
			nodes = append(nodes, Node{at, facts.DeclID(id)})
		}
	}
	slices.SortStableFunc(nodes[1:], func(a, b Node) int { return int(decls[a.decl].Pos.Line - decls[b.decl].Pos.Line) })
	return nodes
}

// Find returns the symbols that a bare name, a dotted name, an id or a path means.
func (g *Graph) Find(name string) []Node {
	if nodes := g.Nodes(name); nodes != nil {
		return nodes[:1]
	}
	for i := range name {
		if strings.HasPrefix(name[i:], "::") {
			if nodes := g.Nodes(name[:i]); nodes != nil {
				return slices.DeleteFunc(nodes, func(n Node) bool {
					id := g.Symbol(n).ID
					return id != name && (!strings.HasPrefix(id, name) || plainID(id) != name)
				})
			}
		}
	}
	last := plainID("::" + name)[2:]
	keys := []uint32{nameKey(name), nameKey(last[strings.LastIndexByte(last, '.')+1:])}
	var files []slot
	for at, f := range g.all() { // one scan costs less than building the postings
		if slices.ContainsFunc(keys, f.keys.Has) {
			files = append(files, at)
		}
	}
	slices.SortFunc(files, g.byPath)
	var found []Node
	for _, at := range files {
		for _, n := range g.Nodes(g.files[at].path) {
			if d := g.decl(n); n.decl != 0 && strings.Contains(name, d.Name) && (d.Name == name || endsIn(g.Symbol(n).ID, name)) {
				found = append(found, n)
			}
		}
	}
	return found
}

func endsIn(id, dotted string) bool {
	return slices.ContainsFunc([]string{id, plainID(id)}, func(id string) bool {
		return strings.HasSuffix(id, "::"+dotted) || strings.HasSuffix(id, "."+dotted)
	})
}

// Names returns the distinct bare names of all symbols, sorted.
func (g *Graph) Names() []string {
	var names []string
	for _, f := range g.all() {
		for i, decls := 1, f.outline().Decls; i < len(decls); i++ {
			if decls[i].Visible() {
				names = append(names, decls[i].Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Enclosing returns the innermost symbol around a line of a file.
func (g *Graph) Enclosing(file string, line int) (Node, bool) {
	nodes := g.Nodes(file)
	if nodes == nil {
		return Node{}, false
	}
	inner := nodes[0]
	for _, n := range nodes[1:] {
		if d := g.decl(n); int(d.StartLine) <= line && line <= int(d.EndLine) {
			inner = n
		}
	}
	return inner, true
}

// At returns the symbols that are declared or used at a position.
func (g *Graph) At(file string, line, column int) []Node {
	covers := func(p facts.Pos) bool {
		return int(p.Line) == line && p.Width > 0 && int(p.Column) <= column && column <= int(p.Column+p.Width)
	}
	nodes := g.Nodes(file)
	for _, n := range nodes {
		if n.decl != 0 && covers(g.decl(n).Pos) {
			return []Node{n}
		}
	}
	if nodes == nil {
		return nil
	}
	// What is written there counts before what it implies, and a name before the file that it comes from.
	var written, implied []Node
	for _, e := range g.links[nodes[0].slot].edges() {
		if !hasPos(e.kind) || !covers(e.pos) || e.to.slot < keySlots && e.kind != link.Imports {
			continue
		}
		to := &written
		if e.kind == link.Implies || e.kind == link.Imports {
			to = &implied
		}
		for _, n := range g.ends(e) {
			if g.decl(n).Visible() && !slices.Contains(*to, n) {
				*to = append(*to, n)
			}
		}
	}
	if written == nil {
		written = implied
	}
	slices.SortFunc(written, g.byID)
	return written
}

func (g *Graph) byID(a, b Node) int { return strings.Compare(g.Symbol(a).ID, g.Symbol(b).ID) }
