package scan

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/store"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// writeDelay is the pause in saves after which the store is written, so that its work is out of the way of the lenses.
const writeDelay = time.Second

// A storeWriter writes the store in the background, a moment after the graph in memory has changed.
type storeWriter struct {
	writing sync.Mutex // Guards store. Taken before mu.
	store   *store.Store

	mu      sync.Mutex
	next    *savedState // Nil when the store is up to date.
	dirty   map[string]bool
	failure error       // Of the last write.
	timer   *time.Timer // Nil until the first flushSoon.
}

func storeWarning(err error) string {
	return fmt.Sprintf("working from memory, because the graph cannot be stored: %v", err)
}

// load returns the stored graph, or an empty one and what was wrong with it. It shows the graph's files to meanwhile, which
// runs while the graph is put together. If that fails, meanwhile is called again with none. The error is meanwhile's.
func (w *storeWriter) load(limits limits.Limits, meanwhile func(fileList) error) (d *savedState, pending map[string]reading, damage, err error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	contents, damage := w.store.Load()
	var failure error
	err = parallel.Do(func() error {
		d, failure = restore(contents.Graph, contents.Archive, limits)
		return nil
	}, func() error { return meanwhile(contents.Graph) })
	if failure != nil {
		w.store.Distrust()
		d, damage = emptyState(limits), failure
		err = meanwhile(nil)
	}
	pending = make(map[string]reading, len(contents.Pending))
	for _, record := range contents.Pending {
		if file, err := stored.LoadFile(record.Path, record.Facts, limits); err == nil {
			pending[record.Path] = reading{path: record.Path, version: version{FileInfo: record.FileInfo}, file: file}
		}
	}
	return d, pending, damage, err
}

// queue notes that the store should hold d, in which the dirty paths changed.
func (w *storeWriter) queue(d *savedState, dirty []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.next = d
	for _, path := range dirty {
		w.dirty[path] = true
	}
}

// flushSoon writes in the background. A failure shows in later snapshots.
func (w *storeWriter) flushSoon() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
	}
	w.timer = time.AfterFunc(writeDelay, func() { _, _ = w.flush() })
}

// flush writes what is queued, if anything.
func (w *storeWriter) flush() (wrote bool, err error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.mu.Lock()
	next, dirty := w.next, slices.Collect(maps.Keys(w.dirty))
	w.next, w.dirty = nil, map[string]bool{}
	w.mu.Unlock()
	if next == nil {
		return false, nil
	}
	err = parallel.Guard(func() error { return w.store.Save(next, dirty) })
	if stored.IsDamage(err) { // The archive could not be copied, so the next process must not start from it.
		_ = w.store.Remove()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure = err
	return true, err
}

func (w *storeWriter) lastFailure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failure
}

// keep stores facts that are not linked yet.
func (w *storeWriter) keep(records []store.Record) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.store.Keep(records)
}

// spill moves the facts of files from memory to the disk.
func (w *storeWriter) spill(files []*index.File, size int) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return stored.Spill(files, func(entries iter.Seq2[[]byte, []byte]) (stored.Archive, error) {
		return w.store.Spill(entries, size)
	})
}

func (w *storeWriter) distrust() {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.store.Distrust()
}

func (w *storeWriter) remove() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.store.Remove()
}
