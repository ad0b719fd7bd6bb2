package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// Resolve returns the files that module names such as "./setup" may mean, from dir.
func Resolve(dir string, modules ...string) []string {
	var files []string
	for _, module := range modules {
		base := path.Join(dir, module)
		files = append(files, base)
		if !slices.Contains(Extensions, path.Ext(base)) {
			for _, extension := range Extensions {
				files = append(files, base+extension, base+"/index"+extension)
			}
		}
	}
	return files
}

// Patterns says which files a configuration collects.
type Patterns struct {
	Include, Exclude func(file string) bool
	// Own says that Include is the configuration's and not the runner's default.
	Own bool
}

var conventionalName = lazy.Regexp(`[._-](test|spec)\.\w+$|/__tests__/`)

// matcher returns a test for the files that some values of a configuration name: globs relative to dir, and regular
// expressions for a whole path. A value that is not known is taken to name the files with a conventional test name, if
// guess is set. known says whether all are known.
func matcher(dir string, values []any, guess bool) (matches func(file string) bool, known bool) {
	var globs []string
	var expressions []*regexp.Regexp
	known = true
	for _, value := range values {
		switch value := value.(type) {
		case string:
			globs = append(globs, value)
		case Regexp:
			expression, err := regexp.Compile(string(value))
			if err == nil {
				expressions = append(expressions, expression)
			}
			known = known && err == nil
		default:
			known = false
		}
	}
	if !known && guess {
		expressions = append(expressions, conventionalName())
	}
	compiled := runner.NewGlobs(dir, globs...)
	return func(file string) bool {
		return runner.IsBelow(dir, file) &&
			(compiled.Match(file) || slices.ContainsFunc(expressions, func(e *regexp.Regexp) bool { return e.MatchString("/" + file) }))
	}, known
}

// NewPatterns reads the values that include and exclude files. defaults are used if there are none that include.
func NewPatterns(dir string, include, exclude []any, defaults ...string) Patterns {
	own := include != nil
	if !own {
		include = Values(defaults)
	}
	includes, known := matcher(dir, include, true)
	excludes, _ := matcher(dir, exclude, false)
	return Patterns{Include: includes, Exclude: excludes, Own: own && known}
}

// ProjectPatterns stands for an entry of "projects" that is a path or a glob, such as "packages/*" or "e2e/vitest.config.ts":
// the usual files in those folders. A configuration in one of them is nearer to its tests, and is asked first.
func ProjectPatterns(root, entry string, usual ...string) Patterns {
	if strings.Contains(path.Base(entry), ".config.") {
		entry = path.Dir(entry)
	}
	var globs []string
	for _, glob := range usual {
		globs = append(globs, path.Join(entry, glob))
	}
	return NewPatterns(root, nil, nil, globs...)
}

// Values returns strings as the values of a configuration.
func Values(texts []string) []any {
	var values []any
	for _, text := range texts {
		values = append(values, text)
	}
	return values
}

// Suite returns the suite of an invocation that collects what any of the patterns do, as its projects may have several.
// narrow, if set, applies the invocation's Paths.
func (in Invocation) Suite(patterns []Patterns, narrow func(file string) bool) *runner.Suite {
	suite := &runner.Suite{Rank: in.Rank, Owns: func(file string) bool { return !in.IsForeign(file) }}
	suite.Collects = func(t runner.Test) runner.Verdict {
		verdict := runner.Unknown
		if in.IsForeign(t.File) || narrow != nil && in.Paths != nil && !narrow(t.File) {
			return verdict
		}
		for _, p := range patterns {
			if p.Include(t.File) && !p.Exclude(t.File) {
				return runner.Collected
			} else if p.Include(t.File) {
				verdict = runner.Excluded
			}
		}
		return verdict
	}
	if slices.ContainsFunc(patterns, func(p Patterns) bool { return p.Own }) {
		suite.Declares = func(file string) bool {
			declares := func(p Patterns) bool { return p.Own && p.Include(file) && !p.Exclude(file) }
			return slices.ContainsFunc(patterns, declares) && definesTest().MatchString(in.Read(file))
		}
	}
	return suite
}

// definesTest keeps a wide pattern, such as "src/**/*.js", from making test code of everything.
var definesTest = lazy.Regexp(`(?m)^\s*(await )?(describe|suite|context|it|test|specify)(\.\w+)*\s*[(\x60]`)

// NamedIn reports whether a file's path holds one of the invocation's Paths, which is how jest and vitest read them.
func (in Invocation) NamedIn(file string) bool {
	return slices.ContainsFunc(in.Paths, func(part string) bool {
		part = strings.TrimPrefix(part, "./")
		return strings.Contains(file, part) || runner.NewGlobs(in.Dir, part).Match(file) || lazy.UserRegexp(part)().MatchString(file)
	})
}
