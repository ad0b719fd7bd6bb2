package resolve

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// An importKey names an import by its file and its specifier.
type importKey struct {
	from, spec string
	want       facts.Want
}

// imported returns where one of a file's imports leads. Those of a much used file are followed on behalf of each of its
// users, so another file's import is resolved once for all.
func (e *Resolver) imported(u *Unit, x facts.Expr) lang.Module {
	find := u.Lang.Resolve
	if x.Want == facts.WantLoaded {
		find = u.Lang.ResolveLoaded
	}
	if u == e.self || e.tables == nil {
		return find(e.project(u), u.Path, u.Name(x))
	}
	key := importKey{u.Path, u.Name(x), x.Want}
	return shared(project{&e.reader, u.Lang}, &e.tables.imports, key, func(p lang.Project) lang.Module { return find(p, key.from, key.spec) })
}

// ExportScope returns the container that importers of a module see.
func (e *Resolver) ExportScope(module Ref) Ref {
	if module.ID == 0 && module.Unit.exports != 0 {
		return e.dependOn(Ref{module.Unit, module.Unit.exports})
	}
	return module
}

// ModuleValue returns what a module stands for when it is used as a value, or nil.
func (e *Resolver) ModuleValue(module *Value) *Value {
	if module.Ref.Unit.exports == 0 {
		return nil
	}
	if v := e.denoteAll(e.Declared(e.ExportScope(module.Ref), facts.WholeName), nil); v != nil && !v.equal(module) {
		return v
	}
	return nil
}

func (e *Resolver) moduleMember(module *Value, name string, want facts.Want) *Value {
	v := e.inScope(e.ExportScope(module.Ref), name, want, false)
	if v.Kind == KindModule && want != facts.WantType && e.rules.ModulesApart {
		if starred := e.throughStars(e.ExportScope(module.Ref), name, want); starred.Functions() != nil {
			return union(v, starred)
		}
	}
	if !v.Absent() {
		return v
	}
	if sub := e.submodule(module, name); sub != nil {
		return sub
	}
	if whole := e.ModuleValue(module); whole != nil {
		if name == "default" {
			return whole
		}
		key := exprRef{module.Ref.Unit, 0} // modules may forward to one another in a ring
		if e.start(key) == nil {
			defer e.others.Set(key.hash(), key, nil)
			return e.member(e.Held(whole), name, want)
		}
	}
	return v
}

func (e *Resolver) submodule(parent *Value, name string) *Value {
	u := parent.Ref.Unit
	if u.Lang.Submodule == nil || parent.Ref.ID != 0 || u.Outside {
		return nil
	}
	m := lang.Module{File: u.Path}
	if parent.Kind == kindFolder {
		m = lang.Module{Dir: parent.Name}
	}
	m = u.Lang.Submodule(e.project(u), m, name)
	if m == (lang.Module{}) {
		return nil
	}
	return e.module(u, m)
}

func (e *Resolver) spaceMember(space *Value, name string, want facts.Want) *Value {
	u := space.Ref.Unit
	if v := e.denoteAll(accepted(e.visible(u, nil, space.Name, name), want), nil); v != nil {
		return v
	}
	if v := e.nestedSpace(u, space.Name, name); v != nil {
		return v
	}
	if e.rules.ClosedPackages || e.project(u).Marked(space.Name) {
		return &Value{Kind: KindLibraryName, Name: name, traits: traits{Missing: true}}
	}
	return e.libraryName(u, name, want)
}

func (e *Resolver) nestedSpace(from *Unit, space, name string) *Value {
	if nested := facts.NestedSpace(space, name); e.project(from).Marked(nested) {
		return &Value{Kind: KindSpace, Ref: Ref{Unit: from}, Name: nested}
	}
	return nil
}

// libraryName is a name in a library. The prelude may know it, wherever in the library it is said to be.
func (e *Resolver) libraryName(from *Unit, name string, want facts.Want) *Value {
	if v := e.standard(from, name, want); v != nil {
		return v
	}
	return &Value{Kind: KindLibraryName, Name: name}
}
