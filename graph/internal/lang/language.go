// Package lang defines what a language gives to the rest of knockon, and holds what extractors share.
//
// Each language is a package below this one. It turns one file into facts, says which file an import means, and
// states its [Rules]. It never sees another file's facts.
package lang

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

// A Language is one kind of source file.
type Language struct {
	Name string
	// Family is shared by languages that can call one another. Names never cross families.
	Family     string
	Extensions []string
	// Reads, if set, claims files by more than their extension: a.blade.php is no plain PHP.
	Reads func(path string) bool
	// Template says that its files are rendered by name, rather than imported and called.
	Template bool
	// Data says that its files hold no code. They only declare names, which packs join with the code that uses them.
	Data bool
	// LookedUp says that code which loads such a file depends only on the names that it then asks for, as with translations.
	LookedUp bool
	// RunsFromTop says that loading a file runs its statements in order, declarations included, so that their order matters.
	RunsFromTop bool
	// MainGuard says that a program starts at a declaration without a name, which stands for a block such as
	// `if __name__ == "__main__"`. Otherwise it starts at a function called main.
	MainGuard bool
	// Native says that its code is linked into programs of other languages, whose calls of it the graph does not have.
	Native bool
	// IsTest applies the ecosystem's naming rules for test code.
	IsTest func(path string) bool
	// Extract walks text into b and finishes it. It fails only for a file beyond a limit.
	Extract func(b *facts.Builder, text string) (*facts.File, error)
	// Grammars are those that its package parses with. A test checks that they have the nodes which the package names.
	Grammars []*syntax.Grammar
	// Prelude is source that declares the parts of the standard library through which the project's own types flow.
	Prelude string
	// Mutation is nil for a language whose code cannot be mutated.
	Mutation *Mutation

	// IsManifest and ReadManifest are optional. An error names the line.
	IsManifest   func(path string) bool
	ReadManifest func(path, text string) ([]facts.Setting, error)

	// Resolve says what an import specifier means in the file from. The zero Module is code outside the repository.
	Resolve func(p Project, from, spec string) Module
	// ResolveLoaded, if set, takes the place of Resolve for a module that a call loads, as require does.
	ResolveLoaded func(p Project, from, spec string) Module
	// Preferred, if set, tells namesakes in several files apart: those pass that the build of the file from has.
	Preferred func(p Project, from, to string) bool
	// ImplicitImports, if set, returns the dotted names of the packages that a project imports into each of its files.
	ImplicitImports func(p Project, from string) []string
	// Submodule, if set, is asked for a member that a module does not declare.
	Submodule func(p Project, parent Module, name string) Module
	// IsPackage, if set, reports whether a file stands for a folder of submodules, as __init__.py does.
	IsPackage func(path string) bool
	// Global, if set, is asked for a name that no scope has.
	Global func(p Project, from, name string) Module
	// Visible, if set, says whether a bare name in the file from can mean what the file to publishes in their shared space.
	Visible func(p Project, from, to string) bool
	// FixtureFiles, if set, lists the files whose fixtures and setup apply to a test file, nearest first, such as conftest.py.
	FixtureFiles func(p Project, from string) []string
	// Published, if set, returns the files through which users of a published package get at the names of one of its files.
	// For an application, or a file that no user can get at, it returns none.
	Published func(p Project, file string) []Entry

	Rules
}

// HasSubmodules reports whether a module can be imported by its path, whether or not its parent names it.
func (l *Language) HasSubmodules() bool { return l.Submodule != nil }

// IsMain reports whether a program starts at a declaration.
func (l *Language) IsMain(d *facts.Decl) bool {
	if l.MainGuard {
		return d.Kind == facts.Variable && d.Name == ""
	}
	return (d.Kind == facts.Function || d.Kind == facts.Method) && (d.Name == "main" || d.Name == "Main")
}

// An Entry is a file that users of a published package import, under the Name that they write.
type Entry struct{ File, Name string }

// A Module is the target of an import: a file, a shared space, or a folder that has only submodules.
type Module struct {
	File, Space, Dir string
	// Missing marks a specifier that can only mean something in the repository, where nothing matches.
	Missing bool
	// Unresolved marks one that merely looks like the project's own, such as an alias whose target is not there.
	Unresolved bool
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
	// Named returns, sorted, the family's source files whose paths end in some whole names, such as config.h or net/config.h.
	Named(tail string) []string
	// ClosestNamed returns the Closest to a file of the Named ones that pass, or "".
	ClosestNamed(from, tail string, pass func(file string) bool) string
	// Remembered is the untyped form of the function Remember.
	Remembered(key string, find func(Project) any) any
}

// Remember returns what find does, and may keep that under the key for all files. So the key must hold all that the answer
// depends on, beside what find asks of the Project that it is given. The answer must not be modified.
func Remember[T any](p Project, key string, find func(Project) T) T {
	return p.Remembered(key, func(p Project) any { return find(p) }).(T)
}
