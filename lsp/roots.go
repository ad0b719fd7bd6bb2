package lsp

import (
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// This file decides which working trees are served.

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	for _, added := range params.Event.Added {
		s.addFolder(added.URI)
	}
	for _, removed := range params.Event.Removed {
		s.removeFolder(removed.URI)
	}
}

// addFolder serves the working tree that holds a workspace folder.
func (s *server) addFolder(location uri.URI) {
	dir, ok := nativePath(location)
	if !ok || !tools.Enabled() {
		return
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	s.attach(dir)
}

func (s *server) removeFolder(location uri.URI) {
	dir, _ := nativePath(location)
	s.opening.Lock()
	defer s.opening.Unlock()
	for _, f := range s.state().folders {
		s.detach(f, dir)
	}
}

// attach adds a workspace folder to its working tree, which is opened unless another folder lies in it.
func (s *server) attach(dir string) {
	added := openFolder(s, dir)
	for _, f := range s.state().folders {
		if f.root == added.root {
			f.openedAs = append(f.openedAs, dir)
			added.release()
			return
		}
	}
	s.change(func(st *state) { st.folders = append(slices.Clone(st.folders), added) })
	s.background(&s.workers, added.work)
	// The documents are read while the queue is locked, so that an edit which arrives meanwhile is not overwritten.
	added.submit(soon, func(b *batch) {
		st := s.state()
		for _, doc := range st.documents {
			if owner, file := st.locate(doc.path); owner == added && !doc.saved {
				b.buffers[file] = doc.text
			}
		}
	})
}

// detach takes a workspace folder from a working tree, which is closed if that was its last.
func (s *server) detach(f *folder, dir string) {
	f.openedAs = slices.DeleteFunc(f.openedAs, func(opened string) bool { return opened == dir })
	if len(f.openedAs) > 0 {
		return
	}
	s.change(func(st *state) {
		st.folders = slices.DeleteFunc(slices.Clone(st.folders), func(other *folder) bool { return other == f })
	})
	f.stop()
}

// followRoots keeps each workspace folder with the working tree that a command started there would use. For example, if
// the editor has shop/api open and the user runs `git init` in shop, then shop is served from then on.
func (s *server) followRoots() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
			s.reattachMoved()
		}
	}
}

func (s *server) reattachMoved() {
	s.opening.Lock()
	defer s.opening.Unlock()
	for _, f := range s.state().folders {
		for _, dir := range slices.Clone(f.openedAs) {
			root, err := graph.FindRoot(dir, graph.Options{})
			if err != nil || root == f.root {
				continue
			}
			s.detach(f, dir)
			if len(f.openedAs) == 0 {
				<-f.ended // It clears its diagnostics last, and must not clear those of the new working tree.
			}
			s.attach(dir)
		}
	}
}
