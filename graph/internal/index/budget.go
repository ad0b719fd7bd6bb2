package index

import (
	"sync"
	"sync/atomic"
	"weak"
)

// MaxDecodedBytes is about how much decoded data the process keeps for later use. Tests lower it.
var MaxDecodedBytes = 320 << 20

// A cached is something decoded from stored bytes. It is dropped when the budget needs the room, and decoded again when
// it is next needed. While anyone still holds it, get returns the same pointer, so the linker can compare units with ==.
type cached[T any] struct {
	kept atomic.Pointer[T]
	used atomic.Bool // since the budget last looked

	mu   sync.Mutex
	last weak.Pointer[T]
	size int32
}

// get returns the value. Decode makes it, and says about how many bytes it takes.
func (c *cached[T]) get(decode func() (*T, int)) *T {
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
		c.last, c.size = weak.Make(value), int32(size)
	}
	c.kept.Store(value)
	budget.admit(tenant{evicterOf(weak.Make(c)), int(c.size)})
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

// evicterOf returns a tenant's evict. The pointer is weak, so that the budget keeps no earlier version of a file alive.
func evicterOf[T any](pointer weak.Pointer[cached[T]]) func() bool {
	return func() bool {
		c := pointer.Value()
		if c == nil {
			return true
		}
		if c.used.Swap(false) {
			return false
		}
		c.kept.Store(nil)
		return true
	}
}

// A tenant is a cached value as the budget sees it.
type tenant struct {
	evict func() bool // drops the value and reports true, unless it was used since the last call
	size  int
}

// A clock evicts the oldest tenant that has not been used since its last turn.
type clock struct {
	mu      sync.Mutex
	tenants []tenant
	size    int
}

var budget clock

func (c *clock) admit(t tenant) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for turns := 2 * len(c.tenants); turns > 0 && len(c.tenants) > 0 && c.size+t.size > MaxDecodedBytes; turns-- {
		oldest := c.tenants[0]
		c.tenants = c.tenants[1:]
		if oldest.evict() {
			c.size -= oldest.size
		} else {
			c.tenants = append(c.tenants, oldest)
		}
	}
	c.tenants = append(c.tenants, t)
	c.size += t.size
}
