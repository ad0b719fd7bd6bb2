package reach

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// This file says which guesses at a name may mean a declaration. Those that can count depend on the declaration alone, and
// never on what else a slice was made for. So a function has the same reach in every slice that holds it.

// guesses holds the vertices that stand for a name with only some of its guesses.
type guesses struct {
	codebases func() []codebase // by file
	ofName    map[nameIn]walk.Vertex
	narrowed  map[walk.Vertex]nameIn // the reverse of ofName, for its junctions

	// A class of no codebase takes the guesses of all, which can make a small slice a large one. They count only if a test
	// gets to the class. So they are put off until a slice has a test, and the walk then starts again.
	mayPutOff, hasPutOff bool
}

// A nameIn is a name as the classes of one codebase see it.
type nameIn struct {
	name     index.Node
	codebase codebase
}

func newGuesses(codebases func() []codebase, mayPutOff bool) guesses {
	return guesses{codebases: codebases, ofName: map[nameIn]walk.Vertex{}, narrowed: map[walk.Vertex]nameIn{}, mayPutOff: mayPutOff}
}

// addGuessesAtMethod adds the edge into a method from the guesses at a name.
//
// One codebase has no objects of another's classes, so `x.save()` in billing does not run a method of shop's Cart. But any
// code may have the library's type that an extension is for, as with `extension String { func slug() }`.
func (s *Slice) addGuessesAtMethod(number int32, name index.Node, doubts doubts) {
	g, method := s.Graph, s.Vertices[number].Node
	class := index.Node{File: method.File, Decl: g.Info(method).Parent}
	if g.Info(method).Has(facts.Receives) || extendsLibrary(g, class) {
		s.add(number, walk.Vertex{Node: name}, doubts)
	} else {
		s.addRequiring(number, s.vertexOf(nameIn{name, s.codebases()[class.File]}), class, doubts)
	}
}

// extendsLibrary reports whether a declaration adds methods to a type that the graph does not declare.
func extendsLibrary(g *index.Graph, n index.Node) bool {
	d := g.Info(n)
	return d.Has(facts.Reopens) || d.Kind == facts.Extension && len(g.Incoming(n)) == 0
}

// vertexOf returns the vertex to which the guesses at a name lead, without those of other codebases. Unless there are any,
// that is the name's own.
func (s *Slice) vertexOf(in nameIn) walk.Vertex {
	vertex := walk.Vertex{Node: in.name}
	if in.codebase == noCodebase && (!s.mayPutOff || len(s.tests) > 0) {
		return vertex
	}
	if known, ok := s.ofName[in]; ok {
		return known
	}
	if slices.ContainsFunc(s.Graph.Incoming(in.name), s.fromOtherThan(in.codebase)) {
		vertex = s.Junction()
		s.narrowed[vertex] = in
		s.hasPutOff = s.hasPutOff || in.codebase == noCodebase
	}
	s.ofName[in] = vertex
	return vertex
}

// fromOtherThan returns a test of whether an edge starts in another codebase.
func (s *Slice) fromOtherThan(own codebase) func(index.InEdge) bool {
	codebases := s.codebases()
	return func(e index.InEdge) bool {
		return codebases[e.From.File] != own && codebases[e.From.File] != noCodebase
	}
}

// addUsersOfName adds the edges into a guess or a package.
func (s *Slice) addUsersOfName(number int32) {
	for _, e := range s.Graph.Incoming(s.Vertices[number].Node) {
		s.addUserOfName(number, e)
	}
}

// addUsersIn adds the edges into a junction that vertexOf made.
func (s *Slice) addUsersIn(number int32, in nameIn) {
	isForeign := s.fromOtherThan(in.codebase)
	for _, e := range s.Graph.Incoming(in.name) {
		if !isForeign(e) {
			s.addUserOfName(number, e)
		}
	}
}

func (s *Slice) addUserOfName(number int32, e index.InEdge) {
	if e.Possible() {
		s.addAs(number, e, guessed)
	} else {
		s.add(number, walk.Vertex{Node: e.From}, 0)
	}
}
