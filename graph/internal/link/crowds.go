package link

import (
	"slices"
	"sort"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A crowd is a name that more than maxNamesakes files declare in one space, as the copies of a small project in a folder of examples
// do. If each use weighed them all, linking would cost n². So a use looks only in the nearest folder that has one which
// it may mean. The crowd's paths are kept in the Tables. They follow from the one key that each lookup reads anyway.

// publishedNear is published, but of a crowd it gives only those near a file.
func (e *evaluator) publishedNear(from *Unit, space, name string) []Ref {
	key := spaceKey(from.Lang, space, name)
	paths, isCrowd := e.world.Tables().crowds.Load(key)
	if !isCrowd {
		found := e.published(from.Lang, space, name)
		if len(found) <= maxNamesakes || name == facts.Star || strings.HasPrefix(name, "=") || !e.world.Has(key) {
			return found
		}
		paths = pathsOf(found)
		e.world.Tables().crowds.Store(key, paths)
	}
	e.read(key)
	var near []string
	for folder := range lang.Dirs(from.Path) {
		near = below(folder, paths.([]string))
		if slices.ContainsFunc(near, func(path string) bool { return e.mayMean(from, e.world.Unit(path)) }) {
			break
		}
	}
	return e.filedIn(near, key, name)
}

// pathsOf returns the distinct files of declarations that are in the order of their paths.
func pathsOf(found []Ref) []string {
	paths := make([]string, len(found))
	for i, ref := range found {
		paths[i] = ref.Unit.Path
	}
	return slices.Compact(paths)
}

// below returns those of some sorted paths that are in a folder, at any depth.
func below(folder string, paths []string) []string {
	if folder == "." {
		return paths
	}
	prefix := folder + "/"
	start, _ := slices.BinarySearch(paths, prefix)
	rest := paths[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

// mayMean reports whether nothing speaks against one file's using what another declares.
func (e *evaluator) mayMean(from, to *Unit) bool {
	l, file := from.Lang, &to.Decls[0]
	if file.Has(facts.Inactive) || file.Has(facts.InTest) && !from.Decls[0].Has(facts.InTest) {
		return false
	}
	return (l.Visible == nil || l.Visible(e.project(from), from.Path, to.Path)) &&
		(l.Preferred == nil || l.Preferred(e.project(from), from.Path, to.Path))
}

func (p project) ClosestNamed(from, tail string, pass func(file string) bool) string {
	key := baseKey(p.lang, lastTwo(tail))
	fits := func(file string) bool { return endsIn(file, tail) && pass(file) }
	crowd, isCrowd := p.world.Tables().crowds.Load(key)
	if !isCrowd || p.base != nil {
		paths := p.paths(key)
		if len(paths) > maxNamesakes && p.base == nil {
			p.world.Tables().crowds.Store(key, paths)
		}
		return lang.Closest(from, keep(paths, fits))
	}
	p.read(key)
	for folder := range lang.Dirs(from) {
		near := below(folder, crowd.([]string))
		if i := slices.IndexFunc(near, fits); i >= 0 {
			return near[i]
		}
	}
	return ""
}
