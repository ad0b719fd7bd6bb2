//go:build !linux

package store

// newArena returns an empty buffer of the given capacity.
func newArena(size int64) []byte { return make([]byte, 0, size) }
