package link

import (
	"cmp"
	"path"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A reader is the only way from the evaluator to the World. It records each key that it is asked for.
type reader struct {
	world World
	self  *Unit
	reads map[uint32]struct{}
	// baseUnits are earlier versions of files. A lookup that finds nothing falls back on them.
	baseUnits []*Unit
}

func (r *reader) read(key uint32) { r.reads[key] = struct{}{} }

// dependOn returns ref after recording that the file being linked must be relinked if that declaration changes.
func (r *reader) dependOn(ref Ref) Ref {
	if ref.Unit != r.self && !ref.Unit.Outside {
		r.read(ref.Unit.dependencyKeys[ref.Decl])
	}
	return ref
}

// children returns a container's own members that are filed under name.
func (r *reader) children(in Ref, name string) []Ref {
	key := in.Unit.memberKey(in.Decl, name)
	if in.Unit != r.self && !in.Unit.Outside {
		r.read(key)
	}
	found := in.Unit.filed(nil, key)
	for _, baseUnit := range r.baseUnits {
		if found == nil && baseUnit.Path == in.Unit.Path {
			found = baseUnit.filed(nil, key)
		}
	}
	return named(found, name)
}

// published returns what all files publish under name in a space.
func (r *reader) published(l *lang.Language, space, name string) []Ref {
	key := spaceKey(l, space, name)
	r.read(key)
	var found []Ref
	for _, u := range r.world.Publishers(key) {
		found = u.filed(found, key)
	}
	if found == nil {
		for _, baseUnit := range r.baseUnits {
			found = baseUnit.filed(found, key)
		}
	}
	return named(found, name)
}

func named(found []Ref, name string) []Ref {
	if len(found) == 0 || name != "" && name[0] == '=' {
		return found
	}
	return slices.DeleteFunc(found, func(ref Ref) bool { return ref.decl().Name != name })
}

func (r *reader) unit(file string) *Unit {
	r.read(fileKey(file))
	if u := r.world.Unit(file); u != nil {
		return u
	}
	return r.baseUnit(file)
}

func (r *reader) baseUnit(file string) *Unit {
	for _, baseUnit := range r.baseUnits {
		if baseUnit.Path == file {
			return baseUnit
		}
	}
	return nil
}

// project answers one language's questions through a reader.
type project struct {
	*reader
	lang *lang.Language
}

// NewProject returns a view of the world for use outside linking.
func NewProject(w World, l *lang.Language) lang.Project {
	return project{&reader{world: w, reads: map[uint32]struct{}{}}, l}
}

func (p project) Exists(file string) bool {
	p.read(fileKey(file))
	return p.world.Exists(file) || p.baseUnit(file) != nil
}

func (p project) Marked(mark string) bool {
	p.read(markKey(p.lang, mark))
	return p.world.Has(markKey(p.lang, mark)) ||
		slices.ContainsFunc(p.baseUnits, func(u *Unit) bool { return slices.Contains(u.File.Marks, mark) })
}

func (p project) Setting(manifest, key string) []string {
	p.read(settingKey(manifest, key))
	if u := cmp.Or(p.world.Unit(manifest), p.baseUnit(manifest)); u != nil {
		for _, s := range u.Settings {
			if s.Key == key {
				return s.Values
			}
		}
	}
	return nil
}

func (p project) Sharing(key string) []string { return p.paths(sharedKey(key)) }

func (p project) Named(base string) []string {
	return slices.DeleteFunc(p.paths(baseKey(p.lang, base)), func(file string) bool { return path.Base(file) != base })
}

func (p project) paths(key uint32) []string {
	p.read(key)
	paths := p.world.Publishing(key)
	for _, baseUnit := range p.baseUnits {
		if !p.world.Exists(baseUnit.Path) && slices.Contains(Published(baseUnit.File, baseUnit.Lang), key) {
			paths = append(paths, baseUnit.Path)
		}
	}
	return paths
}
