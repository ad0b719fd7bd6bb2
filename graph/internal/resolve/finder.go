package resolve

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A finder finds the declarations that a name may mean from one file. It evaluates no expression.
type finder struct {
	reader
	lookups  *hashmap.Map[lookupKey, []Ref]
	implicit map[*Unit][]string // see implicitlyImported

	// directIncludes returns the files that the file includes itself. That takes evaluation, so the Resolver supplies it.
	directIncludes func() []string
	includeSet     IncludeSet // see included
	includeRoots   []string   // the files at which that starts
}

type lookupKey struct {
	in   Ref
	name string
}

func (k lookupKey) hash() uint64 { return k.in.Hash() + facts.HashText(k.name) }

// Declared returns a container's members of that name: its own, then those that other files add to its space.
func (f *finder) Declared(in Ref, name string) []Ref {
	space := in.Decl().Inner
	if space == "" || in.Unit.Outside || in.Decl().Kind == facts.Extension {
		return f.Children(in, name)
	}
	key := lookupKey{in, name}
	found, ok := f.lookups.Get(key.hash(), key)
	if !ok {
		found = f.visible(in.Unit, f.Children(in, name), space, name)
		f.lookups.Set(key.hash(), key, found)
	}
	return found
}

// accepted filters by what is wanted. Of a value and a type with one name, the value is meant unless a type is wanted.
func accepted(found []Ref, want facts.Want) []Ref {
	found = filter.Keep(found, func(ref Ref) bool { return want.Accepts(ref.Decl()) })
	if want == facts.WantType { // a Static class is a singleton, which may share its name with a type
		return filter.Prefer(found, func(ref Ref) bool { return !isStatic(ref) })
	}
	return filter.Prefer(found, func(ref Ref) bool { return !ref.Decl().Has(facts.TypeOnly) })
}

// implicitlyImported returns the declarations of a name in the packages that a file's project imports for it.
func (f *finder) implicitlyImported(u *Unit, name string, want facts.Want) []Ref {
	if u.Lang.ImplicitImports == nil || u.Outside {
		return nil
	}
	if _, known := f.implicit[u]; !known {
		f.implicit[u] = u.Lang.ImplicitImports(f.project(u), u.Path)
	}
	var found []Ref
	for _, dotted := range f.implicit[u] {
		found = append(found, accepted(f.published(u.Lang, facts.SpaceName(dotted), name), want)...)
	}
	return found
}

// rank orders declarations of one name in several files: the file's own, then those of the same build, then the nearest.
func (f *finder) rank(ref Ref) int {
	rank, file, own := lang.Closeness(f.self.Path, ref.Unit.Path), &ref.Unit.Decls[0], &f.self.Decls[0]
	if ref.Unit == f.self {
		rank += 1 << 20
	}
	if own.Has(facts.InTest) || !file.Has(facts.InTest) {
		rank += 1 << 12
	}
	if !file.Has(facts.Inactive) && !ref.Decl().Has(facts.Inactive) {
		rank += 1 << 11
	}
	return rank
}

// best returns the items whose declarations rank highest.
func best[T any](f *finder, items []T, ref func(T) Ref) []T {
	if len(items) < 2 {
		return items
	}
	top := 0
	for _, item := range items {
		top = max(top, f.rank(ref(item)))
	}
	return filter.Keep(items, func(item T) bool { return f.rank(ref(item)) == top })
}

func (f *finder) nearestDecls(found []Ref) []Ref {
	return best(f, found, func(ref Ref) Ref { return ref })
}

// Nearest returns those of some functions of one name that the file most likely means. See rank.
func (f *finder) Nearest(functions []*Value) []*Value {
	return best(f, functions, func(v *Value) Ref { return v.Ref })
}
