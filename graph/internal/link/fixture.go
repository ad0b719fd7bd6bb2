package link

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// fixture finds the function that supplies a test's parameter: in the classes and file around it, then in ambient files.
func (e *evaluator) fixture(asker Ref, name string) *value {
	pick := func(v *value) *value {
		if v = e.force(v); v.kind == kOverloads {
			v = v.args[len(v.args)-1]
		}
		if v.kind == kFunction && v.ref.decl().Has(facts.Fixture) && v.ref != asker {
			return v
		}
		return nil
	}
	for in := asker; in.Decl != 0; {
		in = e.shape(in.parent())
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
	for _, file := range e.ambient(asker.Unit) {
		if f := pick(e.inScope(file, name, facts.WantAny, false)); f != nil {
			return f
		}
	}
	return unknown
}

func (e *evaluator) ambient(of *Unit) []Ref {
	key := lookupKey{Ref{Unit: of}, "=ambient"}
	found, ok := e.lookups[key]
	if !ok && of.Lang.Ambient != nil {
		for _, file := range of.Lang.Ambient(e.project(of), of.Path) {
			if u := e.unit(file); u != nil {
				found = append(found, e.shape(Ref{Unit: u}))
			}
		}
		e.lookups[key] = found
	}
	return found
}
