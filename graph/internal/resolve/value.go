package resolve

import (
	"fmt"
	"slices"
	"strings"
)

// A Value is what an expression is known to be. Values are immutable.
type Value struct {
	Kind Kind
	traits
	size int16 // of the tree below it
	n    int16 // for the typeVar of an untyped parameter, its position plus 1
	Ref  Ref
	Name string
	args []*Value
	env  *env
}

type traits struct {
	self              bool // the receiver, whose class may turn out to be a subclass
	Exact             bool // of this very class, so that no override can be meant
	Super             bool // members are looked up past the class
	unbound           bool // a method that takes its receiver as the first argument
	OfInstance        bool // something outside that was taken from an instance
	mayReturnRepoType bool // a library's value that may give back the repository's, as a function's `bind` does
	Missing           bool // a name that is certainly not declared
	Unresolved        bool // a module that looks like the project's own, and is not there
	Partial           bool // some members of the class may be left out, as in Partial<Options>
	open              bool // holds something that substitution can replace
}

type Kind uint8

const (
	KindUnknown      Kind = iota // with a name: a member of that name of something unknown
	kindNothing                  //
	KindLibraryName              // a library's module, type or function, known only by name: `http.Client`
	KindLibraryValue             // an instance of a library's type, with its name and args where known: `[]Order`
	KindModule                   // the file or namespace ref
	KindSpace                    // the shared space name, of ref's family
	kindFolder                   // the folder name, of ref's language
	KindClass                    // the class ref, with args
	KindInstance                 // an instance of the class ref, with args
	kindMeta                     // the type of args[0], which is no class's instance
	KindFunction                 // the function ref, under env
	KindOverloads                // the functions in args, all of one name
	KindVariable                 // the variable, field or property ref, under env; force gives its value
	kindTypeVar                  // the type parameter ref
	KindTuple                    //
	kindUnion                    //
	kindIntersection             //
)

var (
	unknown = &Value{Kind: KindUnknown}
	nothing = &Value{Kind: kindNothing}
	opaque  = &Value{Kind: KindLibraryValue}
)

// Bounds that keep recursive and generated types cheap. What lies beyond them is unknown.
const (
	maxValueSize = 200
	maxUnion     = 16
	maxEnvs      = 8
)

// with returns a copy of v that has the given arguments.
func (v *Value) with(args []*Value) *Value {
	out := *v
	out.args, out.size, out.open = args, 0, v.self
	size := 0
	for _, a := range args {
		size += int(a.size) + 1
		out.open = out.open || a.open
	}
	if size > maxValueSize && v.Kind != KindOverloads {
		if v.Kind == kindUnion || v.Kind == kindIntersection || v.Kind == kindMeta {
			return unknown
		}
		out.args, size = nil, 0
	}
	out.size = int16(min(size, maxValueSize))
	return &out
}

func compound(k Kind, args ...*Value) *Value { return (&Value{Kind: k}).with(args) }

func (v *Value) Arg(i int) *Value {
	if i < 0 || i >= len(v.args) {
		return unknown
	}
	return v.args[i]
}

// Options returns the alternatives of a union, or the value alone.
func (v *Value) Options() []*Value {
	if v.Kind == kindUnion {
		return v.args
	}
	return []*Value{v}
}

func union(values ...*Value) *Value {
	if len(values) == 1 {
		return values[0]
	}
	distinct := make([]*Value, 0, maxUnion)
	for _, v := range values {
		for _, option := range v.Options() {
			if option.Kind != kindNothing && !slices.ContainsFunc(distinct, option.equal) {
				distinct = append(distinct, option)
			}
		}
	}
	switch {
	case len(distinct) == 0:
		return nothing
	case len(distinct) == 1:
		return distinct[0]
	case len(distinct) > maxUnion:
		return unknown
	}
	return compound(kindUnion, slices.Clone(distinct)...)
}

