package playwright

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what the list, line and dot reporters of Playwright print.
var Output = &runner.Output{
	Totals:  `^  \d+ (passed \(.*\)|failed|flaky|skipped)$`,
	Count:   runner.NumberThenWord,
	Skipped: `^  - +\d+ (?P<name>.+)`,
	Failure: `^  \d+\) (?P<name>.+ › .+?) ?─*$`,
	Until:   `^  \d+ (failed|flaky)$`,
}
