package link

import (
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// Tables holds what has been worked out about the barrels of one World. The zero value is ready for use by many goroutines.
//
// A barrel is a file that passes on many others, such as an index.ts of `export *` lines or an umbrella header. If each of
// its n users followed all its n lines, linking would cost n² and so would storing what was read. So the lines are followed
// once, into a table, which is the only thing that is kept from one file to the next.
//
// An update stays exact because the barrel answers for its table. Linking the barrel records all that the table read, and
// a user of the table records only the barrel's TableKey. Whoever collects the readers of some keys must therefore add the
// readers of their TableKeys.
type Tables struct {
	stars    sync.Map // by container: a func() *starTable
	includes sync.Map // by container: a func() *includeTable
}

// A container names a declaration without holding on to its file.
type container struct {
	path string
	decl facts.DeclID
}

func containerOf(ref Ref) container { return container{ref.Unit.Path, ref.Decl} }

// ManyStars and ManyIncludes are the numbers of lines that make a barrel. Tests lower them.
var ManyStars, ManyIncludes = 16, 64

// TableKey stands for the tables of a file. The file reads it too, if it has any.
func TableKey(file string) uint32 { return facts.Mix(9, facts.HashText(file)) }

// findBarrels notes the containers of a file that have tables.
func (u *Unit) findBarrels() {
	var stars map[facts.DeclID]int
	includes := 0
	for id := range u.Decls {
		switch d := &u.Decls[id]; {
		case d.Name == facts.IncludeName && d.Parent == 0:
			includes++
		case d.Name == facts.Star && u.Decls[d.Parent].Inner == "": // Other files may add stars to a space.
			if stars == nil {
				stars = map[facts.DeclID]int{}
			}
			stars[d.Parent]++
			if stars[d.Parent] == ManyStars {
				u.barrels = append(u.barrels, d.Parent)
			}
		}
	}
	u.isUmbrella = includes >= ManyIncludes
}

func (u *Unit) hasTables() bool { return u.barrels != nil || u.isUmbrella }

// readTables makes the file being linked depend on all that its own tables do.
func (e *evaluator) readTables() {
	if !e.self.hasTables() || !e.mayUseTables(e.self) {
		return
	}
	var reads []map[uint32]struct{}
	for _, id := range e.self.barrels {
		reads = append(reads, e.starTable(Ref{e.self, id}).reads)
	}
	if e.self.isUmbrella {
		reads = append(reads, e.includeTable(e.self).reads)
	}
	for _, keys := range reads {
		for key := range keys {
			e.read(key)
		}
	}
}

// tableOf returns a barrel's table, and builds it if nobody has. The builder has an evaluator of its own, which uses no
// tables, so the result does not depend on who asked first.
func tableOf[T any](e *evaluator, tables *sync.Map, barrel Ref, build func(*evaluator) *T) *T {
	e.read(TableKey(barrel.Unit.Path))
	get, ok := tables.Load(containerOf(barrel))
	if !ok {
		world, base := e.world, e.base
		get, _ = tables.LoadOrStore(containerOf(barrel), sync.OnceValue(func() *T {
			builder := newEvaluator(world, barrel.Unit)
			builder.tables, builder.base = nil, base
			return build(builder)
		}))
	}
	return get.(func() *T)()
}

// mayUseTables reports whether the tables of a file's path are those of this version of it.
func (e *evaluator) mayUseTables(u *Unit) bool {
	if e.tables == nil {
		return false
	}
	current := e.world.Unit(u.Path)
	return current == u || current == nil && e.base.has(u)
}
