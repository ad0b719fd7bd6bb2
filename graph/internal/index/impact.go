package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Seeds are what changed.
type Seeds struct {
	Nodes []Node
	// Files count with all their symbols, and their importers are impacted too.
	Files []string
	// Former are the uses of symbols that no longer exist.
	Former []Edge
}

// Impacted is a symbol that depends on a change.
type Impacted struct {
	Symbol
	Depth    int
	Via      string    // the id of the symbol one step nearer the change
	Pos      facts.Pos // where it uses that one
	Possible bool
}

// Impact is all that depends on a change.
type Impact struct {
	Symbols         []Impacted
	Files           []string
	PossibleOmitted int
}

// A spread is a breadth-first walk from a change to its dependents.
type spread struct {
	numbering
	steps   []step // by number
	guesses bool
}

type step struct {
	depth  int32
	via    int32 // the number of the nearest symbol on the way back; below 0, an index into Former
	uses   int32 // the number of the stop that this one has an edge to
	hidden bool
}

func (g *Graph) seedNodes(seeds Seeds) []Node {
	nodes := slices.Clone(seeds.Nodes)
	for _, file := range seeds.Files {
		nodes = append(nodes, g.Nodes(file)...)
	}
	return g.withParts(nodes)
}

func (g *Graph) spread(seeds Seeds, maxDepth int, guesses bool) *spread {
	s := &spread{guesses: guesses}
	s.reset(g)
	var level []int32
	for _, n := range g.seedNodes(seeds) {
		if id, fresh := s.number(stop{Node: n}); fresh {
			s.steps, level = append(s.steps, step{via: id, hidden: !g.role(n).visible()}), append(level, id)
		}
	}
	var next []int32
	for i, former := range seeds.Former {
		if n, ok := g.Node(former.From.File, former.From.ID); ok && (guesses || !former.Possible) {
			if id, fresh := s.number(stop{Node: n}); fresh {
				s.steps, next = append(s.steps, step{depth: 1, via: int32(-1 - i)}), append(next, id)
			}
		}
	}
	for depth := 0; len(level)+len(next) > 0 && (maxDepth <= 0 || depth < maxDepth); depth++ {
		for i := 0; i < len(level); i++ {
			from := level[i]
			s.dependents(from, func(to stop) {
				id, fresh := s.number(to)
				if !fresh {
					return
				}
				at := step{depth: int32(depth), via: from, uses: from, hidden: to.dispatch || to.slot < keySlots || !g.role(to.Node).visible()}
				if s.steps[from].hidden {
					at.via = s.steps[from].via
				}
				if at.hidden { // it costs no depth
					level = append(level, id)
				} else {
					at.depth++
					next = append(next, id)
				}
				s.steps = append(s.steps, at)
			})
		}
		level, next = next, nil
	}
	return s
}

// dependents visits the stops that directly depend on one.
func (s *spread) dependents(id int32, visit func(stop)) {
	at, g := s.stops[id], s.g
	for _, a := range g.arcs(at.Node) {
		switch {
		case a.flags&link.Possible != 0 && !s.guesses:
		case a.kind == implements:
			// A test's stand-in for an interface is nothing that the interface's other users depend on.
			if base := g.other(at.Node, a); g.role(at.Node).flags&^g.role(base).flags&facts.InTest == 0 {
				visit(stop{base, true})
			}
		case at.dispatch && !dispatches(a.kind, a.flags):
		case a.kind <= link.Inherits:
			visit(stop{Node: a.from})
		case a.kind == link.Overrides && s.steps[id].depth == 0 && !s.steps[id].hidden && g.role(at.Node).flags&facts.HasBody == 0:
			visit(stop{Node: g.other(at.Node, a)}) // a changed abstract method is a demand on its implementations
		}
	}
	if at.dispatch || at.slot < keySlots {
		return
	}
	if r := g.role(at.Node); !r.visible() && s.steps[id].via != id {
		visit(stop{Node: g.shown(at.Node)})
	}
	if s.guesses {
		g.guesses(at.Node, func(guess Node) { visit(stop{Node: guess}) })
	}
}

// reached visits the symbols that the walk found beyond its seeds.
func (s *spread) reached(visit func(id int32, n Node)) {
	for id, at := range s.steps {
		if !at.hidden && at.depth > 0 {
			visit(int32(id), s.stops[id].Node)
		}
	}
}

// site returns where a symbol uses the stop that led to it.
func (s *spread) site(id int32) facts.Pos {
	g, user := s.g, s.stops[id].Node
	for range 2 { // the use may be that of a hidden part of the symbol
		used := s.stops[s.steps[id].uses]
		var t target
		if used.slot < keySlots {
			t = target{used.slot, g.inbox(used.slot).guesses[used.decl]}
		} else {
			t = g.target(used.Node)
		}
		for _, e := range g.links[user.slot].onto(t) {
			if e.from == s.stops[id].decl && e.kind <= link.Inherits {
				return e.pos
			}
		}
		if id = s.steps[id].uses; used.slot != user.slot {
			break
		}
	}
	return g.decl(user).Pos
}

// Impact returns what depends on the seeds, to a depth or, with 0, to any. With possible, guesses are followed too.
func (g *Graph) Impact(seeds Seeds, depth int, possible bool) Impact {
	var impact Impact
	sure, all := g.spread(seeds, depth, false), g.spread(seeds, depth, true)
	files := map[string]bool{}
	add := func(s *spread, id int32, n Node) {
		files[g.files[n.slot].path] = true
		if n.decl == 0 {
			return
		}
		at := s.steps[id]
		found := Impacted{Symbol: g.Symbol(n), Depth: int(at.depth), Possible: s == all}
		if at.via < 0 {
			found.Via, found.Pos = seeds.Former[-1-at.via].To.ID, seeds.Former[-1-at.via].Pos
		} else {
			found.Via, found.Pos = g.Symbol(s.stops[at.via].Node).ID, s.site(id)
		}
		impact.Symbols = append(impact.Symbols, found)
	}
	sure.reached(func(id int32, n Node) { add(sure, id, n) })
	all.reached(func(id int32, n Node) {
		switch {
		case sure.find(n) >= 0:
		case possible:
			add(all, id, n)
		case n.decl != 0:
			impact.PossibleOmitted++
		}
	})
	for _, at := range g.importers(seeds.Files, depth) {
		files[g.files[at].path] = true
	}
	slices.SortFunc(impact.Symbols, func(a, b Impacted) int { return cmp.Or(a.Depth-b.Depth, strings.Compare(a.ID, b.ID)) })
	impact.Files = slices.Sorted(maps.Keys(files))
	return impact
}

// importers returns the other files that import any of the given ones, to a depth.
func (g *Graph) importers(files []string, depth int) []slot {
	seen := map[slot]bool{}
	var level, found []slot
	for _, file := range files {
		if at, ok := g.slotOf(file); ok {
			seen[at], level = true, append(level, at)
		}
	}
	for step := 0; len(level) > 0 && (depth <= 0 || step < depth); step++ {
		start := len(found)
		visit := func(imported Node) {
			for _, a := range g.arcs(imported) {
				if a.kind == link.Imports && !seen[a.from.slot] {
					seen[a.from.slot], found = true, append(found, a.from.slot)
				}
			}
		}
		for _, at := range level {
			visit(Node{slot: at})
			g.guesses(Node{slot: at}, visit)
		}
		level = found[start:]
	}
	return found
}
