package resolve

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
)

// This file narrows lookups to what a file with includes can see.

// Includes returns the paths of the files that one includes itself.
func Includes(w World, u *Unit) []string { return New(w, u).ownIncludes() }

func (e *Resolver) ownIncludes() []string {
	var paths []string
	for _, include := range e.Children(Ref{Unit: e.self}, facts.IncludeName) {
		if v := e.TypeOf(include); v.Kind == KindModule {
			paths = append(paths, v.Ref.Unit.Path)
		}
	}
	return paths
}

// included returns the files that the one being linked includes.
func (f *finder) included() IncludeSet {
	if f.includeSet == nil {
		paths := f.directIncludes()
		for i := 0; i < len(paths); i++ { // The World does not know what a deleted file included.
			if gone := f.base.unit(paths[i]); gone != nil && !f.world.Exists(gone.Path) && !slices.Contains(paths[:i], gone.Path) {
				paths = append(paths, Includes(f.world, gone)...)
			}
		}
		f.includeSet, f.includeRoots = f.world.Included(paths), paths
	}
	return f.includeSet
}

// includes reports whether the file being linked is or includes another. An earlier version of a file, which is asked
// for what has gone from it, stands where the file does.
func (f *finder) includes(other *Unit) bool {
	return other.Path == f.self.Path || f.included().Has(other.Path) || slices.Contains(f.includeRoots, other.Path)
}

// externalKey is published beside a key if files that do not include the declaration may mean it: it is not static.
func externalKey(key uint64) uint64 { return facts.Mix(7, key) }

// visible returns the declarations of a name in a space that a file can mean, after its own ones.
// With includes, only a prototype, or the lack of any declaration, leads to files that are not included. So of the
// thousand files that have a static function `probe`, none is read for another's sake.
func (f *finder) visible(from *Unit, own []Ref, space, name string) []Ref {
	if !from.Lang.Resolver.Includes {
		return ownThen(own, f.publishedNear(from, space, name))
	}
	if f.base != nil {
		return f.amongIncluded(from, ownThen(own, f.published(from.Lang, space, name)))
	}
	key := SpaceKey(from.Lang, space, name)
	f.read(key)
	paths := append(f.included().Publishing(key), from.Path, f.self.Path)
	found := ownThen(own, f.filedIn(paths, key, name))
	if settles(found) {
		return found
	}
	if others := f.publishing(externalKey(key)); others != nil {
		if isSpelled(name) {
			others = f.sample(others, func(*Unit) bool { return true })
		}
		found = ownThen(own, f.filedIn(append(paths, others...), key, name))
	}
	return f.amongIncluded(from, found)
}

// filedIn returns the declarations that some files publish under a key, in the order of their paths.
func (f *finder) filedIn(paths []string, key uint64, name string) []Ref {
	var found []Ref
	paths = append(make([]string, 0, 8), paths...) // The caller may share them.
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if u := f.world.Unit(path); u != nil {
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
	return append(slices.Clip(own), filter.Keep(others, func(ref Ref) bool { return !slices.Contains(own, ref) })...)
}

// amongIncluded narrows all the declarations of one name to those that a file with includes can mean.
func (f *finder) amongIncluded(from *Unit, found []Ref) []Ref {
	included := func(ref Ref) bool { return ref.Unit == from || f.includes(ref.Unit) }
	if near := filter.Keep(found, included); settles(near) {
		return near
	}
	return filter.Keep(found, func(ref Ref) bool { return included(ref) || !isStatic(ref) })
}

// settles reports whether the included declarations of a name leave no need to look further.
func settles(near []Ref) bool {
	announces := func(ref Ref) bool { return ref.Decl().Has(facts.Prototype) && !isStatic(ref) }
	// Of `static inline int f() {…}` and a prototype under #else, the one that is included is meant.
	defines := func(ref Ref) bool {
		return isStatic(ref) && ref.Decl().Has(facts.Conditional) && ref.Parent().ID == 0
	}
	return len(near) > 0 && (!slices.ContainsFunc(near, announces) || slices.ContainsFunc(near, defines))
}
