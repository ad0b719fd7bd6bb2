package jest

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/graph/internal/runner/node"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// A report is what jest --json writes.
type report struct {
	TestResults []struct {
		Name, Status, Message string
		AssertionResults      []assertion
	}
}

type assertion struct {
	AncestorTitles, FailureMessages []string
	Title, FullName, Status         string
	Duration                        float64 // In milliseconds.
	Location                        struct{ Line int }
}

// reporter uses --json, which leaves the project's own reporters as they are.
func reporter(in node.Invocation, config node.Config) *runner.Reporter {
	attach := func(l *runner.Launch) runner.Listener {
		written := func() []string { return []string{l.Path("report.json")} }
		if own := runner.Option(in.Options, "--outputFile"); own != nil {
			written = in.Written(path.Dir(path.Join(in.Dir, own[0])), path.Base(own[0]))
		} else {
			l.Add("--outputFile=" + l.Path("report.json"))
		}
		l.Add("--json", "--testLocationInResults")
		filters := append(runner.Option(slices.Concat(in.Options, l.Argv), "-t", "--testNamePattern"), node.Strings(config, "testNamePattern")...)
		return runner.Listener{Read: func() ([]runner.Case, bool) {
			var r report
			for _, file := range written() {
				if text, err := os.ReadFile(file); err == nil && json.Unmarshal(text, &r) == nil {
					return r.cases(in.Project, filters), true
				}
			}
			return nil, false
		}}
	}
	hurry := func(l *runner.Launch) {
		if !in.Has("--coverage") && !slices.Contains(l.Argv, "--coverage=false") {
			l.Add("--coverage=false")
		}
	}
	return &runner.Reporter{Attach: attach, Renames: in.Renames, ListsFiles: true, FailFast: []string{"--bail=1"}, Hurry: hurry, UsesCores: true}
}

// cases leaves out the tests that a filter on titles kept from running, which jest calls pending like those that are skipped.
func (r report) cases(p *runner.Project, filters []string) []runner.Case {
	var patterns []func(string) bool
	for _, filter := range filters {
		patterns = append(patterns, lazy.UserRegexp("(?i)"+filter)().MatchString)
	}
	var cases []runner.Case
	for _, result := range r.TestResults {
		file := p.Rel(result.Name)
		anyFailed := false
		for _, a := range result.AssertionResults {
			c := runner.Case{Group: file, File: file, Line: a.Location.Line, Scope: a.AncestorTitles, Name: a.Title, Seconds: a.Duration / 1000}
			switch {
			case a.Status == "passed":
				c.State = runner.Passed
			case a.Status == "failed":
				c.State, c.Text, anyFailed = runner.Failed, strings.Join(a.FailureMessages, "\n"), true
			case slices.ContainsFunc(patterns, func(matches func(string) bool) bool { return !matches(a.FullName) }):
				continue
			default:
				c.State = runner.Skipped
			}
			cases = append(cases, c)
		}
		if result.Status == "failed" && !anyFailed {
			_, reason, _ := strings.Cut(result.Message, "\n\n") // After "Test suite failed to run".
			cases = append(cases, runner.Case{Group: file, File: file, State: runner.Failed, Reason: reason, Text: result.Message})
		}
	}
	return cases
}
