package vitest

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what vitest prints.
var Output = &runner.Output{
	Totals:   `^ +Tests +(\d+ \w+.*\(\d+\)|no tests)$`,
	Count:    runner.NumberThenWord,
	Filtered: true,
	Skipped:  `^ +↓ (?P<name>.+ > .+|[^(\n]+)$`,
	Failure:  `^ FAIL  (?P<name>.+)`,
	Until:    `^⎯⎯⎯`,
}
