package resolve

import (
	"slices"
	"sort"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A common name is one that more than maxNamesakes files declare in one space, as the copies of a small project in a folder of examples
// do. If each use weighed them all, linking would cost n². So a use looks only in the nearest folder that has one which
// it may mean. The paths of those files are kept in the Tables. They follow from the one key that each lookup reads anyway.

// publishedNear is published, but of a common name it gives only the declarations near a file.
func (f *finder) publishedNear(from *Unit, space, name string) []Ref {
	found, paths := f.publishedOrPaths(from.Lang, space, name)
	if paths == nil {
		return found
	}
	key := SpaceKey(from.Lang, space, name)
	// No number of extension functions is enough, as each may be for another type.
	counts := func(u *Unit) bool {
		return f.mayMean(from, u) && !slices.ContainsFunc(u.filed(nil, key), mayBeExtensionFunction)
	}
	return f.filedIn(f.sample(f.nearest(from, paths), counts), key, name)
}

// mayBeExtensionFunction is also true for an alias, which may pass one on. See facts.Builder.PassOnExtension.
func mayBeExtensionFunction(ref Ref) bool {
	return ref.Decl().Has(facts.Receives) || ref.Decl().Kind == facts.Alias
}

// publishedOrPaths returns what is published under a name, or for a common one only the sorted paths of those files.
func (f *finder) publishedOrPaths(l *lang.Language, space, name string) (found []Ref, paths []string) {
	if !isSpelled(name) {
		return f.published(l, space, name), nil
	}
	key := SpaceKey(l, space, name)
	if known, isCommon := f.world.Tables().commonNames.Load(key); isCommon {
		f.read(key)
		return nil, known.([]string)
	}
	found = f.published(l, space, name)
	if len(found) <= maxNamesakes || !f.world.Has(key) {
		return found, nil
	}
	paths = pathsOf(found)
	f.world.Tables().commonNames.Store(key, paths)
	return nil, paths
}

// isSpelled is false for the names under which declarations are filed beside their own, such as EveryMethod.
func isSpelled(name string) bool { return name != facts.Star && !strings.HasPrefix(name, "=") }

// publishing returns the sorted paths of the files that publish a key. The caller must not change them.
func (r *reader) publishing(key uint64) []string {
	if known, isCommon := r.world.Tables().commonNames.Load(key); isCommon {
		return known.([]string)
	}
	paths := r.world.Publishing(key)
	if len(paths) > maxNamesakes {
		r.world.Tables().commonNames.Store(key, paths)
	}
	return paths
}

// sample returns enough of some sorted paths for denoteAll, which takes only the nearest of more than maxNamesakes. Those are the
// path of the file being linked, and the others folder by folder outwards, until more than maxNamesakes of them count.
func (f *finder) sample(paths []string, counts func(*Unit) bool) []string {
	if len(paths) <= maxNamesakes {
		return paths
	}
	var taken, inner []string
	if _, isAmong := slices.BinarySearch(paths, f.self.Path); isAmong {
		taken = append(taken, f.self.Path)
	}
	counted := 0
	for folder := range lang.Dirs(f.self.Path) {
		near := inFolder(folder, paths)
		for _, path := range near {
			if _, isTaken := slices.BinarySearch(inner, path); isTaken {
				continue
			}
			taken = append(taken, path)
			if u := f.world.Unit(path); f.mayMean(f.self, u) && counts(u) {
				counted++
			}
			if counted > maxNamesakes {
				return taken
			}
		}
		inner = near
	}
	return paths
}

// nearest returns those of some sorted paths that are in the nearest folder with one that a file may mean.
func (f *finder) nearest(from *Unit, paths []string) []string {
	var near []string
	for folder := range lang.Dirs(from.Path) {
		near = inFolder(folder, paths)
		if slices.ContainsFunc(near, func(path string) bool { return f.mayMean(from, f.world.Unit(path)) }) {
			break
		}
	}
	return near
}

// pathsOf returns the distinct files of declarations that are in the order of their paths.
func pathsOf(found []Ref) []string {
	paths := make([]string, len(found))
	for i, ref := range found {
		paths[i] = ref.Unit.Path
	}
	return slices.Compact(paths)
}

// inFolder returns those of some sorted paths that are in a folder, at any depth.
func inFolder(folder string, paths []string) []string {
	if folder == "." {
		return paths
	}
	prefix := folder + "/"
	start, _ := slices.BinarySearch(paths, prefix)
	rest := paths[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

// mayMean reports whether nothing speaks against one file's using what another declares.
func (f *finder) mayMean(from, to *Unit) bool {
	l, file := from.Lang, &to.Decls[0]
	if file.Has(facts.Inactive) || file.Has(facts.InTest) && !from.Decls[0].Has(facts.InTest) {
		return false
	}
	return (l.Visible == nil || l.Visible(f.project(from), from.Path, to.Path)) &&
		(l.Preferred == nil || l.Preferred(f.project(from), from.Path, to.Path))
}

func (p project) ClosestNamed(from, tail string, pass func(file string) bool) string {
	key := baseKey(p.lang, lastTwo(tail))
	fits := func(file string) bool { return endsIn(file, tail) && pass(file) }
	if p.base != nil {
		return lang.Closest(from, filter.Keep(p.paths(key), fits))
	}
	p.read(key)
	paths := p.publishing(key)
	if len(paths) <= maxNamesakes {
		return lang.Closest(from, filter.Keep(paths, fits))
	}
	for folder := range lang.Dirs(from) {
		near := inFolder(folder, paths)
		if i := slices.IndexFunc(near, fits); i >= 0 {
			return near[i]
		}
	}
	return ""
}
