//go:build !unix

package store

import "os"

// release closes a file that a panic in bbolt.Open left open.
func release(file *os.File) { _ = file.Close() }

// inUse need not tell here, where a file that is open cannot be deleted.
func inUse(string) bool { return false }
