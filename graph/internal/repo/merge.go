package repo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file keeps the base right while a merge, or another of git's operations, waits for the user.

// mergeBase returns the nearest commit that the working tree shares with any of revs, or "" if there is none.
//
// During a merge the working tree holds the other side's commits too. For example, in the middle of `git merge main`
// it has all of main, so the base is main's tip and not the commit that this branch started from.
func (r *Repo) mergeBase(ctx context.Context, revs ...string) (string, error) {
	merging := r.mergeHeads()
	if len(merging) == 0 {
		// Git compares its first argument with an imagined merge of the others.
		return r.lookUp(ctx, slices.Concat([]string{"merge-base", "HEAD"}, revs)...)
	}
	nearest := ""
	for _, rev := range revs {
		commit, err := r.lookUp(ctx, slices.Concat([]string{"merge-base", rev, "HEAD"}, merging)...)
		if err != nil {
			return "", err
		}
		if nearest == "" || (commit != "" && r.contains(ctx, commit, nearest)) {
			nearest = commit
		}
	}
	return nearest, nil
}

// baseOnDefaultBranch returns head, except in the middle of `git pull`. Then the base is what was pulled, so that the
// change is the user's own commits and not everyone else's.
func (r *Repo) baseOnDefaultBranch(ctx context.Context, head Base, branch string) Base {
	merging := r.mergeHeads()
	if len(merging) == 1 && r.contains(ctx, "refs/remotes/origin/"+branch, merging[0]) {
		return Base{Name: "origin/" + branch, Commit: merging[0]}
	}
	return head
}

// unfinishedOperation returns a warning if a merge, rebase, cherry-pick or revert makes the change from base other than
// the user's work. It returns "" otherwise.
func (r *Repo) unfinishedOperation(ctx context.Context, base string) string {
	for _, commit := range r.mergeHeads() {
		if !r.contains(ctx, base, commit) {
			return fmt.Sprintf("a merge of %.7s is in progress, and the base lacks that commit, so its changes are shown too", commit)
		}
	}
	has := func(name string) bool { return exists(filepath.Join(r.gitDir(), name)) }
	switch {
	case has("rebase-merge"), has("rebase-apply/rebasing"):
		return "a rebase is in progress, so the commits that it has not reached yet are not seen"
	case has("CHERRY_PICK_HEAD"):
		return "a cherry-pick is in progress, so the changes of the picked commit are shown too"
	case has("REVERT_HEAD"):
		return "a revert is in progress, so what it undoes is shown too"
	}
	return ""
}

// mergeHeads returns the commits that are being merged into HEAD.
func (r *Repo) mergeHeads() []string {
	text, _ := os.ReadFile(filepath.Join(r.gitDir(), "MERGE_HEAD")) // Without a merge there is no such file.
	return slices.DeleteFunc(strings.Fields(string(text)), func(word string) bool { return strings.Trim(word, "0123456789abcdef") != "" })
}

// contains reports whether commit is in the history of rev.
func (r *Repo) contains(ctx context.Context, rev, commit string) bool {
	_, err := r.git(ctx, "merge-base", "--is-ancestor", commit, rev)
	return err == nil
}
