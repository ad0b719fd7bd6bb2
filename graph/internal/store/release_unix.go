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

// inUse reports whether any process has a bbolt file open.
func inUse(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer release(file)
	return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil
}
