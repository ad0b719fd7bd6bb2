package framework

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// A Value is an expression as it was written. Its methods see through variables, fields, imports and small functions:
// after `BASE = "/api"`, the Text of `BASE + "/users"` is "/api/users". The zero Value stands for a missing argument,
// and answers every method.
type Value struct {
	file  *File
	unit  *resolve.Unit
	id    facts.ExprID
	owner facts.DeclID // the declaration that it is written in
	env   *binding
}

// A binding says what a parameter or a loop's element stands for. After it, next applies.
type binding struct {
	unit  *resolve.Unit
	expr  facts.Expr
	value Value
	next  *binding
}

// OK reports whether the value exists.
func (v Value) OK() bool { return v.unit != nil }

// Or returns the value, or other if it is missing.
func (v Value) Or(other Value) Value {
	if v.OK() {
		return v
	}
	return other
}

func (v Value) expr() facts.Expr {
	if !v.OK() {
		return facts.Expr{}
	}
	return v.unit.Exprs[v.id]
}

func (v Value) at(id facts.ExprID) Value {
	v.id = id
	return v
}

func (v Value) operand() Value { return v.at(facts.ExprID(v.expr().A)) }

func (v Value) list() []Value {
	ids := v.unit.List(v.expr())
	items := slices.Grow([]Value(nil), len(ids))
	for _, id := range ids {
		items = append(items, v.at(id))
	}
	return items
}

func (v Value) first() Value { return v.at(v.unit.List(v.expr())[0]) }

// bound returns what a parameter or a loop's element has been bound to.
func (v Value) bound() (Value, bool) {
	for b := v.env; b != nil; b = b.next {
		if b.unit == v.unit && b.expr == v.expr() {
			return b.value, true
		}
	}
	return Value{}, false
}

// Name returns the last name that is written: the b of `a.b`, or the keyword of an argument or entry.
func (v Value) Name() string {
	switch e := v.expr(); e.Op {
	case facts.OpName, facts.OpMember, facts.OpKeyword, facts.OpFixture:
		return v.unit.Name(e)
	case facts.OpNamed:
		_, name, _ := strings.Cut(v.unit.Name(e), " ")
		return name
	case facts.OpParam:
		return v.unit.Decls[e.A].Params[e.B].Name
	case facts.OpInstance, facts.OpGeneric, facts.OpTypeOf, facts.OpHolds:
		return v.operand().Name()
	case facts.OpFirst:
		options := v.unit.List(e)
		if last := v.at(options[len(options)-1]).Name(); last != "" {
			return last
		}
		return v.at(options[0]).Name()
	}
	return ""
}

// Receiver returns the a of `a.b`.
func (v Value) Receiver() Value {
	switch v.expr().Op {
	case facts.OpMember:
		return v.operand()
	case facts.OpGeneric:
		return v.operand().Receiver()
	case facts.OpFirst:
		return v.first().Receiver()
	}
	return Value{}
}

// NamedType returns the name of a declared type, as of a parameter, without its type arguments.
func (v Value) NamedType() Value {
	for v.expr().Op == facts.OpInstance || v.expr().Op == facts.OpGeneric {
		v = v.operand()
	}
	return v
}

// TypeArguments returns the A and B of `Handler<A, B>`.
func (v Value) TypeArguments() []Value {
	switch v.expr().Op {
	case facts.OpGeneric:
		return v.list()
	case facts.OpInstance:
		return v.operand().TypeArguments()
	}
	return nil
}

// Decls returns the declarations and files that the value names. A variable is left as such.
func (v Value) Decls() []Decl {
	var decls []Decl
	for d := range v.eachDecl {
		decls = append(decls, d)
	}
	return decls
}

func (v Value) eachDecl(yield func(Decl) bool) {
	v = v.unwrapped()
	if !v.OK() {
		return
	}
	for t := range v.file.tracer.Denoted(v.unit, v.id) {
		if !t.Instance && !yield(Decl{v.file, t.Ref}) {
			return
		}
	}
}

