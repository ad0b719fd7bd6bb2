package phpunit

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what PHPUnit prints.
var Output = &runner.Output{
	Totals:        `^OK \(\d+ tests?|^Tests: \d+, Assertions: .*`,
	Count:         `(?P<word>[A-Za-z]+): (?P<n>\d+)|(?P<n>\d+) (?P<word>test)`,
	FailuresAfter: `^There (was|were) \d+ (error|failure)`,
	Failure:       `^\d+\) (?P<name>\S+::\w+).*`,
	Until:         `^(FAILURES!|ERRORS!|--$)`,
}
