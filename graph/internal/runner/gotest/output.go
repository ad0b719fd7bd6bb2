package gotest

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what go test -v prints. A subtest is counted with its test. A package that does not build is a failure with no name.
var Output = &runner.Output{
	Totals:  `^(ok  |FAIL)\t\S+`,
	Passed:  `^--- PASS: (?P<name>\S+)|^(?P<name>Benchmark\w*)\S*\s+\d+\s.*ns/op`,
	Skipped: `^--- SKIP: (?P<name>\S+)`,
	Failure: `^--- FAIL: (?P<name>\S+).*|^# \S+( \[\S+\])?$|^panic: test timed out.*`,
	Starts:  `^=== (?:RUN|CONT|NAME) +([^/\s]+).*`,
	Until:   `^(=== |--- |FAIL\b|PASS$|ok  \t)`,
	Reason:  `^(?:\s+Error: +|panic: |\s*\S+\.go:\d+(?::\d+)?: )(.*\S.*)`,
}
