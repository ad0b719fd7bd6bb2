package store

import "golang.org/x/sys/unix"

// newArena returns an empty buffer of the given capacity. Faulting in small
// pages would take longer than copying and checking all the records.
func newArena(size int64) []byte {
	arena := make([]byte, size)
	if size > 4<<20 {
		_ = unix.Madvise(arena, unix.MADV_HUGEPAGE) // It is only a hint.
	}
	return arena[:0]
}