// each applies f to every alternative of v.
func each(v *Value, f func(*Value) *Value) *Value {
	if v.Kind != kindUnion {
		return f(v)
	}
	results := make([]*Value, 0, maxUnion)
	for _, option := range v.args {
		results = append(results, f(option))
	}
	return union(results...)
}

func (v *Value) equal(w *Value) bool {
	return v == w || v.Kind == w.Kind && v.Ref == w.Ref && v.Name == w.Name && v.n == w.n && v.env == w.env &&
		v.traits == w.traits && slices.EqualFunc(v.args, w.args, (*Value).equal)
}

// vague reports whether nothing useful is known of v.
func (v *Value) vague() bool {
	return v.Kind == KindUnknown || v.Kind == kindNothing || v.Kind == kindTypeVar && v.n > 0
}

// IsRepoInstance reports whether v is an instance of one of the repository's own types.
func (v *Value) IsRepoInstance() bool { return v.Kind == KindInstance && !v.Ref.Unit.Outside }

// IsLibraryInstance reports whether v is an instance of a type that is not the repository's.
func (v *Value) IsLibraryInstance() bool {
	return v.Kind == KindLibraryValue || v.Kind == KindInstance && v.Ref.Unit.Outside
}

// TypeName returns the name of the class of which v is an instance, or "".
func (v *Value) TypeName() string {
	switch v.Kind {
	case KindInstance:
		return v.Ref.Decl().Name
	case KindLibraryValue:
		return v.Name
	}
	return ""
}

// mayHoldRepoType reports whether v may be, or hold, a value of the repository's own types. A List<Order> may; a String cannot.
func (v *Value) mayHoldRepoType() bool {
	switch v.Kind {
	case KindUnknown, kindTypeVar, KindFunction, KindOverloads, KindVariable:
		return true
	case KindInstance, KindClass:
		if !v.Ref.Unit.Outside {
			return true
		}
	}
	return v.mayReturnRepoType || slices.ContainsFunc(v.args, (*Value).mayHoldRepoType)
}

// An env says what type parameters and the receiver stand for. After it, next applies.
type env struct {
	bindings []binding
	self     *Value
	next     *env
}

type binding struct {
	param Ref
	n     int16
	to    *Value
}

func (e *env) find(v *Value) *Value {
	for _, b := range e.bindings {
		if b.param == v.Ref && b.n == v.n {
			return b.to
		}
	}
	return nil
}

// then returns the env that applies e and then outer.
func (e *env) then(outer *env) *env {
	var chain []*env
	for ; e != nil && len(chain) < maxEnvs; e = e.next {
		chain = append(chain, e)
	}
	for _, link := range slices.Backward(chain) {
		outer = &env{link.bindings, link.self, outer}
	}
	return outer
}

// Declarations returns the named declarations that v denotes.
func (v *Value) Declarations() []Ref {
	switch v.Kind {
	case KindClass, KindVariable, KindFunction:
		return []Ref{v.Ref}
	case KindOverloads:
		var refs []Ref
		for _, f := range v.args {
			refs = append(refs, f.Ref)
		}
		return refs
	}
	return nil
}

// Functions returns the overloads that v names, or nil if it is no function.
func (v *Value) Functions() []*Value {
	switch v.Kind {
	case KindFunction:
		return []*Value{v}
	case KindOverloads:
		return v.args
	}
	return nil
}

// Identity names a type in a way that does not depend on the version of the code. A "?" stands for what is not known.
func (v *Value) Identity() string {
	name := v.TypeName()
	switch v.Kind {
	case KindInstance:
		name = v.Ref.Unit.Decls[0].Inner + "." + name
	case kindTypeVar:
		name = fmt.Sprint("#", v.Ref.ID-v.Ref.Decl().Parent)
	case KindTuple, kindUnion, kindNothing:
		name = fmt.Sprint("(", v.Kind)
	}
	if name == "" || name == "literal" || strings.HasSuffix(name, ".") {
		return "?"
	}
	for _, arg := range v.args {
		name += "[" + arg.Identity() + "]"
	}
	return name
}
