package resolve

import (
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// An extensionTable sorts the extensions that publish one key by the type that they extend, where those are many. For example,
// a thousand crates may each have an `impl Default for Error`, and a lookup in one Error then evaluates no other's.
type extensionTable struct {
	byType map[typeID][]string // The sorted paths of the files.
	keeping
}

// A typeID tells types apart whatever their type arguments, and holds on to no file.
type typeID struct {
	kind  Kind
	class container
	name  string
}

func typeIDOf(v *Value) typeID {
	if v.Ref.Unit == nil {
		return typeID{kind: v.Kind, name: v.Name}
	}
	return typeID{v.Kind, containerOf(v.Ref), v.Name}
}

// publishedFor returns what the extensions of all types with one's name publish under a name. Where those are many, it may
// leave out the other types', and gives only a sample of the type's own.
func (e *Resolver) publishedFor(class *Value, name string) (found []Ref) {
	space := facts.ExtensionSpace(class.TypeName())
	key := SpaceKey(e.self.Lang, space, name)
	var paths []string
	if table := e.extensionTable(key); table != nil {
		paths = table.byType[typeIDOf(class)]
	} else if found, paths = e.publishedOrPaths(e.self.Lang, space, name); paths == nil {
		return found
	}
	if isSpelled(name) {
		paths = e.sample(paths, func(u *Unit) bool {
			return slices.ContainsFunc(u.filed(nil, key), func(member Ref) bool { return e.extends(e.dependOn(member.Parent()), class) })
		})
	}
	return e.filedIn(paths, key, name)
}

// extensionTable returns nil if few files publish the key. It does so too in a language without HomeExtensions, where the type
// that an extension names may depend on who asks.
func (e *Resolver) extensionTable(key uint64) *extensionTable {
	if !e.rules.HomeExtensions || e.tables == nil || e.base != nil {
		return nil
	}
	e.read(key)
	get, isKnown := e.tables.extensions.Load(key)
	if !isKnown {
		world := e.world
		if world.Count(key) < world.Limits().ExtendingFiles {
			return nil
		}
		get, _ = e.tables.extensions.LoadOrStore(key, sync.OnceValue(func() *extensionTable { return newExtensionTable(world, key) }))
	}
	table := get.(func() *extensionTable)()
	e.dependOnTable(table.keeping)
	return table
}

// keepExtensionTables asks for the table of each key that the file's extensions publish, since the file may be its keeper.
func (e *Resolver) keepExtensionTables() {
	if !e.rules.HomeExtensions {
		return
	}
	for id := range e.self.Decls {
		extension := extensionAround(Ref{e.self, facts.DeclID(id)}).Decl()
		if extension.Kind != facts.Extension || extension.Inner != facts.ExtensionSpace(extension.Name) {
			continue
		}
		lookupKeys(e.self, facts.DeclID(id), func(key uint64, isShared bool) {
			if isShared {
				e.extensionTable(key)
			}
		})
	}
}

// extensionAround returns an extension itself, and the parent of anything else.
func extensionAround(ref Ref) Ref {
	if ref.Decl().Kind == facts.Extension {
		return ref
	}
	return ref.Parent()
}

// newExtensionTable files each member. Of the extensions that give a type the same supertype it files only the last, which is
// the one that a lineage keeps. So of a thousand `impl From<…> for Error` one is enough.
func newExtensionTable(w World, key uint64) *extensionTable {
	publishers := w.Publishers(key)
	builder := newTableBuilder(w, publishers[0])
	t := &extensionTable{byType: map[typeID][]string{}}
	inherits := map[[2]typeID]bool{}
	for _, u := range slices.Backward(publishers) {
		for _, ref := range slices.Backward(u.filed(nil, key)) {
			extension := builder.dependOn(extensionAround(ref))
			extended := typeIDOf(builder.TypeOf(extension))
			matters := ref != extension
			for _, super := range builder.DeclaredSupers(ref) {
				matters = matters || !inherits[[2]typeID{extended, typeIDOf(super)}]
				inherits[[2]typeID{extended, typeIDOf(super)}] = true
			}
			if matters {
				t.byType[extended] = append(t.byType[extended], u.Path)
			}
		}
	}
	for extended, paths := range t.byType {
		slices.Reverse(paths)
		t.byType[extended] = slices.Compact(paths)
	}
	t.keeping = keeping{publishers[0].Path, builder.readSoFar()}
	return t
}
