package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/knockon-lsp/knockon/graph"
)

// A suiteRun says how a project's whole suite is run, and where its results are.
type suiteRun struct {
	command []string
	junit   string // a glob, or "" for the output of `go test -json`
	timeout time.Duration
}

func regressionOracleCommand() *cobra.Command {
	var run suiteRun
	command := &cobra.Command{
		Use:   "regression-oracle CHECKOUT -- TEST-COMMAND...",
		Short: "Undo recent commits in a scratch clone, run the suite, and print the tests that fail",
		Example: "  knockon-bench regression-oracle ../cobra -- go test -json ./... | gzip > cobra.regressions.json.gz\n" +
			"  knockon-bench regression-oracle ../flask --junit out.xml -- pytest --junitxml out.xml",
		Args: cobra.MinimumNArgs(2),
	}
	commits := command.Flags().Int("commits", 100, "how many of the latest commits to try")
	command.Flags().StringVar(&run.junit, "junit", "", "a glob for the JUnit XML files that the command writes (default: read go test -json)")
	command.Flags().DurationVar(&run.timeout, "timeout", 10*time.Minute, "leave out a commit whose run takes longer")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		run.command = args[1:]
		truth, err := findRegressions(args[0], *commits, run, func(format string, args ...any) { cmd.PrintErrf(format+"\n", args...) })
		if err != nil {
			return err
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(truth)
	}
	return command
}

// findRegressions undoes the part of each commit that is not tests. Tests that fail with nothing undone do not count.
func findRegressions(checkout string, commits int, run suiteRun, report reporter) (regressionTruth, error) {
	truth := regressionTruth{Regressions: []regression{}}
	err := withClone(checkout, func(c *clone) error {
		s, err := c.snapshot()
		if err != nil {
			return err
		}
		tests := testsOf(s)
		known, err := run.failures(c.dir, tests)
		if err != nil {
			return fmt.Errorf("with nothing undone: %w", err)
		}
		history, _, err := measure(c.dir, nil, "git", "rev-list", "--min-parents=1", "--max-parents=1", "-n", strconv.Itoa(commits), "HEAD~1")
		if err != nil {
			return err
		}
		for commit := range strings.FieldsSeq(history) {
			if err := c.reset(); err != nil {
				return err
			}
			r, err := c.try(commit, run, tests)
			if err != nil {
				report("%.8s is left out: %s", commit, strings.SplitN(err.Error(), "\n", 2)[0])
				continue
			}
			r.Failed = slices.DeleteFunc(r.Failed, func(f failure) bool { return slices.Contains(known, f) })
			report("%.8s: %d failed", commit, len(r.Failed))
			if len(r.Failed) > 0 {
				truth.Regressions = append(truth.Regressions, r)
			}
		}
		return nil
	})
	return truth, err
}

// testPath matches test code and its data by name, since a commit may touch files that no longer exist.
var testPath = regexp.MustCompile(`(^|/)(tests?|specs?|__tests__|testdata|__snapshots__)/|(^|/)(test_[^/]*|tests\.py|conftest\.py)$|` +
	`[._](test|spec)\.\w+$|Tests?\.\w+$`)

func (c *clone) try(commit string, run suiteRun, tests []graph.Symbol) (regression, error) {
	names, _, err := measure(c.dir, nil, "git", "diff", "--name-only", "--no-renames", "-z", commit+"~1", commit)
	if err != nil {
		return regression{}, err
	}
	r := regression{Undo: commit}
	r.Paths = slices.DeleteFunc(strings.Split(names, "\x00"), func(file string) bool { return file == "" || testPath.MatchString(file) })
	if len(r.Paths) == 0 {
		return r, errors.New("it changes only tests")
	}
	if c.undo(commit, r.Paths) != nil {
		return r, errors.New("later commits changed the same lines")
	}
	r.Failed, err = run.failures(c.dir, tests)
	return r, err
}

// failures runs the suite. A run that reports no test at all is an error, so that a wrong command is never taken for a pass.
func (r suiteRun) failures(dir string, tests []graph.Symbol) ([]failure, error) {
	ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
	defer cancel()
	command := exec.CommandContext(ctx, r.command[0], r.command[1:]...)
	var complaints bytes.Buffer
	command.Dir, command.Stderr, command.WaitDelay = dir, &complaints, time.Second
	output, runErr := command.Output()
	results, err := r.results(dir, output)
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s took more than %s", r.command[0], r.timeout)
	case err != nil:
		return nil, err
	case len(results) == 0:
		return nil, errors.Join(fmt.Errorf("%s reported no test: %.500s", r.command[0], complaints.String()), runErr)
	}
	var failed []failure
	for _, result := range results {
		if !result.failed {
			continue
		}
		if f := result.locate(tests); !slices.Contains(failed, f) {
			failed = append(failed, f)
		}
	}
	return failed, nil
}

// results reads what a run reported, and removes its reports so that the next run cannot be judged by them.
func (r suiteRun) results(dir string, output []byte) ([]result, error) {
	if r.junit == "" {
		return goResults(output), nil
	}
	files, err := filepath.Glob(filepath.Join(dir, r.junit))
	if err != nil {
		return nil, fmt.Errorf("--junit: %w", err)
	}
	var results []result
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err := errors.Join(err, os.Remove(file)); err != nil {
			return nil, err
		}
		found, err := junitResults(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(file), err)
		}
		results = append(results, found...)
	}
	return results, nil
}
