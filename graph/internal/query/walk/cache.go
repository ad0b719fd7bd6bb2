package walk

import (
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/index"
)

// A Cache holds a T for each of the latest topologies that it was asked about. The zero Cache is empty.
type Cache[T any] struct {
	mu sync.Mutex
	// Two, since a request may still be reading one snapshot while another reads the next.
	latest, before entry[T]
}

type entry[T any] struct {
	topology *index.Topology
	value    *T
}

// For returns the T that all graphs of this one's topology share. It is zero at first.
func (c *Cache[T]) For(g *index.Graph) *T {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch g.Topology() {
	case c.latest.topology:
	case c.before.topology:
		c.latest, c.before = c.before, c.latest
	default:
		c.before = c.latest
		c.latest = entry[T]{g.Topology(), new(T)}
	}
	return c.latest.value
}
