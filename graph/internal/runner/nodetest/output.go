package nodetest

import "github.com/knockon-lsp/knockon/graph/internal/runner"

// Output is what node --test prints: TAP until Node 22, and its spec reporter since.
var Output = &runner.Output{
	Totals:   `^[#ℹ] (pass|fail|cancelled|skipped|todo) \d+$`,
	Count:    runner.WordThenNumber,
	Filtered: true,
	Skipped:  `^ *ok \d+ - (?P<name>.+) # (SKIP|TODO)|^ *﹣ (?P<name>.+) \([\d.]+ms\) # `,
	Failure:  `^ *not ok \d+ - (?P<name>.+)\n.*\n.*\n( +type: 'test'\n)? +location: .*|^test at (?P<scope>.+)\n✖ (?P<name>.+?)( \([\d.]+ms\))?$`,
	Until:    `^ +\.\.\.$`,
	Reason:   `^ +error: (?:\|-\n +)?'?(.*?)'?$`,
}
