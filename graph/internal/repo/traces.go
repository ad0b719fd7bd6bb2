package repo

import (
	"context"
	"hash/maphash"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// This file says where changes leave traces, for whoever wants to notice them without reading any file.

// Folders returns the folders in which a new file would be listed, the root "." first. Empty ones are among them, and
// ignored ones are not, unless they hold tracked files. It stops once it has more than limit.
func (r *Repo) Folders(ctx context.Context, l *Listing, limit int) []string {
	folders := []string{"."}
	var unlisted []string // They hold no listed file. Git is asked about many at once.
	for i := 0; i < len(folders) && len(folders) <= limit && ctx.Err() == nil; i++ {
		for _, dir := range r.subfolders(folders[i]) {
			if l.HasFolder(dir) {
				folders = append(folders, dir)
			} else {
				unlisted = append(unlisted, dir)
			}
		}
		if i == len(folders)-1 {
			folders = append(folders, r.listable(ctx, unlisted)...)
			unlisted = nil
		}
	}
	return folders
}

func (r *Repo) subfolders(dir string) (found []string) {
	entries, _ := os.ReadDir(r.Abs(dir)) // What cannot be read cannot be listed either.
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != ".git" {
			found = append(found, path.Join(dir, entry.Name()))
		}
	}
	return found
}

// listable returns those of some folders that List looks into.
func (r *Repo) listable(ctx context.Context, dirs []string) []string {
	if !r.IsGit() {
		return slices.DeleteFunc(dirs, func(dir string) bool { return isToolFolder(r.Abs(dir)) })
	}
	ignored := r.Ignored(ctx, dirs)
	return slices.DeleteFunc(dirs, func(dir string) bool { return ignored[dir] || gitDirOf(r.Abs(dir)) != "" })
}

// GitFolders returns the folders in which a commit, checkout, fetch or `git add` leaves a trace: git's own folder,
// the one that it shares with other worktrees, and then the folders of refs.
func (r *Repo) GitFolders() []string {
	if !r.IsGit() {
		return nil
	}
	common := r.commonDir()
	folders := []string{r.gitDir(), common}
	for _, top := range []string{"refs", "reftable"} {
		// A folder that cannot be read cannot be watched either.
		_ = filepath.WalkDir(filepath.Join(common, top), func(abs string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				folders = append(folders, abs)
			}
			return nil
		})
	}
	return folders
}

// HeadStamp changes when HEAD moves. It starts no process.
func (r *Repo) HeadStamp() (stamps [3]Stamp) {
	if gitDir := r.gitDir(); gitDir != "" {
		for i, name := range []string{"HEAD", "logs/HEAD", "index"} {
			stamps[i], _, _ = lstat(filepath.Join(gitDir, name))
		}
	}
	return stamps
}

// Fingerprint returns a number that changes when a listed file is written, when the list changes, and when a ref moves.
// It costs about as much as `git status`.
func (r *Repo) Fingerprint(ctx context.Context) (uint64, error) {
	// Git renames each ref into place, which shows in the time of its folder.
	sum := FingerprintOf(append(r.GitFolders(), r.Root)...)
	listing, err := r.List(ctx)
	folder := ""
	for _, file := range slices.Concat(listing.Tracked, listing.Untracked) {
		sum += FingerprintOf(r.Abs(file))
		if path.Dir(file) != folder { // Its time shows a file that has come and gone since the last look.
			folder = path.Dir(file)
			sum += FingerprintOf(r.Abs(folder))
		}
	}
	return sum, err
}

var fingerprintSeed = maphash.MakeSeed()

// FingerprintOf returns a number that changes when one of some files is written, created or deleted. It changes once
// more when a file's stamp settles, because a second write in the same tick of the clock leaves the stamp as it was.
func FingerprintOf(files ...string) (sum uint64) {
	type state struct {
		file    string
		stamp   Stamp
		settled bool
	}
	for _, file := range files {
		stamp, _, _ := lstat(file) // A missing file has the zero stamp.
		sum += maphash.Comparable(fingerprintSeed, state{file, stamp, stamp.Settled(time.Now())})
	}
	return sum
}
