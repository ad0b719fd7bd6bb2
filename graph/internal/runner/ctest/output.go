package ctest

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what ctest --output-on-failure prints.
var Output = &runner.Output{
	Totals:  `^\d+% tests passed`,
	Passed:  `Test +#\d+: (?P<name>.+?) \.* +Passed `,
	Skipped: `Test +#\d+: (?P<name>.+?) \.*\*\*\*(Skipped|Not Run \(Disabled)`,
	Failure: `^ *\d+/\d+ Test +#\d+: (?P<name>.+?) \.*\*\*\*(Failed|Exception|Timeout|Not Run  ).*`,
	Until:   `^ +Start +\d+: |^ *\d+/\d+ Test |^\d+% tests passed`,
	Reason:  `: (?:Failure|FAILED:)\n(?:Failed\n)?(.*)`,
}
