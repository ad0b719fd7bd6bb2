package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Base is the commit that a change is measured from.
type Base struct {
	Name     string // The revision or branch that led to it.
	Commit   string // Empty before the first commit.
	Warnings []string
	// Lost says why HEAD only stands in for a base that could not be found, and what to do. It is "" otherwise.
	Lost string
}

const deepen = "this clone is shallow; deepen it with `git fetch --unshallow`, or `fetch-depth: 0` in GitHub Actions"

// Base returns the merge base of rev and HEAD. Without rev it uses the base of the CI job, else the default branch, or
// HEAD when that is checked out or there is none. In the middle of a merge, the base is the one that there will be once
// the merge is committed.
func (r *Repo) Base(ctx context.Context, rev string) (Base, error) {
	base, err := r.findBase(ctx, rev)
	if err != nil {
		return base, err
	}
	if warning := r.unfinishedOperation(ctx, base.Commit); warning != "" {
		base.Warnings = append(base.Warnings, warning)
	}
	return base, nil
}

func (r *Repo) findBase(ctx context.Context, rev string) (Base, error) {
	switch {
	case r.gitMissing():
		return Base{}, fmt.Errorf("git is not installed, so %w; install it, or name files or symbols", ErrNoGit)
	case !r.IsGit():
		return Base{}, fmt.Errorf("%s is not in a git repository, so %w; name files or symbols instead", r.Root, ErrNoGit)
	case rev == "":
		return r.defaultBase(ctx)
	case rev == "HEAD":
		return r.head(ctx)
	case strings.HasPrefix(rev, "-") || strings.ContainsRune(rev, 0):
		return Base{}, fmt.Errorf("unknown revision %q: name a branch, tag or commit", rev)
	}
	commit, err := r.mergeBase(ctx, rev)
	if commit != "" || ctx.Err() != nil {
		return Base{Name: rev, Commit: commit}, err
	}
	problem := fmt.Sprintf("%q and HEAD have no common ancestor", rev)
	if err != nil {
		problem = fmt.Sprintf("unknown revision %q: name a branch, tag or commit", rev)
		if head, err := r.head(ctx); err != nil {
			return Base{}, err
		} else if head.Commit == "" {
			return Base{}, fmt.Errorf("cannot compare with %q: this branch has no commits yet; leave the base out", rev)
		}
		if remote, _ := r.lookUp(ctx, "rev-parse", "-q", "--verify", "origin/"+rev); remote != "" {
			problem = fmt.Sprintf("unknown revision %q; did you mean %q?", rev, "origin/"+rev)
		}
	}
	if r.shallow() {
		problem += " (" + deepen + ")"
	}
	return Base{}, errors.New(problem)
}

func (r *Repo) defaultBase(ctx context.Context) (Base, error) {
	found, err := r.branches(ctx)
	head := Base{Name: "HEAD", Commit: found.head}
	if head.Commit == "" { // No branch is checked out, or it has no commits yet.
		var err error
		if head, err = r.head(ctx); err != nil || head.Commit == "" {
			return head, err
		}
	}
	if job := r.jobBase(); job.rev != "" {
		return r.baseOfJob(ctx, job)
	}
	if err != nil {
		return head, err
	}
	name, refs := found.name, found.refs
	if found.isCurrent {
		return r.baseOnDefaultBranch(ctx, head, name), nil
	}
	if len(refs) == 0 {
		head.Lost, err = r.whyNoDefaultBranch(ctx)
		return head, err
	}
	commit, err := r.mergeBase(ctx, refs...)
	switch {
	case err != nil || commit != "":
		return Base{Name: name, Commit: commit}, err
	case r.shallow():
		return Base{}, fmt.Errorf("%q and HEAD have no common ancestor (%s)", name, deepen)
	}
	head.Lost = fmt.Sprintf("%q and HEAD have no common ancestor; name a base with --base or in .knockon.toml", name)
	return head, nil
}

// baseOfJob returns the merge base of HEAD and what a CI job names.
func (r *Repo) baseOfJob(ctx context.Context, job jobBase) (Base, error) {
	revs, fetch := []string{job.rev}, "git fetch origin "+job.rev
	if job.isBranch {
		revs = []string{"refs/remotes/origin/" + job.rev, "refs/heads/" + job.rev}
		fetch = fmt.Sprintf("git fetch origin +refs/heads/%s:%s", job.rev, revs[0])
	}
	for _, rev := range revs {
		if commit, _ := r.mergeBase(ctx, rev); commit != "" {
			return Base{Name: job.rev, Commit: commit}, nil
		}
	}
	advice := "run `" + fetch + "`"
	if r.shallow() {
		advice += " (" + deepen + ")"
	}
	return Base{}, cmp.Or(ctx.Err(), fmt.Errorf("the base is %s, by %s, but this clone lacks it or the history to it; %s, or pass --base", job.rev, job.source, advice))
}

// whyNoDefaultBranch says what to do about a base that was not found. It returns "" for a repository with one branch and
// no remote: whatever its name, that branch is the default.
func (r *Repo) whyNoDefaultBranch(ctx context.Context) (string, error) {
	if r.shallow() {
		return "the default branch was not fetched; " + deepen + ", or pass --base", nil
	}
	branches, err := r.git(ctx, "for-each-ref", "--count=2", "--format=%(HEAD)", "refs/heads/", "refs/remotes/")
	const onlyTheCurrentOne = "*\n"
	if err != nil || branches == onlyTheCurrentOne {
		return "", err
	}
	return "no default branch was found; name a base with --base or in .knockon.toml, " +
		"or in a single-branch clone run `git remote set-branches origin '*'` and `git fetch`", nil
}

// branches are what one look at the refs tells of the default branch, and of the one that is checked out.
type branches struct {
	name      string   // Of the default branch.
	refs      []string // Its local and remote refs.
	isCurrent bool     // It is checked out.
	head      string   // The commit of the branch that is checked out, or "".
}

func (r *Repo) branches(ctx context.Context) (branches, error) {
	const local, remote = "refs/heads/", "refs/remotes/origin/"
	const format = "--format=%(refname)%00%(symref)%00%(objectname)%00%(HEAD)"
	out, err := r.git(ctx, "for-each-ref", format, local, remote+"HEAD", remote+"main", remote+"master", remote+"trunk")
	var found branches
	names := []string{"main", "master", "trunk"}
	known, checkedOut := map[string]bool{}, ""
	for line := range strings.Lines(out) {
		fields := strings.Split(line, "\x00")
		known[fields[0]] = true
		if target, ok := strings.CutPrefix(fields[1], remote); ok && fields[0] == remote+"HEAD" {
			names, known[fields[1]] = []string{target}, true
		}
		if strings.HasPrefix(fields[3], "*") {
			checkedOut, found.head = fields[0], fields[2]
		}
	}
	for _, name := range names {
		for _, ref := range []string{local + name, remote + name} {
			if known[ref] {
				found.refs = append(found.refs, ref)
			}
		}
		if len(found.refs) > 0 {
			found.name, found.isCurrent = name, checkedOut == local+name
			break
		}
	}
	return found, err
}

func (r *Repo) head(ctx context.Context) (Base, error) {
	commit, err := r.lookUp(ctx, "rev-parse", "-q", "--verify", "HEAD")
	return Base{Name: "HEAD", Commit: commit}, err
}

// lookUp runs a git command that prints one id, or ends with status 1 if there is none.
func (r *Repo) lookUp(ctx context.Context, args ...string) (string, error) {
	out, err := r.git(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

func (r *Repo) shallow() bool { return exists(filepath.Join(r.commonDir(), "shallow")) }
