package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	quietPeriod    = 50 * time.Millisecond // Events are gathered until they pause this long,
	longestWait    = time.Second           // or for this long at most.
	pollInterval   = time.Second
	maxWatches     = 8000 // Folders. Watches come from a budget that all the user's programs share.
	maxFileWatches = 4000 // Files, where each costs a descriptor: macOS and the BSDs.
	maxNewFolders  = 200
	maxSinglePaths = 100 // More changed files than this are left to a scan.
)

// Watch follows changes that are made outside the editor, to files and to git's
// HEAD and refs. It updates the graph and then calls changed. It blocks until
// ctx ends. It also calls changed for a new coverage report or recording.
//
// It watches the folders that hold indexed files. Where watches run out, or if
// KNOCKON_WATCH is "poll", it polls instead.
func (w *Workspace) Watch(ctx context.Context, changed func()) {
	f := &watcher{Workspace: w, changed: changed}
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(func() { w.pollEvidence(ctx, changed) })
	if os.Getenv("KNOCKON_WATCH") != "poll" {
		if err := f.listen(ctx); err != nil {
			w.log(fmt.Sprintf("polling for changes, because the folders cannot be watched: %v", err))
		}
	}
	f.poll(ctx)
}

// A watcher turns the events of the file system into updates.
type watcher struct {
	*Workspace
	changed func()
	failure string // The last one logged.

	events     *fsnotify.Watcher
	gitFolders []string
	newFolders []string // Created while watching. Source may soon appear in them.
	paths      map[string]bool
	scanDue    bool
}

func (f *watcher) listen(ctx context.Context) (err error) {
	f.events, err = fsnotify.NewBufferedWatcher(1024)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.events.Close()) }()
	f.paths = map[string]bool{}
	if f.Snapshot() == nil {
		f.report(f.Refresh(ctx, nil))
	}
	timer := time.NewTimer(longestWait)
	timer.Stop()
	var deadline time.Time
	var watched *scan
	for first := true; ; first = false {
		if s := f.Snapshot(); first || (s != nil && s.scan != watched) {
			added, err := f.adjust(s)
			if err != nil {
				return err
			}
			if s != nil {
				watched = s.scan
			}
			// What happened before a watch was set has left no event.
			f.scanDue = f.scanDue || added
		}
		if f.scanDue || len(f.paths) > 0 {
			if deadline.IsZero() {
				deadline = time.Now().Add(longestWait)
			}
			timer.Reset(min(quietPeriod, time.Until(deadline)))
		}
		select {
		case <-ctx.Done():
			return nil
		case event := <-f.events.Events:
			if event.Name == f.Root() && event.Has(fsnotify.Remove|fsnotify.Rename) {
				return errors.New("the root was moved or deleted") // The watches have gone with it.
			}
			f.note(event)
		case <-f.events.Errors:
			f.scanDue = true // Events were lost.
		case <-timer.C:
			deadline = time.Time{}
			f.catchUp(ctx)
		}
	}
}

