package graph

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// writeDelay keeps the store's work out of the way of the lenses after a save.
const writeDelay = 100 * time.Millisecond

// keeper writes the store behind the graph in memory.
type keeper struct {
	writing sync.Mutex // Guards store. Taken before mu.
	store   *store.Store

	mu      sync.Mutex
	next    *disk // Nil when the store is up to date.
	dirty   map[string]bool
	failure error // Of the last write.
}

func storeWarning(err error) string {
	return fmt.Sprintf("working from memory, because the graph cannot be stored: %v", err)
}

// load returns the stored graph, or an empty one and what was wrong with it.
func (k *keeper) load() (d *disk, pending map[string]store.Record, damage error) {
	k.writing.Lock()
	defer k.writing.Unlock()
	contents, damage := k.store.Load()
	d, err := restore(contents.Graph)
	if err != nil {
		k.store.Distrust()
		d, _ = restore(nil) // The empty graph cannot fail.
		damage = err
	}
	pending = make(map[string]store.Record, len(contents.Pending))
	for _, record := range contents.Pending {
		pending[record.Path] = record
	}
	return d, pending, damage
}

// queue notes that the store should hold d, in which the dirty paths changed.
func (k *keeper) queue(d *disk, dirty []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.next = d
	for _, path := range dirty {
		k.dirty[path] = true
	}
}

// flushSoon writes in the background. A failure shows in later snapshots.
func (k *keeper) flushSoon() { time.AfterFunc(writeDelay, func() { _, _ = k.flush() }) }

// flush writes what is queued, if anything.
func (k *keeper) flush() (wrote bool, err error) {
	k.writing.Lock()
	defer k.writing.Unlock()
	k.mu.Lock()
	next, dirty := k.next, slices.Collect(maps.Keys(k.dirty))
	k.next, k.dirty = nil, map[string]bool{}
	k.mu.Unlock()
	if next == nil {
		return false, nil
	}
	err = k.store.Save(next, dirty)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.failure = err
	return true, err
}

func (k *keeper) lastFailure() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.failure
}

// keep stores facts that are not linked yet.
func (k *keeper) keep(records []store.Record) error {
	k.writing.Lock()
	defer k.writing.Unlock()
	return k.store.Keep(records)
}

func (k *keeper) distrust() {
	k.writing.Lock()
	defer k.writing.Unlock()
	k.store.Distrust()
}

func (k *keeper) remove() error {
	k.writing.Lock()
	defer k.writing.Unlock()
	return k.store.Remove()
}
