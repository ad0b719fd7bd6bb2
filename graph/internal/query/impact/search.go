package impact

import (
	"context"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/dispatch"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// A search is a breadth-first walk from a change to its dependents.
type search struct {
	walk.Numbering
	steps  []step       // by number
	users  []model.Edge // of what is gone or rebound
	passed map[index.BundleID]bool
	groups map[groupStep]bool // whether it led anywhere
	bounds
	functions int // how many of the vertices count in a Size
}

// bounds say how far a search goes. A number that is 0 sets no bound.
type bounds struct {
	guesses      bool // whether guesses are followed
	maxDepth     int
	maxFunctions int
}

// A step says how the search got to a vertex.
type step struct {
	depth  int32
	via    int32 // the number of the nearest symbol on the way back; -1-i for the i-th of the users
	uses   int32 // the number of the vertex that this one has an edge to
	hidden bool  // users do not see the vertex, as with a dispatch or an initialiser, so it costs no depth
}

// searchPool keeps the memory of finished searches, of which a review makes one for each changed function.
var searchPool = sync.Pool{New: func() any { return new(search) }}

// release gives the search's memory to a later one.
func (s *search) release() {
	s.Graph = nil
	searchPool.Put(s)
}

func newSearch(ctx context.Context, g *index.Graph, seeds model.Seeds, within bounds) (*search, error) {
	s := searchPool.Get().(*search)
	*s = search{Numbering: s.Numbering, steps: s.steps[:0], bounds: within}
	s.users = slices.Concat(seeds.Former, seeds.Users)
	s.passed, s.groups = map[index.BundleID]bool{}, map[groupStep]bool{}
	s.Reset(g)
	level, next := s.start(seeds)
	for depth := 0; len(level)+len(next) > 0 && (s.maxDepth <= 0 || depth < s.maxDepth); depth++ {
		for i := 0; i < len(level); i++ {
			err := walk.Cancelled(ctx, i)
			if s.maxDepth+s.maxFunctions == 0 && err == nil {
				err = s.WarmIfWide(ctx)
			}
			if err != nil {
				return nil, err
			}
			if s.hasEnough() {
				return s, nil
			}
			from, queued, passed := level[i], len(next), len(s.passed)
			s.dependents(from, func(v walk.Vertex) {
				if s.hasEnough() {
					return
				}
				number, isNew := s.Number(v)
				if !isNew {
					return
				}
				at := s.stepTo(v, from, depth)
				s.steps = append(walk.WithRoom(s.steps, 1), at)
				if at.hidden {
					level = append(level, number)
				} else {
					next = append(next, number)
				}
				if !at.hidden && isCounted(g.Info(v.Node)) {
					s.functions++
				}
			})
			if len(s.passed) > passed {
				s.SortByFile(next[queued:])
			}
		}
		level, next = next, nil
	}
	s.addRegistrars()
	return s, nil
}

func (s *search) hasEnough() bool { return s.maxFunctions > 0 && s.functions >= s.maxFunctions }

// addRegistrars adds the code that hands something impacted to a framework, and goes no further. The function that sets
// up the routes names a changed handler, but its own callers do not run that handler.
func (s *search) addRegistrars() {
	for number, at := range s.steps {
		handed := s.Vertices[number]
		if handed.Dispatch || s.maxDepth > 0 && int(at.depth) >= s.maxDepth {
			continue
		}
		for _, e := range s.Graph.IncomingBundled(handed.Node) {
			if e.Kind != link.Registers {
				continue
			}
			registrar := walk.Vertex{Node: s.Graph.Shown(e.From)}
			_, isNew := s.Number(registrar)
			if isNew {
				s.steps = append(s.steps, s.stepTo(registrar, int32(number), int(at.depth)))
			}
		}
	}
}

// start numbers the seeds, which have depth 0, and the users of what is gone, which have depth 1.
func (s *search) start(seeds model.Seeds) (changed, users []int32) {
	for _, n := range walk.Seeds(s.Graph, seeds) {
		number, isNew := s.Number(walk.Vertex{Node: n})
		if isNew {
			s.steps = append(s.steps, step{via: number, hidden: !s.Graph.Info(n).Visible()})
			changed = append(changed, number)
		}
	}
	for i, former := range s.users {
		n, ok := s.Graph.Node(former.From.File, former.From.ID)
		if !ok || former.Possible && !s.guesses {
			continue
		}
		number, isNew := s.Number(walk.Vertex{Node: n})
		if isNew {
			s.steps = append(s.steps, step{depth: 1, via: int32(-1 - i)})
			users = append(users, number)
		}
	}
	return changed, users
}

func (s *search) stepTo(v walk.Vertex, from int32, depth int) step {
	at := step{depth: int32(depth), via: from, uses: from}
	at.hidden = v.Dispatch || v.File.IsBucket() || !s.Graph.Info(v.Node).Visible()
	if s.steps[from].hidden {
		at.via = s.steps[from].via
	}
	if !at.hidden {
		at.depth++
	}
	return at
}

// dependents visits the vertices that directly depend on one.
func (s *search) dependents(number int32, visit func(walk.Vertex)) {
	at, g := s.Vertices[number], s.Graph
	isSeed := s.steps[number].depth == 0 && !s.steps[number].hidden
	overrides := false
	for _, e := range g.IncomingBundled(at.Node) {
		switch {
		case e.Possible() && !s.guesses:
		case e.Kind == link.Implements:
			overrides = s.visitBases(at.Node, e, visit) || overrides
		case at.Dispatch && (!index.Dispatches(e.Kind, e.Flags) || e.Flags&link.Narrowed != 0 && s.hasFewCalls(at.Node)):
		case link.Depending.Has(e.Kind):
			s.visitStarts(e, visit)
		}
	}
	if isSeed && !g.Info(at.Node).Has(facts.HasBody) { // A changed abstract method is a demand on its implementations.
		for _, override := range g.Overrides(at.Node) {
			visit(walk.Vertex{Node: override})
		}
	}
	if at.Dispatch || at.File.IsBucket() {
		return
	}
	if overrides {
		s.subclassCallers(at.Node, visit)
	}
	if !g.Info(at.Node).Visible() && s.steps[number].via != number {
		visit(walk.Vertex{Node: g.Shown(at.Node)})
	}
	if s.guesses {
		for name := range g.Names(at.Node) {
			visit(walk.Vertex{Node: name})
		}
	}
}

// A groupStep is that from the overrides of a group of equal interfaces to the group, which a search takes once.
type groupStep struct {
	leader   index.Node
	fromTest bool
}

// visitBases visits the dispatch of what a method overrides by one edge, and reports whether there is any. A test's stand-in
// for an interface is nothing that the interface's other users depend on.
func (s *search) visitBases(method index.Node, e index.InEdge, visit func(walk.Vertex)) bool {
	g := s.Graph
	named, inTest := g.Other(method, e), g.Info(method).Has(facts.InTest)
	visitAll := func(bases ...index.Node) (found bool) {
		for _, base := range bases {
			if !inTest || g.Info(base).Has(facts.InTest) {
				visit(walk.Vertex{Node: base, Dispatch: true})
				found = true
			}
		}
		return found
	}
	if e.Flags&link.ForGroup == 0 {
		return visitAll(named)
	}
	step := groupStep{named, inTest}
	if _, taken := s.groups[step]; !taken {
		s.groups[step] = visitAll(g.Group(named)...)
	}
	return s.groups[step]
}

// visitStarts visits where an edge starts. For a bundled one that is all its senders, unless they have been visited.
func (s *search) visitStarts(e index.InEdge, visit func(walk.Vertex)) {
	bundle, isBundled := e.Bundle()
	if !isBundled {
		visit(walk.Vertex{Node: e.From})
	} else if !s.passed[bundle] {
		s.passed[bundle] = true
		for in, sender := range s.Graph.Senders(bundle) {
			visit(walk.Vertex{Node: index.Node{File: in, Decl: sender.From}})
		}
	}
}

// hasFewCalls reports whether the calls of a method are few enough to be searched once for each override.
func (s *search) hasFewCalls(base index.Node) bool { return len(s.Graph.Incoming(base)) <= 256 }

// subclassCallers visits the code that calls an overridden method on a subclass, if that subclass may have the override.
func (s *search) subclassCallers(override index.Node, visit func(walk.Vertex)) {
	g := s.Graph
	mayHave := dispatch.Receivers(g, override)
	bases, _ := dispatch.BasesAndLeaders(g, override) // An interface that is satisfied implicitly has no such subclass.
	for _, base := range bases {
		if !s.hasFewCalls(base) {
			continue
		}
		for _, e := range g.Incoming(base) {
			if e.Flags&link.Narrowed != 0 && link.Using.Has(e.Kind) && (!e.Possible() || s.guesses) && mayHave(g.Other(base, e)) {
				visit(walk.Vertex{Node: e.From})
			}
		}
	}
}

// reached yields the symbols that the search found beyond its seeds, with their numbers.
func (s *search) reached(yield func(int32, index.Node) bool) {
	for number, at := range s.steps {
		if !at.hidden && at.depth > 0 && !yield(int32(number), s.Vertices[number].Node) {
			return
		}
	}
}

func (s *search) describe(number int32) model.Impacted {
	g, at, n := s.Graph, s.steps[number], s.Vertices[number].Node
	found := model.Impacted{Symbol: g.Symbol(n), Depth: int(at.depth), Possible: s.guesses}
	if at.via < 0 {
		found.Via = s.users[-1-at.via].To.ID
	} else {
		via := g.Shown(s.Vertices[at.via].Node)
		found.Via = g.At(via.File).SymbolID(via.Decl)
	}
	return found
}

// site returns where a symbol uses the one that led to it.
func (s *search) site(number int32) model.Site {
	if via := s.steps[number].via; via < 0 {
		return s.users[-1-via].Site
	}
	return s.Graph.At(s.Vertices[number].File).Site(s.position(number))
}

// position returns where a symbol uses the vertex that led to it.
func (s *search) position(number int32) facts.Pos {
	g, user := s.Graph, s.Vertices[number].Node
	for range 2 { // The use may be that of a hidden part of the symbol, such as an initialiser.
		used := s.Vertices[s.steps[number].uses].Node
		for _, e := range g.EdgesOnto(user.File, used) {
			if e.From == s.Vertices[number].Decl && (link.Depending.Has(e.Kind) || e.Kind == link.Registers) {
				return e.Pos
			}
		}
		if used.File != user.File {
			break
		}
		number = s.steps[number].uses
	}
	return g.Decl(user).Pos
}
