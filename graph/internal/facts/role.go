package facts

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A Role is what a file's name and the project's configuration make of it. Facts follow from the text and the role.
type Role struct {
	Test bool
	// TestNames has globs, between spaces, for what a runner's configuration collects from this file beyond the
	// language's convention. "it_* Describe*/it_*" means such functions, and such methods of such classes.
	TestNames string
	// ReadAs is the name of a file of the same kind, for one whose own name does not tell: "script.py" for a script that
	// starts with `#!/usr/bin/python`, or "tsconfig.json" for any JSON that a tsconfig extends.
	ReadAs string
}

// Extension returns the extension that tells the file's language, in lower case.
func (b *Builder) Extension() string {
	return strings.ToLower(path.Ext(cmp.Or(b.role.ReadAs, b.Path())))
}

// NamesATest reports whether the file's TestNames include a function, or a method that is written "Class/method".
func (b *Builder) NamesATest(name string) bool {
	return slices.ContainsFunc(strings.Fields(b.role.TestNames), func(glob string) bool {
		matches, _ := path.Match(glob, name) // A malformed glob matches nothing.
		return matches
	})
}
