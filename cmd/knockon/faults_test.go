//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var killRounds = flag.Int("kill-rounds", 6, "how often TestKill kills knockon")

// module is the text of one file of a chain, in some revision.
func module(i, revision int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "import m%d\n", i+1)
	for f := range 20 {
		fmt.Fprintf(&b, "def f%d(x):\n    return m%d.f%d(x) + m%[2]d.f%[4]d(x)\n", f+revision%3, i+1, f, (f+revision)%20)
	}
	return b.String()
}

func chain(t *testing.T, files int) *project {
	p := folder(t, "")
	for i := range files {
		p.write(fmt.Sprintf("m%d.py", i), module(i, 0))
	}
	p.git("init")
	p.commit()
	return p
}

func TestKill(t *testing.T) {
	const files = 150
	p, random := chain(t, files), rand.New(rand.NewPCG(1, 1))
	killed := 0
	for round := range *killRounds {
		// Kill a first index, a small update or a large one, at any point of its run.
		disturb := func(revision int) {
			if round%3 == 0 {
				p.run("clean")
			}
			for range []int{1, 3, files}[round%3] {
				i := random.IntN(files)
				p.write(fmt.Sprintf("m%d.py", i), module(i, revision))
			}
		}
		disturb(2*round + 1)
		start := time.Now()
		p.run("index")
		span := time.Since(start)
		disturb(2*round + 2)
		cmd := p.command(binary, "index")
		p.must(cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		p.must(cmd.Process.Kill())
		if cmd.Wait() != nil {
			killed++
		}
		if o := p.exits(0, "export"); o.stdout != p.freshExport() || o.stderr != "" {
			t.Fatalf("round %d: the graph is not that of a fresh build, or the store was damaged: %s", round, o.stderr)
		}
	}
	t.Logf("%d of %d runs were killed before they ended", killed, *killRounds)
}

func TestTimeoutKeepsTheWork(t *testing.T) {
	const files = 300
	p := chain(t, files)
	progress := regexp.MustCompile(`after parsing ([1-9]\d*) of 300 files.*kept.*timeout`)
	// Look for a timeout that ends the build after its start and before its end.
	timeout := 20 * time.Millisecond
	for range 40 {
		p.run("clean")
		o := p.finish(p.command(binary, "index", "--timeout", timeout.String()))
		match := progress.FindStringSubmatch(o.stderr)
		if o.status == 0 {
			timeout /= 2
			continue
		} else if match == nil {
			timeout += timeout / 2
			continue
		}
		if parsed := p.status().Parsed; fmt.Sprint(files-parsed) != match[1] {
			t.Errorf("%s files were parsed before the timeout, and %d after it", match[1], parsed)
		}
		if p.run("export") != p.freshExport() {
			t.Error("the resumed build is not a fresh one")
		}
		return
	}
	t.Error("no timeout ended a build half-way")
}

func TestDamagedStore(t *testing.T) {
	p := chain(t, 20)
	want, store := p.run("export"), p.status().Store
	build := filepath.Dir(store)[strings.LastIndexByte(store, '-')+1:]
	for name, damage := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"truncated": func(b []byte) []byte { return b[:5*4096] },
		"junk":      func(b []byte) []byte { return bytes.Repeat([]byte("junk"), 9000) },
		"flipped":   func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("m7.py"), []byte("m7.pz")) },
		"version": func(b []byte) []byte {
			return bytes.ReplaceAll(b, []byte("version"+build), []byte("version"+strings.Repeat("x", len(build))))
		},
	} {
		intact, err := os.ReadFile(store)
		p.must(err)
		p.must(os.WriteFile(store, damage(intact), 0o600))
		if o := p.exits(0, "export"); o.stdout != want || strings.Count(o.stderr, "\n") != 1 || !strings.Contains(o.stderr, "rebuilding") {
			t.Errorf("%s: the graph differs, or the notice is not one line: %q", name, o.stderr)
		}
		if o := p.exits(0, "index"); o.stderr != "" || !strings.Contains(o.stdout, "(0 parsed)") {
			t.Errorf("%s: the store was not mended: %+v", name, o)
		}
	}
}

