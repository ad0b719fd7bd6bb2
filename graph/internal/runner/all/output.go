package all

import (
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/graph/internal/runner/ava"
	"github.com/knockon-lsp/knockon/graph/internal/runner/cargo"
	"github.com/knockon-lsp/knockon/graph/internal/runner/ctest"
	"github.com/knockon-lsp/knockon/graph/internal/runner/gotest"
	"github.com/knockon-lsp/knockon/graph/internal/runner/gradle"
	"github.com/knockon-lsp/knockon/graph/internal/runner/jest"
	"github.com/knockon-lsp/knockon/graph/internal/runner/maven"
	"github.com/knockon-lsp/knockon/graph/internal/runner/minitest"
	"github.com/knockon-lsp/knockon/graph/internal/runner/mocha"
	"github.com/knockon-lsp/knockon/graph/internal/runner/nodetest"
	"github.com/knockon-lsp/knockon/graph/internal/runner/phpunit"
	"github.com/knockon-lsp/knockon/graph/internal/runner/playwright"
	"github.com/knockon-lsp/knockon/graph/internal/runner/pytest"
	"github.com/knockon-lsp/knockon/graph/internal/runner/python"
	"github.com/knockon-lsp/knockon/graph/internal/runner/rspec"
	"github.com/knockon-lsp/knockon/graph/internal/runner/vitest"
)

var outputs = []*runner.Output{
	gotest.Output, pytest.Output, python.UnittestOutput,
	jest.Output, vitest.Output, mocha.Output, ava.Output, nodetest.Output, playwright.Output,
	cargo.Output, maven.Output, gradle.Output, ctest.Output, rspec.Output, minitest.Output, phpunit.Output,
}

// ReadOutput reads what a command printed, if it is in the form of a runner that is known. The text itself decides,
// since a script such as "npm test" may start any runner. The runner is the one whose totals come last, because
// a test may print anything, the output of another runner too.
func ReadOutput(text string) (runner.Transcript, bool) {
	const tailBytes = 256 << 10
	tail := text[max(0, len(text)-tailBytes):]
	var speaker *runner.Output
	last := -1
	for _, output := range outputs {
		if at := output.LastTotals(tail); at > last {
			speaker, last = output, at
		}
	}
	if speaker == nil {
		return runner.Transcript{}, false
	}
	return speaker.Read(text), true
}
