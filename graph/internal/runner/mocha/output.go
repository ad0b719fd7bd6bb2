package mocha

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what the spec and dot reporters of mocha print. A failure's heading has a line for each suite.
var Output = &runner.Output{
	Totals:        `^  \d+ passing \(.*\)(\n  \d+ (pending|failing))*`,
	Count:         runner.NumberThenWord,
	Skipped:       `^ +- (?P<name>.+)`,
	FailuresAfter: `^  \d+ failing`,
	Failure:       `^  \d+\) (?P<name>(?s:.*?)):$`,
}
