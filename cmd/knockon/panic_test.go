package main

import (
	"regexp"
	"testing"

	"github.com/spf13/cobra"
)

// No input is known to make a command panic, so this test brings a faulty one.
func TestPanicIsAnErrorOfOneLine(t *testing.T) {
	faulty := &cobra.Command{Run: func(_ *cobra.Command, args []string) { _ = args[3] }}
	err := execute(t.Context(), faulty, []string{})
	if want := regexp.MustCompile(`^knockon failed, which is a bug: .*out of range.*, at panic_test.go:\d+$`); err == nil || !want.MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
