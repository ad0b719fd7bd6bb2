package resolve

import (
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// Tables holds what has been worked out once for all files of one World: about its imports, barrels, reopened classes and common names.
// The zero value is ready for use by many goroutines.
//
// A barrel is a file that passes on many others, such as an index.ts of `export *` lines. If each of its n users
// followed all its n lines, linking would cost n² and so would storing what was read. So the lines are followed once,
// into a starTable.
//
// An update stays exact because the barrel answers for its table. Linking the barrel records all that the table read, and
// a user of the table records only the barrel's TableKey. Whoever collects the readers of some keys must therefore add the
// readers of their TableKeys.
type Tables struct {
	byBarrel    sync.Map // from a container to a func() *starTable
	parts       sync.Map // from a partsKey to a []container; see sampleParts
	commonNames sync.Map // from a key to the sorted paths of its publishers; see publishedNear
	receivers   sync.Map // from a key to those paths by type; see byReceiver
	callers     sync.Map // from a callingKey to those paths; see callingFiles
	imports     sync.Map // from an importKey to a *finding[lang.Module]
	remembered  sync.Map // from a language's own key to a *finding[any]; see lang.Remember
	interfaces  sync.Map // from a key to a func() *interfaceTable
	extensions  sync.Map // from a key to a func() *extensionTable
}

// A container names a declaration without holding on to its file.
type container struct {
	path string
	decl facts.DeclID
}

// TableKey stands for the tables of a file. The file reads it too, if it has any.
func TableKey(file string) uint64 { return facts.Mix(9, facts.HashText(file)) }

// A keeping says who answers for a table of many files' declarations, as a barrel does for its own. That is the first of those
// files, which must ask for the table whenever it is linked.
type keeping struct {
	keeper string   // A path.
	reads  []uint64 // What building the table read.
}

// newTableBuilder returns a Resolver that uses no tables. One records no reads of its own unit, so it gets a copy of the keeper's.
func newTableBuilder(w World, keeper *Unit) *Resolver {
	builder := New(w, NewUnit(keeper.File, keeper.Lang, w.Limits().BarrelStars))
	builder.tables = nil
	return builder
}

// dependOnTable records that the file being linked has used a table.
func (e *Resolver) dependOnTable(k keeping) {
	if len(k.reads) > 0 {
		e.read(TableKey(k.keeper))
	}
	if k.keeper == e.self.Path {
		e.readAll(k.reads)
	}
}

// spaceBarrelFactor is how many times as many stars a barrel needs where it is part of a space. A C# file may well have twenty
// usings, which are searched sooner than a table is made.
const spaceBarrelFactor = 4

// findBarrels notes the containers of a file that have stars, and those that have tables.
func (u *Unit) findBarrels(barrelStars int) {
	stars := map[facts.DeclID]int{}
	for id := range u.Decls {
		d := &u.Decls[id]
		if d.Name != facts.Star {
			continue
		}
		stars[d.Parent]++
		count, isShared := stars[d.Parent], u.Decls[d.Parent].Inner != ""
		if isShared && count == 1 {
			u.starHolders = append(u.starHolders, d.Parent)
		}
		if isShared && count == barrelStars*spaceBarrelFactor || !isShared && count == barrelStars {
			u.barrels = append(u.barrels, d.Parent)
		}
	}
}

// readTables makes the file being linked depend on all that its own tables do.
func (e *Resolver) readTables() {
	e.keepExtensionTables()
	if e.self.barrels == nil || !e.mayUseTables(e.self) {
		return
	}
	for _, id := range e.self.barrels {
		e.readAll(e.starTable(Ref{e.self, id}).reads)
	}
}

// starTable returns a barrel's table, and builds it if nobody has. The builder has an evaluator of its own, which uses no
// tables, so the result does not depend on who asked first.
func (e *Resolver) starTable(barrel Ref) *starTable {
	e.read(TableKey(barrel.Unit.Path))
	key := container{barrel.Unit.Path, barrel.ID}
	get, ok := e.tables.byBarrel.Load(key)
	if !ok {
		world, base := e.world, e.base
		get, _ = e.tables.byBarrel.LoadOrStore(key, sync.OnceValue(func() *starTable {
			builder := New(world, barrel.Unit)
			builder.tables, builder.base = nil, base
			return newStarTable(builder, barrel)
		}))
	}
	return get.(func() *starTable)()
}

// mayUseTables reports whether the tables of a file's path are those of this version of it.
func (e *Resolver) mayUseTables(u *Unit) bool {
	if e.tables == nil {
		return false
	}
	current := e.world.Unit(u.Path)
	return current == u || current == nil && e.base.Has(u)
}
