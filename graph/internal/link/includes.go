package link

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// This file narrows lookups to what a file with includes can see.

// A Sight is some files and all that they include, by any number of steps.
type Sight interface {
	Has(path string) bool
	// Publishing is World.Publishing among these files.
	Publishing(key uint64) []string
}

// Includes returns the paths of the files that one includes itself.
func Includes(w World, u *Unit) []string { return newEvaluator(w, u).ownIncludes() }

func (e *evaluator) ownIncludes() []string {
	var paths []string
	for _, include := range e.children(Ref{Unit: e.self}, facts.IncludeName) {
		if v := e.typeOf(include); v.kind == kModule {
			paths = append(paths, v.ref.Unit.Path)
		}
	}
	return paths
}

// included returns the files that the one being linked includes.
func (e *evaluator) included() Sight {
	if e.sight == nil {
		paths := e.ownIncludes()
		for i := 0; i < len(paths); i++ { // The World does not know what a deleted file included.
			if gone := e.base.unit(paths[i]); gone != nil && !e.world.Exists(gone.Path) && !slices.Contains(paths[:i], gone.Path) {
				paths = append(paths, Includes(e.world, gone)...)
			}
		}
		e.sight, e.ownSight = e.world.Sight(paths), paths
	}
	return e.sight
}

// includes reports whether the file being linked is or includes another. An earlier version of a file, which is asked
// for what has gone from it, stands where the file does.
func (e *evaluator) includes(other *Unit) bool {
	return other.Path == e.self.Path || e.included().Has(other.Path) || slices.Contains(e.ownSight, other.Path)
}

// externalKey is published beside a key if files that do not include the declaration may mean it: it is not static.
func externalKey(key uint64) uint64 { return facts.Mix(7, key) }

// visible returns the declarations of a name in a space that a file can mean, after its own ones.
// With includes, only a prototype, or the lack of any declaration, leads to files that are not included. So of the
// thousand files that have a static function `probe`, none is read for another's sake.
func (e *evaluator) visible(from *Unit, own []Ref, space, name string) []Ref {
	if !from.Lang.Includes {
		return ownThen(own, e.publishedNear(from, space, name))
	}
	if e.base != nil {
		return e.inSight(from, ownThen(own, e.published(from.Lang, space, name)))
	}
	key := spaceKey(from.Lang, space, name)
	e.read(key)
	paths := append(e.included().Publishing(key), from.Path, e.self.Path)
	near := ownThen(own, e.filedIn(paths, key, name))
	if settles(near) {
		return near
	}
	paths = append(paths, e.world.Publishing(externalKey(key))...)
	return e.inSight(from, ownThen(own, e.filedIn(paths, key, name)))
}

// filedIn returns the declarations that some files publish under a key, in the order of their paths.
func (e *evaluator) filedIn(paths []string, key uint64, name string) []Ref {
	var found []Ref
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if u := e.world.Unit(path); u != nil {
			found = u.filed(found, key)
		}
	}
	return named(found, name)
}

// ownThen returns own, and then the others that are not among them.
func ownThen(own, others []Ref) []Ref {
	if len(own) == 0 {
		return others
	}
	return append(slices.Clip(own), keep(others, func(ref Ref) bool { return !slices.Contains(own, ref) })...)
}

// inSight narrows all the declarations of one name to those that a file with includes can mean.
func (e *evaluator) inSight(from *Unit, found []Ref) []Ref {
	included := func(ref Ref) bool { return ref.Unit == from || e.includes(ref.Unit) }
	if near := keep(found, included); settles(near) {
		return near
	}
	return keep(found, func(ref Ref) bool { return included(ref) || !isStatic(ref) })
}

// settles reports whether the included declarations of a name leave no need to look further.
func settles(near []Ref) bool {
	announces := func(ref Ref) bool { return ref.decl().Has(facts.Prototype) && !isStatic(ref) }
	// Of `static inline int f() {…}` and a prototype under #else, the one in sight is meant.
	defines := func(ref Ref) bool {
		return isStatic(ref) && ref.decl().Has(facts.Conditional) && ref.parent().Decl == 0
	}
	return len(near) > 0 && (!slices.ContainsFunc(near, announces) || slices.ContainsFunc(near, defines))
}
