package repo

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Listing names the files of a working tree. Its lists are sorted.
type Listing struct {
	Tracked    []string // Some may have been deleted from the disk.
	Untracked  []string // Not ignored. In a plain folder, every file.
	Sparse     []string // Tracked, but a sparse checkout keeps them off the disk.
	Conflicts  []string
	Submodules []string
	Warnings   []string
}

// Has reports whether the file is listed.
func (l *Listing) Has(path string) bool {
	_, tracked := slices.BinarySearch(l.Tracked, path)
	_, untracked := slices.BinarySearch(l.Untracked, path)
	return tracked || untracked
}

// HasFolder reports whether any listed file lies below dir.
func (l *Listing) HasFolder(dir string) bool {
	below := func(paths []string) bool {
		i, _ := slices.BinarySearch(paths, dir+"/")
		return i < len(paths) && strings.HasPrefix(paths[i], dir+"/")
	}
	return below(l.Tracked) || below(l.Untracked)
}

// List lists the working tree. After an error the listing has what was found until then.
func (r *Repo) List(ctx context.Context) (*Listing, error) {
	l := &Listing{}
	if !r.IsGit() {
		if r.gitMissing() {
			l.Warnings = append(l.Warnings, "git is not installed, so .gitignore is not applied and there is no diff")
		}
		return l, r.walk(ctx, l)
	}
	// One process lists both kinds of file, so that git's index is read once. Only the paths of its long answer are kept.
	cmd := r.command(ctx, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
	l.Tracked = make([]string, 0, r.mostTracked())
	previous := ""
	err := eachRecord(ctx, cmd, func(record []byte) {
		if name, isUntracked := bytes.CutPrefix(record, []byte("? ")); isUntracked {
			if !bytes.HasSuffix(name, []byte("/")) { // A nested repository or worktree is listed as its folder.
				l.Untracked = append(l.Untracked, string(name))
			}
			return
		}
		about, name, _ := bytes.Cut(record, []byte("\t"))
		if string(name) != previous { // Else it is another side of a conflict.
			previous = string(name)
			r.addTracked(l, about, previous)
		}
	})
	slices.Sort(l.Untracked)
	return l, err
}

// mostTracked returns about the most files that git's index can hold, by its size.
func (r *Repo) mostTracked() int64 {
	const smallestEntry, limit = 64, 1 << 20
	stamp, _, _ := lstat(filepath.Join(r.gitDir(), "index")) // Without an index there are none.
	return min(stamp.Size/smallestEntry, limit)
}

// addTracked sorts a file of git's index into l. About has the form "tag mode id stage".
func (r *Repo) addTracked(l *Listing, about []byte, path string) {
	if !bytes.HasSuffix(about, []byte(" 0")) {
		l.Conflicts = append(l.Conflicts, path)
	}
	tag, rest, _ := bytes.Cut(about, []byte(" "))
	switch {
	case bytes.HasPrefix(rest, []byte("160000 ")):
		l.Submodules = append(l.Submodules, path)
	case string(tag) == "S" && !exists(r.Abs(path)):
		l.Sparse = append(l.Sparse, path)
	default:
		l.Tracked = append(l.Tracked, path)
	}
}

// walk lists a plain folder, without what a .gitignore would usually name.
func (r *Repo) walk(ctx context.Context, l *Listing) error {
	err := filepath.WalkDir(r.Root, func(abs string, entry fs.DirEntry, err error) error {
		if abs == r.Root {
			return err
		}
		path := filepath.ToSlash(strings.TrimPrefix(abs[len(r.Root):], string(filepath.Separator)))
		switch {
		case err != nil:
			l.Warnings = append(l.Warnings, fmt.Sprintf("%s was skipped: %v", path, cause(err)))
		case !entry.IsDir():
			l.Untracked = append(l.Untracked, path)
		case isToolFolder(abs):
			return filepath.SkipDir
		}
		return ctx.Err()
	})
	slices.Sort(l.Untracked)
	return err
}

func isToolFolder(abs string) bool {
	name := filepath.Base(abs)
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__pycache__" ||
		exists(filepath.Join(abs, "pyvenv.cfg")) || exists(filepath.Join(abs, "CACHEDIR.TAG"))
}
