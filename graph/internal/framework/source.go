package framework

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// Bounds on following one value. What lies beyond them is unknown.
const (
	maxDepth   = 12
	maxSources = 64
	maxSteps   = 2000
)

// sources follows a value back to the expressions that made it: literals, calls, declarations and parameters.
// With intoCalls, a call of the repository's own function is followed to what it returns.
func (v Value) sources(intoCalls bool) []Value {
	s := sourceSearch{intoCalls: intoCalls}
	if v.OK() {
		s.follow(v, 2*maxDepth)
	}
	return s.found
}

type sourceSearch struct {
	intoCalls bool
	found     []Value
	steps     int
}

func (s *sourceSearch) add(v Value) {
	if len(s.found) >= maxSources {
		v = v.at(facts.Unknown)
	}
	if v.id != facts.Nothing && !slices.Contains(s.found, v) {
		s.found = append(s.found, v)
	}
}

func (s *sourceSearch) follow(v Value, depth int) {
	s.steps++
	if depth == 0 || s.steps > maxSteps {
		s.add(v.at(facts.Unknown))
		return
	}
	next := s.step(v, depth)
	if next == nil {
		s.add(v)
	}
	for _, source := range next {
		s.follow(source, depth-1)
	}
}

// within finds the sources of a part of a value, as a part of the same search.
func (s *sourceSearch) within(v Value, depth int) []Value {
	inner := sourceSearch{intoCalls: s.intoCalls, steps: s.steps}
	inner.follow(v, depth-1)
	s.steps = inner.steps
	return inner.found
}

// step returns what a value directly stands for, or nil if it is a source.
func (s *sourceSearch) step(v Value, depth int) []Value {
	if to, ok := v.bound(); ok {
		return []Value{to}
	}
	switch e := v.expr(); e.Op {
	case facts.OpKeyword, facts.OpAwait, facts.OpDeref:
		return []Value{v.operand()}
	case facts.OpHolds, facts.OpUnion:
		return v.list()
	case facts.OpExcept:
		return v.list()[:1]
	case facts.OpFirst:
		return s.firstWritten(v.list(), depth)
	case facts.OpFixture:
		return results(v.file.decls(v.file.tracer.Fixture(resolve.Ref{Unit: v.unit, ID: facts.DeclID(e.A)}, v.unit.Name(e))))
	case facts.OpNamed:
		return s.step(v.operand(), depth)
	case facts.OpCall:
		return s.returned(Call{Value: v})
	case facts.OpElement, facts.OpIndex, facts.OpItem:
		return s.elements(v, depth)
	case facts.OpName, facts.OpMember, facts.OpDecl, facts.OpModule:
		return v.held()
	}
	return nil
}

// firstWritten chooses between a declared type and a value, as in `url: str = "/users"`. The value says more.
func (s *sourceSearch) firstWritten(options []Value, depth int) []Value {
	for _, option := range options {
		if slices.ContainsFunc(s.within(option, depth), func(source Value) bool {
			op := source.expr().Op
			isLibraryDefault := op == facts.OpMember && source.Name() == "default"
			return op != facts.OpUnknown && op != facts.OpInstance && op != facts.OpBuiltin && !isLibraryDefault
		}) {
			return []Value{option}
		}
	}
	return options[:1]
}

func results(functions []Decl) []Value {
	var values []Value
	for _, f := range functions {
		values = append(values, f.Value())
	}
	return values
}

func (s *sourceSearch) returned(c Call) []Value {
	if !s.intoCalls {
		return nil
	}
	var values []Value
	for function := range c.Callee().eachDecl {
		if function.Kind().Callable() && !function.Has(facts.Constructor) {
			result := function.Value()
			result.env = c.bind(function)
			values = append(values, result)
		}
	}
	return values
}

func (s *sourceSearch) elements(v Value, depth int) []Value {
	var values []Value
	e := v.expr()
	for _, of := range s.within(v.operand(), depth) {
		switch op := of.expr().Op; {
		case op == facts.OpTuple && e.Op == facts.OpItem && int(e.B) < len(of.list()):
			values = append(values, of.list()[e.B])
		case op == facts.OpItems || op == facts.OpTuple:
			values = append(values, of.list()...)
		case e.Op == facts.OpItem && e.B == 0 && op == facts.OpCall: // Go's `request, err := NewRequest()`
			values = append(values, of)
		default:
			return nil
		}
	}
	return values
}

