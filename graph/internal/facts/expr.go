package facts

// ExprID indexes File.Exprs.
type ExprID int32

// Two expressions stand at the same place in every file.
const (
	Unknown ExprID = iota // could be anything
	Nothing               // null, or a variable not yet assigned: it adds nothing to a union
)

// Blank reports whether the expression is Unknown or Nothing, and so depends on no declaration.
func (id ExprID) Blank() bool { return id == Unknown || id == Nothing }

// An Expr is a step towards a value or a type. Types are written as their instances: the type `List<Foo>` is
// Instance(Generic(List, Instance(Foo))).
type Expr struct {
	Op   Op
	Want Want
	A, B int32
	Name int32 // indexes File.Names
}

// Op is an expression's operation.
type Op uint8

// The operations. A is an expression and B a list unless said otherwise.
const (
	OpUnknown  Op = iota
	OpNothing     //
	OpName        // Name, looked up from the declaration A outwards
	OpFixture     // the result of the fixture Name, as seen from the declaration A
	OpDecl        // the declaration A
	OpSelf        // the receiver in the class or extension A
	OpSuper       // the receiver in A, as an instance of A's supertypes
	OpParam       // the untyped parameter B of the function A
	OpModule      // what the import specifier Name denotes
	OpSpace       // the shared space Name
	OpBuiltin     // an instance of the language's own type Name, with type arguments B
	OpTuple       //
	OpUnion       // any of the items
	OpFirst       // the first item that is known
	OpAll         // an intersection: has the members of all the items
	OpExcept      // the first item, without its alternatives that are instances of the second's class
	OpCall        // A called with arguments B
	OpGeneric     // A with type arguments B
	OpMember      // member Name of A; if B is not 0, extension functions are looked up from the declaration B-1
	OpInstance    // an instance of the type A
	OpTypeOf      // the type of the instance A
	OpItem        // item B of the tuple A, or type argument B of the library type A
	OpElement     // what a loop over A gives
	OpIndex       // what indexing A gives; if B is not 0, with the constant B-1
	OpDeref       // what the library pointer A points to, or else A
	OpAwait       // what awaiting A gives
	OpKeyword     // the argument A, passed as Name
	OpSpread      // any number of arguments from A
	OpExpected    // the type that the call A expects of its argument B
	OpParamOf     // the type of parameter Name, or else B, of the function A
	OpLiteral     // the constant Name, of the type A
	OpJoin        // the items in a row, as one string of the type A
	OpItems       // the items, as a literal collection of the type A
	OpHolds       // the one item, in a variable of the declared type A
	OpNamed       // A, in the local variable Name; it tells apart the two routers of `a := New(); b := New()`
	opCount
)

// fields says which fields of an Expr an operation uses, and for what.
type fields uint8

const (
	declInA fields = 1 << iota
	operandInA
	listInB
	numberInB
	usesName
	usesNone // tells an operation without fields from one that is missing from opFields
)

// opFields drives the codec, the copier and the hashes. A test fails if an operation is missing.
var opFields = [opCount]fields{
	OpUnknown:  usesNone,
	OpNothing:  usesNone,
	OpName:     declInA | usesName,
	OpFixture:  declInA | usesName,
	OpDecl:     declInA,
	OpSelf:     declInA,
	OpSuper:    declInA,
	OpParam:    declInA | numberInB,
	OpModule:   usesName,
	OpSpace:    usesName,
	OpBuiltin:  listInB | usesName,
	OpTuple:    listInB,
	OpUnion:    listInB,
	OpFirst:    listInB,
	OpAll:      listInB,
	OpExcept:   listInB,
	OpCall:     operandInA | listInB,
	OpGeneric:  operandInA | listInB,
	OpMember:   operandInA | numberInB | usesName,
	OpInstance: operandInA,
	OpTypeOf:   operandInA,
	OpItem:     operandInA | numberInB,
	OpElement:  operandInA,
	OpIndex:    operandInA | numberInB,
	OpDeref:    operandInA,
	OpAwait:    operandInA,
	OpKeyword:  operandInA | usesName,
	OpSpread:   operandInA,
	OpExpected: operandInA | numberInB,
	OpParamOf:  operandInA | numberInB | usesName,
	OpLiteral:  operandInA | usesName,
	OpJoin:     operandInA | listInB,
	OpItems:    operandInA | listInB,
	OpHolds:    operandInA | listInB,
	OpNamed:    operandInA | usesName,
}

// HasOperand reports whether A is an expression, as it is in a call or a member.
func (op Op) HasOperand() bool { return opFields[op]&operandInA != 0 }

func (op Op) hasDecl() bool { return opFields[op]&declInA != 0 }
func (op Op) hasList() bool { return opFields[op]&listInB != 0 }
func (op Op) hasB() bool    { return opFields[op]&(listInB|numberInB) != 0 }
func (op Op) hasName() bool { return opFields[op]&usesName != 0 }

// Want narrows a lookup in languages that keep several kinds of name apart.
type Want uint8

