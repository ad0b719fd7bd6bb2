package python

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// UnittestOutput is what unittest prints, and Django through it.
var UnittestOutput = &runner.Output{
	Totals:  `^Ran \d+ tests? in [\d.]+s\n+(OK|FAILED).*`,
	Count:   `(?P<word>Ran|expected failures|failures|errors|skipped)[ =](?P<n>\d+)`,
	Skipped: `^(?P<name>\w+) \((?P<scope>[\w.]+)\)(\n.*)?? \.\.\. skipped`,
	Failure: `^(FAIL|ERROR): (?P<name>\w+) \((?P<scope>[\w.]+)\).*`,
	Until:   `^=====+$|^-----+\nRan `,
	Reason:  `^([\w.]*(?:Error|Exception|NotExist)\b.*)`,
}