// adjust sets the watches that a snapshot needs, and removes the others.
func (f *watcher) adjust(s *Snapshot) (added bool, err error) {
	folders := map[string]bool{".": true}
	if s != nil {
		if runtime.GOOS != "linux" && runtime.GOOS != "windows" && len(s.scan.files) > maxFileWatches {
			return false, fmt.Errorf("there are more than %d files", maxFileWatches)
		}
		for file := range s.scan.files {
			for dir := path.Dir(file); !folders[dir]; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
	}
	if len(folders) > maxWatches {
		return false, fmt.Errorf("there are more than %d", maxWatches)
	}
	f.gitFolders = f.repo.GitFolders()
	wanted := map[string]bool{}
	for dir := range folders {
		wanted[filepath.Clean(f.repo.Abs(dir))] = true
	}
	for _, dir := range slices.Concat(f.gitFolders, f.newFolders) {
		wanted[dir] = true
	}
	for _, dir := range f.events.WatchList() {
		if !wanted[dir] {
			_ = f.events.Remove(dir) // It may have gone with its folder.
		}
		delete(wanted, dir)
	}
	for dir := range wanted {
		if err := f.events.Add(dir); err == nil {
			added = true
		} else if !isAbsent(err) && !errors.Is(err, fs.ErrPermission) {
			return false, err
		}
	}
	return added, nil
}

// note decides what an event calls for: nothing, reading one file, or a scan.
func (f *watcher) note(event fsnotify.Event) {
	dir, name := filepath.Dir(event.Name), filepath.Base(event.Name)
	if i := slices.Index(f.gitFolders, dir); i >= 0 {
		const tops = 2 // The git folder and the common one hold much else.
		matters := slices.Contains([]string{"HEAD", "index", "packed-refs", "shallow"}, name)
		f.scanDue = f.scanDue || matters || (i >= tops && !strings.HasSuffix(name, ".lock"))
		return
	}
	p, inside := f.Rel(event.Name)
	s := f.Snapshot()
	switch {
	case !inside || name == ".git":
	case s == nil:
		f.scanDue = true
	case wants(s.scan.config, p) || (s.scan.listing.Has(p) && event.Op != fsnotify.Chmod):
		f.paths[p] = true
	case event.Has(fsnotify.Create) && f.adopt(s, event.Name):
		f.scanDue = true
	case event.Has(fsnotify.Create):
		// An editor's swap and backup files are not worth a scan.
		scratch := strings.HasSuffix(name, "~") || strings.HasPrefix(path.Ext(name), ".sw") || strings.HasPrefix(name, ".#")
		if !scratch && !slices.Contains(f.newFolders, dir) {
			f.paths[p] = true
		}
	case event.Has(fsnotify.Remove | fsnotify.Rename):
		f.scanDue = f.scanDue || s.scan.listing.HasFolder(p)
	}
}

// adopt notes a new folder and those in it, and reports whether abs is one.
func (f *watcher) adopt(s *Snapshot, abs string) bool {
	seen := 0
	_ = filepath.WalkDir(abs, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil // What cannot be read cannot be indexed.
		}
		p, _ := f.Rel(dir)
		if entry.Name() == ".git" || s.scan.config.LeftOut(p+"/", true) != "" {
			return filepath.SkipDir
		}
		seen++
		if seen > maxNewFolders {
			return filepath.SkipAll
		}
		// Watch it before it is listed, or a folder made in between would be missed.
		_ = f.events.Add(dir) // If this fails, adjust tries again and says so.
		f.newFolders = append(f.newFolders, dir)
		return nil
	})
	f.newFolders = f.newFolders[max(0, len(f.newFolders)-maxNewFolders):]
	return seen > 0
}

func (f *watcher) catchUp(ctx context.Context) {
	before := f.Snapshot()
	// A temporary file has come and gone.
	paths := slices.DeleteFunc(slices.Collect(maps.Keys(f.paths)), func(p string) bool {
		_, exists := f.repo.Stamp(p)
		return !exists && before != nil && !before.scan.listing.Has(p)
	})
	if f.scanDue || f.failure != "" || len(paths) > maxSinglePaths {
		f.report(f.Refresh(ctx, nil))
	} else {
		f.report(f.Update(ctx, paths...))
	}
	f.scanDue, f.paths = false, map[string]bool{}
	if f.Snapshot() != before {
		f.changed()
	}
}

// poll scans now and then, for at most a fiftieth of the time.
func (f *watcher) poll(ctx context.Context) {
	last := ""
	for wait := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		start, before, refs := time.Now(), f.Snapshot(), f.refsState()
		s, err := f.Refresh(ctx, nil)
		f.report(s, err)
		if err == nil && (before == nil || s.scan.graph != before.scan.graph || refs != last) {
			f.changed()
		}
		wait, last = max(pollInterval, 50*time.Since(start)), refs
		if err == nil && s.scan.parsed > 0 {
			wait = pollInterval
		}
	}
}

// refsState changes when a ref does, since git renames each into place.
func (f *watcher) refsState() string {
	var state strings.Builder
	for _, dir := range f.repo.GitFolders() {
		if info, err := os.Stat(dir); err == nil {
			fmt.Fprintln(&state, info.ModTime().UnixNano())
		}
	}
	return state.String()
}

// report logs a failure once, however often it repeats.
func (f *watcher) report(_ *Snapshot, err error) {
	switch {
	case err == nil:
		f.failure = ""
	case err.Error() != f.failure && !errors.Is(err, context.Canceled):
		f.failure = err.Error()
		f.log("the graph is out of date: " + f.failure)
	}
}
