package repo

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/internal/parallel"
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

// List lists the working tree. It hands the tracked files to found while git
// still searches for untracked ones, so found must allow concurrent calls.
func (r *Repo) List(ctx context.Context, found func(paths []string)) (*Listing, error) {
	l := &Listing{}
	if !r.IsGit() {
		if r.gitMissing() {
			l.Warnings = append(l.Warnings, "git is not installed, so .gitignore is not applied and there is no diff")
		}
		if err := r.walk(ctx, l); err != nil {
			return nil, err
		}
		found(l.Untracked)
		return l, nil
	}
	return l, parallel.Do(func() error {
		out, err := r.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		// A nested repository or worktree is listed as its folder.
		l.Untracked = slices.DeleteFunc(records(out), func(path string) bool { return strings.HasSuffix(path, "/") })
		slices.Sort(l.Untracked)
		found(l.Untracked)
		return err
	}, func() error {
		out, err := r.git(ctx, "ls-files", "-z", "-t", "--stage")
		r.readIndex(l, records(out))
		found(l.Tracked)
		return err
	})
}

// readIndex sorts records of the form "tag mode id stage\tpath" into l.
func (r *Repo) readIndex(l *Listing, records []string) {
	l.Tracked = make([]string, 0, len(records))
	previous := ""
	for _, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		if path == previous {
			continue // Another side of a conflict.
		}
		previous = path
		if !strings.HasSuffix(about, " 0") {
			l.Conflicts = append(l.Conflicts, path)
		}
		switch {
		case strings.Contains(about, " 160000 "):
			l.Submodules = append(l.Submodules, path)
		case strings.HasPrefix(about, "S") && !exists(r.Abs(path)):
			l.Sparse = append(l.Sparse, path)
		default:
			l.Tracked = append(l.Tracked, path)
		}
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
