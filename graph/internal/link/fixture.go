package link

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// fixture finds the function that supplies a test's parameter: in the classes and file around it, then in the
// fixture files, such as conftest.py.
func (e *evaluator) fixture(asker Ref, name string) *value {
	pick := func(v *value) *value {
		v = e.force(v)
		if v.kind == kOverloads {
			v = v.args[len(v.args)-1]
		}
		if v.kind == kFunction && v.ref.decl().Has(facts.Fixture) && v.ref != asker {
			return v
		}
		return nil
	}
	for in := asker; in.Decl != 0; {
		in = e.dependOn(in.parent())
		v := undeclared
		if in.decl().Kind == facts.Class {
			v = e.inherited(e.generic(in), name, facts.WantAny)
		} else if in.Decl == 0 {
			v = e.inScope(in, name, facts.WantAny, false)
		}
		if f := pick(v); f != nil {
			return f
		}
	}
	for _, file := range e.fixtureFiles(asker.Unit) {
		if f := pick(e.inScope(file, name, facts.WantAny, false)); f != nil {
			return f
		}
	}
	return unknown
}

func (e *evaluator) fixtureFiles(of *Unit) []Ref {
	key := lookupKey{Ref{Unit: of}, "=fixture files"}
	found, ok := e.lookups[key]
	if !ok && of.Lang.FixtureFiles != nil {
		for _, file := range of.Lang.FixtureFiles(e.project(of), of.Path) {
			if u := e.unit(file); u != nil {
				found = append(found, e.dependOn(Ref{Unit: u}))
			}
		}
		e.lookups[key] = found
	}
	return found
}
