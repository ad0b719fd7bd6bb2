// Package parallel is knockon's one worker pool.
//
// Its one rule for panics: a panic in a worker stops the pool and is returned as an error. A worker's goroutine has
// no caller that could recover, so the panic would otherwise end the whole server.
package parallel

import (
	"context"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// For calls work for 0 to n-1, in that order, on all cores. It stops at the first error, or when ctx ends.
func For(ctx context.Context, n int, work func(i int) error) error {
	return run(ctx, n, cores, work)
}

// Do runs a few tasks side by side, even on one core, since they may be waiting for the disk or for git.
func Do(tasks ...func() error) error {
	return run(context.Background(), len(tasks), len(tasks), func(i int) error { return tasks[i]() })
}

// Map returns the results of work for 0 to n-1.
func Map[T any](ctx context.Context, n int, work func(i int) T) ([]T, error) {
	results := make([]T, n)
	err := For(ctx, n, func(i int) error {
		results[i] = work(i)
		return nil
	})
	return results, err
}

func run(ctx context.Context, n, workers int, work func(int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(n, workers) {
		group.Go(func() (err error) {
			defer Recover(&err)
			for err == nil {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return nil
				}
				err = ctx.Err()
				if err == nil {
					err = work(i)
				}
			}
			return err
		})
	}
	return group.Wait()
}

// Recover turns a panic into an error. Defer it.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = PanicError(cause)
	}
}

// PanicError describes a panic that the caller has just recovered, in one line that ends with the place to name in a
// bug report: "... at impact.go:52". A cause that is an error stays visible to errors.Is.
func PanicError(cause any) error {
	wrapped, ok := cause.(error)
	if !ok {
		wrapped = fmt.Errorf("%v", cause)
	}
	return fmt.Errorf("knockon failed, which is a bug: %w%s", wrapped, panicSite())
}

// panicSite names the innermost function under the panic that is not part of Go's runtime.
func panicSite() string {
	const ownFrames = 4 // Callers, panicSite, PanicError and the deferred function.
	var stack [16]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(ownFrames, stack[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf(", at %s:%d", path.Base(frame.File), frame.Line)
		}
	}
	return ""
}

// Guard runs work, and turns a panic in it into an error.
func Guard(work func() error) (err error) {
	defer Recover(&err)
	return work()
}
