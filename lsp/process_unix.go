//go:build unix

package lsp

import (
	"context"
	"errors"
	"syscall"
	"time"
)

// waitForDeath reports whether a process ended before ctx did. A process that
// cannot be seen from the start, as from inside a container, is not watched.
func waitForDeath(ctx context.Context, pid int) bool {
	gone := func() bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
	if gone() {
		return false
	}
	for !gone() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(2 * time.Second):
		}
	}
	return true
}
