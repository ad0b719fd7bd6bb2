package resolve

import "github.com/knockon-lsp/knockon/graph/internal/facts"

// This file finds the functions of a common name by the type of their receiver or first parameter.

// extensionsWrittenFor is writtenFor for the extensions in a space. For example, of a thousand functions `toDto` a User needs
// only `fun User.toDto()` and the generic ones.
func (e *Resolver) extensionsWrittenFor(of *Value, from *Unit, space, name string) ([]Ref, bool) {
	if of == nil || space == "" || from.Outside || from.Lang.Resolver.Includes {
		return nil, false
	}
	return e.writtenFor(of, from, SpaceKey(from.Lang, space, name), name)
}

// writtenFor returns the functions of a common name whose first parameter or receiver is written with the name of a value's type,
// or of a supertype. It reports false if the name is not common, or if the type has no name.
func (e *Resolver) writtenFor(of *Value, from *Unit, key uint64, name string) ([]Ref, bool) {
	if of.TypeName() == "" {
		return nil, false
	}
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

// byReceiver returns the sorted paths of a key's publishers by the types of their first parameters, or nil if they are few.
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
		if len(d.Params) > 0 && d.TypeParams == nil {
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
