package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// folder serves one working tree. Its worker is the only one to change the graph.
type folder struct {
	queue
	server   *server
	root     string // With symbolic links resolved.
	alias    alias
	openedAs []string // The workspace folders that lie in it. Guarded by server.opening.
	ctx      context.Context
	stop     context.CancelFunc
	ended    chan struct{} // Closed when the worker has sent its last message.
	latest   atomic.Pointer[view]

	// These belong to the worker.
	workspace   *graph.Workspace
	watching    sync.WaitGroup
	isWatched   bool
	buffers     map[string]*text // What the editor has, for files with unsaved text.
	accepted    map[string]*text // What the graph has in place of the disk's text.
	base        string           // From knockon.setBase.
	marks       marks
	published   map[uri.URI][]protocol.Diagnostic
	complaint   string
	preparing   *preparation       // The latest, or nil.
	stopWarming context.CancelFunc // See warmWhenIdle.
}

// openFolder finds the working tree around dir and queues its first scan.
// If that fails, the worker tries again and reports why.
func openFolder(s *server, dir string) *folder {
	f := &folder{server: s, root: realPath(dir), openedAs: []string{dir}, buffers: map[string]*text{}, accepted: map[string]*text{}}
	f.wake = make(chan struct{}, 1)
	f.ended = make(chan struct{})
	f.stopWarming = func() {}
	f.ctx, f.stop = context.WithCancel(s.ctx)
	if f.open() == nil {
		f.root = f.workspace.Root()
	}
	f.alias = aliasOf(dir, f.root)
	f.submit(now, func(*batch) {})
	return f
}

func (f *folder) open() (err error) {
	if f.workspace == nil {
		f.workspace, err = graph.Open(f.root, graph.Options{Log: func(line string) { f.server.log(protocol.MessageTypeInfo, line) }})
	}
	return err
}

func (f *folder) release() {
	f.stop()
	f.watching.Wait()
	if f.workspace != nil {
		if err := f.workspace.Close(); err != nil {
			f.server.log(protocol.MessageTypeWarning, err.Error())
		}
	}
}

func (f *folder) path(file string) string {
	return filepath.Join(f.root, filepath.FromSlash(file))
}

func (f *folder) uri(file string) uri.URI {
	return uri.File(f.alias.path(f.path(file)))
}

// read gives a file's text as the graph reads it, or nothing if it cannot be read.
func (f *folder) read(file string) *text {
	content, _ := os.ReadFile(f.path(file))
	return &text{content: graph.DecodeText(content)}
}

func (f *folder) work() {
	defer f.release()
	defer close(f.ended)
	for b := f.next(f.ctx); b != nil; b = f.next(f.ctx) {
		f.process(b)
		close(b.done)
	}
	f.publish(nil, nil)
	f.server.report(f.uri(""), stateClosed, "")
}

func (f *folder) process(b *batch) {
	f.stopWarming()
	defer f.warmWhenIdle()
	v := &view{folder: f}
	if err := f.apply(b, v); err != nil {
		v = &view{folder: f, failure: err}
		f.latest.Store(v)
	}
	if f.ctx.Err() == nil {
		f.server.guarded(func() { f.announce(v) })
	}
}

// apply fills in the view that follows a batch, and publishes it. It fails only by a panic.
func (f *folder) apply(b *batch, v *view) (err error) {
	defer tools.Recover(&err)
	if b.base != nil {
		f.base = *b.base
	}
	for _, change := range b.marks {
		change(&f.marks)
	}
	v.isMarked = f.marks != marks{}
	if v.failure = f.update(b); v.failure == nil {
		f.prepareLenses(b)
		v.capture(f.ctx, f.workspace, maps.Clone(f.accepted), cmp.Or(f.base, f.server.state().settings.Base))
	}
	f.latest.Store(v)
	if f.ctx.Err() == nil {
		f.server.refreshLenses()
		f.publish(f.diagnose(v), b.buffers)
	}
	return nil
}

