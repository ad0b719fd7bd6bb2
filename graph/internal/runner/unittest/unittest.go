// Package unittest runs tests with Python's own runner, in a project that shows no sign of pytest.
package unittest

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/graph/internal/runner/python"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// Runner is python -m unittest.
var Runner = &runner.Runner{Extensions: python.Extensions, RunsFiles: true, Fallback: suiteFor}

var (
	pytestName  = lazy.Regexp(`\bpytest\b`)
	needsPytest = lazy.Regexp(`^((import|from) pytest\b|(async )?def test)`)
)

func suiteFor(p *runner.Project, file string) *runner.Suite {
	dir := python.ProjectDir(p, file)
	if python.Requires(p, dir, pytestName) {
		return nil
	}
	return runner.Once(p, "unittest "+dir, func() *runner.Suite {
		return &runner.Suite{
			Collects: func(t runner.Test) runner.Verdict {
				// The verdict comes first, since it often needs no more than the file's name.
				if said := verdict(p, t); said != runner.Unknown && !isForPytest(p, t.File) {
					return said
				}
				return runner.Unknown
			},
			Commands: func(tests []runner.Test) []runner.Command { return commands(p, dir, tests) },
			Wider:    []func([]runner.Test) []runner.Command{func(tests []runner.Test) []runner.Command { return discovery(p, dir, tests) }},
		}
	})
}

func verdict(p *runner.Project, t runner.Test) runner.Verdict {
	if t.Shared && python.IsPlainClass(p, t) && !strings.HasPrefix(t.Scope[0], "Test") {
		return runner.Excluded // A mixin.
	}
	isNamedSo := runner.NameMatches(t.File, "test*.py", "*_test.py") || !t.Shared && runner.NameMatches(t.File, "*test*.py")
	return runner.CollectedIf(isNamedSo && (t.Name == "" && p.HasLine(t.File, importsUnittest) || python.IsTestCase(p, t)))
}

// isForPytest reports whether a file or its folder shows a sign of pytest.
func isForPytest(p *runner.Project, file string) bool {
	return runner.Once(p, "for pytest "+file, func() bool {
		return p.Nearest(path.Dir(file), "conftest.py") != "" || p.HasLine(file, needsPytest)
	})
}

func command(p *runner.Project, dir string, args ...string) runner.Command {
	interpreter := python.Interpreter(p, dir, "python3")
	if interpreter == nil {
		interpreter = python.Default()
	}
	argv := slices.Concat(interpreter, []string{"-m", "unittest"}, args)
	return runner.Command{Dir: dir, Argv: argv, Reporter: python.UnittestReporter(p, len(interpreter)), Recorder: python.UnittestRecorder}
}

// discovery returns the commands that find all the tests in the folders from which some are imported.
func discovery(p *runner.Project, dir string, tests []runner.Test) []runner.Command {
	var all []runner.Command
	for top := range runner.Group(tests, func(t runner.Test) string { return importRoot(p, dir, t.File) }) {
		all = append(all, command(p, dir, "discover", "-s", runner.Relative(dir, top)))
	}
	return all
}

func commands(p *runner.Project, dir string, tests []runner.Test) []runner.Command {
	var all []runner.Command
	run := func(args ...string) { all = append(all, command(p, dir, args...)) }
	for top, tests := range runner.Group(tests, func(t runner.Test) string { return importRoot(p, dir, t.File) }) {
		if top == dir {
			run(python.Labels(p, dir, tests)...)
			continue
		}
		// Only discovery puts another folder on the path. It takes patterns in place of labels, and 3.7 brought -k.
		args := []string{"discover", "-s", runner.Relative(dir, top), "-p", "*test*.py"}
		if files := runner.Selection(tests, func(t runner.Test) string { return path.Base(t.File) }); len(files) == 1 {
			args[len(args)-1] = files[0]
		}
		for _, label := range python.Labels(p, top, tests) {
			args = append(args, "-k", label)
		}
		run(args...)
	}
	return all
}

// importRoot returns the nearest folder around a file that is no package: "tests" for tests/test_a.py, unless there is
// a tests/__init__.py.
func importRoot(p *runner.Project, project, file string) string {
	dir := path.Dir(file)
	for dir != project && p.Exists(path.Join(dir, "__init__.py")) {
		dir = path.Dir(dir)
	}
	return dir
}

var importsUnittest = lazy.Regexp(`^((import|from) unittest(\s|$)|def load_tests\()`)
