package index

import (
	"iter"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// An Edge is a stored edge. From is a declaration of the file that holds it.
type Edge struct {
	To, Other Target // see link.Edge for Other
	From      facts.DeclID
	Pos       facts.Pos
	Kind      link.Kind
	Flags     link.Flags
	Origin    link.Origin
}

// Possible reports whether the edge is a guess.
func (e Edge) Possible() bool { return e.Flags&link.Possible != 0 }

// Origin returns what users see of an edge's origin.
func Origin(o link.Origin) model.Origin {
	return [link.OriginCount]model.Origin{
		link.FromRoute: model.OriginRoute, link.FromTemplate: model.OriginTemplate, link.FromInjection: model.OriginInjection,
		link.FromEvent: model.OriginEvent, link.FromString: model.OriginString, link.FromProcess: model.OriginProcess,
	}[o]
}

// links are the edges that start in one file, and the keys that were read to find them.
type links struct {
	body   body
	wiring storedWiring
	ids    *fileIDs

	readSet cachedSet
	split   cached[sections]
	whole   cached[decodedLinks]
	asked   atomic.Int32 // see into
}

type decodedLinks struct {
	targets []FileID // the files that edges lead to
	starts  []int32  // beside targets: where the edges into each start
	edges   []Edge   // by target
}

func (l *links) reads() wire.Set { return l.readSet.of(&l.body, partReads) }

func (l *links) sections() *sections {
	return l.split.get(func() (*sections, int) {
		s := decoded(readSections(l.body.read(partEdges), l.ids))
		return s, len(s.data) + 8*len(s.targets)
	})
}

func (l *links) decoded() *decodedLinks {
	return l.whole.get(func() (*decodedLinks, int) {
		s := l.sections()
		d := &decodedLinks{targets: s.targets, starts: make([]int32, len(s.targets)+1), edges: make([]Edge, 0, len(s.data)/8)}
		for place := range s.targets {
			d.edges = decoded(s.appendEdges(d.edges, place))
			d.starts[place+1] = int32(len(d.edges))
		}
		return d, bytesPerEdge * cap(d.edges)
	})
}

func (l *links) targetsOrNil() []FileID {
	if l == nil {
		return nil
	}
	return l.sections().targets
}

// fewQuestions is how often a file's edges are decoded in part before it pays to decode and keep them all.
const fewQuestions = 4

// into returns the edges that lead into a file.
func (l *links) into(id FileID) []Edge {
	if l.whole.peek() == nil && l.asked.Add(1)%(fewQuestions+1) != 0 {
		return l.appendInto(nil, id)
	}
	d := l.decoded()
	place := slices.Index(d.targets, id)
	if place < 0 {
		return nil
	}
	return d.edges[d.starts[place]:d.starts[place+1]]
}

// appendInto appends the edges that lead into a file. Unlike into, it decodes no others and keeps nothing.
func (l *links) appendInto(edges []Edge, id FileID) []Edge {
	s := l.sections()
	if place := slices.Index(s.targets, id); place >= 0 {
		return decoded(s.appendEdges(edges, place))
	}
	return edges
}

// Edges returns the edges that start in a file. Those with one target stand together.
func (g *Graph) Edges(from FileID) []Edge { return g.links[from].decoded().edges }

// Sources returns the files that have edges into a file, in the order of their paths.
func (g *Graph) Sources(to FileID) []FileID {
	if g.sources[to] == nil && g.keys.archived != nil {
		return g.keys.archived.sourcesOf(to)
	}
	return g.sources[to]
}

// EdgesBetween returns the edges from one file into another.
func (g *Graph) EdgesBetween(from, to FileID) []Edge { return g.links[from].into(to) }

// EdgesOnto returns the edges from a file to one node.
func (g *Graph) EdgesOnto(from FileID, to Node) []Edge { return g.links[from].onto(g.target(to)) }

func (l *links) onto(t Target) []Edge {
	edges := l.into(t.File)
	start := sort.Search(len(edges), func(i int) bool { return edges[i].To.key >= t.key })
	end := sort.Search(len(edges), func(i int) bool { return edges[i].To.key > t.key })
	return edges[start:end]
}

// SameEdges reports whether a file has the same edges, at the same places, in another graph of the same line.
func (g *Graph) SameEdges(other *Graph, from FileID) bool {
	return g.links[from] == other.links[from] || g.links[from].body.digest == other.links[from].body.digest
}

// Imports reports whether one file imports another.
func (g *Graph) Imports(importer, imported string) bool {
	from, hasFrom := g.ID(importer)
	to, hasTo := g.ID(imported)
	return hasFrom && hasTo && g.imports(from, to)
}

func (g *Graph) imports(from, to FileID) bool {
	return slices.ContainsFunc(g.EdgesBetween(from, to), func(e Edge) bool { return e.Kind == link.Imports })
}

// Uses yields the edges that name a declaration, each with the file that holds it.
func (g *Graph) Uses(n Node) iter.Seq2[FileID, Edge] { return g.edgesOnto(g.target(n)) }

// UsesByName yields the edges to the names that may mean a declaration: guesses, and imports of a file's package.
func (g *Graph) UsesByName(n Node) iter.Seq2[FileID, Edge] {
	return g.Guesses(g.files[n.File].nameKeys(n.Decl))
}

// Guesses yields the edges that are guesses of any of the keys, whether or not a declaration has that name.
func (g *Graph) Guesses(keys []uint64) iter.Seq2[FileID, Edge] {
	var targets []Target
	for _, key := range keys {
		targets = append(targets, Target{bucketOf(key), key})
	}
	return g.edgesOnto(targets...)
}

func (g *Graph) edgesOnto(targets ...Target) iter.Seq2[FileID, Edge] {
	return func(yield func(FileID, Edge) bool) {
		for _, t := range targets {
			for _, from := range g.Sources(t.File) {
				for _, e := range g.links[from].onto(t) {
					if !yield(from, e) {
						return
					}
				}
			}
		}
	}
}

func (g *Graph) target(n Node) Target {
	if n.File.IsBucket() {
		return Target{n.File, g.incomingOf(n.File).names[n.Decl]}
	}
	return Target{n.File, g.Decl(n).Key}
}

// Resolve returns the declaration that a Target in a file names.
func (g *Graph) Resolve(t Target) Node { return Node{t.File, g.files[t.File].declWithKey(t.key)} }

// maxGuessTargets bounds the methods that one guess is shown to lead to. A name more common than that says nothing
// about the call, though each such method still lists it among its possible callers.
const maxGuessTargets = 8

// Ends returns the declarations that an edge leads to: one, the files of a package, or the methods that fit a guess.
func (g *Graph) Ends(e Edge) []Node {
	switch {
	case !e.To.File.IsBucket():
		return []Node{g.Resolve(e.To)}
	case e.Kind != link.Imports:
		return g.guessed(e.To.key)
	}
	var files []Node
	for _, id := range g.publishers(e.To.key) {
		if f := g.files[id]; f.packageKey == e.To.key && !f.InTest() {
			files = append(files, Node{File: id})
		}
	}
	return files
}

// guessed returns the methods that a guess may mean, unless they are too many.
func (g *Graph) guessed(key uint64) []Node {
	files := g.publishers(key)
	if len(files) > maxGuessTargets {
		return nil
	}
	var found []Node
	for _, id := range files {
		decls := g.files[id].Outline().Decls
		for i := range decls {
			if decls[i].Visible() && link.GuessKey(g.files[id].lang, &decls[i]) == key {
				found = append(found, Node{id, facts.DeclID(i)})
			}
		}
	}
	if len(found) > maxGuessTargets {
		return nil
	}
	return found
}