// update brings the graph up to date with a batch.
func (f *folder) update(b *batch) error {
	maps.Copy(f.buffers, b.buffers)
	stale := b.buffers
	previous := f.latest.Load()
	hasFailed := previous != nil && previous.failure != nil
	if hasFailed && b.isOnlyTyping() {
		return previous.failure // Typing mends nothing.
	}
	if previous == nil || hasFailed || b.rebuild || b.watchFailed {
		if err := f.scan(b.rebuild); err != nil {
			return err
		}
		stale = f.buffers
	} else if len(b.written) > 0 {
		if _, err := f.workspace.Update(f.ctx, slices.Collect(maps.Keys(b.written))...); err != nil {
			return err
		}
	}
	for file := range stale {
		if err := f.overlay(file); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) scan(fromNothing bool) error {
	if err := f.open(); err != nil {
		return err
	}
	f.server.report(f.uri(""), stateIndexing, "")
	shown := f.server.beginProgress(f.ctx, "Indexing "+filepath.Base(f.root))
	defer shown.end()
	scan := f.workspace.Refresh
	if fromNothing {
		scan = f.workspace.Rebuild
	}
	_, err := scan(f.ctx, func(done graph.Progress) { shown.indexed(f.uri(""), done) })
	if !f.isWatched {
		f.isWatched = true
		f.watch(f.workspace) // After a failure too, so that mending its cause is noticed.
	}
	return err
}

// watch follows the changes that are made outside the editor. When the watcher cannot update the graph, the worker
// tries too, and so its view fails for the same reason instead of giving old answers.
func (f *folder) watch(workspace *graph.Workspace) {
	if first := workspace.Snapshot(); first != nil {
		f.server.background(&f.watching, func() { _ = first.Warm(f.ctx) }) // A fault is left for the walk that meets it.
	}
	changed := func() { f.submit(now, func(b *batch) { b.watchUpdated = true }) }
	failed := func(error) { f.submit(now, func(b *batch) { b.watchFailed = true }) }
	f.server.background(&f.watching, func() { workspace.Watch(f.ctx, changed, failed) })
}

// overlay gives the graph a file's unsaved text, or takes it back if there is none.
//
// The buffer of a file that is not UTF-8 is never used. The graph reads such a file byte for byte, while an editor
// decodes it and does not say how. For example, a Latin-1 file has "caf\xe9" where the buffer has "café", so merely
// opening it would modify the function around that word.
func (f *folder) overlay(file string) error {
	buffer := f.buffers[file]
	saved := f.read(file)
	if buffer == nil || !utf8.ValidString(saved.content) || sameLines(buffer, saved) {
		delete(f.buffers, file)
		delete(f.accepted, file)
		_, err := f.workspace.DropUnsaved(f.ctx, file)
		return err
	}
	_, accepted, err := f.workspace.SetUnsaved(f.ctx, file, []byte(buffer.content))
	if accepted {
		f.accepted[file] = buffer
	}
	return err
}

// announce tells the editor that there is a new view, and the user of a new problem.
func (f *folder) announce(v *view) {
	complaint, say := "", f.server.showMessage
	if v.failure != nil {
		complaint = v.failure.Error()
		f.server.report(f.uri(""), stateFailed, complaint)
	} else {
		f.server.report(f.uri(""), stateReady, "")
	}
	if v.diffFailure != nil {
		complaint = fmt.Sprintf("changes are not shown: %v", v.diffFailure)
		if errors.Is(v.diffFailure, graph.ErrNoGit) {
			say = f.server.log // Nothing is wrong with a folder that is no repository.
		}
	}
	if complaint != "" && complaint != f.complaint {
		say(protocol.MessageTypeWarning, complaint)
	}
	f.complaint = complaint
}

// patience is how long an interactive request waits for earlier edits to reach
// the graph. After that it answers from the view before them.
const patience = 300 * time.Millisecond

// recentView is for requests that the user is waiting on. It outwaits the
// first scan however long that takes, because an empty answer would be false.
func (f *folder) recentView(ctx context.Context) (*view, error) {
	if f.latest.Load() != nil {
		limited, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if v, err := f.currentView(limited); !errors.Is(err, context.DeadlineExceeded) {
			return v, err
		}
		v := f.latest.Load()
		return v, v.failure
	}
	return f.currentView(ctx)
}

// currentView waits for a view that has every edit so far.
func (f *folder) currentView(ctx context.Context) (*view, error) {
	return f.viewAfter(ctx, f.flush())
}

func (f *folder) viewAfter(ctx context.Context, done <-chan struct{}) (*view, error) {
	select {
	case <-done:
		v := f.latest.Load()
		return v, v.failure
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-f.ctx.Done():
		return nil, fmt.Errorf("%s is no longer open", f.root)
	}
}
