package ava

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what AVA prints. The code around a failure comes later, under the test's title alone.
var Output = &runner.Output{
	Totals:        `^  \d+ (tests? (passed|failed|skipped|todo)|uncaught exceptions?)$`,
	Passed:        `^  ✔ (?P<name>.+?)( \([\d.]+m?s\))?$`,
	Skipped:       `^  - \[(skip|todo)\] (?P<name>.+)`,
	FailuresAfter: `^  ─$`,
	Failure:       `(^  ─\n|\n\n\n)\n  (?P<name>[^\d\s].*)\n`,
	Until:         `^  ─$`,
	Reason:        `^  ([A-Za-z][^/\n]*\S)\n\n  ›`,
}
