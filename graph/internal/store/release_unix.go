//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// release unlocks and closes a file that a panic in bbolt.Open left open. Its
// memory map would keep the lock alive. The file may be closed already.
func release(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	_ = file.Close()
}
