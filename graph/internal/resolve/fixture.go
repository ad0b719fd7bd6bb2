package resolve

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// fixture finds the function that supplies a test's parameter: in the classes and file around it, then in the
// fixture files, such as conftest.py.
func (e *Resolver) fixture(asker Ref, name string) *Value {
	pick := func(v *Value) *Value {
		v = e.Held(v)
		if v.Kind == KindOverloads {
			v = v.args[len(v.args)-1]
		}
		if v.Kind == KindFunction && v.Ref.Decl().Has(facts.Fixture) && v.Ref != asker {
			return v
		}
		return nil
	}
	for in := asker; in.ID != 0; {
		in = e.dependOn(in.Parent())
		v := undeclared
		if in.Decl().Kind == facts.Class {
			v = e.Member(e.generic(in), name)
		} else if in.ID == 0 {
			v = e.inScope(in, name, facts.WantAny, false)
		}
		if f := pick(v); f != nil {
			return f
		}
	}
	for _, file := range e.FixtureFiles(asker.Unit) {
		if f := pick(e.inScope(file, name, facts.WantAny, false)); f != nil {
			return f
		}
	}
	return unknown
}

func (f *finder) FixtureFiles(of *Unit) []Ref {
	key := lookupKey{Ref{Unit: of}, "=fixture files"}
	found, ok := f.lookups.Get(key.hash(), key)
	if !ok && of.Lang.FixtureFiles != nil {
		for _, file := range of.Lang.FixtureFiles(f.project(of), of.Path) {
			if u := f.unit(file); u != nil {
				found = append(found, f.dependOn(Ref{Unit: u}))
			}
		}
		f.lookups.Set(key.hash(), key, found)
	}
	return found
}
