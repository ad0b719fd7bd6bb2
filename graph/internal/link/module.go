package link

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// exported returns the container that importers of a module see.
func (e *evaluator) exported(module Ref) Ref {
	if module.Decl == 0 && module.Unit.exports != 0 {
		return e.dependOn(Ref{module.Unit, module.Unit.exports})
	}
	return module
}

// whole returns what a module stands for when it is used as a value, or nil.
func (e *evaluator) whole(module *value) *value {
	if module.ref.Unit.exports == 0 {
		return nil
	}
	if v := e.denoteAll(e.declared(e.exported(module.ref), facts.WholeName), nil); v != nil && !v.equal(module) {
		return v
	}
	return nil
}

func (e *evaluator) moduleMember(module *value, name string, want facts.Want) *value {
	v := e.inScope(e.exported(module.ref), name, want, false)
	if v.kind == kModule && want != facts.WantType && e.rules.ModulesApart {
		if starred := e.throughStars(e.exported(module.ref), name, want); starred.functions() != nil {
			return union(v, starred)
		}
	}
	if !v.absent() {
		return v
	}
	if sub := e.submodule(module, name); sub != nil {
		return sub
	}
	if whole := e.whole(module); whole != nil {
		if name == "default" {
			return whole
		}
		key := exprRef{module.ref.Unit, 0} // modules may forward to one another in a ring
		if e.others[key] == nil {
			e.others[key] = unknown
			defer delete(e.others, key)
			return e.member(e.force(whole), name, want)
		}
	}
	return v
}

func (e *evaluator) submodule(parent *value, name string) *value {
	u := parent.ref.Unit
	if u.Lang.Submodule == nil || parent.ref.Decl != 0 || u.Outside {
		return nil
	}
	m := lang.Module{File: u.Path}
	if parent.kind == kFolder {
		m = lang.Module{Dir: parent.name}
	}
	m = u.Lang.Submodule(e.project(u), m, name)
	if m == (lang.Module{}) {
		return nil
	}
	return e.module(u, m)
}

func (e *evaluator) spaceMember(space *value, name string, want facts.Want) *value {
	u := space.ref.Unit
	if v := e.denoteAll(accepted(e.visible(u, nil, space.name, name), want), nil); v != nil {
		return v
	}
	if v := e.nestedSpace(u, space.name, name); v != nil {
		return v
	}
	if e.rules.ClosedPackages || e.project(u).Marked(space.name) {
		return &value{kind: kLibraryName, name: name, traits: traits{missing: true}}
	}
	return e.libraryName(u, name, want)
}

func (e *evaluator) nestedSpace(from *Unit, space, name string) *value {
	if nested := facts.NestedSpace(space, name); e.project(from).Marked(nested) {
		return &value{kind: kSpace, ref: Ref{Unit: from}, name: nested}
	}
	return nil
}

// libraryName is a name in a library. The prelude may know it, wherever in the library it is said to be.
func (e *evaluator) libraryName(from *Unit, name string, want facts.Want) *value {
	if v := e.standard(from, name, want); v != nil {
		return v
	}
	return &value{kind: kLibraryName, name: name}
}
