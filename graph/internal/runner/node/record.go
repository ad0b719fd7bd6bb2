package node

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
)

var spawns = runner.LazyRegexp(`["'](node:)?(child_process|worker_threads|cluster)["']` +
	`|["'](execa|zx|shelljs|cross-spawn|tinyexec|nano-spawn|piscina|tinypool)["']|\bnew Worker\(`)

// Recorder returns a recorder that takes the place of the runner's coverage, by adding flags. It records whole files
// only, so it leaves alone a command that picks tests by title. measures says that the project's own run writes a
// report, which only a run that is made for the recording may go without.
func (in Invocation) Recorder(files fs.FS, measures bool, flags func(dir string) []string) *runner.Recorder {
	attach := func(s runner.Session, argv []string) ([]string, []string) {
		if s.Updates && (measures || in.Has("--coverage")) || runner.Option(slices.Concat(in.Options, argv), "-t", "--testNamePattern") != nil {
			return nil, nil
		}
		kept := slices.DeleteFunc(slices.Clone(argv), func(word string) bool { return strings.HasPrefix(word, "--coverage") })
		return append(kept, flags(s.Dir)...), nil
	}
	return &runner.Recorder{Files: files, Attach: attach, Spawns: spawns}
}
