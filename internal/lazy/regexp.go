// Package lazy puts off work that would otherwise be done at every start of the program.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp is regexp.MustCompile for a package's variable, and compiles on first use. A command uses few of knockon's
// hundreds of expressions, and compiling them all takes milliseconds. Tests do compile them all, so that none is invalid.
func Regexp(expression string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}

// UserRegexp is Regexp for an expression from a project's own files. One that Go cannot read matches nothing.
func UserRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		compiled, err := regexp.Compile(expression)
		if err != nil {
			return regexp.MustCompile(`$.^`)
		}
		return compiled
	})
}
