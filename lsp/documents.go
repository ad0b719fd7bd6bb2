package lsp

import (
	"maps"
	"os"
	"path/filepath"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// document is one version of a file that is open in the editor.
type document struct {
	uri   uri.URI
	path  string // With symbolic links resolved.
	text  *text
	saved bool // Not edited since it was saved, so the disk speaks for it.
}

func (st state) document(location uri.URI) *document {
	for _, doc := range st.documents {
		if doc.uri == location {
			return doc
		}
	}
	return nil
}

// setDocument records a file's new version, or with nil that it was closed.
func (s *server) setDocument(path string, doc *document) {
	s.change(func(st *state) {
		documents := make(map[string]*document, len(st.documents)+1)
		maps.Copy(documents, st.documents)
		if documents[path] = doc; doc == nil {
			delete(documents, path)
		}
		st.documents = documents
	})
}

// submit passes work on a file to the working tree that holds it, if any does.
func (s *server) submit(path string, when urgency, add func(b *batch, file string)) {
	if f, file := s.state().locate(path); f != nil {
		f.submit(when, func(b *batch) { add(b, file) })
	}
}

func (s *server) setBuffer(path string, buffer *text, when urgency) {
	s.submit(path, when, func(b *batch, file string) { b.buffers[file] = buffer })
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	path, ok := nativePath(params.TextDocument.URI)
	if !ok {
		return
	}
	doc := &document{uri: params.TextDocument.URI, path: realPath(path), text: &text{content: params.TextDocument.Text}}
	s.setDocument(doc.path, doc)
	if f, _ := s.state().locate(doc.path); f == nil && len(s.editor.folders) == 0 {
		s.addRepositoryOf(path)
	}
	s.setBuffer(doc.path, doc.text, now)
	s.lastOpened.Store(doc)
	time.AfterFunc(prepareDelay, func() { s.guarded(func() { s.prepare(doc) }) })
}

// prepareDelay lets an editor that opens many files at once finish first.
const prepareDelay = 30 * time.Millisecond

// prepare gets ready for the first edit of a file, unless that has come already or another file has been opened.
func (s *server) prepare(doc *document) {
	st := s.state()
	f, file := st.locate(doc.path)
	if f == nil || s.lastOpened.Load() != doc || st.documents[doc.path] != doc {
		return
	}
	if v := f.latest.Load(); v != nil && v.failure == nil {
		v.env.Workspace.Prepare(v.snapshot, file)
	}
}

// addRepositoryOf serves a file that was opened with no workspace, provided that it is in a repository.
func (s *server) addRepositoryOf(path string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			s.addFolder(uri.File(dir))
			return
		}
	}
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	doc := s.state().document(params.TextDocument.URI)
	if doc == nil {
		return
	}
	buffer := doc.text
	for _, change := range params.ContentChanges {
		buffer = buffer.edited(change, s.editor.encoding)
	}
	s.setDocument(doc.path, &document{uri: doc.uri, path: doc.path, text: buffer})
	s.setBuffer(doc.path, buffer, soon)
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) {
	if doc := s.state().document(params.TextDocument.URI); doc != nil {
		s.setDocument(doc.path, &document{uri: doc.uri, path: doc.path, text: doc.text, saved: true})
	}
	if path, ok := nativePath(params.TextDocument.URI); ok {
		s.submit(realPath(path), now, func(b *batch, file string) { b.buffers[file], b.written[file] = nil, true })
	}
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	if doc := s.state().document(params.TextDocument.URI); doc != nil {
		s.setDocument(doc.path, nil)
		s.setBuffer(doc.path, nil, now)
	}
}

// The workspace watches the disk itself. An editor's events only make it hear sooner.
func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	for _, event := range params.Changes {
		if path, ok := nativePath(event.URI); ok {
			s.submit(realPath(path), now, func(b *batch, file string) { b.written[file] = true })
		}
	}
}
