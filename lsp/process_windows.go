package lsp

import (
	"context"
	"os"
)

// waitForDeath reports whether a process ended. One that cannot be opened is not watched.
func waitForDeath(_ context.Context, pid int) bool {
	process, err := os.FindProcess(pid)
	if err == nil {
		_, err = process.Wait()
	}
	return err == nil
}
