package mutate

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/internal/lazy"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Each copy has its own files and temporary folder, but ports, databases and fixed paths are shared. Tests run side by side
// only if nothing in them suggests such a thing, and if they pass side by side without a mutant. A failure that looks like
// a clash is then tried again alone.
var (
	shared = lazy.Regexp(`(?i)\b(listen\w*|bind|\w*server\w*|\w*socket)\(.*\b[1-9]\d{3,4}\b|["']/tmp/|database_url|` +
		`postgres|psycopg|"pg"|mysql|mariadb|mongo|redis|jdbc|prisma|activerecord|testcontainers`)
	clash = lazy.Regexp(`(?i)address (already )?in use|EADDRINUSE|EEXIST|(file|already) exists|is locked|deadlock|duplicate key|resource busy`)
)

// countJobs returns how many mutants to try at once. Each job costs a copy and a run of the tests, so it needs several mutants.
func (r *run) countJobs(commands []graph.Command) int {
	const most, mutantsEach, coresOfParallelRunner = 8, 3, 4
	if r.Jobs > 0 {
		return min(r.Jobs, r.total)
	}
	jobs := parallel.Cores()
	if slices.ContainsFunc(commands, func(c graph.Command) bool { return c.Reporter != nil && c.Reporter.UsesCores }) {
		jobs /= coresOfParallelRunner
	}
	if jobs = min(jobs, most, r.total/mutantsEach); jobs <= 1 || r.sharesSomething() {
		return 1
	}
	return jobs
}

// sharesSomething reads the files of the tests, and the manifests in the folders above them.
func (r *run) sharesSomething() bool {
	s := r.plan.Env.Snapshot
	files, folders := map[string]bool{}, map[string]bool{}
	for _, test := range r.suite {
		files[test.File] = true
		for dir := path.Dir(test.File); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return slices.ContainsFunc(s.Tree(), func(file string) bool {
		isManifest := folders[path.Dir(file)] && graph.IsManifest(file) && !strings.Contains(path.Base(file), "lock") && path.Ext(file) != ".sum"
		if !files[file] && !isManifest {
			return false
		}
		text, _ := s.Text(file)
		return shared().MatchString(text)
	})
}