// held returns what a named variable, field or property holds, or nil.
func (v Value) held() []Value {
	if v.expr().Op == facts.OpMember && v.env != nil {
		if entry := v.operand().Key(v.Name()); entry.OK() {
			return []Value{entry}
		}
	}
	var values []Value
	for d := range v.eachDecl {
		if d.Kind() == facts.FileKind { // A CommonJS module stands for its module.exports.
			whole := d.Member(facts.WholeName)
			if len(whole) != 1 {
				continue
			}
			d = whole[0]
		}
		isVariable := (d.Kind() == facts.Variable || d.Kind() == facts.Field) && !d.Has(facts.Wraps)
		if !isVariable && !d.Has(facts.Property) {
			continue
		}
		// A field that has only a type, such as a server's router, is its own source.
		if held := d.Value(); held.id != facts.Nothing && held.expr().Op != facts.OpInstance {
			values = append(values, held)
		}
	}
	return values
}

// Library returns the name by which a library knows the value, or "" if it is none of a library's. A call or an
// instance adds "()": `app.route`, after `app = Flask(__name__)`, is "flask.Flask().route". What the repository's own
// class inherits is named for the library's base class. A name that no import binds is given as it is written.
func (v Value) Library() string {
	steps := 0
	if !v.OK() || v.env != nil || v.unit != v.file.unit {
		return v.library(&steps)
	}
	name, known := v.file.libraries.Get(uint64(v.id), v.id)
	if !known {
		name = v.library(&steps)
		v.file.libraries.Set(uint64(v.id), v.id, name)
	}
	return name
}

// Is reports whether the value's Library fits one of the patterns. See Matches.
func (v Value) Is(patterns ...string) bool { return Matches(v.Library(), patterns...) }

func (v Value) library(steps *int) string {
	*steps++
	if !v.OK() || *steps > maxSteps/10 {
		return ""
	}
	if v.expr().Op == facts.OpHolds { // The declared type counts first.
		if declared := v.operand().library(steps); declared != "" {
			return declared
		}
	}
	for _, source := range v.sources(true) {
		if name := source.ownLibrary(steps); name != "" {
			return name
		}
	}
	for d := range v.eachDecl {
		if d.Has(facts.Typed) && !d.IsFunction() || d.Kind() == facts.Field || d.Kind() == facts.Variable {
			return d.Type().library(steps)
		}
	}
	if c := (Call{Value: v}); v.expr().Op == facts.OpCall && c.Callee().IsOwn() {
		return c.Callee().firstDecl().Type().library(steps)
	}
	return ""
}

func suffixed(name, suffix string) string {
	if name == "" {
		return ""
	}
	return name + suffix
}

// ownLibrary is library for a source.
func (v Value) ownLibrary(steps *int) string {
	switch e := v.expr(); e.Op {
	case facts.OpSpace:
		return strings.TrimPrefix(v.unit.Name(e), ".")
	case facts.OpNamed, facts.OpGeneric:
		return v.operand().library(steps)
	case facts.OpTypeOf:
		return strings.TrimSuffix(v.operand().library(steps), "()")
	case facts.OpCall, facts.OpInstance:
		return suffixed(v.operand().library(steps), "()")
	case facts.OpParam:
		function := Decl{v.file, resolve.Ref{Unit: v.unit, ID: facts.DeclID(e.A)}}
		return function.Params()[e.B].library(steps)
	case facts.OpSelf, facts.OpSuper:
		return suffixed(Decl{v.file, resolve.Ref{Unit: v.unit, ID: facts.DeclID(e.A)}}.firstBase(steps), "()")
	case facts.OpModule, facts.OpName, facts.OpMember, facts.OpDecl:
		return v.namedLibrary(steps)
	}
	return ""
}

func (v Value) namedLibrary(steps *int) string {
	if d := v.firstDecl(); d.OK() {
		switch d.Kind() {
		case facts.Class:
			return d.firstBase(steps)
		case facts.Field, facts.Variable:
			return d.Type().library(steps)
		}
		return ""
	}
	e := v.expr()
	if alias, ok := v.file.tracer.ImportOf(v.unit, v.id); ok {
		return Decl{v.file, alias}.Type().library(steps)
	}
	if e.Op != facts.OpMember {
		return v.unit.Name(e)
	}
	receiver := v.operand().library(steps)
	switch {
	case v.operand().expr().Op == facts.OpSpace && receiver == "":
		return v.Name()
	case v.Name() == "default":
		return receiver
	}
	return suffixed(receiver, "."+v.Name())
}

// firstBase returns the library name of the nearest class that a class derives from.
func (d Decl) firstBase(steps *int) string {
	for _, super := range d.Supers() {
		if name := super.library(steps); name != "" {
			return strings.TrimSuffix(name, "()")
		}
	}
	return ""
}
