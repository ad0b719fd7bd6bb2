// Package testrun runs the commands of an answer about tests, and says truly how that went.
//
// It is the only package that starts what a repository supplies. The MCP server must never import it.
package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// Runner says where tests run, and where their output goes.
type Runner struct {
	Root           string // What a relative folder of a command starts from.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Starting       func(tools.Command)
	Complain       func(message string)
	// Session, if set, records the commands that can be. Progress is then told now and again how many tests of a
	// command are done, unless its runner shows that itself.
	Session  *graph.RecordingSession
	Progress func(done int)

	ended func(c tools.Command, passed bool) // May be nil.
}

// Incomplete is the status of a run in which some test had no chance to run.
const Incomplete = 2

// NoTests is the summary of a run of nothing.
const NoTests = "No test is affected."

// NothingToRun says why an answer has no tests.
func NothingToRun(selected *tools.AffectedTestsResult) string {
	if len(selected.NotCollected) > 0 {
		return "Only tests that no runner collects are affected."
	}
	return NoTests
}

// Outcome is how a run ended.
type Outcome struct {
	// Status is Incomplete, or else the first status of a runner that is not 0.
	Status  int
	Summary string
	// Unrecorded counts the commands that the session could not record, or that told it nothing.
	Unrecorded int
}

// A tally counts how the commands of one run ended.
type tally struct {
	Outcome
	passed, failed int
	empty          int // They ran no test.
	unstarted      int
	skipped        int // A step that prepares them failed.
}

// Run runs every command. It fails only when the context ends.
func (r Runner) Run(ctx context.Context, commands []tools.Command, tests, withoutCommand int) (Outcome, error) {
	var t tally
	ready := true
	for _, c := range commands {
		switch {
		case ready:
			passed := r.runCommand(ctx, c, &t)
			if r.ended != nil {
				r.ended(c, passed)
			}
			ready = passed || !c.Prepares
		case !c.Prepares:
			t.skipped++
			ready = true
		}
		if ctx.Err() != nil {
			return t.Outcome, fmt.Errorf("the tests were stopped (%w)", context.Cause(ctx))
		}
	}
	if t.empty+t.unstarted+withoutCommand > 0 {
		t.Status = Incomplete
	}
	t.Summary = t.summary(tests, withoutCommand)
	return t.Outcome, nil
}

// summary says only what knockon saw: "12 tests selected; 3 commands: 2 passed, 1 failed."
func (t tally) summary(tests, withoutCommand int) string {
	if tests == 0 {
		return NoTests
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
func (r Runner) runCommand(ctx context.Context, c tools.Command, t *tally) bool {
	r.Starting(c)
	argv, env := r.attach(c, t)
	process := exec.CommandContext(ctx, argv[0], argv[1:]...)
	process.Dir = filepath.FromSlash(c.Dir)
	if !filepath.IsAbs(process.Dir) {
		process.Dir = filepath.Join(r.Root, process.Dir)
	}
	routeBatchFile(process)
	process.Env = append(process.Environ(), env...)
	process.Stdin, process.Stdout, process.Stderr = r.Stdin, r.Stdout, r.Stderr
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) } // So that it stops its own children.
	process.WaitDelay = time.Second                                               // Then it is killed. Also, a daemon that it leaves behind, as Gradle does, may keep the pipes open.
	watcher := watch(process, c.Empty)
	err := r.wait(process, env != nil && c.Recorder.Quiet)
	if env != nil && r.Session.Progress() == 0 {
		t.Unrecorded++
	}
	if process.ProcessState == nil {
		r.Complain(fmt.Sprintf("running %s: %v", c.Argv[0], err))
		t.unstarted++
		return false
	}
	status := process.ProcessState.ExitCode()
	switch {
	case ctx.Err() != nil:
	case status != 0 && status == c.Empty.Status, watcher.sawNoTest():
		r.Complain("that command ran no test; a [[run]] table in .knockon.toml can give the right one")
		t.empty++
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		t.passed++
		return true
	case status < 0: // A signal ended it.
		r.Complain(fmt.Sprintf("running %s: %v", c.Argv[0], err))
		t.failed, t.Status = t.failed+1, cmp.Or(t.Status, Incomplete)
	default:
		t.failed, t.Status = t.failed+1, cmp.Or(t.Status, status)
	}
	return false
}

// attach returns a command's arguments, and the variables that it needs if it is recorded.
func (r Runner) attach(c tools.Command, t *tally) (argv, env []string) {
	if r.Session == nil || c.Prepares {
		return c.Argv, nil
	}
	argv, env, err := r.Session.Attach(graph.Command(c))
	if err != nil {
		r.Complain("that command is not recorded: " + err.Error())
	}
	if argv == nil {
		t.Unrecorded++
		return c.Argv, nil
	}
	return argv, env
}

func (r Runner) wait(process *exec.Cmd, showProgress bool) error {
	if !showProgress {
		return process.Run()
	}
	ended := make(chan error, 1)
	go func() { ended <- process.Run() }()
	ticker := time.NewTicker(3 * time.Second)
	defer ticker.Stop()
	for last := 0; ; {
		select {
		case err := <-ended:
			return err
		case <-ticker.C:
		}
		if done := r.Session.Progress(); done > last {
			last = done
			r.Progress(done)
		}
	}
}
