package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// evidenceFiles keeps the reports and the recording that a workspace last read, since an editor asks on each keystroke.
type evidenceFiles struct {
	mu      sync.Mutex
	last    *Snapshot
	reports map[string]*report // By absolute path.

	recording *keptRecording
	objects   objectCache

	globs []string  // What the settings' patterns last were,
	found []string  // what they matched,
	until time.Time // and until when that stands.
}

// maxEvidenceSize is the size of the largest report or recording that is read. A million lines give about 100 MB.
const maxEvidenceSize = 1 << 30

// readEvidence returns the content of a report or a recording, which may be anywhere.
func readEvidence(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case isAbsent(err):
		return nil, errors.New("there is no such file")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxEvidenceSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MB", maxEvidenceSize>>20)
	}
	return os.ReadFile(path)
}

// stampsOf returns a text that changes when any of the files does.
func stampsOf(paths []string) string {
	var stamps strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&stamps, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps.String()
}

// nameOf returns a path as messages give it: from the root, if it is inside.
func (w *Workspace) nameOf(path string) string {
	if file, inside := w.Rel(path); inside {
		return file
	}
	return path
}

func (w *Workspace) recordingPath(options EvidenceOptions) string {
	switch {
	case options.NoRecording:
		return ""
	case options.Recording != "":
		return options.Recording
	}
	return w.writer.store.RecordingPath()
}

// configuredReports returns the files that match the settings' patterns, whether git ignores them or not.
// A search that takes long is repeated for at most a twentieth of the time.
func (w *Workspace) configuredReports(s *Snapshot) []string {
	globs := s.scan.config.CoverageGlobs()
	if len(globs) == 0 {
		return nil
	}
	if slices.Equal(globs, w.runs.globs) && time.Now().Before(w.runs.until) {
		return w.runs.found
	}
	start := time.Now()
	var found []string
	for _, glob := range globs {
		found = append(found, w.filesMatching(glob)...)
	}
	w.runs.globs, w.runs.found = globs, slices.Compact(slices.Sorted(slices.Values(found)))
	if cost := time.Since(start); cost > 20*time.Millisecond {
		w.runs.until = time.Now().Add(20 * cost)
	}
	return w.runs.found
}

// libraryFolders hold other people's code, and now and then their reports.
var libraryFolders = []string{".git", "node_modules", "vendor", ".venv", "site-packages"}

func (w *Workspace) filesMatching(glob string) (found []string) {
	base, rest := doublestar.SplitPattern(glob)
	_ = fs.WalkDir(os.DirFS(w.Root()), base, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // What cannot be read has no report.
		case entry.IsDir() && file != base:
			tooDeep := !strings.Contains(rest, "**") && strings.Count(file, "/") >= strings.Count(glob, "/")
			if tooDeep || slices.Contains(libraryFolders, path.Base(file)) {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && doublestar.MatchUnvalidated(glob, file):
			found = append(found, w.repo.Abs(file))
		}
		return nil
	})
	return found
}

// pollEvidence calls changed when a report or the recording is written. Reports are mostly in folders that git ignores,
// and that tools delete and make again, so no watch would last.
func (w *Workspace) pollEvidence(ctx context.Context, changed func()) {
	ticker := time.NewTicker(pollInterval / 2)
	defer ticker.Stop()
	for last := ""; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s := w.Snapshot()
		if s == nil {
			continue
		}
		w.runs.mu.Lock()
		stamps := stampsOf(append(slices.Clone(w.configuredReports(s)), w.recordingPath(EvidenceOptions{})))
		w.runs.mu.Unlock()
		if stamps != last {
			last = stamps
			changed()
		}
	}
}
