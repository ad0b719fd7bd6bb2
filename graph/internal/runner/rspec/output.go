package rspec

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what RSpec prints.
var Output = &runner.Output{
	Totals:        `^\d+ examples?, \d+ failures?.*`,
	Count:         runner.NumberThenWord,
	Skipped:       `^  \d+\) (?P<name>.+)\n     # `,
	FailuresAfter: `^Failures:$`,
	Failure:       `^  \d+\) (?P<name>.+)`,
	Until:         `^Finished in `,
	Reason:        `Failure/Error: .*\n+ +(.*)`,
}
