package scan

import (
	"slices"
	"sort"

	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// A fileList describes files in the order of their paths. Its records have no facts and no links. The store and git both
// give files in that order, so a scan compares the three side by side and fills no map.
type fileList []store.Record

// place returns the index of a file.
func (l fileList) place(path string) (int, bool) {
	i := sort.Search(len(l), func(i int) bool { return l[i].Path >= path })
	return i, i < len(l) && l[i].Path == path
}

func (l fileList) info(path string) (store.FileInfo, bool) {
	if i, ok := l.place(path); ok {
		return l[i].FileInfo, true
	}
	return store.FileInfo{}, false
}

func (l fileList) paths() []string {
	paths := make([]string, len(l))
	for i := range l {
		paths[i] = l[i].Path
	}
	return paths
}

// without returns the list without some files. It reuses the list's memory.
func (l fileList) without(paths map[string]bool) fileList {
	if len(paths) == 0 {
		return l
	}
	return slices.DeleteFunc(l, func(r store.Record) bool { return paths[r.Path] })
}

// missingFrom returns the paths that another list lacks.
func (l fileList) missingFrom(other fileList) (paths []string) {
	for i := range l {
		for len(other) > 0 && other[0].Path < l[i].Path {
			other = other[1:]
		}
		if len(other) == 0 || other[0].Path != l[i].Path {
			paths = append(paths, l[i].Path)
		}
	}
	return paths
}
