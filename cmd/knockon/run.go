package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// A tally counts how the commands of one `tests --run` ended.
type tally struct {
	passed, failed int
	empty          int // They ran no test.
	unstarted      int
	skipped        int // A step that prepares them failed.
	status         int // The first that was not 0.
}

// runTests runs every command and ends with a line about them all. Its status is 2 unless every test had its
// chance to run, and otherwise the first status of a runner that is not 0.
func (a *app) runTests(ctx context.Context, root string, r *tools.AffectedTestsResult) error {
	var t tally
	ready := true
	for _, c := range r.Commands {
		switch {
		case ready:
			ready = a.runCommand(ctx, root, c, &t) || !c.Prepares
		case !c.Prepares:
			t.skipped++
			ready = true
		}
		if ctx.Err() != nil {
			return fmt.Errorf("the tests were stopped (%w)", context.Cause(ctx))
		}
	}
	if err := a.print(r, tools.Env{}, r.Warnings, func(*page) {}); err != nil {
		return err
	}
	withoutCommand := max(len(r.WithoutCommand), r.Totals["without_command"])
	if t.empty+t.unstarted+withoutCommand > 0 {
		t.status = failed
	}
	colour := plain
	if t.status != 0 {
		colour = red
	}
	a.say(colour, "", t.summary(max(len(r.Tests), r.Totals["tests"]), withoutCommand))
	return exitStatus(t.status)
}

// summary says only what knockon saw: "12 tests selected; 3 commands: 2 passed, 1 failed."
func (t tally) summary(tests, withoutCommand int) string {
	if tests == 0 {
		return noTests
	}
	line := tools.Count(tests, "test") + " selected"
	if withoutCommand > 0 {
		line += fmt.Sprintf(", %d without a command", withoutCommand)
	}
	var outcomes []string
	total := 0
	for _, outcome := range []struct {
		count int
		words string
	}{{t.passed, "passed"}, {t.failed, "failed"}, {t.empty, "ran no test"}, {t.unstarted, "could not start"}, {t.skipped, "not run"}} {
		if outcome.count > 0 {
			outcomes = append(outcomes, fmt.Sprintf("%d %s", outcome.count, outcome.words))
			total += outcome.count
		}
	}
	if total == 0 {
		return line + "; nothing was run."
	}
	return fmt.Sprintf("%s; %s: %s.", line, tools.Count(total, "command"), strings.Join(outcomes, ", "))
}

// runCommand runs one command, counts it, and reports whether it passed.
func (a *app) runCommand(ctx context.Context, root string, c tools.Command, t *tally) bool {
	a.say(bold, "$ ", brief(c, true))
	process := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	process.Dir = filepath.Join(root, filepath.FromSlash(c.Dir))
	process.Stdin, process.Stdout, process.Stderr = os.Stdin, os.Stdout, os.Stderr
	if a.json {
		process.Stdout = os.Stderr
	}
	watcher := watch(process, c.Empty)
	err := process.Run()
	if process.ProcessState == nil {
		a.say(red, "knockon: ", fmt.Sprintf("running %s: %v", c.Argv[0], err))
		t.unstarted++
		return false
	}
	status := process.ProcessState.ExitCode()
	switch {
	case status != 0 && status == c.Empty.Status, watcher.sawNoTest():
		a.say(red, "knockon: ", "that command ran no test; a [[run]] table in .knockon.toml can give the right one")
		t.empty++
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		t.passed++
		return true
	case status < 0: // A signal ended it.
		a.say(red, "knockon: ", fmt.Sprintf("running %s: %v", c.Argv[0], err))
		t.failed, t.status = t.failed+1, cmp.Or(t.status, failed)
	default:
		t.failed, t.status = t.failed+1, cmp.Or(t.status, status)
	}
	return false
}

// A watcher reads a runner's output for the lines that say whether any test ran.
type watcher struct {
	none, some *regexp.Regexp

	mu               sync.Mutex
	sawNone, sawSome bool
}

// watch passes a process's output through a new watcher, unless there is nothing to look for.
func watch(process *exec.Cmd, empty graph.EmptyRun) *watcher {
	w := &watcher{}
	if empty.Line == "" {
		return w
	}
	w.none = regexp.MustCompile(empty.Line)
	if empty.Unless != "" {
		w.some = regexp.MustCompile(empty.Unless)
	}
	process.Stdout = io.MultiWriter(process.Stdout, &lineWriter{each: w.see})
	process.Stderr = io.MultiWriter(process.Stderr, &lineWriter{each: w.see})
	process.WaitDelay = time.Second // A daemon that the runner leaves behind, as Gradle does, may keep the pipes open.
	return w
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\r`)

func (w *watcher) see(line []byte) {
	line = colours.ReplaceAll(line, nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sawNone = w.sawNone || w.none.Match(line)
	w.sawSome = w.sawSome || w.some != nil && w.some.Match(line)
}

func (w *watcher) sawNoTest() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sawNone && !w.sawSome
}

// A lineWriter hands on the start of each line that is written to it.
type lineWriter struct {
	each func(line []byte)
	line []byte
}

func (w *lineWriter) Write(text []byte) (int, error) {
	const longest = 1000
	for piece := range bytes.Lines(text) {
		piece, ends := bytes.CutSuffix(piece, []byte("\n"))
		w.line = append(w.line, piece[:min(len(piece), longest-len(w.line))]...)
		if ends {
			w.each(w.line)
			w.line = w.line[:0]
		}
	}
	return len(text), nil
}
