// Package facts holds what one file declares and uses, in a form that is the same for every language.
//
// An extractor fills a Builder. Local variables are resolved while building and then vanish: a use of one is replaced
// by the expression of its value. What remains are declarations, uses, and small expressions such as
// "member c of the result of calling member b of the name a", which the linker evaluates later.
// Facts depend on their own file alone and are never modified once built.
package facts

import "slices"

// A File is the facts of a source file or a manifest.
type File struct {
	Path   string
	ReadAs string // see Role
	Decls  []Decl // Decls[0] is the file itself; a parent precedes its children
	// Imports are in the order of the source. Like Decls, they are a part of the outline.
	Imports []Import
	Uses    []Use
	Exprs   []Expr   // Exprs[0] is Unknown; operands precede the expressions that use them
	Lists   []ExprID // each list is its length, then its items
	Names   []string // the strings of Exprs; Names[0] is ""
	// Texts are the strings that may name a file or a symbol.
	Texts []Text
	// Words are the strings that are a name and nothing else.
	Words    []Word
	Snippets []Snippet
	Docs     []Doc
	// Handlers are the stretches of code that expect a failure.
	Handlers []Handler
	// Errors are the stretches that could not be parsed, if the file has SyntaxErrors. They are a part of the outline.
	Errors []Lines
	// Marks are names whose mere existence matters, such as a namespace or a folder.
	Marks []string
	// Settings are a manifest's values.
	Settings []Setting
}

// Lines are a stretch of lines, with both ends.
type Lines struct{ First, Last int32 }

// Overlaps reports whether the stretch has any of the lines from first to last.
func (l Lines) Overlaps(first, last int) bool { return first <= int(l.Last) && int(l.First) <= last }

// Keys of the Settings by which a manifest brings files into the graph. Their values are paths from the root.
const (
	// OwnFolders hold the project's own code wherever they are, as a `replace` target in third_party does.
	OwnFolders = "=own folders"
	// Extended are the manifests that this one builds on, whatever their names.
	Extended = "=extended"
)

// A Setting is one value of a manifest. A Shared one can be found from anywhere by its key.
type Setting struct {
	Key    string
	Values []string
	Shared bool
}

// DeclID indexes File.Decls.
type DeclID int32

// A Decl is something that has a name, members or a signature.
type Decl struct {
	Name string
	// Inner names a space shared between files, such as a package. The declaration's children are published there,
	// and lookups in the declaration search it.
	Inner  string
	Params []Param
	// Supers are the instance types that a class or extension derives from, nearest first.
	Supers     []ExprID
	TypeParams []ExprID
	// Throws are instances of the exceptions that a function declares.
	Throws []ExprID
	// Header is what stands before a function's body, on one line and without comments.
	Header string
	// Spelled is the declared type as it is written, in the languages whose public API is compared.
	Spelled string
	Flags   Flags
	Kind    Kind
	Parent  DeclID
	// Key tells the declaration from the others in its file, and survives edits elsewhere in it.
	Key uint64
	// Type is a variable's value, a function's result, an alias's target, a type parameter's bound
	// or the instance type that an extension extends.
	Type ExprID
	// Value is what a function with a declared result returns, or what a variable with a declared type is given.
	Value ExprID
	// Context is the function type that is expected of a function literal. It types the untyped parameters.
	Context            ExprID
	Pos                Pos
	StartLine, EndLine int32
	// Hash covers the declaration's own tokens and their tree, without its name, prose comments, layout and nested symbols.
	// It is 0 for a file that has no code of its own.
	// Signature covers the tokens from the name to the body.
	Hash, Signature uint64
}

// Pos is where a name token stands: a 1-based line, and byte columns.
type Pos struct{ Line, Column, Width int32 }

// Kind says what a Decl is.
type Kind uint8

// The kinds of declaration. Their order means nothing: see kindTraits.
const (
	FileKind Kind = iota
	Function
	Method
	Test
	Class
	Variable
	Field     // a variable of a class or object
	Closure   // a function literal with no name, or a function type; its uses belong to the enclosing declaration
	Alias     // an import or export; named Star, it brings in all of its target's members
	TypeParam //
	Namespace // no part of ids
	Extension // adds members and supertypes to a type that is declared elsewhere
	Object    // an object literal or anonymous class, which is its own only instance
	Suite     // a block of tests
	kindCount
)

// kindTraits is the table of kinds. A kind that is not in it has none of the traits.
var kindTraits = [kindCount]struct{ listed, callable, ownsUses bool }{
	FileKind:  {listed: true, ownsUses: true},
	Function:  {listed: true, callable: true, ownsUses: true},
	Method:    {listed: true, callable: true, ownsUses: true},
	Test:      {listed: true, callable: true, ownsUses: true},
	Class:     {listed: true, ownsUses: true},
	Variable:  {listed: true, ownsUses: true},
	Field:     {listed: true, ownsUses: true},
	Closure:   {callable: true},
	Extension: {ownsUses: true},
	Suite:     {ownsUses: true},
}

