package framework

import "github.com/knockon-lsp/knockon/graph/internal/wiring"

// A StartUp is the code that a framework loads before any test, named for the framework. Tests get to it through a
// root file, such as Django's settings, so that 1,000 test files and 500 migrations make 1,500 edges and not 500,000.
type StartUp string

func (s StartUp) parts() wiring.Key { return Key(string(s)+" start-up", "") }

func (s StartUp) roots() wiring.Key { return Key(string(s)+" start-up", "root") }

// Loads says that declarations are part of the start-up.
func (s StartUp) Loads(f *File, parts ...Decl) { f.Offer(s.parts(), Loads, parts...) }

// RootedIn says that a file stands for the whole start-up.
func (s StartUp) RootedIn(f *File) {
	f.Offer(s.roots(), Loads, f.Top())
	f.Need(f.Top().Site(), ByInjection, s.parts())
}

// Precedes says that the start-up runs before the tests of a file. A project with no root gets an edge to each part.
func (s StartUp) Precedes(f *File) {
	need := wiring.Need{Key: s.roots(), Otherwise: s.parts(), Origin: ByInjection}
	f.needs.Keys = append(f.needs.Keys, need)
}
