package testrun

import (
	"bytes"
	"io"
	"os/exec"
	"regexp"
	"sync"

	"github.com/knockon-lsp/knockon/graph"
)

// A watcher reads a runner's output for the lines that say whether any test ran.
type watcher struct {
	none, some *regexp.Regexp

	mu               sync.Mutex
	sawNone, sawSome bool
}

// watch passes a process's output through a new watcher, unless there is nothing to look for.
func watch(process *exec.Cmd, empty graph.EmptyRun) *watcher {
	w := &watcher{}
	if empty.Line == "" {
		return w
	}
	w.none = regexp.MustCompile(empty.Line)
	if empty.Unless != "" {
		w.some = regexp.MustCompile(empty.Unless)
	}
	// Two streams with one writer share a pipe. With a pipe each, "1 failed" on one could overtake a failure's reason
	// on the other.
	joined := process.Stderr == process.Stdout
	process.Stdout = io.MultiWriter(process.Stdout, &lineWriter{each: w.see})
	if joined {
		process.Stderr = process.Stdout
	} else {
		process.Stderr = io.MultiWriter(process.Stderr, &lineWriter{each: w.see})
	}
	return w
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\r`)

func (w *watcher) see(line []byte) {
	line = colours.ReplaceAll(line, nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sawNone = w.sawNone || w.none.Match(line)
	w.sawSome = w.sawSome || w.some != nil && w.some.Match(line)
}

func (w *watcher) sawNoTest() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sawNone && !w.sawSome
}

// A lineWriter hands on the start of each line that is written to it.
type lineWriter struct {
	each func(line []byte)
	line []byte
}

func (w *lineWriter) Write(text []byte) (int, error) {
	const longest = 1000
	for piece := range bytes.Lines(text) {
		piece, ends := bytes.CutSuffix(piece, []byte("\n"))
		w.line = append(w.line, piece[:min(len(piece), longest-len(w.line))]...)
		if ends {
			w.each(w.line)
			w.line = w.line[:0]
		}
	}
	return len(text), nil
}
