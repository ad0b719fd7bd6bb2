package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// An Edge is a use of one symbol by another, at a place in File.
type Edge struct {
	Kind     link.Kind
	From, To Symbol
	File     string
	Pos      facts.Pos
	Possible bool
	Via      string // the id of the overridden method that the use names
}

// maxGuessTargets bounds the methods that one guess is shown to lead to. A name more common than that says nothing
// about the call, though each such method still lists it among its possible callers.
const maxGuessTargets = 8

func (g *Graph) edge(in slot, e edge, to Node) Edge {
	out := Edge{e.kind, g.Symbol(g.user(Node{in, e.from}, e.kind)), g.Symbol(to), g.files[in].path, e.pos, e.flags&link.Possible != 0, ""}
	if e.kind == link.Overrides {
		out.From = g.Symbol(g.node(e.other))
		out.File, out.Pos = out.From.File, out.From.Pos
	}
	return out
}

// user returns the symbol that a use is shown to come from. The calls in a variable's initial value are its file's.
func (g *Graph) user(from Node, kind link.Kind) Node {
	if from = g.shown(from); kind <= link.Implies && g.decl(from).Kind == facts.Variable {
		from.decl = 0
	}
	return from
}

// shows reports whether users see an edge of the kind.
func shows(kind link.Kind) bool { return kind <= link.Imports || kind == link.Overrides }

// eachOnto visits the stored edges that lead to a target.
func (g *Graph) eachOnto(t target, visit func(in slot, e edge)) {
	for _, in := range g.sources[t.slot] {
		for _, e := range g.links[in].onto(t) {
			visit(in, e)
		}
	}
}

// bases returns the methods that one overrides, at any distance.
func (g *Graph) bases(method Node) []Node {
	all := []Node{method}
	for i := 0; i < len(all); i++ {
		g.eachOnto(g.target(all[i]), func(_ slot, e edge) {
			if e.kind == implements && !slices.Contains(all, g.node(e.other)) {
				all = append(all, g.node(e.other))
			}
		})
	}
	return all[1:]
}

// dispatches reports whether a use of a method may mean an override of it.
func dispatches(kind link.Kind, flags link.Flags) bool {
	return (kind <= link.References || kind == link.Runs) && flags&link.Exact == 0
}

// Incoming returns the uses of a symbol: those that name it, those that name a method it overrides, and guesses.
func (g *Graph) Incoming(n Node) []Edge {
	var edges []Edge
	g.eachOnto(g.target(n), func(in slot, e edge) {
		if shows(e.kind) {
			edges = append(edges, g.edge(in, e, n))
		}
	})
	for _, base := range g.bases(n) {
		g.eachOnto(g.target(base), func(in slot, e edge) {
			if shows(e.kind) && dispatches(e.kind, e.flags) {
				through := g.edge(in, e, n)
				through.Via = g.Symbol(base).ID
				edges = append(edges, through)
			}
		})
	}
	for _, key := range g.files[n.slot].edgeKeys(n.decl) {
		g.eachOnto(target{keySlot(key), key}, func(in slot, e edge) {
			if shows(e.kind) {
				edges = append(edges, g.edge(in, e, n))
			}
		})
	}
	return sorted(edges)
}

// Outgoing returns the uses that a symbol makes.
func (g *Graph) Outgoing(n Node) []Edge {
	edges := g.edgesIn(n.slot, func(from Node, kind link.Kind) bool { return g.user(from, kind) == n })
	g.eachOnto(g.target(n), func(_ slot, e edge) {
		if e.kind == implements {
			from := g.Symbol(n)
			edges = append(edges, Edge{Kind: link.Overrides, From: from, To: g.Symbol(g.node(e.other)), File: from.File, Pos: from.Pos})
		}
	})
	return sorted(edges)
}

// Edges returns the edges whose sites are in a file.
func (g *Graph) Edges(file string) []Edge {
	at, ok := g.slotOf(file)
	if !ok {
		return nil
	}
	edges := g.edgesIn(at, func(Node, link.Kind) bool { return true })
	for _, in := range g.sources[at] {
		for _, e := range g.links[in].into(at) {
			if e.kind == implements {
				edges = append(edges, g.edge(in, edge{kind: link.Overrides, other: e.to}, g.node(e.other)))
			}
		}
	}
	return sorted(edges)
}

// edgesIn returns the uses in a file by the declarations that pass.
func (g *Graph) edgesIn(in slot, pass func(from Node, kind link.Kind) bool) []Edge {
	var edges []Edge
	var last target
	var targets []Node
	for _, e := range g.links[in].edges() {
		if !shows(e.kind) || e.kind == link.Overrides || !pass(Node{in, e.from}, e.kind) {
			continue
		}
		if e.to != last || targets == nil {
			last, targets = e.to, g.ends(e)
		}
		for _, to := range targets {
			if g.decl(to).Visible() {
				edges = append(edges, g.edge(in, e, to))
			}
		}
	}
	return edges
}

