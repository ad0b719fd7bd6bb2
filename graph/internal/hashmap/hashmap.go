// Package hashmap has a map for the tables that are filled anew for each file.
//
// Go's own map is allocated and grown again for every file, and hashes a struct field by field. This one keeps its
// memory when it is reset, and takes a hash that the caller has at hand, such as the sum of two numbers.
package hashmap

import (
	"iter"
	"math/bits"
	"slices"
)

// A Map never loses a key until it is reset. Its zero value is empty. Equal keys must always be given with equal hashes.
type Map[K comparable, V any] struct {
	entries []entry[K, V] // in the order in which they were added
	slots   []int32       // each an index of entries plus 1, or 0; at most half are in use
}

type entry[K comparable, V any] struct {
	value  V
	spread uint32
	key    K
}

// spread makes every bit of a hash count, so that neighbouring numbers get distant slots.
func spread(hash uint64) uint32 { return uint32((hash ^ hash>>32) * 0x9E3779B97F4A7C15 >> 32) }

// Get returns the value of a key, or the zero value.
func (m *Map[K, V]) Get(hash uint64, key K) (value V, ok bool) {
	if len(m.entries) == 0 {
		return value, false
	}
	at := *m.slotFor(spread(hash), key)
	if at == 0 {
		return value, false
	}
	return m.entries[at-1].value, true
}

// Put returns the place of a key's value, and adds the key if it is new. The pointer is valid until the next Put.
func (m *Map[K, V]) Put(hash uint64, key K) (value *V, isNew bool) {
	if 2*len(m.entries) >= len(m.slots) {
		m.resize(2 * len(m.entries))
	}
	slot := m.slotFor(spread(hash), key)
	if isNew = *slot == 0; isNew {
		m.entries = append(m.entries, entry[K, V]{spread: spread(hash), key: key})
		*slot = int32(len(m.entries))
	}
	return &m.entries[*slot-1].value, isNew
}

// Set gives a key a value.
func (m *Map[K, V]) Set(hash uint64, key K, value V) {
	place, _ := m.Put(hash, key)
	*place = value
}

// slotFor returns the slot that has a key, or else the free one where it belongs.
func (m *Map[K, V]) slotFor(spread uint32, key K) *int32 {
	mask := uint32(len(m.slots) - 1)
	for i := spread & mask; ; i = (i + 1) & mask {
		slot := &m.slots[i]
		if *slot == 0 || m.entries[*slot-1].spread == spread && m.entries[*slot-1].key == key {
			return slot
		}
	}
}

// resize makes room for a number of keys, and files the present ones again.
func (m *Map[K, V]) resize(room int) {
	size := 1 << bits.Len(uint(2*max(room, 8)-1))
	m.entries = slices.Grow(m.entries, max(room, 8)-len(m.entries))
	m.slots = slices.Grow(m.slots[:0], size)[:size]
	clear(m.slots)
	mask := uint32(size - 1)
	for at := range m.entries {
		i := m.entries[at].spread & mask
		for m.slots[i] != 0 {
			i = (i + 1) & mask
		}
		m.slots[i] = int32(at + 1)
	}
}

// Reserve makes room for about a number of keys, to spare a large map its growth.
func (m *Map[K, V]) Reserve(room int) {
	if 2*room > len(m.slots) {
		m.resize(room)
	}
}

// Reset removes all keys, and keeps the memory. Its cost does not depend on how large the map once was.
func (m *Map[K, V]) Reset() {
	clear(m.entries)
	m.entries, m.slots = m.entries[:0], m.slots[:0]
}

// Len returns the number of keys.
func (m *Map[K, V]) Len() int { return len(m.entries) }

// Keys yields the keys in the order in which they were added.
func (m *Map[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		for i := 0; i < len(m.entries) && yield(m.entries[i].key); i++ {
		}
	}
}

// A Set is a Map without values.
type Set[K comparable] struct{ Map[K, struct{}] }

// Add adds a key, and reports whether it is new.
func (s *Set[K]) Add(hash uint64, key K) bool {
	_, isNew := s.Put(hash, key)
	return isNew
}
