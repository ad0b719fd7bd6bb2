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
	key := SpaceKey(from.Lang, space, name)
	paths, isCommon := f.world.Tables().commonNames.Load(key)
	if !isCommon {
		found := f.published(from.Lang, space, name)
		if len(found) <= maxNamesakes || name == facts.Star || strings.HasPrefix(name, "=") || !f.world.Has(key) {
			return found
		}
		paths = pathsOf(found)
		f.world.Tables().commonNames.Store(key, paths)
	}
	f.read(key)
	return f.filedIn(f.nearest(from, paths.([]string)), key, name)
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

// writtenFor returns the extensions of a common name whose receivers are written with the name of a value's type, or of a
// supertype. For example, of a thousand functions `toDto` a User needs only `fun User.toDto()` and the generic ones.
// It reports false if the name is not common in the space, or if there is no value.
func (e *Resolver) writtenFor(of *Value, from *Unit, space, name string) ([]Ref, bool) {
	if of == nil || of.TypeName() == "" || space == "" || from.Outside || from.Lang.Resolver.Includes {
		return nil, false
	}
	key := SpaceKey(from.Lang, space, name)
	byType := e.byReceiver(key, name)
	if byType == nil {
		return nil, false
	}
	types := []string{anyReceiver, e.rules.Top, of.TypeName()}
	if of.Kind == KindInstance {
		for _, ancestor := range e.Lineage(of.Ref) {
			types = append(types, ancestor.TypeName())
		}
	}
	var paths []string
	for _, typeName := range types {
		paths = append(paths, e.nearest(from, byType[typeName])...)
	}
	return e.filedIn(paths, key, name), true
}

// anyReceiver stands for the type of an extension that has type parameters, as `fun <T> T.also()` has.
const anyReceiver = "=any"

// byReceiver returns the sorted paths of a key's publishers by the types that they extend, or nil if they are few.
func (f *finder) byReceiver(key uint64, name string) map[string][]string {
	f.read(key)
	if known, ok := f.world.Tables().receivers.Load(key); ok {
		return known.(map[string][]string)
	}
	if f.world.Count(key) <= maxNamesakes {
		return nil
	}
	byType := map[string][]string{}
	for _, ref := range f.filedIn(f.world.Publishing(key), key, name) {
		d := ref.Decl()
		types := []string{anyReceiver}
		isExtension := d.Has(facts.Receives) || d.Kind == facts.Alias // See facts.Builder.PassOnExtension.
		if isExtension && len(d.Params) > 0 && d.TypeParams == nil {
			types = ref.Unit.typeNames(d.Params[0].Type)
		}
		for _, typeName := range types {
			byType[typeName] = append(byType[typeName], ref.Unit.Path)
		}
	}
	f.world.Tables().receivers.Store(key, byType)
	return byType
}

// typeNames returns the names in a written type, without those of its type arguments: List for `List<User>`.
func (u *Unit) typeNames(id facts.ExprID) []string {
	switch x := u.Exprs[id]; x.Op {
	case facts.OpName, facts.OpMember, facts.OpBuiltin:
		return []string{u.Name(x)}
	case facts.OpInstance, facts.OpGeneric:
		return u.typeNames(facts.ExprID(x.A))
	}
	return []string{anyReceiver}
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
	known, isCommon := p.world.Tables().commonNames.Load(key)
	if !isCommon || p.base != nil {
		paths := p.paths(key)
		if len(paths) > maxNamesakes && p.base == nil {
			p.world.Tables().commonNames.Store(key, paths)
		}
		return lang.Closest(from, filter.Keep(paths, fits))
	}
	p.read(key)
	for folder := range lang.Dirs(from) {
		near := inFolder(folder, known.([]string))
		if i := slices.IndexFunc(near, fits); i >= 0 {
			return near[i]
		}
	}
	return ""
}
