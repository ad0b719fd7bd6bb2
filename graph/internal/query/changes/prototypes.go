package changes

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// comparePrototypes notes the users of each prototype that only one version of a file has. For example, `pad(1)` passes
// another value once a header has `int pad(int n, int by = 2);`. The callers of the header's other functions are not affected.
func (r *rebinder) comparePrototypes(id index.FileID, old *index.File) {
	now := prototypesIn(r.now.At(id))
	before := prototypesIn(old)
	r.addUsersOfPrototypes(r.now, id, now, before)
	if r.base.At(id) != r.now.At(id) { // Else only bodies differ, and the base's graph has the present version.
		r.addUsersOfPrototypes(r.base, id, before, now)
	}
}

// addUsersOfPrototypes notes the users of those that a file has in one graph, unless its other version has kept them.
func (r *rebinder) addUsersOfPrototypes(g *index.Graph, id index.FileID, own, kept map[prototype][]facts.DeclID) {
	for key, decls := range own {
		if kept[key] != nil {
			continue
		}
		for _, decl := range decls {
			n := index.Node{File: id, Decl: decl}
			for _, e := range g.Incoming(n) {
				r.add(g.Symbol(e.From), g.Symbol(n), model.Site{}, e.Possible())
			}
		}
	}
}

// A prototype identifies one in both versions of a file, wherever it stands among its overloads.
type prototype struct {
	parent uint64
	header string
}

func prototypesIn(file *index.File) map[prototype][]facts.DeclID {
	if file == nil {
		return nil
	}
	found := map[prototype][]facts.DeclID{}
	decls := file.Unit().Decls
	for i := range decls {
		if d := &decls[i]; d.IsComparedApart() {
			key := prototype{decls[d.Parent].Key, d.Header}
			found[key] = append(found[key], facts.DeclID(i))
		}
	}
	return found
}