// What a lookup accepts.
const (
	WantAny    Want = iota
	WantType        // types, namespaces and modules
	WantMethod      // functions
	WantField       // anything but functions
	WantLoaded      // a module as a call loads it, which may be another file than an import statement gets
	wantCount
)

// Accepts reports whether a lookup may give the declaration.
func (w Want) Accepts(d *Decl) bool {
	switch w {
	case WantType:
		return d.Kind == Class || d.Kind == Alias || d.Kind == TypeParam || d.Kind == Namespace
	case WantMethod:
		return d.Kind == Alias || d.Callable() && !d.Has(Constructor)
	case WantField:
		return !d.Callable() || d.Has(Property)
	}
	return true
}

func (b *Builder) add(e Expr) ExprID {
	b.draft.Exprs = append(b.draft.Exprs, e)
	return ExprID(len(b.draft.Exprs) - 1)
}

func (b *Builder) list(items []ExprID) int32 {
	if len(items) == 0 {
		return 0
	}
	at := len(b.draft.Lists)
	b.draft.Lists = append(append(b.draft.Lists, ExprID(len(items))), items...)
	return int32(at)
}

func (b *Builder) intern(name string) int32 {
	id, isNew := b.names.Put(HashText(name), name)
	if isNew {
		*id = int32(len(b.draft.Names))
		b.draft.Names = append(b.draft.Names, name)
	}
	return *id
}

func (b *Builder) unary(op Op, of ExprID, n int) ExprID {
	if of == Unknown {
		return Unknown
	}
	return b.add(Expr{Op: op, A: int32(of), B: int32(n)})
}

func (b *Builder) several(op Op, items []ExprID) ExprID {
	switch len(items) {
	case 0:
		return Nothing
	case 1:
		return items[0]
	}
	return b.add(Expr{Op: op, B: b.list(items)})
}

// Name is a name written at offset at, to be bound by the scopes that are open now.
func (b *Builder) Name(name string, at int32, want Want) ExprID {
	b.sites = append(b.sites, site{b.scope, at})
	return b.add(Expr{Op: OpName, Want: want, Name: b.intern(name), A: int32(b.Current()), B: int32(len(b.sites))})
}

// Global is a name looked up from the declaration in outwards, past all local variables.
func (b *Builder) Global(name string, in DeclID, want Want) ExprID {
	return b.add(Expr{Op: OpName, Want: want, Name: b.intern(name), A: int32(in)})
}

// Fixture is the value that the test framework passes to the current function's parameter of that name.
func (b *Builder) Fixture(name string) ExprID {
	return b.add(Expr{Op: OpFixture, Name: b.intern(name), A: int32(b.Current())})
}

// Ref denotes a declaration of this file.
func (b *Builder) Ref(id DeclID) ExprID { return b.add(Expr{Op: OpDecl, A: int32(id)}) }

// Self is the receiver of the nearest class, extension or object.
func (b *Builder) Self() ExprID { return b.receiver(OpSelf, b.Class()) }

// SelfOf is the receiver of the given class.
func (b *Builder) SelfOf(class DeclID) ExprID { return b.receiver(OpSelf, class) }

// Super is the receiver, with lookups starting past its class.
func (b *Builder) Super() ExprID { return b.receiver(OpSuper, b.Class()) }

// SuperOf is Super for the given class.
func (b *Builder) SuperOf(class DeclID) ExprID { return b.receiver(OpSuper, class) }

func (b *Builder) receiver(op Op, class DeclID) ExprID {
	if class == 0 {
		return Unknown
	}
	return b.add(Expr{Op: op, A: int32(class)})
}

// Module is what the language's Resolve makes of an import specifier.
func (b *Builder) Module(spec string) ExprID { return b.add(Expr{Op: OpModule, Name: b.intern(spec)}) }

// Loaded is Module for a call such as require.
func (b *Builder) Loaded(spec string) ExprID {
	return b.add(Expr{Op: OpModule, Want: WantLoaded, Name: b.intern(spec)})
}

// Space is a package or namespace by its full name; "" is the global one.
func (b *Builder) Space(name string) ExprID {
	return b.add(Expr{Op: OpSpace, Name: b.intern(SpaceName(name))})
}

// Builtin is an instance of a type that belongs to the language, such as a string or an array of args[0].
func (b *Builder) Builtin(name string, args ...ExprID) ExprID {
	e := Expr{Op: OpBuiltin, Name: b.intern(name), B: b.list(args)}
	if len(args) > 0 {
		return b.add(e)
	}
	plain, isNew := b.plain.Put(uint64(e.Name), e.Name) // Literals are many, and alike.
	if isNew {
		*plain = b.add(e)
	}
	return *plain
}

// Member is of.name.
func (b *Builder) Member(of ExprID, name string, want Want) ExprID {
	return b.add(Expr{Op: OpMember, Want: want, A: int32(of), Name: b.intern(name)})
}

// Constructors are those of an instance's class, for a constructor that calls another.
func (b *Builder) Constructors(of ExprID) ExprID { return b.Member(of, ConstructorName, WantAny) }

