package cargo

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what cargo test prints, once for each program.
var Output = &runner.Output{
	Totals:  `^test result: .*`,
	Count:   runner.NumberThenWord,
	Passed:  `^test (?P<name>\S+) (- should panic )?\.\.\. ok$`,
	Skipped: `^test (?P<name>\S+) \.\.\. ignored`,
	Failure: `^---- (?P<name>.+) stdout ----$`,
	Until:   `^(failures|stack backtrace):$`,
	Reason:  `panicked at .*:\n(.*)`,
}
