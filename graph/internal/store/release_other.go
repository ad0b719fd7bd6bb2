//go:build !unix

package store

import "os"

// release closes a file that a panic in bbolt.Open left open.
func release(file *os.File) { _ = file.Close() }
