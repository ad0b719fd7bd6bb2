package graph

import (
	"context"
	"os"
	"path"
	"slices"
)

// A workingTree answers a comparison's questions about the files that are not in the graph.
type workingTree struct {
	snapshot  *Snapshot
	isIgnored func(file string) bool
	list      func(dir string) []os.DirEntry
	unread    map[string]bool // by folder and language
}

func (w *Workspace) treeOf(ctx context.Context, s *Snapshot, b *baseline) workingTree {
	isIgnored := func(file string) bool {
		ignored, known := b.ignored[file]
		if !known {
			ignored = w.repo.IsIgnored(ctx, file)
		}
		if ctx.Err() == nil {
			b.ignored[file] = ignored
		}
		return ignored
	}
	list := func(dir string) []os.DirEntry {
		entries, _ := os.ReadDir(w.repo.Abs(dir)) // A folder that is gone holds nothing.
		return entries
	}
	return workingTree{s, isIgnored, list, map[string]bool{}}
}

func (t workingTree) IsIgnored(file string) bool { return t.isIgnored(file) }

func (t workingTree) IsEntryPoint(file string) bool { return t.snapshot.scan.config.IsEntryPoint(file) }

// HasUnread looks beside a file for source of its language that is ignored, excluded or beyond a limit.
func (t workingTree) HasUnread(file string) bool {
	dir := path.Dir(file)
	key := dir + "/" + Language(file) // The files of one language in a folder share the answer.
	if _, known := t.unread[key]; !known {
		t.unread[key] = slices.ContainsFunc(t.list(dir), func(entry os.DirEntry) bool {
			other := path.Join(dir, entry.Name())
			return !entry.IsDir() && Language(other) == Language(file) && usable(t.snapshot.graph.File(other)) == nil
		})
	}
	return t.unread[key]
}
