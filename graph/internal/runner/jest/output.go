package jest

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what jest prints.
var Output = &runner.Output{
	Totals:   `^Tests: +.*\d+ total$`,
	Count:    runner.NumberThenWord,
	Filtered: true,
	Skipped:  `^ +○ skipped (?P<name>.+)`,
	Failure:  `^  ● (?P<name>.* .*|[^C\n].*)$`, // Not "Console", which heads what a test logged.
	Until:    `^(Test Suites:|PASS |FAIL |Summary of all failing tests)`,
}
