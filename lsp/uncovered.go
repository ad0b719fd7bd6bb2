package lsp

import (
	"context"
	"strings"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// uncovered marks the changed lines that no test ran, from the first character of code to the last.
func (d *diagnosis) uncovered(ctx context.Context) {
	if d.settings.Severity.Uncovered == 0 {
		return
	}
	// After a failure no line is marked, which is the safe side.
	stretches, _ := ask(ctx, d.view, func(*graph.Snapshot) ([]tools.UncoveredLines, error) { return tools.Uncovered(ctx, d.env, d.diff) })
	for _, u := range stretches {
		text := d.source(u.File).shown
		first, last := text.line(u.StartLine-1), text.line(u.EndLine-1)
		at := d.span(u.File, u.StartLine, len(first)-len(strings.TrimLeft(first, " \t")), u.EndLine, len(strings.TrimRight(last, " \t\r")))
		message := "No test ran this changed line"
		if u.EndLine > u.StartLine {
			message = "No test ran these changed lines"
		}
		d.add(u.File, at, tools.CodeUncovered, d.settings.Severity.Uncovered, message, nil)
	}
}
