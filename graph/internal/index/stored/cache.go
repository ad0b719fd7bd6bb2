package stored

import (
	"sync"
	"sync/atomic"
	"weak"

	"github.com/knockon-lsp/knockon/graph/internal/limits"
)

// A cached is something decoded from stored bytes. It is dropped when the budget needs the room, and decoded again when
// it is next needed. While anyone still holds it, get returns the same pointer, so the linker can compare units with ==.
//
// Each file has several, and a question reads few files. So a cached is a single word until it is first used.
type cached[T any] struct{ slot atomic.Pointer[slot[T]] }

type slot[T any] struct {
	kept atomic.Pointer[T]
	used atomic.Bool // since the budget last looked

	mu   sync.Mutex
	last weak.Pointer[T] // the value that was dropped
	size int32
}

// get returns the value. Decode makes it, and says about how many bytes it takes.
func (c *cached[T]) get(b budget, decode func() (*T, int)) *T {
	if value := c.peek(); value != nil {
		return value
	}
	if c.slot.Load() == nil {
		c.slot.CompareAndSwap(nil, new(slot[T]))
	}
	s := c.slot.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	if value := s.kept.Load(); value != nil {
		return value
	}
	value := s.last.Value()
	if value == nil {
		var size int
		value, size = decode()
		s.size = int32(size)
	}
	s.kept.Store(value)
	b.clock.admit(cacheEntry{evicterOf(weak.Make(s)), int(s.size)}, b.bytes)
	return value
}

// peek returns the value if that takes no decoding, or nil.
func (c *cached[T]) peek() *T {
	s := c.slot.Load()
	if s == nil {
		return nil
	}
	value := s.kept.Load()
	if value != nil && !s.used.Load() {
		s.used.Store(true)
	}
	return value
}

// evicterOf returns a cacheEntry's evict. The pointer is weak, so that the budget keeps no earlier version of a file alive.
func evicterOf[T any](pointer weak.Pointer[slot[T]]) func() bool {
	return func() bool {
		s := pointer.Value()
		if s == nil {
			return true
		}
		if s.used.Swap(false) || !s.mu.TryLock() { // Waiting could deadlock, since get admits under its lock.
			return false
		}
		defer s.mu.Unlock()
		s.last = weak.Make(s.kept.Swap(nil))
		return true
	}
}

// A cacheEntry is a cached value as the budget sees it.
type cacheEntry struct {
	evict func() bool // drops the value and reports true, unless it was used since the last call
	size  int
}

// A clock evicts by the second-chance rule. The oldest entry goes first, unless it was used since the clock last came by.
type clock struct {
	mu      sync.Mutex
	entries []cacheEntry
	size    int
}

// processClock holds the entries of all workspaces, so that an editor with several folders keeps no more than one with one.
var processClock clock

// A budget says which clock takes new entries, and how many bytes it may then hold.
type budget struct {
	clock *clock
	bytes int
}

func newBudget(limits limits.Limits) budget { return budget{&processClock, limits.DecodedBytes} }

// admit adds an entry, after evicting others until it fits. It goes round at most twice, as entries may be in constant use.
func (c *clock) admit(entry cacheEntry, limit int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for turns := 2 * len(c.entries); turns > 0 && len(c.entries) > 0 && c.size+entry.size > limit; turns-- {
		oldest := c.entries[0]
		c.entries = c.entries[1:]
		if oldest.evict() {
			c.size -= oldest.size
		} else {
			c.entries = append(c.entries, oldest)
		}
	}
	c.entries = append(c.entries, entry)
	c.size += entry.size
}
