package reach

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// A Slice is a backward slice: it holds everything that can lead to a set of functions. For example, if TestSave calls save and save
// calls encode, the slice of encode is {encode, save, TestSave}. Its tests are the candidates to run.
type Slice struct {
	walk.Numbering
	seeds     int32   // how many of the first vertices it was made for
	starts    []int32 // by vertex: where the edges into it start
	edges     []edge
	tests     []int32 // the vertices that are tests, or entry files, in rising order
	isEntry   IsEntry
	traits    []fileTraits // by file
	users     usersOfFile
	requested requested
	junctions
	guesses
	flow
}

// An edge says that running one vertex may run another.
//
// An edge from a dispatch or a guess to a method has a required class: the method's own. A test takes the edge only if
// it also gets to that class, by constructing it or a subclass. So a test that calls `shape.area()` on a Circle does
// not count as running Square.area.
type edge struct {
	from, to int32
	required int32 // equals from, for an edge that requires nothing
	doubts   doubts
	origin   link.Origin
}

// doubts are the ways in which an edge is less than certain.
type doubts uint8

const (
	guessed doubts = 1 << iota
	loading        // taken merely by loading a file
	byName         // a string has the target's name, which is unlikely to be chance
	distant        // too weak a guess to excuse a gap, or to show that a change's tests were found
	unnamed        // a server runs a procedure for a client whose call is not understood; see procedures.go
	network        // a request of the code under test, which a test that mocks the network does not send
)

// slicePool keeps the memory of finished slices, of which an editor asks for several on each save.
var slicePool = sync.Pool{New: func() any { return new(Slice) }}

// Release gives the slice's memory to a later one.
func (s *Slice) Release() {
	s.Graph, s.guesses = nil, guesses{}
	slicePool.Put(s)
}

var (
	errTooLarge     = errors.New("the slice is beyond its limit")
	errLacksGuesses = errors.New("the slice needs the guesses that it put off")
)

// newSlice walks back from the seeds. With a limit that is not 0, it gives up beyond that many vertices.
func (c *Cache) newSlice(ctx context.Context, g *index.Graph, seeds []index.Node, limit int) (*Slice, error) {
	s, err := c.walkBack(ctx, g, seeds, limit, true)
	if errors.Is(err, errLacksGuesses) {
		return c.walkBack(ctx, g, seeds, limit, false)
	}
	return s, err
}

// walkBack is one attempt at newSlice. See guesses for mayPutOff.
func (c *Cache) walkBack(ctx context.Context, g *index.Graph, seeds []index.Node, limit int, mayPutOff bool) (*Slice, error) {
	s := slicePool.Get().(*Slice)
	s.Reset(g)
	s.starts = append(s.starts[:0], 0)
	s.edges = s.edges[:0]
	s.tests = s.tests[:0]
	s.junctions = newJunctions()
	s.guesses = newGuesses(sync.OnceValue(func() []codebase { return c.codebases(g) }), mayPutOff)
	s.isEntry, s.traits = c.isEntry, walk.Zeroed(s.traits, g.Size())
	s.users, s.requested = usersOfFile{verdicts: walk.Zeroed(s.users.verdicts, g.Size())}, requested{}
	intoSeeds := 0
	for _, n := range seeds {
		s.Number(walk.Vertex{Node: n})
		intoSeeds += len(g.IncomingBundled(n))
	}
	s.seeds = int32(len(s.Vertices))
	s.edges = slices.Grow(s.edges, intoSeeds+intoSeeds/4) // For a whole component, that is about all.
	for i := 0; i < len(s.Vertices); i++ {
		s.addEdgesInto(int32(i))
		s.starts = append(s.starts, int32(len(s.edges)))
		err := walk.Cancelled(ctx, i)
		if s.hasPutOff && len(s.tests) > 0 {
			err = errLacksGuesses
		}
		if limit > 0 && len(s.Vertices) > limit {
			err = errTooLarge
		}
		if limit == 0 && err == nil {
			err = s.WarmIfWide(ctx)
		}
		if err != nil {
			s.Release()
			return nil, err
		}
	}
	return s, nil
}

func (s *Slice) addEdgesInto(number int32) {
	at := s.Vertices[number]
	if !at.File.IsBucket() {
		s.addRunners(number)
	} else if !at.IsJunction() {
		s.addUsersOfName(number)
	} else if name, ok := s.narrowed[at]; ok {
		s.addUsersIn(number, name)
	} else {
		s.addJoined(number)
	}
}

