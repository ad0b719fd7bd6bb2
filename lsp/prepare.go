package lsp

import (
	"context"
	"time"
)

// This file does work before a lens asks for it. None of it changes an answer, so a fault is left for the lens that meets it.

// prepareLenses starts to count for the lens of a function that was just edited, on another core than the diff's.
// It leaves out an edit that comes while it still counts for the last.
func (f *folder) prepareLenses(b *batch) {
	previous, snapshot := f.latest.Load(), f.workspace.Snapshot()
	if previous == nil || previous.failure != nil || len(b.buffers) != 1 || f.server.state().settings.Lenses == lensesOff {
		return
	}
	if !f.preparing.CompareAndSwap(false, true) {
		return
	}
	for file := range b.buffers {
		f.server.background(&f.watching, func() {
			defer f.preparing.Store(false)
			_ = snapshot.PrepareCounts(f.ctx, previous.snapshot, file)
		})
	}
}

// idleDelay is how long no batch must come before the user is taken to be reading.
const idleDelay = time.Second

// warmWhenIdle gets ready for an edit of any other function, unless the next batch comes first.
func (f *folder) warmWhenIdle() {
	v := f.latest.Load()
	if v == nil || v.failure != nil || f.server.state().settings.Lenses == lensesOff {
		return
	}
	ctx, stop := context.WithCancel(f.ctx)
	f.stopWarming = stop
	f.server.background(&f.watching, func() {
		select {
		case <-ctx.Done():
		case <-time.After(idleDelay):
			_ = v.snapshot.Warm(ctx)
		}
	})
}
