package graph

import (
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	runners "github.com/knockon-lsp/knockon/graph/internal/runner/all"
)

// TestOutput is what one run of a test runner said: its counts, and the tests that it named.
type TestOutput = runner.Transcript

// TestName is a test as a runner spells it.
type TestName = runner.TestName

// TestFailure is a test that failed, or something that kept tests from running, with the runner's text.
type TestFailure = runner.Failure

// ReadTestOutput reads what a [Command] printed, given without colours. It reports false for a form that it does not know.
func ReadTestOutput(text string) (TestOutput, bool) { return runners.ReadOutput(text) }
