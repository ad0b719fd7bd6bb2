package typescript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// runners are the test runners that a package may depend on, in order of preference.
var runners = []string{"vitest", "jest", "mocha"}

// runnerFor returns the nearest folder whose package depends on a runner, and the runner; else Node's own.
func runnerFor(p lang.Project, file string) (dir, runner string) {
	for dir := range lang.Dirs(file) {
		if found := p.Setting(path.Join(dir, "package.json"), "runner"); found != nil {
			return dir, found[0]
		}
	}
	return path.Dir(lang.Nearest(p, file, "package.json")), "node"
}

func commands(p lang.Project, tests []lang.TestCase) []lang.Command {
	var all []lang.Command
	for _, tests := range lang.Group(tests, func(t lang.TestCase) string { dir, _ := runnerFor(p, t.File); return dir }) {
		dir, runner := runnerFor(p, tests[0].File)
		argv, filter := []string{"npx", "--no", "--", runner}, "-t"
		switch runner {
		case "vitest":
			argv = append(argv, "run")
		case "jest":
			argv = append(argv, "--runTestsByPath")
		case "mocha":
			filter = "-g"
		default:
			argv, filter = []string{"node", "--test"}, "--test-name-pattern"
		}
		files := lang.Selection(tests, func(t lang.TestCase) string { return lang.Within(dir, t.File) })
		titles := lang.Selection(tests, titlePattern)
		if pattern := strings.Join(titles, "|"); titles != nil && !slices.Contains(titles, ".*") && len(pattern) < 6000 && runner != "node" {
			files = append(files, filter, pattern)
		}
		all = append(all, lang.Command{Dir: dir, Argv: append(argv, files...)})
	}
	return all
}

// titlePattern matches the title that a runner will show, or anything if that is worked out at run time.
func titlePattern(t lang.TestCase) string {
	if t.Name == untitled || strings.ContainsAny(t.Name, "%$\\\n") {
		return ".*"
	}
	return regexp.QuoteMeta(t.Name)
}
