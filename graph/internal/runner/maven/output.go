package maven

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what Surefire and Failsafe print. The totals are those of each module, not of each class.
var Output = &runner.Output{
	Totals:  `^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$`,
	Count:   runner.WordThenNumber,
	Failure: `^(\[ERROR\] )?(?P<name>[\w.$]+)(\((?P<scope>[^)]*)\))?(\[.*\])?(\(.*\))? +(-- )?Time elapsed: [^<\n]*<<< (FAILURE|ERROR)!$`,
	Until:   `^\[(INFO|WARNING|ERROR)\]`,
}
