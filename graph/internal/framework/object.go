package framework

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// This file reads the nested literals by which schemas, routers and queries are described.

// A Property is an entry of an object literal or a literal map.
type Property struct {
	Name  string
	Value Value
	// Decl is the field or method, for an entry of an object literal.
	Decl Decl
}

// Site returns the place of the property's name if that is known and in the file being linked, and else another.
func (p Property) Site(otherwise Site) Site {
	if p.Decl.OK() && p.Decl.IsHere() {
		otherwise.Pos = p.Decl.facts().Pos
	}
	return otherwise
}

// Properties returns the entries of each literal that a value may be, with those of the literals that are spread into them.
func (v Value) Properties() []Property { return v.properties(maxHelpers + 1) }

func (v Value) properties(depth int) []Property {
	var found []Property
	for _, source := range v.sources(true) {
		switch e := source.expr(); {
		case depth == 0:
		case e.Op == facts.OpItems:
			for _, entry := range source.Entries() {
				found = append(found, Property{Name: entry.Name(), Value: entry.operand()})
			}
		case e.Op == facts.OpDecl && source.unit.Decls[e.A].Kind == facts.Object:
			object := Decl{v.file, resolve.Ref{Unit: source.unit, ID: facts.DeclID(e.A)}}
			for _, spread := range object.Supers() {
				found = append(found, spread.properties(depth-1)...)
			}
			for _, member := range object.Children(facts.Field, facts.Method) {
				found = append(found, Property{member.Name(), source.memberValue(member), member})
			}
		}
	}
	return found
}

// Properties returns the entries of an object literal.
func (d Decl) Properties() []Property { return d.file.valueOf(d).Properties() }

// Functions returns the functions that a property is or wraps. See Value.Functions.
func (p Property) Functions() []Decl {
	if p.Decl.OK() && p.Decl.Kind() == facts.Method {
		return []Decl{p.Decl}
	}
	return p.Value.Functions()
}

// Returned returns what a function literal returns, as `() => Book` does Book. Any other value it returns as it is.
func (v Value) Returned() Value {
	for _, function := range v.Decls() {
		if function.Kind().Callable() {
			return function.Value()
		}
	}
	return v
}

// Returned is Value.Returned for a property, which may be a method.
func (p Property) Returned() Value {
	if p.Decl.OK() && p.Decl.Kind() == facts.Method {
		return p.Decl.Value()
	}
	return p.Value.Returned()
}

// Expected returns the type that is declared for a literal, as in `const where: Prisma.UserWhereInput = {…}`.
func (d Decl) Expected() Value { return d.value(d.facts().Context) }

// IsHere reports whether the declaration is in the file being linked.
func (d Decl) IsHere() bool { return d.ref.Unit == d.file.unit }

// Holder returns the nearest declaration at or around this one that owns the uses in it. For a function literal, that is
// the function or variable that it is written in.
func (d Decl) Holder() Decl {
	for !d.Kind().OwnsUses() {
		d = d.Parent()
	}
	return d
}

// Origins returns what says where a value comes from: the calls and names that it stands for, and its declared types.
// For `s.carts`, those may be `pb.CartClient` and `pb.NewCartClient(conn)`.
func (v Value) Origins() []Value {
	if !v.OK() {
		return nil
	}
	origins := slices.Compact(slices.Concat([]Value{v}, v.sources(false), v.sources(true)))
	for _, origin := range origins {
		switch e := origin.expr(); e.Op {
		case facts.OpHolds, facts.OpNamed:
			origins = append(origins, origin.operand())
		case facts.OpFirst:
			origins = append(origins, origin.list()...)
		case facts.OpName, facts.OpMember:
			for d := range origin.eachDecl {
				if d.Kind() == facts.Variable || d.Kind() == facts.Field {
					origins = append(origins, d.Type())
				}
			}
		}
	}
	return origins
}

// AsCall returns the call that a value is written as.
func (v Value) AsCall() (Call, bool) {
	v = v.direct()
	return Call{Value: v}, v.expr().Op == facts.OpCall
}

// IsMember reports whether the value is written as `a.b`.
func (v Value) IsMember() bool { return v.expr().Op == facts.OpMember }

// IsText reports whether the value is a string, also one too long to be kept.
func (v Value) IsText() bool {
	return v.IsString() || v.expr().Op == facts.OpBuiltin && slices.Contains([]string{"string", "str", "String"}, v.unit.Name(v.expr()))
}

// Names yields each name or member that the file uses or calls.
func (f *File) Names(yield func(Value, Site) bool) {
	for _, use := range f.unit.Uses {
		c := f.callOf(f.unit, use)
		named := c.Value
		if isCall(f.unit, use) {
			named = c.Callee()
		}
		if use.Kind != facts.UseImport && named.Name() != "" && !yield(named, c.Site) {
			return
		}
	}
}

// Snippets yields the texts in other languages that the file holds, each with the site of its first byte.
func (f *File) Snippets(yield func(string, Site) bool) {
	for _, snippet := range f.unit.Snippets {
		if !yield(snippet.Text, Site{Owner: f.ownerAt(snippet.Pos.Line), Pos: snippet.Pos}) {
			return
		}
	}
}

// IsMade reports, at no cost, whether the value is written as the result of a call or a part of one, as a local variable may be.
func (v Value) IsMade() bool {
	_, isCall := v.Whole().Or(v).AsCall()
	return isCall
}

// Whole returns the value of which this one is a member or an item, as `useThing()` is for the t of `const [t] = useThing()`.
func (v Value) Whole() Value {
	if op := v.expr().Op; op == facts.OpMember || op == facts.OpItem || op == facts.OpIndex {
		return v.operand()
	}
	return Value{}
}

// IsOwnType reports whether the value names a class of the repository, and is no instance of it.
func (v Value) IsOwnType() bool {
	return slices.ContainsFunc(v.Decls(), func(d Decl) bool { return d.Kind() == facts.Class })
}

// KeywordProperties returns a call's Keywords as properties.
func (c Call) KeywordProperties() []Property {
	var properties []Property
	for _, keyword := range c.Keywords() {
		properties = append(properties, Property{Name: keyword.Name(), Value: keyword.operand()})
	}
	return properties
}

// IsShown reports whether users see the declaration as a symbol.
func (d Decl) IsShown() bool { return d.facts().Visible() }

// Covers reports whether a line is one of the declaration's.
func (d Decl) Covers(line int32) bool {
	return d.facts().StartLine <= line && line <= d.facts().EndLine
}
