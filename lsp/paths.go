package lsp

import (
	"path/filepath"
	"runtime"
	"strings"

	"go.lsp.dev/uri"
)

var platform = func() uri.Platform {
	if runtime.GOOS == "windows" {
		return uri.PlatformWindows
	}
	return uri.PlatformPOSIX
}()

func nativePath(location uri.URI) (string, bool) {
	return pathOn(platform, location)
}

// pathOn gives the path that a URI names on a platform, or false for an unsaved or virtual document.
func pathOn(platform uri.Platform, location uri.URI) (string, bool) {
	if !location.IsFile() {
		return "", false
	}
	path := uri.FsPathFor(location, platform, false)
	if platform == uri.PlatformWindows && strings.IndexByte(path, ':') == 1 {
		path = strings.ToUpper(path[:1]) + path[1:] // Editors disagree on the drive letter's case.
	}
	return path, path != ""
}

// realPath resolves symbolic links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// within gives path relative to dir, if it lies there.
func within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// alias maps real paths back to those that the editor knows, which differ
// when a folder was opened through a symbolic link.
type alias struct {
	real, shown string
}

// aliasOf covers the whole working tree if dir's own parents lead to its root, and else just dir.
func aliasOf(dir, root string) alias {
	for parent := dir; parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		if realPath(parent) == root {
			return alias{root, parent}
		}
	}
	return alias{realPath(dir), dir}
}

func (a alias) path(resolved string) string {
	if relative, ok := within(a.real, resolved); ok {
		return filepath.Join(a.shown, relative)
	}
	return resolved
}

// locate finds the innermost working tree that holds a real path, and the file's name there.
func (st state) locate(path string) (owner *folder, file string) {
	for _, f := range st.folders {
		if relative, ok := within(f.root, path); ok && (owner == nil || len(f.root) > len(owner.root)) {
			owner, file = f, relative
		}
	}
	return owner, file
}

func (st state) locateURI(location uri.URI) (owner *folder, file string) {
	if doc := st.document(location); doc != nil {
		return st.locate(doc.path)
	}
	if path, ok := nativePath(location); ok {
		return st.locate(realPath(path))
	}
	return nil, ""
}
