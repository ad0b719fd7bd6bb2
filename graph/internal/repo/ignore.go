package repo

import "context"

// IsIgnored reports whether git's rules ignore a path, which need not exist.
func (r *Repo) IsIgnored(ctx context.Context, path string) bool {
	if !r.IsGit() {
		return false
	}
	_, err := r.git(ctx, "check-ignore", "--quiet", "--no-index", "--", "./"+path)
	return err == nil
}
