package testrun

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// A Report is how each test of a run ended.
type Report struct {
	// Passed says that every command ran tests, and that none failed.
	Passed bool
	// Summary counts what the runners say they ran, which may be more than was selected: "12 tests: 1 failed, 11 passed".
	Summary string
	Results []Result // Failures first.
}

// The states of a Result.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
	Unknown = "unknown" // The output does not show that the test ran.
)

// A Result is how one test ended. One without a Test is a failure that is no known test's, such as that of a build.
type Result struct {
	Test  graph.Symbol
	Name  string
	State string
	// File and Line are where it failed, or else where the test is. File is "" if neither is known.
	File   string
	Line   int
	Reason string // One line.
	Text   string // What the runner printed about the failure.
}

// An ending is what is known of one command after it has ended.
type ending struct {
	command tools.Command
	passed  bool
	text    string // Its output, without colours.
	read    bool   // The output is in a known form.
	graph.TestOutput
}

// Report runs the commands of an answer, and reads from their output how each test ended. Both streams of a runner go
// to Stdout, in the order in which it wrote them. It fails only when the context ends.
func (r Runner) Report(ctx context.Context, s *graph.Snapshot, selected *tools.AffectedTestsResult) (*Report, error) {
	output := &capture{next: r.Stdout}
	complain := r.Complain
	r.Stdout, r.Stderr = output, output
	r.Complain = func(message string) {
		output.keep([]byte("\n" + message + "\n"))
		complain(message)
	}
	var endings []ending
	r.ended = func(c tools.Command, passed bool) {
		e := ending{command: c, passed: passed, text: colours.ReplaceAllString(output.take(), "")}
		if !c.Prepares {
			e.TestOutput, e.read = graph.ReadTestOutput(e.text)
		}
		endings = append(endings, e)
	}
	commands := slices.Clone(selected.Commands)
	for i, c := range commands {
		commands[i].Argv = slices.Concat(c.Argv, c.Verbose)
	}
	outcome, err := r.Run(ctx, commands, len(selected.Tests), len(selected.WithoutCommand))
	if err != nil {
		return nil, err
	}
	return &Report{Passed: outcome.Status == 0, Summary: summarize(endings, selected), Results: results(s, selected, endings)}, nil
}

// failedOutsideTests reports whether a command failed for a cause that is not a test's, so that some tests may not have run.
func (e ending) failedOutsideTests() bool {
	return !e.passed && (e.Failed == 0 || slices.ContainsFunc(e.Failures, func(f graph.TestFailure) bool { return f.Name == "" }))
}

func summarize(endings []ending, selected *tools.AffectedTestsResult) string {
	if len(selected.Tests) == 0 {
		return strings.TrimSuffix(NothingToRun(selected), ".")
	}
	var passed, failed, skipped, uncounted, broken int
	for _, e := range endings {
		passed, failed = passed+e.Passed, failed+e.Failed
		if e.Filtered {
			skipped += len(e.SkippedNames)
		} else {
			skipped += e.Skipped
		}
		if e.failedOutsideTests() {
			broken++
		} else if !e.read && !e.command.Prepares {
			uncounted++
		}
	}
	var counts, parts []string
	for _, count := range []struct {
		n    int
		word string
	}{{failed, Failed}, {passed, Passed}, {skipped, Skipped}} {
		if count.n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count.n, count.word))
		}
	}
	if broken > 0 {
		parts = append(parts, tools.Count(broken, "command")+" failed")
	}
	if passed > 0 && len(counts) == 1 {
		parts = append(parts, tools.Count(passed, "test")+" passed")
	} else if counts != nil {
		parts = append(parts, tools.Count(passed+failed+skipped, "test")+": "+strings.Join(counts, ", "))
	}
	if uncounted > 0 {
		parts = append(parts, tools.Count(uncounted, "command")+" passed without a count of tests")
	}
	if n := len(selected.WithoutCommand); n > 0 {
		parts = append(parts, "no command runs "+tools.Count(n, "test"))
	}
	return strings.Join(parts, "; ")
}

// keptBytes bounds the output of one command that is read. The end is kept, since failures and totals come last.
const keptBytes = 32 << 20

// A capture keeps what it hands on.
type capture struct {
	next io.Writer

	mu   sync.Mutex
	text []byte
}

func (c *capture) Write(text []byte) (int, error) {
	c.keep(text)
	return c.next.Write(text)
}

func (c *capture) keep(text []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text = append(c.text, text...)
	if len(c.text) > 2*keptBytes {
		c.text = slices.Clone(c.text[len(c.text)-keptBytes:])
	}
}

func (c *capture) take() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	text := string(c.text)
	c.text = nil
	return text
}
