package lsp

import (
	"context"
	"sync"
	"time"
)

// A batch is all that a working tree's worker was asked to do while it was busy.
// Even an empty one gives a new view.
type batch struct {
	buffers map[string]*text // Each file's latest unsaved text, or nil if it no longer has any.
	written map[string]bool  // Files that changed on disk.
	rebuild bool
	base    *string
	marks   []func(*marks)

	// The watcher has brought the graph up to date with the disk, or has failed to.
	watchUpdated, watchFailed bool

	urgent bool
	done   chan struct{} // Closed once the batch's view is published.
}

// isOnlyTyping reports whether a batch has unsaved text, and no news of the disk.
func (b *batch) isOnlyTyping() bool {
	return len(b.buffers) > 0 && len(b.written) == 0 && !b.rebuild && !b.watchUpdated && !b.watchFailed
}

type urgency bool

const (
	now  urgency = true
	soon urgency = false // Once typing pauses, or something urgent follows.
)

const typingPause = 150 * time.Millisecond

// queue hands batches from any goroutine to one worker.
type queue struct {
	wake chan struct{} // Has room for one signal.

	mu      sync.Mutex
	waiting *batch
	running *batch
}

// submit adds to the waiting batch, and returns a channel that is closed when it is done.
func (q *queue) submit(when urgency, add func(*batch)) <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting == nil {
		q.waiting = &batch{buffers: map[string]*text{}, written: map[string]bool{}, done: make(chan struct{})}
	}
	add(q.waiting)
	return q.signal(when)
}

// flush returns a channel that is closed when all that was submitted so far is done.
func (q *queue) flush() <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting == nil {
		return q.running.done
	}
	return q.signal(now)
}

func (q *queue) signal(when urgency) <-chan struct{} {
	q.waiting.urgent = q.waiting.urgent || when == now
	select {
	case q.wake <- struct{}{}:
	default:
	}
	return q.waiting.done
}

// next blocks until a batch is due. It returns nil when ctx ends.
func (q *queue) next(ctx context.Context) *batch {
	var pause <-chan time.Time
	for {
		paused := false
		select {
		case <-ctx.Done():
			return nil
		case <-q.wake:
			pause = time.After(typingPause)
		case <-pause:
			paused = true
		}
		if b := q.take(paused); b != nil {
			return b
		}
	}
}

func (q *queue) take(paused bool) *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting == nil || !paused && !q.waiting.urgent {
		return nil
	}
	q.running, q.waiting = q.waiting, nil
	return q.running
}
