package reach

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// This file adds the ways in which code is run from outside the graph: by a test runner, by its name, or by a library.

// IsEntry reports whether a test runner or a build runs a file that is not known to hold a test, as jest runs its
// setupFiles. Such a file stands in a slice as a test does, and may run all that it declares.
type IsEntry func(g *index.Graph, file index.FileID) bool

// fileTraits are what a walk asks of a file for each of its declarations.
type fileTraits struct {
	isKnown, isEntry, isWired bool
	qualifiers                [2]uint64 // the hashes of its Qualifiers
}

func (s *Slice) traitsOf(id index.FileID) *fileTraits {
	traits := &s.traits[id]
	if !traits.isKnown {
		names := Qualifiers(s.Graph.At(id).Path())
		*traits = fileTraits{true, s.isEntry(s.Graph, id), isWired(s.Graph, id), [2]uint64{facts.HashText(names[0]), facts.HashText(names[1])}}
	}
	return traits
}

// addOutsiders adds the edges into a declaration that no written use makes.
func (s *Slice) addOutsiders(number int32) {
	g, at := s.Graph, s.Vertices[number].Node
	own := g.Info(at)
	file := s.traitsOf(at.File)
	if file.isEntry {
		s.add(number, walk.Vertex{Node: index.Node{File: at.File}, Dispatch: true}, 0)
	}
	class := index.Node{File: at.File, Decl: own.Parent}
	switch {
	case own.Has(facts.Constructor) && g.Info(class).Kind == facts.Class:
		s.add(number, walk.Vertex{Node: class, Dispatch: true}, guessed)
	case own.Visible() && at.Decl != 0 && own.Kind != facts.Field:
		s.addStrings(number)
	}
	if file.isWired {
		s.addInvocations(number)
		s.addServers(number)
	}
	if own.Kind == facts.Method && !own.Has(facts.Constructor) && isForLibrary(g, at) && !hasWayIn(g, at) {
		s.add(number, walk.Vertex{Node: class}, guessed|distant)
	}
}

// isForLibrary reports whether only a library is thought to call a method. The graph sees few of the ways in which an
// object gets to a library, so any test that gets to the class may run it.
func isForLibrary(g *index.Graph, method index.Node) bool {
	isOther := func(e index.InEdge) bool {
		return e.Kind != link.Runs || !e.Possible() || e.Origin != link.Written && e.Origin != link.FromInjection
	}
	if edges := g.IncomingBundled(method); len(edges) == 0 || slices.ContainsFunc(edges, isOther) {
		return false
	}
	for name := range g.Names(method) {
		if len(g.IncomingBundled(name)) > 0 {
			return false
		}
	}
	return true
}

// addStrings adds the edges into a declaration from the code that has its name in a string. A qualified name counts
// anywhere. A bare one counts in the code that can get hold of the declaration, by being in its file or using that; and
// elsewhere only if nothing else explains why the declaration is there.
func (s *Slice) addStrings(number int32) {
	g, at := s.Graph, s.Vertices[number].Node
	d := g.Info(at)
	owner := g.Shown(index.Node{File: at.File, Decl: d.Parent})
	if d.Kind == facts.Test || d.Kind == facts.Suite || g.Info(owner).Kind.Callable() || isGroupOfData(g, at) {
		return
	}
	qualifiers := []uint64{g.Info(owner).NameHash}
	if owner.Decl == 0 {
		qualifiers = s.traitsOf(at.File).qualifiers[:]
	}
	for _, qualifier := range qualifiers {
		if qualified, ok := g.Named(facts.HashedWordKey(qualifier, d.NameHash)); ok && !hasWayIn(g, at) {
			s.addFromString(number, walk.Vertex{Node: qualified}, guessed|byName, false)
		}
	}
	bare, ok := g.Named(facts.HashedWordKey(facts.HashText(""), d.NameHash))
	if !ok || hasWayIn(g, at) {
		return
	}
	doubts := guessed | byName
	if hasKnownCaller(g, at) {
		doubts = guessed | distant
	} else if (d.Kind == facts.Method || len(g.IncomingBundled(at)) == 0) && isDistinctive(g.Decl(at).Name) {
		s.addFromAllStrings(number, bare, doubts)
	}
	for _, e := range g.Incoming(bare) {
		if e.From.File == at.File || s.users.has(g, e.From.File, at.File) {
			for _, user := range usersOfString(g, e.From) {
				s.addFromString(number, walk.Vertex{Node: user}, doubts, d.Kind == facts.Method && user == e.From)
			}
		}
	}
}

// usersOfFile knows which files use the one that it was last asked about.
type usersOfFile struct {
	used     index.FileID
	verdicts []verdict // by file
}

// A verdict says whether a file uses another. It holds only for that one.
type verdict struct {
	used            index.FileID
	isKnown, isUser bool
}

// has reports whether one file has edges into another.
func (u *usersOfFile) has(g *index.Graph, user, used index.FileID) bool {
	if u.used != used {
		u.used = used
		for _, source := range g.Sources(used) {
			u.verdicts[source] = verdict{used: used}
		}
	}
	v := &u.verdicts[user]
	if v.used == used && !v.isKnown {
		v.isKnown, v.isUser = true, g.HasEdges(user, used)
	}
	return v.used == used && v.isUser || g.SendsInto(user, used)
}

