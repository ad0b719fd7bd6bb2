package resolve

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A starTable says which of a barrel's stars are worth searching for a name. For example, of a thousand `export *` lines
// only that of ./cart leads to a declaration of `checkout`. See Tables.
//
// The names in it are not among its reads, or a new export anywhere would relink every user of the barrel. Each user
// reads the exportKey of the names that it asks for.
type starTable struct {
	byName map[string][]facts.DeclID // the stars that lead to a module or class which declares the name
	// bySpace are the stars that lead to a space, such as a package. Any file may add to it, so its names are not listed.
	bySpace map[string][]facts.DeclID
	// always are the stars that lead to something else whose names cannot be listed.
	always []facts.DeclID
	// ordered are the names for which some stars hide others, so that the table cannot speak for them. See starsFor.
	ordered  map[string]bool
	receives bool // Some star is a receiver, which hides others from every name.
	// toLibrary says that some star leads to a library, which may have any name. sharesLibrary says so of those that are not private.
	toLibrary, sharesLibrary bool
	hasMembers               bool // Some star leads to a class or a space.
	reads                    []uint64
	found                    sync.Map // from a name to its stars
}

// exportKey changes when any module gains or loses a declaration of a name.
func exportKey(l *lang.Language, name string) uint64 { return SpaceKey(l, "=export", name) }

// anyMemberKey changes when any class or space gains or loses a declaration of a name.
func anyMemberKey(name string) uint64 { return facts.Mix(10, facts.HashText(name)) }

// isTabledSpace is false for the global space, in which a star also finds the spaces inside.
func isTabledSpace(space string) bool { return space != "" && space != facts.SpaceName("") }

// starsByTable returns the stars of a container that may supply a name, and the answer if none does. It reports false if
// all stars have to be searched.
func (e *Resolver) starsByTable(in Ref, name string) (stars []Ref, otherwise *Value, ok bool) {
	holders := e.holdersOfStars(in)
	if holders == nil || len(e.Declared(in, name)) > 0 { // A ring of stars may lead back to the barrel's own.
		return nil, nil, false
	}
	otherwise = undeclared
	for _, holder := range holders {
		isSeen := func(star Ref) bool { return holder == in || !star.Decl().Has(facts.Private) }
		if !e.hasTable(holder) {
			all := filter.Keep(e.Children(holder, facts.Star), isSeen)
			if slices.ContainsFunc(all, func(star Ref) bool { return star.Decl().Has(facts.Receives) || e.headOf(star) == name }) {
				return nil, nil, false
			}
			stars = append(stars, all...)
			continue
		}
		t := e.starTable(holder)
		if t.receives || t.ordered[name] {
			return nil, nil, false
		}
		stars = append(stars, filter.Keep(e.tabledStars(holder, t, name), isSeen)...)
		if t.sharesLibrary || t.toLibrary && holder == in {
			otherwise = maybeInLibrary
		}
	}
	return stars, otherwise, true
}

func (e *Resolver) hasTable(in Ref) bool {
	return slices.Contains(in.Unit.barrels, in.ID) && e.mayUseTables(in.Unit)
}

// holdersOfStars returns a container and the other parts of its space that have stars, as a file of `global using` lines has.
// It returns nil unless one of them has a table.
func (e *Resolver) holdersOfStars(in Ref) []Ref {
	space := in.Decl().Inner
	if space == "" || in.Unit.Outside || in.Decl().Kind == facts.Extension {
		if e.hasTable(in) {
			return []Ref{in}
		}
		return nil
	}
	holders, known := e.starHolders[in]
	if known {
		return holders
	}
	holders = []Ref{in}
	for _, u := range e.sharingStars(in) {
		for _, id := range u.starHolders {
			if holder := (Ref{u, id}); holder != in && holder.Decl().Inner == space {
				holders = append(holders, holder)
			}
		}
	}
	if !slices.ContainsFunc(holders, e.hasTable) {
		holders = nil
	}
	e.starHolders[in] = holders
	return holders
}

// sharingStars returns the files that add stars to a container's space.
func (e *Resolver) sharingStars(in Ref) []*Unit {
	key := SpaceKey(in.Unit.Lang, in.Decl().Inner, facts.Star)
	e.read(key)
	if !in.Unit.Lang.Resolver.Includes && e.base.publishers(key) == nil {
		return e.world.Publishers(key)
	}
	var units []*Unit
	for _, star := range e.Declared(in, facts.Star) {
		if !slices.Contains(units, star.Unit) {
			units = append(units, star.Unit)
		}
	}
	return units
}

// tabledStars returns those of a barrel's stars that may supply a name, in their order.
func (e *Resolver) tabledStars(barrel Ref, t *starTable, name string) []Ref {
	e.read(exportKey(barrel.Unit.Lang, name))
	if t.hasMembers {
		e.read(anyMemberKey(name))
	}
	ids, known := t.found.Load(name)
	if !known {
		all := slices.Concat(t.byName[name], t.always)
		if len(t.bySpace) > 0 {
			for _, space := range e.spacesDeclaring(name) {
				all = append(all, t.bySpace[space]...)
			}
		}
		slices.Sort(all)
		ids = slices.Compact(all)
		t.found.Store(name, ids)
	}
	var stars []Ref
	for _, id := range ids.([]facts.DeclID) {
		stars = append(stars, Ref{barrel.Unit, id})
	}
	return stars
}