// unwrapped returns what a bound parameter or an argument with a keyword stands for, or else the value itself.
func (v Value) unwrapped() Value {
	if to, ok := v.bound(); ok {
		return to.unwrapped()
	}
	if v.expr().Op == facts.OpKeyword {
		return v.operand().unwrapped()
	}
	return v
}

// firstDecl returns the first of the Decls, which is missing if there are none.
func (v Value) firstDecl() Decl {
	for d := range v.eachDecl {
		return d
	}
	return Decl{}
}

// IsOwn reports whether the value names anything of the repository's.
func (v Value) IsOwn() bool { return v.firstDecl().OK() }

// Classes returns the repository's classes that the value is, or is an instance of.
func (v Value) Classes() []Decl {
	if to, ok := v.bound(); ok {
		return to.Classes()
	}
	if !v.OK() {
		return nil
	}
	var classes []Decl
	for t := range v.file.tracer.Evaluated(v.unit, v.id) {
		if v.file.tracer.Decl(t.Ref).Kind == facts.Class {
			classes = append(classes, Decl{v.file, t.Ref})
		}
	}
	return classes
}

// Call returns the call that made the value, such as the `Blueprint("auth")` that a variable holds.
func (v Value) Call() (Call, bool) {
	for _, source := range v.sources(false) {
		if source.expr().Op == facts.OpNamed {
			source = source.operand()
		}
		if source.expr().Op != facts.OpCall {
			continue
		}
		c := Call{Value: source}
		if source.unit == v.file.unit {
			c.Site = v.file.siteOf(source.id)
		}
		return c, true
	}
	return Call{}, false
}

// Result is the value itself or, if it is a call of the repository's own function, what that returns.
func (v Value) Result() Value {
	if sources := v.sources(true); len(sources) == 1 {
		return sources[0]
	}
	return v.at(facts.Unknown)
}

// IsParameter reports whether the value is a parameter that has no declared type.
func (v Value) IsParameter() bool {
	return slices.ContainsFunc(v.sources(false), func(source Value) bool { return source.expr().Op == facts.OpParam })
}

// IsInstance reports, at no cost, whether the value is known only by its type, as `&Writer{}` is.
func (v Value) IsInstance() bool { return v.expr().Op == facts.OpInstance }

// IsObject reports whether the value is written as an object literal.
func (v Value) IsObject() bool {
	return slices.ContainsFunc(v.sources(false), func(source Value) bool {
		return source.expr().Op == facts.OpDecl && source.unit.Decls[source.expr().A].Kind == facts.Object
	})
}

// MayBeObject reports, at no cost, whether the value is anything but a literal or a function literal.
func (v Value) MayBeObject() bool {
	return slices.Contains([]facts.Op{facts.OpName, facts.OpNamed, facts.OpCall, facts.OpMember, facts.OpInstance, facts.OpHolds}, v.expr().Op)
}

// StartsWith reports, at no cost, whether the value is a string that is written here and starts with one of the prefixes.
func (v Value) StartsWith(prefixes ...string) bool {
	if v.expr().Op == facts.OpJoin && v.expr().B != 0 {
		return v.first().StartsWith(prefixes...)
	}
	return v.expr().Op == facts.OpLiteral && slices.ContainsFunc(prefixes, func(prefix string) bool {
		return strings.HasPrefix(v.unit.Name(v.expr()), prefix)
	})
}

// Items returns the items of a literal list, tuple or map, or else the value alone. Lists that are added or spread are
// flattened. A list that is made from itself, as in `urls = urls + [extra]`, is read once.
func (v Value) Items() []Value { return v.items(maxDepth, map[Value]bool{}) }

