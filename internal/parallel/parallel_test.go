package parallel_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/knockon-lsp/knockon/internal/parallel"
)

func TestAPanicBecomesAnError(t *testing.T) {
	err := parallel.For(t.Context(), 100, func(i int) error {
		if i == 7 {
			panic(io.EOF)
		}
		return nil
	})
	if !errors.Is(err, io.EOF) || !strings.Contains(err.Error(), "at parallel_test.go:") {
		t.Errorf("got %v", err)
	}
}
