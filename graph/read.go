package graph

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// parsing bounds the text that is being parsed at once, on any number of cores.
// A syntax tree takes up to a hundred times the memory of its text.
var parsing = semaphore.NewWeighted(repo.MaxFileSize + 1<<20)

// reading is the outcome of a look at one file.
type reading struct {
	path string
	version
	file   *index.File // Nil if the graph has these facts already, or there are none.
	parsed bool
}

// read looks at a saved file that belongs in the graph. It parses only text
// that no graph, interrupted build or editor has shown before.
func (w *Workspace) read(old *disk, path string, stamp repo.Stamp, test bool) reading {
	r := reading{path: path}
	now := time.Now()
	data, err := w.repo.Read(path)
	if err != nil {
		r.gone, r.Problem = isAbsent(err), err.Error()
		return r
	}
	digest := repo.DigestOf(data)
	same := func(a store.About) bool { return a.Digest == digest && a.Test == test }
	if known, ok := old.about(path); ok && same(known) {
		r.About = known
	} else if b := w.unsaved[path]; b.file != nil && same(b.about) {
		r.About, r.file = b.about, b.file
	} else if kept := w.pending[path]; same(kept.About) {
		r.About = kept.About
		r.file, err = index.Load(path, kept.Facts)
	}
	if !same(r.About) || err != nil {
		r.About, r.file = extract(path, data, digest, test)
		r.parsed = r.file != nil
	}
	if r.Stamp = stamp; !stamp.Settled(now) {
		r.Stamp = repo.Stamp{}
	}
	return r
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// extract parses a file's content, unless it is no source that people wrote.
func extract(path string, data []byte, digest repo.Digest, test bool) (store.About, *index.File) {
	about := store.About{Digest: digest, Test: test}
	if len(data) > repo.MaxFileSize {
		about.Problem = repo.ErrTooLarge.Error()
		return about, nil
	}
	text := repo.Text(data)
	if about.Problem = unfit(path, text); about.Problem != "" {
		return about, nil
	}
	if index.IsManifest(path) {
		// JSON and TOML parsers refuse a Latin-1 comment that compilers accept.
		text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	}
	_ = parsing.Acquire(context.Background(), int64(len(data))) // Fails only when its context ends.
	defer parsing.Release(int64(len(data)))
	file := index.Extract(path, text, test)
	about.Indexed, about.Problem, about.SyntaxErrors = true, file.Problem(), file.SyntaxErrors()
	return about, file
}

// unfit says why a text is not worth parsing, or returns "".
func unfit(path string, text []byte) string {
	count := func(text []byte, c byte) int { return bytes.Count(text, []byte{c}) }
	if count(text[:min(len(text), 8000)], 0) > 8 {
		return "it is not UTF-8 text"
	}
	// Long lines alone would also catch a file that embeds an image.
	const longLine = 500
	long := len(text) / longLine
	if index.Language(path) == index.Language("a.js") && long > 16 && count(text, '\n') < long && count(text, '(') > 4*long {
		return "it is minified"
	}
	return ""
}

// inParallel calls work for each of n items on all cores, and hands each result
// to collect on the calling goroutine. It stops early when ctx ends.
func inParallel[T any](ctx context.Context, n int, work func(i int) T, collect func(T)) {
	items := make(chan int, n)
	for i := range n {
		items <- i
	}
	close(items)
	workers := min(n, runtime.GOMAXPROCS(0))
	results, done := make(chan T, min(n, 1024)), make(chan struct{}, workers)
	for range workers {
		go func() {
			for i := range items {
				if ctx.Err() == nil {
					results <- work(i)
				}
			}
			done <- struct{}{}
		}()
	}
	go func() {
		for range workers {
			<-done
		}
		close(results)
	}()
	for result := range results {
		collect(result)
	}
}
