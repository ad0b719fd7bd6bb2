package lsp

import (
	"context"
	"maps"
	"slices"
	"time"
)

// This file does work before a lens asks for it. None of it changes an answer, so a fault is left for the lens that meets it.

// A preparation is the counting for the lens of a function in one file.
type preparation struct {
	file string
	ctx  context.Context // It ends with the counting.
	stop context.CancelFunc
}

// prepareLenses starts to count for the lens of a function that was just edited, on another core than the diff's. While it
// still counts for an earlier edit, it leaves out a new one of that file, and gives way to one of another.
func (f *folder) prepareLenses(b *batch) {
	previous, snapshot := f.latest.Load(), f.workspace.Snapshot()
	if previous == nil || previous.failure != nil || len(b.buffers) != 1 || f.server.state().settings.Lenses == lensesOff {
		return
	}
	file := slices.Collect(maps.Keys(b.buffers))[0]
	if last := f.preparing; last != nil {
		if last.file == file && last.ctx.Err() == nil {
			return
		}
		last.stop()
	}
	ctx, stop := context.WithCancel(f.ctx)
	f.preparing = &preparation{file, ctx, stop}
	f.server.background(&f.watching, func() {
		defer stop()
		_ = snapshot.PrepareCounts(ctx, previous.snapshot, file)
	})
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
