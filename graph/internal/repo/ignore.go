package repo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Ignored returns those of some paths that git's rules ignore. If git fails, the rest count as not ignored.
func (r *Repo) Ignored(ctx context.Context, paths []string) map[string]bool {
	if len(paths) == 0 || !r.IsGit() {
		return nil
	}
	cmd := r.command(ctx, "check-ignore", "--no-index", "--stdin", "-z")
	// The "./" keeps git from reading a name such as ":x" as a pattern.
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	out, _ := cmd.Output() // The status is 1 if none is ignored.
	ignored := map[string]bool{}
	for _, path := range records(string(out)) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored
}

// RuleFiles returns the files outside the working tree that decide what git ignores. They need not exist.
// The folders of the rules are among them: a file that comes and goes between two looks shows only in its folder's time.
func (r *Repo) RuleFiles(ctx context.Context) []string {
	common := r.commonDir()
	if common == "" {
		return nil
	}
	home, _ := os.UserHomeDir()
	userFolder := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	userRules, _ := r.lookUp(ctx, "config", "--path", "core.excludesFile") // If git fails, a scan says why.
	userRules = cmp.Or(userRules, filepath.Join(userFolder, "ignore"))
	if !filepath.IsAbs(userRules) {
		userRules = r.Abs(userRules)
	}
	return []string{
		filepath.Join(common, "info", "exclude"), filepath.Join(common, "info"), userRules, filepath.Dir(userRules),
		filepath.Join(common, "config"), filepath.Join(home, ".gitconfig"), filepath.Join(userFolder, "config"),
	}
}
