package graph

import (
	"sync"
	"time"

	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// A killed build loses at most a second of parsing, or a tenth of it if that is more.
const (
	checkpointEvery = time.Second
	checkpointShare = 10
)

// A checkpoint stores parsed facts now and then, for a build that never ends.
type checkpoint struct {
	workspace *Workspace

	mu            sync.Mutex
	started, last time.Time
	records       []store.Record
	stored        int // How many of the records.
	failed        bool
}

// add may be called by several workers at once. While one of them writes, the others go on parsing.
func (c *checkpoint) add(r reading) {
	c.mu.Lock()
	c.records = append(c.records, store.Record{Path: r.path, FileInfo: r.FileInfo, Facts: r.file.Bytes()})
	var due []store.Record
	if time.Since(c.last) > max(checkpointEvery, time.Since(c.started)/checkpointShare) {
		due = c.takeUnstored()
	}
	c.mu.Unlock()
	c.store(due)
}

func (c *checkpoint) takeUnstored() []store.Record {
	records := append([]store.Record(nil), c.records[c.stored:]...)
	c.stored, c.last = len(c.records), time.Now()
	if c.failed {
		return nil
	}
	return records
}

func (c *checkpoint) store(records []store.Record) {
	if len(records) == 0 {
		return
	}
	err := c.workspace.writer.keep(records)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failed = c.failed || err != nil
}

// finish keeps all that an interrupted build has parsed, and says so. The workers must have stopped.
func (c *checkpoint) finish() string {
	c.store(c.takeUnstored())
	for _, r := range c.records {
		c.workspace.pending[r.Path] = r
	}
	if c.failed {
		return "that work could not be stored"
	}
	return "that work is kept for the next run"
}