// Listed reports whether users see declarations of the kind as symbols, unless they are Hidden.
func (k Kind) Listed() bool { return kindTraits[k].listed }

// Callable reports whether declarations of the kind have a signature.
func (k Kind) Callable() bool { return kindTraits[k].callable }

// OwnsUses reports whether edges start at declarations of the kind. The calls in a closure, for example, belong to
// the function around it.
func (k Kind) OwnsUses() bool { return kindTraits[k].ownsUses }

// HasCode reports whether declarations of the kind hold code that a test can run.
func (k Kind) HasCode() bool { return k.OwnsUses() && k != Extension }

// Flags are the properties of a Decl.
type Flags uint64

// The flags of declarations. A 65th would not compile.
const (
	Hidden       Flags = 1 << iota // not shown as a symbol
	HasBody                        // a function with code
	InTest                         // test code
	Private                        // not published, and not brought in by a star import; a Test or TypeParam is not found by name at all
	Static                         // takes no receiver
	Constructor                    // runs when its class is called
	Property                       // runs when the member is read or written
	Interface                      // a class that only describes others
	Structural                     // an Interface that types satisfy without naming it
	TypeOnly                       // has no value at run time, so a value of the same name is preferred
	TypeAlias                      // a Class that is another name for its Type
	Typed                          // Type is declared, so assignments do not change it
	Inferred                       // a field known only from assignments; an inherited declaration is preferred
	Callback                       // a method that the language or its libraries call on instances, or a class that they construct
	Overrides                      // a method that says it overrides another
	Setup                          // runs for every test of its container, or on loading it
	Fixture                        // a test's parameter of this name receives its result
	Sealed                         // a container that does not see the names around it
	Inactive                       // a file that the default build leaves out
	SelfNamed                      // a star import that binds the name that its target gives itself
	Receives                       // a function called as a member of its first parameter
	Embeds                         // a class whose supertypes lend it methods that it does not override
	Exports                        // the namespace that importers of its file see
	Registers                      // a function that stores its argument for a later call
	Prototype                      // declares a function whose definition stands elsewhere
	SyntaxErrors                   // a file that was read only in part
	Async                          // calling it gives a future of its Type
	Registered                     // a decorator says by its name that it keeps the function for a later call
	Wrapped                        // a decorator may have changed its signature
	Mixin                          // a class that has no instances, and lends its methods to others
	Wraps                          // a Variable that holds a wrapped function literal, as in `save = retry(() => {})`; users see a function
	Attached                       // a Method that is assigned to a property, as in `schema.methods.check = function () {}`; users see a function
	Inline                         // a Field whose tokens count as those of the code around it, as `self.size = 1` is part of its method
	Reflected                      // a Field that a library may read without naming it, as an encoder reads those of an instance
	Case                           // a member of an enum
	Public                         // declared public
	Protected                      // declared for its subclasses
	Internal                       // declared for its own package, crate or assembly
	Confined                       // declared private
	Abstract                       // a member that subclasses must supply, or a class that leaves some to them
	Final                          // cannot be overridden, derived from or assigned to
	Omittable                      // a member that need not be given: it is optional, or has a default
	Open                           // a class or file that may have members which its source does not spell out
	Record                         // a class whose fields are the arguments that construct it
	ByKeyword                      // a Record that takes its fields by name only, and ignores other names
	Rooted                         // a class whose supertypes are all interfaces, or add nothing to how it is constructed
	Suspends                       // a function that only its like may call, as Kotlin's `suspend fun`
	ByPointer                      // a method that only a pointer to its type has
	Conditional                    // a function under #if, of which the other branches may hold other versions
	Reopens                        // a class that is a library's, opened again to add to it; naming it loads no file
	Converts                       // a method that makes its type wherever one is wanted, as Rust's `from` does for `into()` and `?`
)

// Access are the flags that say who may use a declaration.
const Access = Public | Protected | Internal | Confined

// Names with a meaning to the linker.
const (
	Star            = "*"        // a star import
	CallName        = "()"       // the member that runs when an instance is called
	IndexName       = "[]"       // the member that gives an instance's elements by index
	ConstructorName = "=new"     // the member that stands for all constructors
	LastName        = "=last"    // the keyword of an argument that fills the last parameter
	WholeName       = "module="  // an export that stands for the whole module
	TypeParamName   = "type="    // makes ParamOf mean the bound of a class's type parameter
	IncludeName     = "include=" // an alias of a file whose text is a part of this one
	SelfName        = "self="    // prefix of the alias by which a package states its own name
	TrailingName    = "{}"       // the keyword of a function literal that follows a call with no label
)

