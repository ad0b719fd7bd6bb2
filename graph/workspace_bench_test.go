package graph_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knockon-lsp/knockon/graph"
)

// benchSource is a Go file whose functions call those of the next package.
func benchSource(i, revision int) []byte {
	var b strings.Builder
	fmt.Fprintf(&b, "package p\nimport next \"example.com/m/p%d\"\n", i+1)
	for f := range 20 {
		fmt.Fprintf(&b, "func F%d() int { return next.F%[1]d() + %d }\n", f, revision)
	}
	return []byte(b.String())
}

// forSizes runs a benchmark on indexed repositories of two sizes.
func forSizes(b *testing.B, run func(b *testing.B, dir string, check func(...any))) {
	for _, files := range []int{1000, 10000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			check := func(results ...any) {
				if err, ok := results[len(results)-1].(error); ok {
					b.Fatal(err)
				}
			}
			dir := b.TempDir()
			b.Setenv("KNOCKON_CACHE_DIR", b.TempDir())
			check(os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/m\n"), 0o644))
			for i := range files {
				check(os.Mkdir(filepath.Join(dir, fmt.Sprint("p", i)), 0o755))
				check(os.WriteFile(filepath.Join(dir, fmt.Sprint("p", i), "p.go"), benchSource(i, 0), 0o644))
			}
			for _, args := range []string{"init", "add -A", "-c user.name=t -c user.email=t@example.com -c gc.auto=0 commit -m t"} {
				check(exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).Run())
			}
			w, err := graph.Open(dir, graph.Options{})
			check(err)
			check(w.Refresh(b.Context(), nil))
			check(w.Close())
			run(b, dir, check)
		})
	}
}

func BenchmarkWarmStart(b *testing.B) {
	forSizes(b, func(b *testing.B, dir string, check func(...any)) {
		for b.Loop() {
			w, err := graph.Open(dir, graph.Options{})
			check(err)
			check(w.Refresh(b.Context(), nil))
			check(w.Close())
		}
	})
}

func BenchmarkSaveAndDiff(b *testing.B) {
	forSizes(b, func(b *testing.B, dir string, check func(...any)) {
		w, err := graph.Open(dir, graph.Options{})
		check(err)
		check(w.Refresh(b.Context(), nil))
		check(w.Diff(b.Context(), w.Snapshot(), ""))
		for revision := 1; b.Loop(); revision++ {
			check(os.WriteFile(filepath.Join(dir, "p7", "p.go"), benchSource(7, revision), 0o644))
			check(w.Update(b.Context(), "p7/p.go"))
			check(w.Diff(b.Context(), w.Snapshot(), ""))
		}
		check(w.Close())
	})
}
