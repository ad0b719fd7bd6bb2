package minitest

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what minitest prints.
var Output = &runner.Output{
	Totals:  `^\d+ (runs|tests), \d+ assertions.*`,
	Count:   runner.NumberThenWord,
	Skipped: `^(?P<name>\S+#.+?) = [\d.]+ s = S$`,
	Failure: `^ *(\d+\) )?(Failure|Error):\n(?P<name>.+?)( \[.*\])?:$`,
	Until:   `^((bin/)?rails test |Finished in |\d+ runs, )`,
}
