package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
)

// savings times `knockon tests --run` beside the whole suite, over undone fixes.
type savings struct {
	knockon, recording string
	suite              []string
	every              int
}

// savingsFigures are mean seconds of wall time, and of processor time, which a busy machine disturbs less.
type savingsFigures struct {
	Regressions int     `json:"regressions"`
	Failed      int     `json:"failed"` // The runs of knockon that did not pass.
	Selected    float64 `json:"knockon_seconds"`
	Suite       float64 `json:"suite_seconds"`
	Saved       float64 `json:"saved"`
	SelectedCPU float64 `json:"knockon_cpu_seconds"`
	SuiteCPU    float64 `json:"suite_cpu_seconds"`
}

func savingsCommand() *cobra.Command {
	var s savings
	command := &cobra.Command{
		Use:     "savings TRUTH.regressions.json.gz CHECKOUT -- TEST-COMMAND...",
		Short:   "Time `knockon tests --run` and the whole suite on real fixes that are undone",
		Example: "  knockon-bench savings truth/gin.regressions.json.gz ../gin --recording gin.json.gz -- go test ./...",
		Args:    cobra.MinimumNArgs(3),
	}
	command.Flags().StringVar(&s.knockon, "knockon", "knockon", "the program to time")
	command.Flags().StringVar(&s.recording, "recording", "", "start each run from a copy of this `FILE` of knockon tests --record")
	command.Flags().IntVar(&s.every, "suite-every", 1, "time the whole suite on one regression in `N`")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		truths, err := readTruth[regressionTruth](args[0])
		if err != nil || len(truths) != 1 || len(truths[0].Regressions) == 0 {
			return errors.Join(fmt.Errorf("%s holds no regressions", args[0]), err)
		}
		s.suite = args[2:]
		return withClone(args[1], func(c *clone) error {
			figures, err := s.measure(c, truths[0].Regressions, func(format string, args ...any) { cmd.PrintErrf(format+"\n", args...) })
			if err != nil {
				return err
			}
			return json.NewEncoder(cmd.OutOrStdout()).Encode(figures)
		})
	}
	return command
}

// measure starts as a developer would: with the graph stored, and whatever the suite caches from a run before the change.
func (s savings) measure(c *clone, regressions []regression, report reporter) (savingsFigures, error) {
	f := savingsFigures{Regressions: len(regressions)}
	_, indexErr := c.time(s.knockon, "index")
	_, suiteErr := c.time(s.suite...)
	if err := errors.Join(indexErr, suiteErr); err != nil {
		return f, err
	}
	suiteRuns := 0
	for i, r := range regressions {
		run, err := s.prepare(c, r)
		if err != nil {
			return f, err
		}
		took, err := c.time(run...)
		f.Selected += took.wall
		f.SelectedCPU += took.cpu
		f.Failed += count(!took.passed)
		report("undoing %.8s: knockon took %.2f s", r.Undo, took.wall)
		if err == nil && i%max(s.every, 1) == 0 {
			took, err = c.time(s.suite...)
			f.Suite += took.wall
			f.SuiteCPU += took.cpu
			suiteRuns++
			report("undoing %.8s: the suite took %.2f s", r.Undo, took.wall)
		}
		if err != nil {
			return f, err
		}
	}
	f.Selected, f.Suite = share(f.Selected, f.Regressions), share(f.Suite, suiteRuns)
	f.SelectedCPU, f.SuiteCPU = share(f.SelectedCPU, f.Regressions), share(f.SuiteCPU, suiteRuns)
	f.Saved = share(1-f.Selected/f.Suite, 1)
	return f, nil
}

// prepare undoes a fix in a clean tree, and returns knockon's command.
func (s savings) prepare(c *clone, r regression) ([]string, error) {
	if err := errors.Join(c.reset(), git(c.dir, "clean", "-fd"), c.undo(r.Undo, r.Paths)); err != nil {
		return nil, err
	}
	run := []string{s.knockon, "tests", "--run", "--base", "HEAD"}
	if s.recording == "" {
		return run, nil
	}
	data, err := os.ReadFile(s.recording)
	if err != nil {
		return nil, err
	}
	copied := filepath.Join(c.scratch, "recording.json.gz")
	return append(run, "--recording", copied), os.WriteFile(copied, data, 0o600)
}

type timedRun struct {
	wall, cpu float64
	passed    bool
}

// time runs a program that may fail.
func (c *clone) time(argv ...string) (timedRun, error) {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = c.dir
	start := time.Now()
	if err := command.Run(); command.ProcessState == nil {
		return timedRun{}, err
	}
	ended := command.ProcessState
	return timedRun{time.Since(start).Seconds(), (ended.UserTime() + ended.SystemTime()).Seconds(), ended.Success()}, nil
}