func (v Value) items(depth int, read map[Value]bool) []Value {
	var items []Value
	for _, source := range v.sources(false) {
		if depth == 0 || read[source] {
			continue
		}
		read[source] = true
		switch op := source.expr().Op; {
		case op == facts.OpSpread:
			items = append(items, source.operand().items(depth-1, read)...)
		case op == facts.OpJoin && !source.isText():
			for _, part := range source.list() {
				items = append(items, part.items(depth-1, read)...)
			}
		case op == facts.OpItems, op == facts.OpTuple:
			for _, item := range source.list() {
				if item.expr().Op == facts.OpSpread {
					items = append(items, item.items(depth-1, read)...)
				} else {
					items = append(items, item)
				}
			}
		default:
			items = append(items, source)
		}
	}
	return items
}

func (v Value) isText() bool {
	return slices.ContainsFunc(v.list(), func(part Value) bool { return part.expr().Op == facts.OpLiteral })
}

// Key returns the entry of a literal map or object.
func (v Value) Key(name string) Value {
	for _, source := range v.sources(true) {
		switch e := source.expr(); e.Op {
		case facts.OpItems:
			for _, entry := range source.list() {
				if entry.expr().Op == facts.OpKeyword && entry.Name() == name {
					return entry.operand()
				}
			}
		case facts.OpDecl:
			object := Decl{v.file, resolve.Ref{Unit: source.unit, ID: facts.DeclID(e.A)}}
			for _, member := range object.Children(facts.Field, facts.Method) {
				if member.Name() == name {
					return source.memberValue(member)
				}
			}
		}
	}
	return Value{}
}

func (v Value) memberValue(member Decl) Value {
	if member.Kind() == facts.Method {
		return v.file.valueOf(member)
	}
	return v.at(member.Value().id)
}

// valueOf returns a value that names a declaration.
func (f *File) valueOf(d Decl) Value {
	want := facts.Expr{Op: facts.OpDecl, A: int32(d.ref.ID)}
	return d.value(facts.ExprID(max(0, slices.Index(d.ref.Unit.Exprs, want))))
}

// IsTrue reports whether the value is the constant true.
func (v Value) IsTrue() bool { return v.Text() == "true" }

// Identity returns a name that is the same wherever the value is used, such as that of a router or a signal.
// It is "" if nothing is known of the value.
func (v Value) Identity() string {
	if ids := v.Identities(); ids != nil {
		return ids[0]
	}
	return ""
}

// Identities is Identity for a value that may be any of several.
func (v Value) Identities() []string {
	var ids []string
	for _, source := range v.sources(true) {
		id := source.identity()
		if id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (v Value) identity() string {
	e := v.expr()
	if e.Op == facts.OpParam {
		return ParamIdentity(Decl{v.file, resolve.Ref{Unit: v.unit, ID: facts.DeclID(e.A)}}, int(e.B))
	}
	if e.Op == facts.OpInstance { // A typed parameter is known by its type alone.
		if function, i := v.typedParam(); i >= 0 {
			return ParamIdentity(function, i)
		}
	}
	if d := v.firstDecl(); d.OK() {
		return d.Identity()
	}
	if e.Op == facts.OpName || e.Op == facts.OpMember {
		return v.Library()
	}
	if e.Op == facts.OpUnknown {
		return ""
	}
	fingerprint := v.unit.Fingerprint(v.id)
	if holder := &v.unit.Decls[v.owner]; e.Op == facts.OpCall && e.B == 0 && holder.Kind == facts.Variable {
		fingerprint += holder.Key // Each of `a = new App().get(…)` and `b = new App().get(…)` has an App of its own.
	}
	return v.unit.Path + "@" + strconv.FormatUint(fingerprint, 36)
}

// typedParam finds the parameter, of the function that the value is written in or one around it, that has its type.
func (v Value) typedParam() (Decl, int) {
	for in := v.owner; in != 0; in = v.unit.Decls[in].Parent {
		function := Decl{v.file, resolve.Ref{Unit: v.unit, ID: in}}
		if i := slices.IndexFunc(function.facts().Params, func(p facts.Param) bool { return p.Type == v.id }); i >= 0 {
			return function, i
		}
	}
	return Decl{}, -1
}

// ParamIdentity returns the Identity of a function's parameter.
func ParamIdentity(function Decl, i int) string { return function.Identity() + "/" + strconv.Itoa(i) }
