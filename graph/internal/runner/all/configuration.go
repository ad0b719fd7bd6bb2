package all

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/internal/lazy"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A Configuration is what the runners' configuration files say about the other files of a working tree.
// It is safe for concurrent use.
type Configuration struct {
	project   *runner.Project
	suites    []configured
	setup     map[string]bool         // The Setup of all suites.
	preparing []configured            // The suites that have Prepares.
	declaring map[string][]configured // By folder: the suites that have patterns of their own.
}

type configured struct {
	*runner.Suite
	runner *runner.Runner
	dir    string
}

// Configure reads the configuration files among the listed ones.
func Configure(ctx context.Context, p *runner.Project, listings ...[]string) (*Configuration, error) {
	var dirs []string
	runnersIn := map[string][]*runner.Runner{}
	for _, files := range listings {
		for _, file := range files {
			for _, r := range configuredBy(file) {
				dir := path.Dir(file)
				if slices.Contains(runnersIn[dir], r) || strings.Contains(file, "node_modules/") {
					continue
				}
				if runnersIn[dir] == nil {
					dirs = append(dirs, dir)
				}
				runnersIn[dir] = append(runnersIn[dir], r)
			}
		}
	}
	found, err := parallel.Map(ctx, len(dirs), func(i int) (suites []configured) {
		for _, r := range runnersIn[dirs[i]] {
			for _, suite := range r.Suites(p, dirs[i]) {
				suites = append(suites, configured{suite, r, dirs[i]})
			}
		}
		return suites
	})
	c := &Configuration{project: p, suites: slices.Concat(found...), setup: map[string]bool{}, declaring: map[string][]configured{}}
	for _, suite := range c.suites {
		for _, file := range suite.Setup {
			c.setup[file] = true
		}
		if suite.Prepares != nil {
			c.preparing = append(c.preparing, suite)
		}
		if suite.Declares != nil {
			c.declaring[suite.dir] = append(c.declaring[suite.dir], suite)
		}
	}
	return c, err
}

// A marker is a glob for the name of a file that configures a runner.
type marker struct {
	glob   string
	ending string // What follows its last wildcard.
	runner *runner.Runner
}

// markers files the globs by their first byte, since every path of a scan is held against them.
var markers = sync.OnceValue(func() *[256][]marker {
	var byFirst [256][]marker
	for _, r := range runners {
		for _, glob := range slices.Concat(r.Configs, r.Manifests) {
			byFirst[glob[0]] = append(byFirst[glob[0]], marker{glob, glob[strings.LastIndexAny(glob, `*?]\`)+1:], r})
		}
	}
	return &byFirst
})

func configuredBy(file string) []*runner.Runner {
	name := path.Base(file)
	var found []*runner.Runner
	for _, first := range []byte{name[0], '*'} {
		for _, m := range markers()[first] {
			if m.runner.Suites != nil && strings.HasSuffix(name, m.ending) && runner.NameMatches(name, m.glob) {
				found = append(found, m.runner)
			}
		}
	}
	return found
}

// Role adds what the runners' configuration says of a file to what is known already. For example,
// python_files = check_*.py makes check_cart.py test code, and python_functions = it_* names its tests.
func (c *Configuration) Role(file string, isTest bool) facts.Role {
	role := facts.Role{Test: isTest}
	if len(c.declaring) == 0 {
		return role
	}
	for dir := range runner.Upwards(runner.Parent(file)) {
		for _, suite := range c.declaring[dir] {
			if role.Test && suite.TestNames == nil || !reads(suite.runner, file) || !suite.Declares(file) {
				continue
			}
			return facts.Role{Test: true, TestNames: strings.Join(suite.TestNames, " ")}
		}
	}
	return role
}

// DependsOn reports whether a change to the file can change the configuration.
func (c *Configuration) DependsOn(file string) bool {
	return configuredBy(file) != nil || c.setup[file]
}

// IsSetup reports whether a runner reads or runs a file before its tests.
func (c *Configuration) IsSetup(file string) bool {
	return c.setup[file] || slices.ContainsFunc(c.preparing, func(s configured) bool { return s.Prepares(file) })
}

// testClass matches the files that a runner of classes takes by their names, such as CartSpec.groovy.
var testClass = lazy.Regexp(`(Test|Tests|TestCase|Spec|Specification|IT)\.\w+$`)

// Collects reports whether a runner runs a file as a test, whatever it holds.
func (c *Configuration) Collects(file string) bool {
	return runner.Once(c.project, "collects "+file, func() bool {
		runsFiles := slices.ContainsFunc(runners, func(r *runner.Runner) bool { return r.RunsFiles && reads(r, file) })
		if !runsFiles && !testClass().MatchString(file) {
			return false
		}
		_, verdict := suiteFor(c.project, runner.Test{File: file, AllOfFile: true})
		return verdict.Runs()
	})
}

// RunsProse reports whether the examples in a file such as README.md are among a runner's tests.
func (c *Configuration) RunsProse(file string) bool {
	return slices.ContainsFunc(c.suites, func(s configured) bool {
		return s.RunsProse != nil && reads(s.runner, file) && runner.IsBelow(s.dir, file) && s.RunsProse(file)
	})
}

// Governed says which test files a change to a file bears on, if that file configures a runner, as pytest.ini does,
// or is loaded by such a file, as jest's setupFiles are. It may have been deleted. A manifest such as package.json is
// not among them, since most changes to one have nothing to do with the runner.
func (c *Configuration) Governed(changed string) (governs func(testFile string) bool, ok bool) {
	var scopes []configured
	for _, suite := range c.suites {
		if slices.Contains(suite.Setup, changed) || suite.Prepares != nil && suite.Prepares(changed) {
			scopes = append(scopes, suite)
		}
	}
	for _, r := range runners {
		if runner.NameMatches(changed, r.Configs...) {
			scopes = append(scopes, configured{runner: r, dir: path.Dir(changed)})
		}
	}
	// What the suite collects now is no guide: the change may be the very one that left a test out.
	return func(testFile string) bool {
		return slices.ContainsFunc(scopes, func(s configured) bool { return reads(s.runner, testFile) && runner.IsBelow(s.dir, testFile) })
	}, scopes != nil
}
