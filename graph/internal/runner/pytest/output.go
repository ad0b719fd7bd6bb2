package pytest

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what pytest prints.
var Output = &runner.Output{
	Totals:        `^(=+ )?\d+ (passed|failed|skipped|error|xfailed|xpassed).* in [\d.]+s`,
	Count:         runner.NumberThenWord,
	Passed:        `^(?P<name>\S+::[^\s\[]+).* X?PASS(ED)?\b|\] PASSED (?P<name>\S+::[^\s\[]+)`,
	Skipped:       `^(?P<name>\S+::[^\s\[]+).* (SKIPPED|XFAIL)\b|\] (SKIPPED|XFAIL) (?P<name>\S+::[^\s\[]+)`,
	FailuresAfter: `^=+ (ERRORS|FAILURES) =+$`,
	Failure:       `^_+ (ERROR at \w+ of |\[doctest\] )?(?P<name>[^_\s\[][^\[\n]*?|_\w[\w.]*)(\[.*\])? _+$`,
	Until:         `^=====+ .* =====+$`,
	Reason:        `^E +(.*)`,
}
