package lsp_test

import (
	"slices"
	"strings"
	"testing"
)

// A file with a syntax error may hide a test or a caller, so every answer about it has to say so.
func TestListsWarnAsTheToolsDo(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop)
	p.write("price/broken.go", "package price\n\nfunc Half() int { return Discount(( }\n")
	s := p.start()
	type answer struct{ Warnings []string }
	for _, c := range []struct {
		command string
		input   object
		tool    string
	}{
		{"knockon.list", object{"list": "tests"}, "knockon.affectedTests"},
		{"knockon.list", object{"list": "impacted"}, "knockon.blastRadius"},
		{"knockon.list", object{"list": "review"}, "knockon.changeAnalysis"},
		{"knockon.testGaps", nil, "knockon.blastRadius"},
		{"knockon.runTests", object{"list": "tests"}, "knockon.affectedTests"},
	} {
		got, want := execute[answer](s, c.command, c.input).Warnings, execute[answer](s, c.tool).Warnings
		if !strings.Contains(strings.Join(want, "\n"), "price/broken.go") || !slices.Equal(got, want) {
			t.Errorf("%s %v warns %q, and %s %q", c.command, c.input, got, c.tool, want)
		}
	}
	shown := func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, message := range s.received["window/showMessage"] {
			if strings.Contains(string(message), "price/broken.go") {
				return true
			}
		}
		return false
	}
	if !eventually(shown) {
		t.Error("running the tests did not show the warning")
	}
}
