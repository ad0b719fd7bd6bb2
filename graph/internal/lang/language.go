// Package lang defines what a language gives to the rest of knockon, and holds what extractors share.
//
// Each language is a package below this one. It turns one file into facts, says which file an import means, and
// describes its rules to the linker as plain data. It never sees another file's facts.
package lang

import "github.com/knockon-lsp/knockon/graph/internal/facts"

// A Language is one kind of source file.
type Language struct {
	Name string
	// Family is shared by languages that can call one another. Names never cross families.
	Family     string
	Extensions []string
	// IsTest applies the ecosystem's naming rules for test code.
	IsTest func(path string) bool
	// Extract walks text into b and finishes it. It fails only for a file beyond a limit.
	Extract func(b *facts.Builder, text string) (*facts.File, error)
	// Prelude is source that declares the parts of the standard library through which the project's own types flow.
	Prelude string

	// IsManifest and ReadManifest are optional. An error names the line.
	IsManifest   func(path string) bool
	ReadManifest func(path, text string) ([]facts.Setting, error)

	// Resolve says what an import specifier means in the file from. The zero Module is code outside the repository.
	Resolve func(p Project, from, spec string) Module
	// Submodule, if set, is asked for a member that a module does not declare.
	Submodule func(p Project, parent Module, name string) Module
	// Global, if set, is asked for a name that no scope has.
	Global func(p Project, from, name string) Module
	// Sees, if set, says whether a bare name in the file from can mean what the file to publishes in their shared space.
	Sees func(p Project, from, to string) bool
	// Ambient, if set, lists the files whose fixtures and setup apply to a test file, nearest first.
	Ambient func(p Project, from string) []string

	// Commands returns what runs just these tests.
	Commands func(p Project, tests []TestCase) []Command

	Rules
}

// Rules are the ways in which languages differ for the linker.
type Rules struct {
	// Dynamic: an instance may be of a subclass that has more members, and a library call may return anything.
	Dynamic bool
	// ImplicitSelf: a bare name in a class may be a member, inherited ones too.
	ImplicitSelf bool
	// Overloads: functions of one name are distinct, and are told apart by their arguments.
	Overloads bool
	// Labels: a parameter's Name is the label that its argument must have. Arguments come in the parameters' order.
	Labels bool
	// SeparateStatics: an instance does not have its class's Static methods, nor a class its instances' methods.
	// Those of a Mixin may be either's.
	SeparateStatics bool
	// CapitalisedFunctions: a library name with a capital that is called need not be a class.
	CapitalisedFunctions bool
	// LooseArity: a call with too few or too many arguments is no error.
	LooseArity bool
	// TupleArguments: a lone argument that is a call with several results fills several parameters.
	TupleArguments bool
	// Extensions: types get members from Extension declarations published in facts.ExtensionSpace.
	Extensions bool
	// ImplicitReceivers: a class may hold star imports, and a function that Receives, called by its bare name,
	// takes as receiver a class around the call or the target of a function's star.
	ImplicitReceivers bool
	// Shallowest: of inherited members, the one fewest steps away wins. Otherwise supertypes are searched in order.
	Shallowest bool
	// SingleMethodTypes: a function literal can stand for an interface with one abstract method.
	SingleMethodTypes bool
	// ExplicitReceiver: a method taken from its class wants the receiver as its first argument.
	ExplicitReceiver bool
	// MarksOverrides: a method that overrides another says so, so no other is called by an unknown base class.
	MarksOverrides bool
	// ImportsByUse: a file imports those that declare the names it uses, since its import lines name only namespaces.
	ImportsByUse bool
	// PackageImports: importing a space imports each of its files that is not a test, and a test loads its own.
	PackageImports bool
	// LazyStatics: a variable's initial value is computed on first use, not on loading its file.
	LazyStatics bool
	// Includes: of what a space holds, a file prefers the declarations in the files that it includes, through aliases
	// named facts.IncludeName. It sees no other Static ones.
	Includes bool
	// Iterate are the methods that give a loop its iterator, and Next the method that gives the iterator's elements.
	Iterate []string
	Next    string
	// Call, Index and Deref name the methods behind calling an instance, indexing it, and reaching through a wrapper.
	Call, Index, Deref string
	// Futures are the library types that awaiting unwraps; the first is what an Async function returns.
	Futures []string
	// Pointers are library types that have the members of their first type argument.
	Pointers []string
	// Converts lists, for a built-in type, the types that accept it, best first.
	Converts map[string][]string
	// Builtins are names that exist without a declaration or import, beside the Prelude's.
	Builtins map[string]bool
	// Top is the type that accepts everything.
	Top string
}

// A Module is the target of an import: a file, a shared space, or a folder that has only submodules.
type Module struct {
	File, Space, Dir string
	// Missing marks a specifier that can only mean something in the repository, where nothing matches.
	Missing bool
}

// A Project answers questions about the other files. It records them, so that an answer that changes is noticed.
type Project interface {
	// Exists reports whether a source file or manifest is indexed.
	Exists(path string) bool
	// Marked reports whether any file of the family has the mark.
	Marked(mark string) bool
	// Setting returns a manifest's values for a key, or nil.
	Setting(manifest, key string) []string
	// Sharing returns, sorted, the manifests that have a Shared setting with the key.
	Sharing(key string) []string
	// Named returns, sorted, the family's source files with the base name.
	Named(base string) []string
}

// A TestCase is a test to run.
type TestCase struct {
	File string
	// Scope holds the names around the test, outermost first: namespaces, classes and suites.
	Scope []string
	Name  string
	// Space is the package or namespace that it is published in, dotted.
	Space string
	// Shared says that its class has subclasses, which run it too.
	Shared bool
}

// A Command is a program to run in a folder that is relative to the root.
type Command struct {
	Dir  string
	Argv []string
}
