// Package python holds what pytest, unittest and Django share: the interpreter, and the names of tests.
package python

import (
	"cmp"
	"iter"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// Extensions are those of Python's tests.
var Extensions = []string{".py"}

// ProjectDir returns the folder of the project that holds a file, or else the root.
func ProjectDir(p *runner.Project, file string) string {
	dir := path.Dir(file)
	return runner.Once(p, "python project "+dir, func() string { return path.Dir(p.Nearest(dir, "pyproject.toml", "setup.py", "setup.cfg")) })
}

var managers = map[string]string{"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}

// Interpreter returns the words that start the project's Python from dir: its virtual environment's, else its package
// manager's, else the one that a program such as "pytest" on PATH belongs to. It returns nil if that program is
// there and does not show which that is.
func Interpreter(p *runner.Project, dir, program string) []string {
	if venv := p.Nearest(dir, ".venv/bin/python", ".venv/Scripts/python.exe", "venv/bin/python", "venv/Scripts/python.exe"); venv != "" {
		return []string{runner.Relative(dir, venv)}
	}
	manager := managers[path.Base(p.Nearest(dir, "uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"))]
	installed, missing := exec.LookPath(program)
	switch {
	case manager != "" && (missing != nil || runner.Installed(manager)):
		return []string{manager, "run", "python"}
	case missing != nil:
		return Default()
	}
	for _, name := range []string{"python", "python3"} {
		if first, err := exec.LookPath(name); err == nil && filepath.Dir(first) == filepath.Dir(installed) {
			return []string{name}
		}
	}
	return shebang(installed)
}

// Default is the Python on PATH.
func Default() []string {
	if runner.Installed("python") && !runner.Installed("python3") {
		return []string{"python"}
	}
	return []string{"python3"}
}

var pythonShebang = lazy.Regexp(`^#!\s*(?:/usr/bin/env )?(\S*python[\d.]*)\s`)

func shebang(script string) []string {
	file, err := os.Open(script)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	return runner.Captures(pythonShebang(), string(head[:n]))
}

// Requires reports whether a list of dependencies in dir or above it matches an expression.
func Requires(p *runner.Project, dir string, name func() *regexp.Regexp) bool {
	return runner.Once(p, "python requires "+dir+"\x00"+name().String(), func() bool {
		for above := range runner.Upwards(dir) {
			lists := p.Find(above, "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "noxfile.py", "Pipfile", "*requirements*.txt")
			lists = append(lists, p.Find(path.Join(above, "requirements"), "*.txt", "*.in")...)
			if slices.ContainsFunc(lists, func(file string) bool { return p.Mentions(file, name) }) {
				return true
			}
		}
		return false
	})
}

var (
	classHeader = lazy.Regexp(`^[ \t]*class\s+([\pL\pN_]+)(?:\[[^\]]*\])?\s*(?:\(([^:]*)\))?\s*:`)
	// Generates matches the libraries and hooks that run a test under another name than it was written with.
	Generates = lazy.Regexp(`\b(parameterized\w*|ddt|testscenarios|load_tests|setattr\(\s*(cls|[A-Z]\w*)|metaclass)\b`)
)

// basesOf returns the bases of a class as they are written, and whether the class was found.
func basesOf(p *runner.Project, class runner.Class) (bases []string, found bool) {
	classes := runner.Once(p, "python classes "+class.File, func() map[string][]string {
		classes := map[string][]string{}
		for header := range classHeaders(p.Text(class.File)) {
			if match := classHeader().FindStringSubmatch(header); match != nil {
				classes[match[1]] = append(classes[match[1]], strings.Fields(strings.ReplaceAll(match[2], ",", " "))...)
			}
		}
		return classes
	})
	bases, found = classes[class.Name]
	return bases, found
}

// classHeaders yields the pieces of a text that may start with a classHeader. A search of the whole text is far slower.
func classHeaders(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; ; at += len("class") {
			next := strings.Index(text[at:], "class")
			if next < 0 {
				return
			}
			at += next
			if before := strings.TrimRight(text[:at], " \t"); before != "" && !strings.HasSuffix(before, "\n") {
				continue
			}
			header := text[at:]
			// Only type parameters can hold a colon, as those of `class Box[T: Item]:` do.
			if end := strings.IndexAny(header, ":["); end >= 0 && header[end] == ':' {
				header = header[:end+1]
			}
			if !yield(header) {
				return
			}
		}
	}
}

// libraryBases returns the names of the classes outside the repository that a test's class inherits from, and whether
// they are all known. For "class A(Mixin, unittest.TestCase)", with the repository's own Mixin, that is TestCase.
func libraryBases(p *runner.Project, t runner.Test) (names []string, complete bool) {
	if len(t.Scope) == 0 {
		return nil, false
	}
	complete = true
	for _, class := range append([]runner.Class{{File: t.File, Name: t.Scope[len(t.Scope)-1]}}, t.Ancestors...) {
		bases, found := basesOf(p, class)
		complete = complete && found
		for _, base := range bases {
			name := base[strings.LastIndexByte(base, '.')+1:]
			isOwn := slices.ContainsFunc(t.Ancestors, func(c runner.Class) bool { return c.Name == name })
			if name == "TestCase" || name != "object" && !isOwn {
				names = append(names, name)
			}
		}
	}
	return names, complete
}

// IsPlainClass reports whether the test's class is surely no unittest.TestCase.
func IsPlainClass(p *runner.Project, t runner.Test) bool {
	names, complete := libraryBases(p, t)
	return complete && names == nil
}

// IsTestCase reports whether the test's class is surely a unittest.TestCase, as Django's and other libraries' are.
func IsTestCase(p *runner.Project, t runner.Test) bool {
	names, _ := libraryBases(p, t)
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "TestCase") })
}

// Labels returns the dotted names by which unittest's loader finds tests from dir, as in "shop.tests.CartTests.test_add".
// It returns nil if they are too many.
func Labels(p *runner.Project, dir string, tests []runner.Test) []string {
	_, whole := runner.ByName(tests, func(t runner.Test) bool {
		return len(t.Scope) == 1 && IsTestCase(p, t) && !p.Mentions(t.File, Generates)
	})
	isWhole := map[string]bool{}
	for _, t := range whole {
		isWhole[t.File] = true
	}
	module := func(t runner.Test) string {
		file, _ := runner.Below(dir, t.File)
		return cmp.Or(strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), "/", "."), ".")
	}
	return runner.Selection(tests, func(t runner.Test) string {
		if isWhole[t.File] {
			return module(t)
		}
		return module(t) + "." + t.Scope[0] + "." + t.Name
	}, module)
}
