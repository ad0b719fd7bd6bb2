package resolve

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A reader is the only way from the evaluator to the World. It records each key that it is asked for.
type reader struct {
	world World
	self  *Unit
	reads *keySet
	base  *Fallback // may be nil
}

type keySet = hashmap.Set[uint64]

func (r *reader) read(key uint64) { r.reads.Put(key, key) }

func (r *reader) readAll(keys []uint64) {
	for _, key := range keys {
		r.read(key)
	}
}

func (r *reader) readSoFar() []uint64 {
	return slices.AppendSeq(make([]uint64, 0, r.reads.Len()), r.reads.Keys())
}

// dependOn returns ref after recording that the file being linked must be relinked if that declaration changes.
func (r *reader) dependOn(ref Ref) Ref {
	if ref.Unit != r.self && !ref.Unit.Outside {
		r.read(ref.Unit.dependencyKeys[ref.ID])
	}
	return ref
}

// Children returns a container's own members that are filed under name.
func (r *reader) Children(in Ref, name string) []Ref {
	key := in.Unit.memberKey(in.ID, name)
	if in.Unit != r.self && !in.Unit.Outside {
		r.read(key)
	}
	found := in.Unit.filed(nil, key)
	if earlier := r.base.unit(in.Unit.Path); found == nil && earlier != nil {
		found = earlier.filed(nil, key)
	}
	return named(found, name)
}

// published returns what all files publish under name in a space.
func (r *reader) published(l *lang.Language, space, name string) []Ref {
	key := SpaceKey(l, space, name)
	r.read(key)
	found := r.sampledParts(key, name)
	if found != nil {
		return found
	}
	for _, u := range r.world.Publishers(key) {
		found = u.filed(found, key)
	}
	if found != nil {
		return r.sampleParts(l, key, name, named(found, name))
	}
	for _, earlier := range r.base.publishers(key) {
		found = earlier.filed(found, key)
	}
	return named(found, name)
}

func named(found []Ref, name string) []Ref {
	if len(found) == 0 || name != "" && name[0] == '=' {
		return found
	}
	return slices.DeleteFunc(found, func(ref Ref) bool { return ref.Decl().Name != name })
}

func (r *reader) unit(file string) *Unit {
	r.read(fileKey(file))
	if u := r.world.Unit(file); u != nil {
		return u
	}
	return r.base.unit(file)
}

// project answers one language's questions through a reader.
type project struct {
	*reader
	lang *lang.Language
}

// NewProject returns a view of the world for use outside linking.
func NewProject(w World, l *lang.Language) lang.Project {
	return project{&reader{world: w, reads: new(keySet)}, l}
}

func (p project) Exists(file string) bool {
	p.read(fileKey(file))
	return p.world.Exists(file) || p.base.unit(file) != nil
}

func (p project) Marked(mark string) bool {
	p.read(markKey(p.lang, mark))
	return p.world.Has(markKey(p.lang, mark)) || p.base.publishers(markKey(p.lang, mark)) != nil
}

func (p project) Setting(manifest, key string) []string {
	p.read(settingKey(manifest, key))
	if u := cmp.Or(p.world.Unit(manifest), p.base.unit(manifest)); u != nil {
		for _, s := range u.Settings {
			if s.Key == key {
				return s.Values
			}
		}
	}
	return nil
}

func (p project) Remembered(key string, find func(lang.Project) any) any {
	tables := p.world.Tables()
	if p.base != nil {
		tables = &p.base.tables
	}
	return shared(p, &tables.remembered, key, find)
}

// A finding is an answer about the project, with the keys that were read for it.
type finding[T any] struct {
	answer T
	reads  []uint64
}

// shared returns the answer that a table has under a key, and has find work it out if nobody has yet. Whoever gets
// the answer depends on all that find read.
func shared[K comparable, T any](p project, table *sync.Map, key K, find func(lang.Project) T) T {
	known, ok := table.Load(key)
	if !ok {
		own := &reader{world: p.world, self: p.self, base: p.base, reads: new(keySet)}
		answer := find(project{own, p.lang})
		known, _ = table.LoadOrStore(key, &finding[T]{answer, own.readSoFar()})
	}
	p.readAll(known.(*finding[T]).reads)
	return known.(*finding[T]).answer
}

func (p project) Sharing(key string) []string { return p.paths(sharedKey(key)) }

func (p project) Named(tail string) []string {
	return slices.DeleteFunc(p.paths(baseKey(p.lang, lastTwo(tail))), func(file string) bool { return !endsIn(file, tail) })
}

// endsIn reports whether a path ends in some whole names. src/net/config.h ends in net/config.h, and not in fig.h.
func endsIn(file, tail string) bool {
	rest, ok := strings.CutSuffix(file, tail)
	return ok && (rest == "" || rest[len(rest)-1] == '/')
}

// lastTwo returns a file's name with that of its folder, if it has one: `net/config.h` of `src/net/config.h`.
func lastTwo(file string) string {
	folderEnd := max(strings.LastIndexByte(file, '/'), 0)
	return file[strings.LastIndexByte(file[:folderEnd], '/')+1:]
}

func (p project) paths(key uint64) []string {
	p.read(key)
	paths := p.world.Publishing(key)
	for _, earlier := range p.base.publishers(key) {
		if !p.world.Exists(earlier.Path) {
			paths = append(paths, earlier.Path)
		}
	}
	return paths
}

func (r *reader) project(u *Unit) lang.Project { return project{r, u.Lang} }
