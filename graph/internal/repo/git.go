package repo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// command prepares git so that it reads this working tree and starts nothing.
func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = r.Root
	cmd.WaitDelay = time.Second
	// A git hook exports these, and they would point git at another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_INDEX_FILE" || name == "GIT_COMMON_DIR" || name == "GIT_CONFIG"
	})
	cmd.Env = append(cmd.Env,
		"GIT_WORK_TREE="+r.Root,
		"GIT_OPTIONAL_LOCKS=0",
		// A partial clone fetches on demand, through programs that its settings name.
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none",
		"LC_ALL=C", emptyVariable+"=")
	return cmd
}

// emptyVariable lets --config-env clear a setting whatever its name holds.
const emptyVariable = "KNOCKON_EMPTY"

// git runs git and returns its output.
func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return output(ctx, r.command(ctx, args...))
}

func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stdout strings.Builder
	if err := run(ctx, cmd, &stdout); err != nil {
		return "", err
	}
	return stdout.String(), nil
}

func run(ctx context.Context, cmd *exec.Cmd, stdout io.Writer) error {
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	err := cmd.Run()
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("git failed (%w): %s", err, strings.Join(strings.Fields(stderr.String()), " "))
}

// eachRecord runs git with its -z option, and passes each record to use as it arrives. Use must not keep the bytes.
func eachRecord(ctx context.Context, cmd *exec.Cmd, use func(record []byte)) error {
	return run(ctx, cmd, &recordWriter{use: use})
}

// A recordWriter splits what is written to it at each NUL.
type recordWriter struct {
	use  func(record []byte)
	open []byte // The start of a record whose end is yet to come.
}

func (w *recordWriter) Write(data []byte) (int, error) {
	for rest := data; ; {
		part, after, isWhole := bytes.Cut(rest, []byte{0})
		w.open = append(w.open, part...)
		if !isWhole {
			return len(data), nil
		}
		w.use(w.open)
		w.open, rest = w.open[:0], after
	}
}

// withoutFilters returns the options that switch off every content filter.
// Git would run one to decide whether a recently touched file has changed.
func (r *Repo) withoutFilters(ctx context.Context) ([]string, error) {
	out, err := r.git(ctx, "config", "-z", "--list", "--name-only")
	var options []string
	for _, key := range records(out) {
		if strings.HasPrefix(key, "filter.") {
			options = append(options, "--config-env="+key+"="+emptyVariable)
		}
	}
	return options, err
}

// records splits the output of git's -z option.
func records(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
