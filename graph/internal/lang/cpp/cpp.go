// Package cpp reads C and C++, with the conventions of GoogleTest, Catch2, doctest and Unity.
//
// Every file publishes in the global space, as object files do for a linker, and the files that it includes decide
// between namesakes. No preprocessor runs: macros are declarations, and all branches of a conditional are read.
// A pointer, a reference or an array is taken for what it leads to.
package cpp

import (
	_ "embed" // the prelude
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

//go:embed prelude.txt
var prelude string

// C is the language of .c files.
var C = &lang.Language{
	Name:       "c",
	Family:     "c",
	Extensions: []string{".c"},
	IsTest:     isTest,
	Extract:    extract,
	Resolve:    resolve,
	Commands:   commands,
	Rules:      lang.Rules{Includes: true, LazyStatics: true},
}

// Language is C++. Its rules also link a .h file that is written in C.
var Language = &lang.Language{
	Name:         "cpp",
	Family:       "c",
	Extensions:   strings.Fields(".cpp .cc .cxx .c++ .h .hpp .hh .hxx .h++ .ipp .tpp .inl"),
	IsTest:       isTest,
	Extract:      extract,
	Prelude:      prelude,
	IsManifest:   func(file string) bool { return path.Base(file) == cmake || path.Base(file) == ceedling },
	ReadManifest: readManifest,
	Resolve:      resolve,
	Commands:     commands,
	Rules: lang.Overloaded(lang.Rules{
		Includes: true, SeparateSupertypes: true, Extensions: true, CapitalisedFunctions: true,
		Call: "operator()", Index: "operator[]", Deref: "operator->",
		Pointers: strings.Fields("unique_ptr shared_ptr optional"),
		Converts: map[string][]string{
			"int": {"long", "double", "char", "bool"}, "long": {"int", "double", "char", "bool"}, "double": {"int", "long"},
			"char": {"int", "long"}, "bool": {"int", "long"}, "pointer": {"string", "string_view", "bool"}, "string": {"string_view"},
		},
	}),
}

func isTest(file string) bool {
	stem := lang.Stem(file)
	return lang.InFolder(file, "test", "tests", "unittest", "unittests") || strings.HasPrefix(stem, "test_") ||
		slices.ContainsFunc([]string{"_test", "_tests", "-test", ".test", "_unittest", "Test", "Tests"}, func(end string) bool {
			return strings.HasSuffix(stem, end)
		})
}

var systemHeaders = lang.Words(`assert.h ctype.h errno.h fcntl.h float.h inttypes.h limits.h locale.h math.h memory.h poll.h
	pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h time.h unistd.h wchar.h windows.h`)

// resolve finds an include, written with its opening quote or bracket. The compiler's search path is not known,
// so any folder may be on it, and the nearest match wins.
func resolve(p lang.Project, from, spec string) lang.Module {
	name := path.Clean(strings.ReplaceAll(spec[1:], `\`, "/"))
	if beside := path.Join(path.Dir(from), name); spec[0] == '"' && p.Exists(beside) {
		return lang.Module{File: beside}
	}
	if systemHeaders[name] && spec[0] == '<' {
		return lang.Module{}
	}
	for strings.HasPrefix(name, "../") {
		name = name[3:]
	}
	var matches []string
	for _, file := range p.Named(path.Base(name)) {
		if file != from && strings.HasSuffix("/"+file, "/"+name) {
			matches = append(matches, file)
		}
	}
	return lang.Module{File: lang.Closest(from, matches)}
}

const (
	cmake    = "CMakeLists.txt"
	ceedling = "project.yml"
	// byName is set in a manifest whose tool can pick tests by their names.
	byName = "by name"
)

func readManifest(_, text string) ([]facts.Setting, error) {
	if strings.Contains(text, "_discover_tests") || strings.Contains(text, "gtest_add_tests") || strings.Contains(text, ":project:") {
		return []facts.Setting{{Key: byName, Values: []string{"yes"}}}, nil
	}
	return nil, nil
}

// commands runs tests with Ceedling, or with CTest in the folder "build" of the outermost CMake project.
func commands(p lang.Project, tests []lang.TestCase) []lang.Command {
	var all []lang.Command
	for manifest, tests := range lang.Group(tests, func(t lang.TestCase) string { return project(p, t.File) }) {
		var argv []string
		switch path.Base(manifest) {
		case ceedling:
			argv = append([]string{"ceedling"}, lang.Selection(tests,
				func(t lang.TestCase) string { return "test:" + lang.Stem(t.File) }, func(lang.TestCase) string { return "test:all" })...)
		case cmake:
			argv = []string{"ctest", "--test-dir", "build", "--no-tests=error"}
			names := lang.Selection(tests, ctestName)
			if names != nil && !slices.ContainsFunc(tests, func(t lang.TestCase) bool { return !discovered(p, t.File) }) {
				argv = append(argv, "-R", strings.Join(names, "|"))
			}
		default:
			continue
		}
		all = append(all, lang.Command{Dir: path.Dir(manifest), Argv: argv})
	}
	return all
}

// ctestName is a pattern that leaves room for what a parameterised test has around its name.
func ctestName(t lang.TestCase) string {
	if len(t.Scope) == 0 {
		return regexp.QuoteMeta(t.Name)
	}
	return regexp.QuoteMeta(t.Scope[len(t.Scope)-1]) + ".*" + regexp.QuoteMeta(t.Name)
}

func project(p lang.Project, file string) (manifest string) {
	for dir := range lang.Dirs(file) {
		if p.Setting(path.Join(dir, ceedling), byName) != nil {
			return path.Join(dir, ceedling)
		}
		if p.Exists(path.Join(dir, cmake)) {
			manifest = path.Join(dir, cmake)
		}
	}
	return manifest
}

// discovered reports whether CTest knows the file's tests one by one, rather than only their program.
func discovered(p lang.Project, file string) bool {
	return p.Setting(lang.Nearest(p, file, cmake), byName) != nil
}