// ends returns the declarations that an edge leads to.
func (g *Graph) ends(e edge) []Node {
	switch {
	case e.to.slot >= keySlots:
		return []Node{g.node(e.to)}
	case e.kind != link.Imports:
		return g.guessed(e.to.key)
	}
	files := []Node{}
	for _, at := range g.publishers(e.to.key) {
		if f := g.files[at]; f.pack == e.to.key && f.flags&facts.InTest == 0 {
			files = append(files, Node{slot: at})
		}
	}
	return files
}

// guessed returns the methods that a guess may mean, unless they are too many.
func (g *Graph) guessed(key uint32) []Node {
	files, found := g.publishers(key), []Node{}
	if len(files) > maxGuessTargets {
		return found
	}
	for _, at := range files {
		for id, decls := 0, g.files[at].outline().Decls; id < len(decls); id++ {
			if d := &decls[id]; d.Visible() && link.GuessKey(g.files[at].lang, d) == key {
				found = append(found, Node{at, facts.DeclID(id)})
			}
		}
	}
	if len(found) > maxGuessTargets {
		return found[:0]
	}
	return found
}

// sorted orders edges by site and drops repeats; of a fact and a guess that say the same, the fact stays.
func sorted(edges []Edge) []Edge {
	same := func(a, b Edge) int {
		return cmp.Or(strings.Compare(a.File, b.File), int(a.Pos.Line-b.Pos.Line), int(a.Pos.Column-b.Pos.Column),
			int(a.Kind)-int(b.Kind), strings.Compare(a.To.ID, b.To.ID), strings.Compare(a.From.ID, b.From.ID))
	}
	slices.SortFunc(edges, func(a, b Edge) int {
		if order := same(a, b); order != 0 || a.Possible == b.Possible {
			return cmp.Or(order, strings.Compare(a.Via, b.Via))
		}
		if a.Possible {
			return 1
		}
		return -1
	})
	return slices.CompactFunc(edges, func(a, b Edge) bool { return same(a, b) == 0 })
}

// A Dependent is a file that imports another, or gets one of its names through a re-export.
type Dependent struct {
	File    string
	Imports []string // ids, and the path for an import of the whole
	Via     string
	Sites   []facts.Pos
}

// Dependents returns the importers of a file, in the order of their paths.
func (g *Graph) Dependents(file string) []Dependent {
	at, ok := g.slotOf(file)
	if !ok {
		return nil
	}
	var found []Dependent
	for _, in := range g.sources[at] {
		if d := g.dependent(in, at); in != at && d.Sites != nil {
			found = append(found, d)
		}
	}
	for _, key := range g.files[at].edgeKeys(0) {
		g.eachOnto(target{keySlot(key), key}, func(in slot, e edge) {
			if e.kind == link.Imports && in != at {
				found = append(found, Dependent{File: g.files[in].path, Imports: []string{file}, Sites: []facts.Pos{e.pos}})
			}
		})
	}
	return found
}

func (g *Graph) dependent(in, on slot) Dependent {
	d, direct := Dependent{File: g.files[in].path}, false
	for _, e := range g.links[in].into(on) {
		if e.kind != link.Imports && e.kind != link.ImportsName {
			continue
		}
		d.Sites = append(d.Sites, e.pos)
		if direct = direct || e.kind == link.Imports; e.kind == link.ImportsName || e.flags&link.Whole != 0 {
			d.Imports = append(d.Imports, plainID(g.Symbol(g.node(e.to)).ID))
		}
		if e.kind == link.ImportsName && d.Via == "" {
			d.Via = g.files[e.other.slot].path
		}
	}
	if direct {
		d.Via = ""
		// Names that the file only passes on are listed by their own ids.
		for _, e := range g.links[in].edges() {
			if e.kind == link.ImportsName && e.other.slot == on && e.to.slot != on && g.node(e.to).decl != 0 {
				d.Imports = append(d.Imports, g.files[on].path+"::"+g.decl(g.node(e.to)).Name)
			}
		}
	}
	if d.Imports == nil {
		d.Imports = []string{g.files[on].path}
	}
	slices.Sort(d.Imports)
	slices.SortFunc(d.Sites, func(a, b facts.Pos) int { return cmp.Or(int(a.Line-b.Line), int(a.Column-b.Column)) })
	d.Imports, d.Sites = slices.Compact(d.Imports), slices.Compact(d.Sites)
	return d
}
