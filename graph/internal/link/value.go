package link

import "slices"

// A value is what an expression is known to be. Values are immutable.
type value struct {
	kind kind
	traits
	size int16 // of the tree below it
	n    int16 // for the typeVar of an untyped parameter, its position plus 1
	ref  Ref
	name string
	args []*value
	env  *env
}

type traits struct {
	self              bool // the receiver, whose class may turn out to be a subclass
	exact             bool // of this very class, so that no override can be meant
	super             bool // members are looked up past the class
	unbound           bool // a method that takes its receiver as the first argument
	member            bool // something outside that was taken from an instance
	mayReturnRepoType bool // a library's value that may give back the repository's, as a function's `bind` does
	missing           bool // a name that is certainly not declared
	unresolved        bool // a module that looks like the project's own, and is not there
	partial           bool // some members of the class may be left out, as in Partial<Options>
	open              bool // holds something that substitution can replace
}

type kind uint8

const (
	kUnknown      kind = iota // with a name: a member of that name of something unknown
	kNothing                  //
	kLibraryName              // a library's module, type or function, known only by name: `http.Client`
	kLibraryValue             // an instance of a library's type, with its name and args where known: `[]Order`
	kModule                   // the file or namespace ref
	kSpace                    // the shared space name, of ref's family
	kFolder                   // the folder name, of ref's language
	kClass                    // the class ref, with args
	kInstance                 // an instance of the class ref, with args
	kMeta                     // the type of args[0], which is no class's instance
	kFunction                 // the function ref, under env
	kOverloads                // the functions in args, all of one name
	kVariable                 // the variable, field or property ref, under env; force gives its value
	kTypeVar                  // the type parameter ref
	kTuple                    //
	kUnion                    //
	kAll                      //
)

var (
	unknown = &value{kind: kUnknown}
	nothing = &value{kind: kNothing}
	opaque  = &value{kind: kLibraryValue}
)

// Bounds that keep recursive and generated types cheap. What lies beyond them is unknown.
const (
	maxValueSize = 200
	maxUnion     = 16
	maxEnvs      = 8
)

// with returns a copy of v that has the given arguments.
func (v *value) with(args []*value) *value {
	out := *v
	out.args, out.size, out.open = args, 0, v.self
	size := 0
	for _, a := range args {
		size += int(a.size) + 1
		out.open = out.open || a.open
	}
	if size > maxValueSize && v.kind != kOverloads {
		if v.kind == kUnion || v.kind == kAll || v.kind == kMeta {
			return unknown
		}
		out.args, size = nil, 0
	}
	out.size = int16(min(size, maxValueSize))
	return &out
}

func compound(k kind, args ...*value) *value { return (&value{kind: k}).with(args) }

func (v *value) arg(i int) *value {
	if i < 0 || i >= len(v.args) {
		return unknown
	}
	return v.args[i]
}

// options returns the alternatives of a union, or the value alone.
func (v *value) options() []*value {
	if v.kind == kUnion {
		return v.args
	}
	return []*value{v}
}

func union(values ...*value) *value {
	if len(values) == 1 {
		return values[0]
	}
	var distinct []*value
	for _, v := range values {
		for _, option := range v.options() {
			if option.kind != kNothing && !slices.ContainsFunc(distinct, option.equal) {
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
	return compound(kUnion, distinct...)
}

// each applies f to every alternative of v.
func each(v *value, f func(*value) *value) *value {
	if v.kind != kUnion {
		return f(v)
	}
	results := make([]*value, len(v.args))
	for i, option := range v.args {
		results[i] = f(option)
	}
	return union(results...)
}

func (v *value) equal(w *value) bool {
	return v == w || v.kind == w.kind && v.ref == w.ref && v.name == w.name && v.n == w.n && v.env == w.env &&
		v.traits == w.traits && slices.EqualFunc(v.args, w.args, (*value).equal)
}

// vague reports whether nothing useful is known of v.
func (v *value) vague() bool {
	return v.kind == kUnknown || v.kind == kNothing || v.kind == kTypeVar && v.n > 0
}

// library reports whether v is an instance of a type that is not the repository's.
func (v *value) library() bool {
	return v.kind == kLibraryValue || v.kind == kInstance && v.ref.Unit.Outside
}

// typeName returns the name of the class of which v is an instance, or "".
func (v *value) typeName() string {
	switch v.kind {
	case kInstance:
		return v.ref.decl().Name
	case kLibraryValue:
		return v.name
	}
	return ""
}

// mayHoldRepoType reports whether v may be, or hold, a value of the repository's own types. A List<Order> may; a String cannot.
func (v *value) mayHoldRepoType() bool {
	switch v.kind {
	case kUnknown, kTypeVar, kFunction, kOverloads, kVariable:
		return true
	case kInstance, kClass:
		if !v.ref.Unit.Outside {
			return true
		}
	}
	return v.mayReturnRepoType || slices.ContainsFunc(v.args, (*value).mayHoldRepoType)
}

// An env says what type parameters and the receiver stand for. After it, next applies.
type env struct {
	bindings []binding
	self     *value
	next     *env
}

type binding struct {
	param Ref
	n     int16
	to    *value
}

func (e *env) find(v *value) *value {
	for _, b := range e.bindings {
		if b.param == v.ref && b.n == v.n {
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