// add adds an edge that requires nothing.
func (s *Slice) add(to int32, from walk.Vertex, doubts doubts) {
	number, _ := s.Number(from)
	s.edges = append(walk.WithRoom(s.edges, 1), edge{from: number, to: to, required: number, doubts: doubts})
}

// addAs adds the edge for one of the graph's.
func (s *Slice) addAs(to int32, e index.InEdge, doubts doubts) {
	s.add(to, s.startOf(e), doubts)
	s.edges[len(s.edges)-1].origin = e.Origin
}

// addRequiring adds an edge that requires a class. If a framework or a library constructs that, it is a guess instead.
func (s *Slice) addRequiring(to int32, from walk.Vertex, class index.Node, doubts doubts) {
	if s.Graph.Info(class).Has(facts.Callback) || extendsLibrary(s.Graph, class) {
		s.add(to, from, doubts|guessed)
		return
	}
	s.add(to, from, doubts)
	s.edges[len(s.edges)-1].required, _ = s.Number(walk.Vertex{Node: class})
}

// addRunners adds the edges from all that may make a declaration run.
func (s *Slice) addRunners(number int32) {
	g, at := s.Graph, s.Vertices[number]
	own := g.Info(at.Node)
	if at.Dispatch {
		s.addIndirectRunners(number, own.Kind)
		return
	}
	for _, e := range g.IncomingBundled(at.Node) {
		from := walk.Vertex{Node: e.From}
		switch e.Kind {
		case link.Overrides, link.Registers:
		case link.Implements:
			s.addRequiring(number, s.dispatchOf(at.Node, e), e.From, 0)
		case link.PartOf:
			s.add(number, walk.Vertex{Node: g.Other(at.Node, e)}, 0)
		case link.Loads:
			s.add(number, s.startOf(e), doubtsOf(e)|loading)
		case link.Mentions: // Naming a type runs nothing, unless a framework or a decoder then constructs it.
			if own.Kind == facts.Class && own.Has(facts.Callback) {
				s.add(number, from, guessed)
			}
			if class, ok := holder(g, at.Node, e); ok && !hasWrittenConstructor(g, class) {
				s.add(number, walk.Vertex{Node: class}, guessed)
			}
		default:
			s.addWritten(number, e)
		}
	}
	s.addOutsiders(number)
	if own.Has(facts.Converts) {
		s.addConversionUsers(number, g.Shown(index.Node{File: at.File, Decl: own.Parent}))
	}
	if own.Kind == facts.Test {
		s.tests = append(s.tests, number)
	}
	for name := range g.Names(at.Node) {
		if at.Decl == 0 { // The name is the file's package.
			s.add(number, walk.Vertex{Node: name}, 0)
		} else {
			s.addGuessesAtMethod(number, name, guessed)
		}
	}
}

// addConversionUsers adds the edges into a conversion, such as Rust's From::from, from the code that names its class. For
// example, `fn load() -> Result<Config, Error>` converts to Error at each `?`, with no written call.
func (s *Slice) addConversionUsers(number int32, class index.Node) {
	if !isConcrete(s.Graph, class) {
		return
	}
	for _, namer := range Namers(s.Graph, class) {
		s.add(number, walk.Vertex{Node: namer}, guessed)
	}
}

// addIndirectRunners adds the edges into the second vertex of a declaration. See walk.Vertex.
func (s *Slice) addIndirectRunners(number int32, kind facts.Kind) {
	switch kind {
	case facts.FileKind:
		s.tests = append(s.tests, number)
	case facts.Class:
		s.addUnseenConstructions(number)
	default:
		s.addDispatchers(number)
	}
}

// addDispatchers adds the edges into a method's dispatch: its virtual calls, and those of the methods that it overrides.
func (s *Slice) addDispatchers(number int32) {
	method := s.Vertices[number].Node
	for _, e := range s.Graph.Incoming(method) {
		if e.Kind == link.Implements {
			s.add(number, s.dispatchOf(method, e), 0)
		} else if e.Kind != link.Runs && index.Dispatches(e.Kind, e.Flags) {
			s.add(number, walk.Vertex{Node: e.From}, doubtsOf(e))
		}
	}
}

func doubtsOf(e index.InEdge) doubts {
	switch {
	case e.Possible():
		return guessed
	case e.Flags&link.Demoted != 0:
		return guessed | distant | unnamed
	}
	return 0
}

func (s *Slice) into(vertex int32) []edge {
	return s.edges[s.starts[vertex]:s.starts[vertex+1]]
}