// isGroupOfData reports whether a declaration only holds others in a file without code. The string "cart.title" does not ask
// for all the translations in cart.
func isGroupOfData(g *index.Graph, n index.Node) bool {
	if !g.At(n.File).Language().Data {
		return false
	}
	decls := g.At(n.File).Outline().Decls
	return int(n.Decl)+1 < len(decls) && decls[n.Decl+1].Parent == n.Decl
}

// addFromString adds the edge for a name in a string. With needsClass, a test must also get to the method's class.
func (s *Slice) addFromString(number int32, from walk.Vertex, doubts doubts, needsClass bool) {
	if at := s.Vertices[number].Node; needsClass {
		s.addRequiring(number, from, index.Node{File: at.File, Decl: s.Graph.Info(at).Parent}, doubts)
	} else {
		s.add(number, from, doubts)
	}
	s.edges[len(s.edges)-1].origin = link.FromString
}

// addFromAllStrings adds the edge from all code that has a bare name in a string. For a method, that is like a guessed call.
func (s *Slice) addFromAllStrings(number int32, name index.Node, doubts doubts) {
	if s.Graph.Info(s.Vertices[number].Node).Kind == facts.Method {
		s.addGuessesAtMethod(number, name, doubts)
	} else {
		s.add(number, walk.Vertex{Node: name}, doubts)
	}
	s.edges[len(s.edges)-1].origin = link.FromString
}

// usersOfString returns the code that acts on a string in a declaration. One in a type's attribute, such as
// `#[serde(default = "default_port")]`, is acted on wherever the type is decoded, which only names it.
func usersOfString(g *index.Graph, holder index.Node) []index.Node {
	users := []index.Node{holder}
	if isConcrete(g, holder) {
		for _, class := range WithHolders(g, holder) {
			users = append(users, Namers(g, class)...)
		}
	}
	return users
}

// addWritten adds the edge for a use. Two kinds of use are only distant guesses: one that a pack has demoted, and a path in
// a runner's configuration, which may be there for another reason than to be run.
func (s *Slice) addWritten(number int32, e index.InEdge) {
	g, at := s.Graph, s.Vertices[number].Node
	isConfiguration := func() bool { return !g.At(e.From.File).InTest() && s.traitsOf(e.From.File).isEntry }
	switch {
	case e.Flags&link.Erased != 0:
	case e.Kind == link.Runs && e.Possible() && e.Origin == link.Written && g.Info(at).Kind.Callable() && hasWayIn(g, at):
		// It is handed to a library, which is known to run it only by its name or its route.
	case e.Flags&link.Demoted != 0 && e.Possible():
		if e.Origin != link.Written || g.Info(at).Has(facts.Callback) || !hasKnownCaller(g, at) {
			s.addAs(number, e, guessed|distant)
		}
	case e.Origin == link.FromRoute:
		s.addRequest(number, e)
	case e.Origin == link.FromProcess && isConfiguration():
		file := g.At(at.File)
		if !file.HasTests() && len(walk.Importers(g, []string{file.Path()}, 1)) == 0 {
			s.addAs(number, e, guessed|distant)
		}
	case e.Origin == link.FromString && g.Info(at).Kind == facts.Variable && isConfiguration():
		// Naming a module of settings loads it. What its variables name is run by whatever reads them.
	default:
		s.addAs(number, e, doubtsOf(e))
	}
}

// Qualifiers returns the words that may stand before the name of one of a file's own declarations: cart and shop, for shop/cart.py.
func Qualifiers(file string) []string {
	name := path.Base(file)
	return []string{strings.TrimSuffix(name, path.Ext(name)), path.Base(path.Dir(file))}
}

// isDistinctive reports whether a name has several words, as send_mail and sendMail have. A string such as "send" is too
// often there for another reason.
func isDistinctive(name string) bool {
	name = strings.Trim(name, "_")
	for i := 1; i < len(name); i++ {
		if name[i] == '_' || unicode.IsUpper(rune(name[i])) && unicode.IsLower(rune(name[i-1])) {
			return true
		}
	}
	return false
}

// addUnseenConstructions adds the edges from all that may construct a class with no written call of its constructor:
// a guess at the class, a framework, or either of these for a subclass that inherits the constructor.
func (s *Slice) addUnseenConstructions(number int32) {
	g, class := s.Graph, s.Vertices[number].Node
	if g.Info(class).Has(facts.Callback) {
		s.add(number, walk.Vertex{Node: class}, 0)
	}
	for _, e := range g.IncomingBundled(class) {
		switch {
		case e.Kind == link.Inherits && g.Info(e.From).Kind == facts.Class && !hasWrittenConstructor(g, e.From):
			s.add(number, walk.Vertex{Node: e.From, Dispatch: true}, 0)
		case e.Kind == link.Runs && e.Possible() && e.Flags&link.Demoted == 0:
			s.addAs(number, e, guessed)
		}
	}
	s.addStrings(number)
}

// hasKnownCaller reports whether something outside tests is known or guessed to use a function. If nothing is, it is
// there for a library to call, however unlikely a pack thinks that.
func hasKnownCaller(g *index.Graph, function index.Node) bool {
	isCaller := func(e index.InEdge) bool {
		isUse := link.Using.Has(e.Kind) && !g.Info(e.From).Has(facts.InTest)
		return e.Flags&link.Demoted == 0 && (isUse || e.Kind == link.Registers || e.Kind == link.Implements || e.Origin != link.Written)
	}
	for name := range g.Names(function) {
		if slices.ContainsFunc(g.Incoming(name), isCaller) {
			return true
		}
	}
	return slices.ContainsFunc(g.IncomingBundled(function), isCaller) || hasWayIn(g, function)
}
