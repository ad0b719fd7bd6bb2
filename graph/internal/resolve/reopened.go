package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A class may be opened again in every file, as a gem's files all start with `module Shop`. Nearly all those parts say the
// same, so a lookup needs only a few. They are chosen once and kept in the Tables. That adds no dependency, since they
// follow from the one key which each lookup reads anyway.

// sampledParts returns the parts that were chosen under a key, or nil.
func (r *reader) sampledParts(key uint64, name string) []Ref {
	known, ok := r.world.Tables().parts.Load(partsKey{key, name})
	if !ok {
		return nil
	}
	var found []Ref
	for _, part := range known.([]container) {
		found = append(found, Ref{r.world.Unit(part.path), part.decl})
	}
	return found
}

// sampleParts returns all that was found under a key, unless it is many parts of one class. Of those it keeps the first of each
// sort, and those that name other supertypes than the earlier ones, as far as a lineage has room for them.
func (r *reader) sampleParts(l *lang.Language, key uint64, name string, found []Ref) []Ref {
	// Where a file sees only some others, it matters which of them holds a part. Open classes are seen by all but for tests.
	if len(found) < r.world.Limits().ClassParts || l.Resolver.WholeClasses || l.Resolver.Includes || l.Visible != nil && !l.Resolver.OpenClasses {
		return found
	}
	space := found[0].Decl().Inner
	if space == "" || slices.ContainsFunc(found, func(ref Ref) bool { return ref.Decl().Kind != facts.Class || ref.Decl().Inner != space }) {
		return found
	}
	var kept []Ref
	var parts []container
	type sort struct {
		flags                 facts.Flags
		inTestFile, hasSupers bool
	}
	seen, named := map[sort]bool{}, map[uint64]bool{}
	for _, ref := range found {
		d := ref.Decl()
		own := sort{d.Flags, l.IsTest(ref.Unit.Path), d.Supers != nil}
		addsSupers := false
		if d.Supers != nil && len(kept) < maxLineage {
			supers := facts.NewHasher(ref.Unit.File).Of(d.Supers...)
			addsSupers, named[supers] = !named[supers], true
		}
		if addsSupers || d.TypeParams != nil || !seen[own] {
			kept, parts = append(kept, ref), append(parts, container{ref.Unit.Path, ref.ID})
			seen[own] = true
		}
	}
	r.world.Tables().parts.Store(partsKey{key, name}, parts)
	return kept
}

type partsKey struct {
	key  uint64
	name string
}

// hasManyParts reports whether so many files have a part of a class that only its Canonical one should do work for the whole.
func (r *reader) hasManyParts(class Ref) bool {
	key := SpaceKey(class.Unit.Lang, class.Decl().Inner, parts)
	r.read(key)
	return len(r.publishing(key)) > maxNamesakes
}