// spacesDeclaring returns the spaces in which some file, or its earlier version, declares a name. It records no read.
func (e *Resolver) spacesDeclaring(name string) []string {
	var spaces []string
	for _, key := range []uint64{declaringKey(name, true), declaringKey(name, false)} {
		for _, u := range slices.Concat(e.world.Publishers(key), e.base.publishers(key)) {
			for id := 1; id < len(u.Decls); id++ {
				if d := &u.Decls[id]; d.Name == name {
					spaces = append(spaces, u.Decls[d.Parent].Inner)
				}
			}
		}
	}
	slices.Sort(spaces)
	return slices.Compact(spaces)
}

func newStarTable(builder *Resolver, barrel Ref) *starTable {
	t := &starTable{byName: map[string][]facts.DeclID{}, bySpace: map[string][]facts.DeclID{}, ordered: map[string]bool{}}
	b := starTableBuilder{builder, t, map[Ref]bool{barrel: true}, map[*Unit]map[facts.DeclID][]string{}}
	for _, star := range slices.Backward(builder.Children(barrel, facts.Star)) {
		b.follow(star)
	}
	t.reads = builder.readSoFar()
	return t
}

type starTableBuilder struct {
	*Resolver
	table *starTable
	seen  map[Ref]bool
	names map[*Unit]map[facts.DeclID][]string // see namesIn
}

// follow files all that one of the barrel's stars leads to. A module that several lead to is filed under the one that
// is searched first, as the others could only find the same there.
func (b starTableBuilder) follow(first Ref) {
	t := b.table
	for queue := []Ref{first}; len(queue) > 0; queue = queue[1:] {
		star := queue[0]
		t.receives = t.receives || star.Decl().Has(facts.Receives)
		if star.Unit.Lang.Resolver.OrderedStars || star.Parent().Decl().Inner != "" {
			t.ordered[b.headOf(star)] = true
		}
		source := b.TypeOf(star)
		switch {
		case star.Decl().Has(facts.SelfNamed):
			t.always = appendNew(t.always, first.ID)
		case source.Kind == KindLibraryName:
			b.noteLibrary(first)
		case source.Kind == KindSpace && isTabledSpace(source.Name) && b.project(star.Unit).Marked(source.Name):
			t.hasMembers = true
			t.bySpace[source.Name] = appendNew(t.bySpace[source.Name], first.ID)
		case (source.Kind == KindClass || source.Kind == KindInstance) && b.canList(source.Ref):
			b.followClass(first, source.Ref)
		case source.Kind == kindFolder:
		case source.Kind != KindModule || b.ExportScope(source.Ref).Decl().Inner != "":
			t.always = appendNew(t.always, first.ID)
		case !b.seen[b.ExportScope(source.Ref)]:
			module := b.ExportScope(source.Ref)
			b.seen[module] = true
			for _, name := range b.namesIn(module) {
				t.byName[name] = appendNew(t.byName[name], first.ID)
			}
			queue = append(queue, b.Children(module, facts.Star)...)
		}
	}
}

func (b starTableBuilder) noteLibrary(first Ref) {
	b.table.toLibrary = true
	b.table.sharesLibrary = b.table.sharesLibrary || !first.Decl().Has(facts.Private)
}

// canList reports whether a class has no members but those that it and its supertypes declare.
func (b starTableBuilder) canList(class Ref) bool {
	return !b.rules.Extensions && !b.rules.ClassNamespaces && !slices.ContainsFunc(b.Lineage(class), func(v *Value) bool { return v.Kind == KindModule })
}

// followClass files the members of a class, as `import static shop.Cart.*` brings them.
func (b starTableBuilder) followClass(first, class Ref) {
	t := b.table
	t.hasMembers = true
	for _, ancestor := range b.Lineage(class) {
		if b.MayHaveAnyMember(ancestor) {
			b.noteLibrary(first)
		}
		if ancestor.Kind != KindInstance {
			continue
		}
		for _, name := range b.namesIn(ancestor.Ref) {
			t.byName[name] = appendNew(t.byName[name], first.ID)
		}
		if space := ancestor.Ref.Decl().Inner; space != "" && !ancestor.Ref.Unit.Outside {
			t.bySpace[space] = appendNew(t.bySpace[space], first.ID)
		}
	}
}

// appendNew appends an id unless it is the last already.
func appendNew(ids []facts.DeclID, id facts.DeclID) []facts.DeclID {
	if len(ids) > 0 && ids[len(ids)-1] == id {
		return ids
	}
	return append(ids, id)
}

// namesIn returns the names that a module or class declares, and those that its earlier version did.
func (b starTableBuilder) namesIn(module Ref) []string {
	u := module.Unit
	if b.names[u] == nil {
		b.names[u] = map[facts.DeclID][]string{}
		for id := 1; id < len(u.Decls); id++ {
			d := &u.Decls[id]
			b.names[u][d.Parent] = append(b.names[u][d.Parent], d.Name)
		}
	}
	names := slices.Clip(b.names[u][module.ID])
	if earlier := b.base.unit(u.Path); earlier != nil {
		for id := 1; id < len(earlier.Decls); id++ {
			if d := &earlier.Decls[id]; earlier.Decls[d.Parent].Key == module.Decl().Key {
				names = append(names, d.Name)
			}
		}
	}
	return names
}