// Has reports whether the declaration has any of the flags.
func (d *Decl) Has(f Flags) bool { return d.Flags&f != 0 }

// Visible reports whether users see the declaration as a symbol.
func (d *Decl) Visible() bool { return d.Kind.Listed() && !d.Has(Hidden) }

// Callable reports whether the declaration has a signature.
func (d *Decl) Callable() bool { return d.Kind.Callable() }

// FoundByName reports whether looking up its name gives a declaration. A suite titled "save", for example, is not `save`.
func (d *Decl) FoundByName() bool {
	switch d.Kind {
	case Extension, Suite, Object:
		return false
	case Namespace:
		return d.Name != "" && d.Inner == ""
	case TypeParam, Test:
		return d.Name != "" && !d.Has(Private)
	}
	return d.Name != ""
}

// HoldsMethods reports whether functions declared in it are methods.
func (d *Decl) HoldsMethods() bool { return d.Kind == Class || d.Kind == Extension || d.Kind == Object }

// A Param is a function's parameter. A method's receiver is not one.
type Param struct {
	Name  string
	Type  ExprID // of one argument, for a Variadic too
	Flags ParamFlags
	// Spelled is the type as it is written. See Decl.Spelled.
	Spelled string
}

// ParamFlags say how a parameter takes arguments.
type ParamFlags uint8

// The flags of parameters.
const (
	Optional     ParamFlags = 1 << iota
	Variadic                // takes the remaining positional arguments
	Keywords                // takes the remaining named arguments
	KeywordOnly             //
	PositionOnly            //
)

// A Use is a place where Owner depends on what Expr denotes.
type Use struct {
	Owner DeclID
	Expr  ExprID
	Pos   Pos
	// Closure is the innermost function literal around the use, or 0. A use in one does not run merely because its
	// owner is loaded.
	Closure DeclID
	Kind    UseKind
	Traits  UseTraits
	// Results is how many results the code takes of a call, in a language that checks that. It is 0 for any number.
	Results uint8
}

// UseKind says how something is used.
type UseKind uint8

// The kinds of use.
const (
	UseCall     UseKind = iota // Expr is a Call
	UseValue                   // a name or member passed, stored or returned
	UseReceiver                // a name or member whose own member is taken
	UseType                    // a type that is mentioned but not constructed
	UseImport                  // a module, or a member of one
	UseInherit                 // a supertype
	UseImplicit                // a Call that nobody wrote, such as an operator's method
	UseRuns                    // may run when Owner does, though Owner does not depend on it
	UseDecorate                // a Call of a decorator on Owner
	UseByName                  // a Member whose name is built at run time and starts with the given one
	UseAsText                  // a Member whose name stands in a string that reflection may use
	UseAnnotate                // a Call of an annotation on Owner, which only framework packs read
	UseLiteral                 // a Call of a Record with the fields that a literal gives; it makes no edge
	UseMatch                   // a Tuple of the Cases that a match must cover its enum with; it makes no edge
	UseConvert                 // a Tuple of a value and of the type that it must have; it makes no edge
	UseKey                     // a Member whose name is the literal key that a value is indexed with; it makes no edge
	NoUse                      // records nothing
	useKindCount
)

// Name returns an expression's string operand.
func (f *File) Name(e Expr) string { return f.Names[e.Name] }

// List returns the items of an expression's list operand.
func (f *File) List(e Expr) []ExprID { return f.Lists[e.B+1 : e.B+1+int32(f.Lists[e.B])] }

// Symbol returns the nearest declaration at or around id that users see.
func (f *File) Symbol(id DeclID) DeclID {
	for !f.Decls[id].Visible() {
		id = f.Decls[id].Parent
	}
	return id
}

// Scope returns the names around a declaration, outermost first. Suites count for tests alone.
func (f *File) Scope(id DeclID, namespaces bool) []string {
	var names []string
	for in := f.Decls[id].Parent; in != 0; in = f.Decls[in].Parent {
		switch d := &f.Decls[in]; {
		case d.Name == "":
		case d.Kind == Namespace && !namespaces:
		case d.Kind == Suite && f.Decls[id].Kind != Test:
		case d.Kind == Variable && d.Has(Hidden):
		default:
			names = append(names, d.Name)
		}
	}
	slices.Reverse(names)
	return names
}

// IsComparedApart reports whether the declaration is a hidden prototype with a Header. Its users depend on that, as they do
// on the default in `int pad(int n, int by = 1);`, and not on the rest of the file around it.
func (d *Decl) IsComparedApart() bool { return d.Has(Prototype) && !d.Visible() && d.Header != "" }

// HasTokens reports whether the declaration is a symbol with a Hash of its own.
func (d *Decl) HasTokens() bool { return d.Visible() && !d.Has(Inline) }