// Extended is of.name, where name may also be a function in scope that Receives of.
func (b *Builder) Extended(of ExprID, name string, want Want) ExprID {
	return b.add(Expr{Op: OpMember, Want: want, A: int32(of), B: int32(b.Current()) + 1, Name: b.intern(name)})
}

// maxArguments bounds the arguments of one call, and the parts of one tuple, that are kept apart.
const maxArguments = 255

// Call is the result of calling a function or class. Function literals among the arguments learn their Context.
// It records no use: see Called.
func (b *Builder) Call(callee ExprID, args ...ExprID) ExprID {
	if len(args) > maxArguments {
		args = append(args[:maxArguments:maxArguments], b.Spread(Unknown))
	}
	call := b.add(Expr{Op: OpCall, A: int32(callee), B: b.list(args)})
	for i, arg := range args {
		if b.literal(arg) != 0 {
			b.Expect(arg, b.unary(OpExpected, call, i))
		}
	}
	return call
}

// literal returns the function or object that an expression declares on the spot, or 0.
func (b *Builder) literal(id ExprID) DeclID {
	e := b.draft.Exprs[id]
	if e.Op == OpKeyword {
		e = b.draft.Exprs[e.A]
	}
	if e.Op != OpDecl {
		return 0
	}
	return DeclID(e.A)
}

// Expect says that value must be of type want. If it is a function or object literal, that types its parameters.
func (b *Builder) Expect(value, want ExprID) {
	id := b.literal(value)
	if id == 0 || want == Unknown || b.Decl(id).Context != Unknown {
		return
	}
	b.Decl(id).Context = want
	if b.Decl(id).Kind != Object {
		return
	}
	for m := id + 1; int(m) < len(b.draft.Decls) && b.Decl(m).Parent >= id; m++ {
		if d := b.Decl(m); d.Parent == id && d.Callable() {
			d.Context = b.Member(want, d.Name, WantAny)
		}
	}
}

// Generic applies type arguments to a class or function.
func (b *Builder) Generic(of ExprID, args ...ExprID) ExprID {
	if len(args) == 0 {
		return of
	}
	return b.add(Expr{Op: OpGeneric, A: int32(of), B: b.list(args)})
}

// Instance is a value of the type.
func (b *Builder) Instance(class ExprID) ExprID { return b.unary(OpInstance, class, 0) }

// TypeOf is the class of a value, as a value.
func (b *Builder) TypeOf(value ExprID) ExprID { return b.unary(OpTypeOf, value, 0) }

// Item is the i-th part of a tuple, or the i-th type argument of a library type such as an optional or a map.
func (b *Builder) Item(of ExprID, i int) ExprID { return b.unary(OpItem, of, i) }

// Element is what a loop over a collection gives.
func (b *Builder) Element(of ExprID) ExprID { return b.unary(OpElement, of, 0) }

// Index is what indexing a collection gives.
func (b *Builder) Index(of ExprID) ExprID { return b.unary(OpIndex, of, 0) }

// At is Index with a constant, which picks one part of a tuple.
func (b *Builder) At(of ExprID, i int) ExprID { return b.unary(OpIndex, of, i+1) }

// Deref is what a smart pointer points to, or the operand itself if it is none.
func (b *Builder) Deref(of ExprID) ExprID { return b.unary(OpDeref, of, 0) }

// Await is the value of a future, or the operand itself if it is none.
func (b *Builder) Await(of ExprID) ExprID { return b.unary(OpAwait, b.Note(of, Awaited), 0) }

// Spread is an argument that stands for any number of them.
func (b *Builder) Spread(of ExprID) ExprID { return b.add(Expr{Op: OpSpread, A: int32(of)}) }

// Keyword is an argument passed by name.
func (b *Builder) Keyword(name string, value ExprID) ExprID {
	return b.add(Expr{Op: OpKeyword, A: int32(value), Name: b.intern(name)})
}

// ParamOf is the type of a function's parameter, by name or else by position. Patterns use it on constructors.
func (b *Builder) ParamOf(function ExprID, name string, i int) ExprID {
	return b.add(Expr{Op: OpParamOf, A: int32(function), B: int32(i), Name: b.intern(name)})
}

// Tuple is a fixed row of values.
func (b *Builder) Tuple(items ...ExprID) ExprID {
	return b.add(Expr{Op: OpTuple, B: b.list(items[:min(len(items), maxArguments)])})
}

// maxUnion bounds the alternatives that are kept for one value. More make it unknown.
const maxUnion = 12

// Union is a value that may be any of the items.
func (b *Builder) Union(items ...ExprID) ExprID { return b.several(OpUnion, items) }

// First is the first of the items of which anything is known.
func (b *Builder) First(items ...ExprID) ExprID { return b.several(OpFirst, items) }

// Except is a value that is known not to be of a class, given by an instance of it.
func (b *Builder) Except(value, not ExprID) ExprID { return b.several(OpExcept, []ExprID{value, not}) }

// All is a value that has every one of the types.
func (b *Builder) All(items ...ExprID) ExprID { return b.several(OpAll, items) }
