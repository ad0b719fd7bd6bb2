package stored

import (
	"sync"
	"sync/atomic"
	"weak"

	"github.com/knockon-lsp/knockon/graph/internal/limits"
)

// A cached is something decoded from stored bytes. It is dropped when the budget needs the room, and decoded again when
// it is next needed. While anyone still holds it, get returns the same pointer, so the linker can compare units with ==.
type cached[T any] struct {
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
	c.mu.Lock()
	defer c.mu.Unlock()
	if value := c.kept.Load(); value != nil {
		return value
	}
	value := c.last.Value()
	if value == nil {
		var size int
		value, size = decode()
		c.size = int32(size)
	}
	c.kept.Store(value)
	b.clock.admit(cacheEntry{evicterOf(weak.Make(c)), int(c.size)}, b.bytes)
	return value
}

// peek returns the value if that takes no decoding, or nil.
func (c *cached[T]) peek() *T {
	value := c.kept.Load()
	if value != nil && !c.used.Load() {
		c.used.Store(true)
	}
	return value
}

// evicterOf returns a cacheEntry's evict. The pointer is weak, so that the budget keeps no earlier version of a file alive.
func evicterOf[T any](pointer weak.Pointer[cached[T]]) func() bool {
	return func() bool {
		c := pointer.Value()
		if c == nil {
			return true
		}
		if c.used.Swap(false) || !c.mu.TryLock() { // Waiting could deadlock, since get admits under its lock.
			return false
		}
		defer c.mu.Unlock()
		c.last = weak.Make(c.kept.Swap(nil))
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
