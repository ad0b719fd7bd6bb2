package framework

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// This file reads the style in which frameworks are configured by chains of calls, blocks and options, as in
// `Route::prefix("admin")->group(function () { ... })` and `resources :users, only: [:show] do ... end`.

// Steps returns the calls of a chain such as `a.b().c()` up to this one, first to last.
func (c Call) Steps() []Call {
	steps := []Call{c}
	for len(steps) < maxSources {
		receiver := steps[0].Receiver().direct()
		if receiver.expr().Op != facts.OpCall {
			break
		}
		steps = slices.Insert(steps, 0, Call{Value: receiver, Site: c.Site})
	}
	return steps
}

// Root returns the a of `a.b().c()`.
func (c Call) Root() Value { return c.Steps()[0].Receiver() }

// direct returns the call that a value is written as, without what an extractor has put around it.
func (v Value) direct() Value {
	for {
		switch v.expr().Op {
		case facts.OpNamed, facts.OpAwait:
			v = v.operand()
		case facts.OpFirst:
			v = v.first()
		default:
			return v
		}
	}
}

// Continued returns the steps of the longest of some call chains that goes through c. For example, for `Route::get("/")`
// in `Route::get("/")->name("home")`, it returns get and name.
func (c Call) Continued(calls []Call) []Call {
	longest := c.Steps()
	for _, other := range calls {
		if other.owner != c.owner || other.Pos.Line < c.Pos.Line {
			continue
		}
		steps := other.Steps()
		if len(steps) > len(longest) && slices.ContainsFunc(steps, func(step Call) bool { return step.id == c.id }) {
			longest = steps
		}
	}
	return longest
}

// IsBare reports whether the call names no receiver, or only the object that it is written in.
func (c Call) IsBare() bool {
	receiver := c.Receiver()
	if receiver.expr().Op == facts.OpTypeOf {
		receiver = receiver.operand()
	}
	return !receiver.OK() || receiver.expr().Op == facts.OpAll || receiver.expr().Op == facts.OpSelf
}

// Around returns the calls whose blocks or function literals the call stands in, outermost first.
func (c Call) Around() []Call {
	var calls []Call
	for in := c.closure; in != 0 && c.unit.Decls[in].Kind == facts.Closure; in = c.unit.Decls[in].Parent {
		given := c.at(c.unit.Decls[in].Context)
		if given.expr().Op == facts.OpExpected {
			given = given.operand()
		}
		if given.expr().Op == facts.OpCall {
			calls = slices.Insert(calls, 0, Call{Value: given, Site: c.Site})
		}
	}
	return calls
}

// Positional is Args without the entries that Ruby writes among them.
func (c Call) Positional() []Value {
	return slices.DeleteFunc(c.Args(), func(arg Value) bool {
		return arg.expr().Op == facts.OpSpread && arg.operand().expr().Op == facts.OpItems && len(arg.operand().Entries()) > 0
	})
}

// Entries returns the entries of a literal map that have a literal key, which is their Name.
func (v Value) Entries() []Value {
	return slices.DeleteFunc(v.Items(), func(item Value) bool { return item.expr().Op != facts.OpKeyword })
}

// Pairs returns the key and the value of each entry whose key is no literal, as in `[Paid::class => [Notify::class]]`.
func (v Value) Pairs() [][2]Value {
	var pairs [][2]Value
	for _, item := range v.Items() {
		if item.expr().Op == facts.OpTuple && len(item.list()) == 2 {
			pairs = append(pairs, [2]Value(item.list()))
		}
	}
	return pairs
}

// Options returns the call's Keywords, and the Entries of its other arguments.
func (c Call) Options() []Value {
	options := c.Keywords()
	for _, arg := range c.Args() {
		if op := arg.expr().Op; op == facts.OpSpread || op == facts.OpItems {
			options = append(options, arg.Entries()...)
		}
	}
	return options
}

// Option returns the first of the Options that has one of the names.
func (c Call) Option(names ...string) Value {
	for _, option := range c.Options() {
		if slices.Contains(names, option.Name()) {
			return option.operand()
		}
	}
	return Value{}
}

// NamedClasses returns the repository's classes in a value, however deep: `{A.class, B.class}`, or the A of `List<A>`.
func (v Value) NamedClasses() []Decl { return v.namedClasses(maxHelpers + 1) }

func (v Value) namedClasses(depth int) []Decl {
	if depth == 0 {
		return nil
	}
	classes := v.Classes()
	parts := v.TypeArguments()
	switch v.expr().Op {
	case facts.OpItems, facts.OpBuiltin, facts.OpHolds:
		parts = v.list()
	case facts.OpKeyword, facts.OpSpread:
		parts = []Value{v.operand()}
	}
	for _, part := range parts {
		classes = append(classes, part.namedClasses(depth-1)...)
	}
	return classes
}

// Classes returns the classes that a file or namespace declares, nested ones too.
func (d Decl) Classes() []Decl {
	var classes []Decl
	for _, child := range d.Children(facts.Namespace, facts.Class) {
		if child.Kind() == facts.Class {
			classes = append(classes, child)
		}
		classes = append(classes, child.Classes()...)
	}
	return classes
}

// Instance returns what runs when a container makes an instance of a class: the class and its constructors.
func (d Decl) Instance() []Decl { return append(d.Constructors(), d) }

// Class returns the nearest class at or around a declaration, or else its file.
func (d Decl) Class() Decl {
	for d.Kind() != facts.Class && d.Kind() != facts.FileKind {
		d = d.Parent()
	}
	return d
}

// BindModel says that a library may make an instance of each class and call its accessors, as it does to read a request's
// body or to write a response. The classes of their fields follow.
func (f *File) BindModel(at Site, origin link.Origin, isAccessor func(Decl) bool, classes ...Decl) {
	seen := map[Decl]bool{}
	for ; len(classes) > 0 && len(seen) < maxLineage; classes = classes[1:] {
		for _, class := range classes[0].Lineage() {
			if seen[class] || class.Has(facts.Interface) {
				continue
			}
			seen[class] = true
			f.Link(at, MayRun, origin, class.Instance()...)
			for _, member := range class.Children(facts.Field, facts.Method) {
				if member.Kind() == facts.Field {
					classes = append(classes, member.Type().NamedClasses()...)
				} else if isAccessor(member) {
					f.Link(at, MayRun, origin, member)
				}
			}
		}
	}
}
