package facts

import "slices"

// An Import is one binding that an import, export, include, using or package line makes outside any symbol.
// For example, `from a import b, c as d` makes two, named b and d. One inside a function or class is a part of that
// symbol's Hash instead.
type Import struct {
	// Name is the local name that it binds, or the name that it exports. It is Star if the names are not spelled out,
	// as in a star import, an include or a package line, and "" for an import that is only there for its effects.
	Name string
	// Hash covers what it means: the specifier, the imported name, attributes, and the conditions around it.
	// It stays the same when imports are reordered, regrouped or reformatted.
	Hash uint64
	Pos  Pos
}

type draftImport struct {
	Import
	at Span
	in DeclID
}

// Import records a binding whose name is at the span. The caller leaves the statement's tokens out with Skip.
func (b *Builder) Import(name string, at Span, hash uint64) {
	b.imports = append(b.imports, draftImport{Import{Name: name, Hash: hash}, at, b.Current()})
}

func (b *Builder) finishImports(lines *lineTable) []Import {
	imports := slices.Grow([]Import(nil), len(b.imports))
	for _, i := range b.imports {
		if b.hashed(i.in) != 0 {
			b.Fold(i.in, Mix(Digest(i.Name), i.Hash))
		} else {
			imports = append(imports, Import{i.Name, i.Hash, lines.pos(i.at)})
		}
	}
	if len(imports) == 0 {
		return nil
	}
	return imports
}

// Fold adds to the Hash of the symbol at or around a declaration something that its own tokens do not show, such as
// the position that gives a Go constant its value. The order of the calls does not matter.
func (b *Builder) Fold(id DeclID, hash uint64) { b.Decl(b.hashed(id)).Hash += Mix(0, hash) }

// hashed returns the nearest declaration at or around id that has a Hash.
func (b *Builder) hashed(id DeclID) DeclID {
	for !b.Decl(id).HasTokens() {
		id = b.Decl(id).Parent
	}
	return id
}

// A Checkpoint stands for all that has been declared and imported up to some point.
type Checkpoint struct{ decls, imports int }

// Checkpoint returns the present one.
func (b *Builder) Checkpoint() Checkpoint { return Checkpoint{len(b.draft.Decls), len(b.imports)} }

// Next returns the first declaration after the checkpoint.
func (c Checkpoint) Next() DeclID { return DeclID(c.decls) }

// FoldSince folds a hash into the imports and the outermost symbols that were added since a checkpoint, and reports
// whether there are any. For example, the functions under `#ifdef A` are not the same under `#ifdef B`.
func (b *Builder) FoldSince(c Checkpoint, digest func() uint64) bool {
	outermost := func(in DeclID) bool { return int(b.hashed(in)) < c.decls }
	var hashes []*uint64
	for id := c.decls; id < len(b.draft.Decls); id++ {
		if d := &b.draft.Decls[id]; d.HasTokens() && outermost(d.Parent) {
			hashes = append(hashes, &d.Hash)
		}
	}
	for i := c.imports; i < len(b.imports); i++ {
		if outermost(b.imports[i].in) {
			hashes = append(hashes, &b.imports[i].Hash)
		}
	}
	if hashes == nil {
		return false
	}
	hash := digest()
	for _, h := range hashes {
		*h = Mix(*h, hash)
	}
	return true
}
