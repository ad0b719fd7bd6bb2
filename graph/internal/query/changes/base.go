package changes

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/index/build"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A Base keeps the graph of one base commit, so that comparing again after a save links only what that save changed.
// The zero Base is ready for use, by one goroutine at a time.
type Base struct {
	graph *index.Graph
	uses  map[versions][]baseUse
	alike map[versions]bool // see findAlike

	checked  *index.Graph // the present graph of the last comparison, and the problems of its files
	problems map[*index.File][]problem
}

// versions are a changed file as it is at the base and now. Either may be nil.
type versions struct{ old, now *index.File }

func (c *comparison) versionsOf(path string) versions {
	return versions{c.before[path], c.now.File(path)}
}

// problemsValidFor returns the problems of the last comparison if they still hold for the files that are as they were.
// That is so while the user edits only bodies.
func (b *Base) problemsValidFor(now *index.Graph) map[*index.File][]problem {
	if b.checked == nil || !b.checked.SharesIDs(now.Graph) {
		return nil
	}
	for id := range index.FileID(max(now.Size(), b.checked.Size())) {
		was, is := b.checked.At(id), now.At(id)
		if was != is && (!onlyBodiesDiffer(was, is) || !sameMarks(was, is)) {
			return nil
		}
	}
	return b.problems
}

// update returns the present graph with the base's version of each file that can mean something else to its users.
// The others stay as they are now, which saves linking them again.
func (b *Base) update(ctx context.Context, now *index.Graph, before map[string]*index.File) (*index.Graph, error) {
	if b.graph == nil || !b.graph.SharesIDs(now.Graph) {
		b.graph = now
	}
	var put []*index.File
	var remove []string
	want := func(path string, file *index.File) {
		switch file {
		case b.graph.File(path):
		case nil:
			remove = append(remove, path)
		default:
			put = append(put, file)
		}
	}
	if err := b.findAlike(ctx, now, before); err != nil {
		return nil, err
	}
	isAllAlike := true
	for path, old := range before {
		file := now.File(path)
		if b.alike[versions{old, file}] {
			old = file
		}
		isAllAlike = isAllAlike && old == file
		want(path, old)
	}
	if isAllAlike {
		b.graph = now
		return now, nil
	}
	for id := range index.FileID(max(now.Size(), b.graph.Size())) {
		if was, is := b.graph.At(id), now.At(id); was != is {
			path := cmp.Or(is, was).Path()
			if _, changed := before[path]; !changed {
				want(path, is)
			}
		}
	}
	next, _, err := build.Update(ctx, b.graph, put, remove, nil)
	if err == nil {
		b.graph = next
	}
	return next, err
}

// findAlike notes the files whose versions mean the same to all others. Only their bodies differ, and in an application
// also nothing that a framework sees, since a body may declare a route or give its path.
func (b *Base) findAlike(ctx context.Context, now *index.Graph, before map[string]*index.File) error {
	var files []versions
	for _, path := range slices.Sorted(maps.Keys(before)) {
		files = append(files, versions{before[path], now.File(path)})
	}
	found, err := parallel.Map(ctx, len(files), func(i int) bool {
		file := files[i]
		if alike, known := b.alike[file]; known {
			return alike
		}
		if alike := onlyBodiesDiffer(file.old, file.now); !alike || !now.HasOffers() {
			return alike
		}
		id, _ := now.ID(file.now.Path())
		world := baseWorld{now.World(), map[string]*index.File{file.old.Path(): file.old}, new(resolve.Tables)}
		if len(now.Readers(resolve.ChangedBodies(file.old.Unit(), file.now.Unit()))) > 0 {
			return false
		}
		offers, needs := build.WiringOf(world, file.old.Unit())
		return now.Offers(id).SameButForLines(offers) && now.Needs(id).SameButForPlaces(needs)
	})
	b.alike = map[versions]bool{}
	for i := 0; err == nil && i < len(files); i++ {
		b.alike[files[i]] = found[i]
	}
	return err
}

// sameMarks reports whether two versions of a file agree in what others can see of it apart from its declarations.
func sameMarks(old, now *index.File) bool {
	return old.SyntaxErrors() == now.SyntaxErrors() && slices.Equal(old.Unit().Marks(), now.Unit().Marks())
}

func onlyBodiesDiffer(old, now *index.File) bool {
	return old != nil && now != nil && len(changedBindings(old, now)) == 0 && len(resolve.Changed(old.Unit(), now.Unit())) == 0
}

// baseWorld is the linker's view of the base, with the base's version even of the files in which only bodies differ.
func (c *comparison) baseWorld() resolve.World {
	return baseWorld{c.base.World(), c.before, &c.baseTables}
}

type baseWorld struct {
	resolve.World
	before map[string]*index.File
	tables *resolve.Tables
}

func (w baseWorld) Tables() *resolve.Tables { return w.tables }

func (w baseWorld) Unit(path string) *resolve.Unit {
	if old := w.before[path]; old != nil {
		return old.Unit()
	}
	return w.World.Unit(path)
}

func (w baseWorld) Publishers(key uint64) []*resolve.Unit {
	units := w.World.Publishers(key)
	for i, u := range units {
		units[i] = w.Unit(u.Path)
	}
	return units
}
