package index

import (
	"iter"
	"slices"
	"sort"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// Origin returns what users see of an edge's origin.
func Origin(o link.Origin) model.Origin {
	return [link.OriginCount]model.Origin{
		link.FromRoute: model.OriginRoute, link.FromTemplate: model.OriginTemplate, link.FromInjection: model.OriginInjection,
		link.FromEvent: model.OriginEvent, link.FromString: model.OriginString, link.FromProcess: model.OriginProcess,
		link.FromProcedure: model.OriginRoute,
	}[o]
}

// EdgesOnto returns the edges from a file to one node.
func (g *Graph) EdgesOnto(from FileID, to Node) []Edge {
	return g.unbundle(from, func(in FileID) []Edge { return g.BundledOnto(in, to) }, nil)
}

// BundledOnto is EdgesOnto with a bundled edge there only once, and only in the bundle's holder.
func (g *Graph) BundledOnto(from FileID, to Node) []Edge { return g.onto(from, g.target(to)) }

func (g *Graph) onto(from FileID, t Target) []Edge {
	edges := g.EdgesBetween(from, t.File)
	start := sort.Search(len(edges), func(i int) bool { return edges[i].To.Key >= t.Key })
	end := sort.Search(len(edges), func(i int) bool { return edges[i].To.Key > t.Key })
	return edges[start:end]
}

// Imports reports whether one file imports another.
func (g *Graph) Imports(importer, imported string) bool {
	from, hasFrom := g.ID(importer)
	to, hasTo := g.ID(imported)
	return hasFrom && hasTo && slices.ContainsFunc(g.EdgesBetween(from, to), func(e Edge) bool { return e.Kind == link.Imports })
}

// OwnUses yields the edges that name a declaration, each with the file that holds it.
func (g *Graph) OwnUses(n Node) iter.Seq2[FileID, Edge] { return g.edgesOnto(g.target(n)) }

// UsesByName yields the edges to the names that may mean a declaration: guesses, and imports of a file's package.
func (g *Graph) UsesByName(n Node) iter.Seq2[FileID, Edge] {
	return g.Guesses(g.At(n.File).NameKeys(n.Decl))
}

// Guesses yields the edges that are guesses of any of the keys, whether or not a declaration has that name.
func (g *Graph) Guesses(keys []uint64) iter.Seq2[FileID, Edge] {
	var targets []Target
	for _, key := range keys {
		targets = append(targets, stored.NameTarget(key))
	}
	return g.edgesOnto(targets...)
}

func (g *Graph) edgesOnto(targets ...Target) iter.Seq2[FileID, Edge] {
	return func(yield func(FileID, Edge) bool) {
		for _, t := range targets {
			if !g.yieldOnto(t, yield) {
				return
			}
		}
	}
}

// yieldOnto yields the edges to one target, and reports whether more are wanted.
func (g *Graph) yieldOnto(t Target, yield func(FileID, Edge) bool) bool {
	sources := g.SourcesOf(t)
	var bundles []BundleID
	ofSenders := map[FileID][]Edge{} // A holder's edges are asked for by each file that shares them.
	for _, from := range sources {
		if len(g.BundleKeys(from)) > 0 {
			ofSenders[from] = g.onto(from, t)
			bundles = appendBundles(bundles, from, ofSenders[from])
		}
	}
	pick := func(from FileID) []Edge {
		if len(g.BundleKeys(from)) > 0 {
			return ofSenders[from]
		}
		return g.onto(from, t)
	}
	for _, from := range g.withSharers(sources, bundles) {
		for _, e := range g.unbundle(from, pick, nil) {
			if !yield(from, e) {
				return false
			}
		}
	}
	return true
}

func (g *Graph) target(n Node) Target {
	if n.File.IsBucket() {
		return Target{File: n.File, Key: g.incomingOf(n.File).names[n.Decl]}
	}
	return Target{File: n.File, Key: g.Decl(n).Key}
}

// Resolve returns the declaration that a Target in a file names.
func (g *Graph) Resolve(t Target) Node { return Node{t.File, g.At(t.File).DeclWithKey(t.Key)} }

// maxGuessTargets bounds the methods that one guess is shown to lead to. A name more common than that says nothing
// about the call, though each such method still lists it among its possible callers.
const maxGuessTargets = 8

// Ends returns the declarations that an edge leads to: one, the files of a package, or the methods that fit a guess.
func (g *Graph) Ends(e Edge) []Node {
	switch {
	case !e.To.File.IsBucket():
		return []Node{g.Resolve(e.To)}
	case e.Kind != link.Imports:
		return g.guessed(e.To.Key)
	}
	var files []Node
	for _, id := range stored.Publishers(g.Graph, e.To.Key) {
		if f := g.At(id); f.PackageKey() == e.To.Key && !f.InTest() {
			files = append(files, Node{File: id})
		}
	}
	return files
}

// guessed returns the methods that a guess may mean, unless they are too many.
func (g *Graph) guessed(key uint64) []Node {
	files := stored.Publishers(g.Graph, key)
	if len(files) > maxGuessTargets {
		return nil
	}
	var found []Node
	for _, id := range files {
		decls := g.At(id).Outline().Decls
		for i := range decls {
			if decls[i].Visible() && link.GuessKey(g.At(id).Language(), &decls[i]) == key {
				found = append(found, Node{id, facts.DeclID(i)})
			}
		}
	}
	if len(found) > maxGuessTargets {
		return nil
	}
	return found
}
