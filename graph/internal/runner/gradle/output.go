package gradle

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what Gradle prints when a test fails. It says nothing of a run that passes.
var Output = &runner.Output{
	Totals:  `^\d+ tests? completed, .*`,
	Count:   `(?P<n>\d+) (?:tests? )?(?P<word>completed|failed|skipped)`,
	Failure: `^(?P<name>\S.* > .+?)(\(.*\))?(\[.*\])? FAILED$`,
	Until:   `^\S`,
}