func TestStoreThatCannotBeWritten(t *testing.T) {
	p := chain(t, 20)
	want := p.freshExport()
	// A file in the cache folder's place stops root too, which permissions do not.
	blocked := p.with("KNOCKON_CACHE_DIR=" + p.path("m1.py"))
	full := p.command("sh", "-c", `ulimit -f 8; exec "$0" export`, binary)
	for _, o := range []outcome{blocked.exits(0, "export"), p.finish(full)} {
		if o.stdout != want || !strings.Contains(o.stderr, "working from memory") {
			t.Errorf("status %d, %q", o.status, o.stderr)
		}
	}
	p.contains(strings.Join(blocked.review().Warnings, ""), "working from memory")
}

func TestStoppedProcessHoldsTheLock(t *testing.T) {
	p := chain(t, 20)
	held, err := os.Open(p.status().Store)
	p.must(err)
	defer func() { p.must(held.Close()) }()
	p.must(syscall.Flock(int(held.Fd()), syscall.LOCK_EX))
	p.write("m3.py", module(3, 1))
	if status := p.status(); status.Parsed != 1 || len(status.Warnings) > 0 {
		t.Errorf("with the lock held: %+v", status)
	}
	if p.run("export") != p.freshExport() {
		t.Error("the graph is not that of a fresh build")
	}
}

func TestRestoredCacheAndIdleQueries(t *testing.T) {
	p := chain(t, 20)
	store := p.status().Store
	p.git("rm", "-r", ".")
	p.git("reset", "--hard")
	time.Sleep(200 * time.Millisecond) // Long enough for the files' times to be trusted.
	if parsed := p.status().Parsed; parsed != 0 {
		t.Errorf("new modification times made it parse %d files", parsed)
	}
	before, err := os.ReadFile(store)
	p.must(err)
	p.run("review")
	if after, _ := os.ReadFile(store); !bytes.Equal(before, after) {
		t.Error("a query wrote the store although nothing had changed")
	}
}

func TestManyProcesses(t *testing.T) {
	p := chain(t, 30)
	editors := []*editor{p.editor(), p.editor()}
	for i, e := range editors {
		e.open(fmt.Sprintf("m%d.py", i), module(i, 0)+fmt.Sprintf("def unsaved%d():\n    pass\n", i))
	}
	var group sync.WaitGroup
	done := make(chan struct{})
	for range 2 {
		group.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
				}
				if out, err := p.command(binary, "export").CombinedOutput(); err != nil || regexp.MustCompile(`unsaved|(?m)^[^{]+$`).Match(bytes.TrimSpace(out)) {
					t.Errorf("a query failed, warned or saw unsaved text: %v\n%.300s", err, out)
					return
				}
			}
		})
	}
	for round := range 40 {
		file := fmt.Sprintf("m%d.py", 2+round%7)
		p.write(file, module(2+round%7, round))
		editors[round%2].notify("textDocument/didSave", map[string]any{"textDocument": map[string]any{"uri": editors[0].uri(file)}})
		for i, e := range editors {
			p.lacks(e.command("knockon.callers", fmt.Sprintf(`{"function_name": "unsaved%d"}`, i)), "error")
			p.contains(e.command("knockon.callers", fmt.Sprintf(`{"function_name": "unsaved%d"}`, 1-i)), "nothing is named")
		}
		time.Sleep(20 * time.Millisecond)
	}
	close(done)
	group.Wait()
	if p.run("export") != p.freshExport() {
		t.Error("the graph is not that of a fresh build")
	}
}

func TestAnotherBuildTrustsNoStore(t *testing.T) {
	p := chain(t, 5)
	want := p.run("export")
	upgraded := filepath.Join(t.TempDir(), "knockon")
	if out, err := exec.Command("go", "build", "-ldflags", "-s -w -X main.version=1.2.4", "-o", upgraded, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	p.contains(p.finish(p.command(upgraded, "index")).stdout, "(5 parsed)")
	p.equal([]string{p.finish(p.command(upgraded, "export")).stdout}, want)
	p.contains(p.run("index"), "(0 parsed)") // The two builds can be used side by side.
	p.run("clean")
	if p.stored() {
		t.Error("clean left a store behind")
	}
}
