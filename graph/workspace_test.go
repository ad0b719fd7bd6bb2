package graph_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

var editSeeds = flag.Int("edit-seeds", 4, "how many edit sequences each test of random edits tries")

// tree is a git working tree with a workspace on it.
type tree struct {
	*testing.T
	*graph.Workspace
	dir      string
	scanning scan.Options
}

// usual are the options of a real workspace.
func usual() scan.Options { return scan.Options{Limits: limits.Default(), Extract: extract.File} }

func newTree(t *testing.T, files map[string]string) *tree { return newTreeWith(t, files, usual()) }

func newTreeWith(t *testing.T, files map[string]string, scanning scan.Options) *tree {
	t.Setenv("KNOCKON_CACHE_DIR", t.TempDir())
	w := &tree{T: t, dir: t.TempDir(), scanning: scanning}
	for path, text := range files {
		w.write(path, text)
	}
	w.git("init", "-b", "main")
	w.commit()
	w.Workspace = w.open()
	t.Cleanup(func() { w.must(w.Close()) })
	w.ok(w.Refresh(t.Context(), nil))
	return w
}

func (w *tree) open() *graph.Workspace {
	workspace, err := graph.OpenWith(w.dir, graph.Options{Log: func(notice string) { w.Errorf("notice: %s", notice) }}, w.scanning)
	w.must(err)
	return workspace
}

func (w *tree) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *tree) ok(s *graph.Snapshot, err error) *graph.Snapshot {
	w.Helper()
	w.must(err)
	return s
}

// answer returns that of a question which cannot fail unless it is cancelled.
func answer[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func find(s *graph.Snapshot, name string) []graph.Symbol {
	return answer(s.Find(context.Background(), name))
}

func reachOf(s *graph.Snapshot, of graph.Symbol) graph.Reach {
	return answer(s.Reach(context.Background(), []graph.Symbol{of}))[0]
}

func (w *tree) write(path, text string) {
	w.must(os.MkdirAll(filepath.Dir(filepath.Join(w.dir, path)), 0o755))
	w.must(os.WriteFile(filepath.Join(w.dir, path), []byte(text), 0o644))
}

func (w *tree) git(args ...string) {
	settings := []string{"-C", w.dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	if out, err := exec.Command("git", append(settings, args...)...).CombinedOutput(); err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (w *tree) commit() {
	w.git("add", "-A")
	w.git("commit", "-m", "change", "--allow-empty")
}

// changes lists the files and symbols that differ from the base.
func (w *tree) changes() string {
	diff, err := w.Diff(w.Context(), w.Snapshot(), "")
	w.must(err)
	lines := slices.Clone(diff.Files)
	for _, c := range diff.Symbols {
		lines = append(lines, c.ID+" "+c.Change)
	}
	return strings.Join(lines, ", ")
}

// dump describes all that a workspace knows, in both directions of each edge.
func (w *tree) dump(workspace *graph.Workspace) []string {
	s, ctx := workspace.Snapshot(), w.Context()
	diff, err := workspace.Diff(w.Context(), s, "")
	w.must(err)
	lines := []string{fmt.Sprint(s.Warnings(), answer(s.Names(ctx))), fmt.Sprintf("%s %s %q %q %+v", diff.Base, diff.BaseName, diff.Files, diff.Warnings, diff.Changes)}
	for _, file := range s.Files() {
		lines = append(lines, fmt.Sprintf("%s: %+v", file, s.Edges(file)), fmt.Sprintf("importers of %s: %+v", file, answer(s.Dependents(ctx, file))))
		for _, symbol := range s.Symbols(file) {
			lines = append(lines, fmt.Sprintf("%+v %s %+v: %+v", symbol, reachOf(s, symbol), answer(s.Count(ctx, symbol, 0)), answer(s.Incoming(ctx, symbol))))
		}
	}
	return lines
}

// templates are the files that random edits choose from. Each <a|b> is a choice.
var templates = map[string]string{
	"c/main.c":      "#include \"outer.h\"\nint main(void) { return pick() + shared(); }\n",
	"c/outer.h":     "#include \"<middle.h|left.h|moved.h>\"\n",
	"c/middle.h":    "#include \"<left.h|right.h|outer.h>\"\n",
	"c/left.h":      "static int pick(void) { return 1; }\n",
	"c/right.h":     "static int <pick|other>(void) { return 2; }\n",
	"c/lib.c":       "<static |>int shared(void) { return 3; }\n",
	".knockon.toml": `<||exclude = ["web/b.ts"]|tests = ["pkg/a.py"]|include = ["pkg", "lib"]>`,
	".gitignore":    "<||b.go>",
	"notes.txt":     "<one|two>",

	"go.mod":        "module example.com/<m|m|n>\n",
	"lib/go.mod":    "module example.com/<m/lib|other>\n",
	"lib/a.go":      "package lib\ntype <T|U> struct{ <|U|I> }\nfunc (T) <Run|Stop>(<|n int>) {}\nfunc New() <T|*U|I> { return nil }\n",
	"lib/b.go":      "package <lib|lib|other>\n<|\n>type I interface{ <Run|Stop>() }\ntype U struct{}\nfunc (U) <Run|Stop>() { <New()|> }\n",
	"lib/a_test.go": "package lib\nimport \"testing\"\nfunc TestNew(t *testing.T) { New().<Run|Stop>() }\n",
	"main.go":       "package main\nimport \"example.com/<m/lib|n/lib|other>\"\nfunc main() { lib.New().<Run|Stop>() <||(>}\n",

	"pyproject.toml":    "<|[project]\nname = 'pkg'|[broken>\n",
	"pkg/__init__.py":   "<|from .a import *|from .b import make|from .a import A as B>\n",
	"pkg/a.py":          "<|from .b import B>\nclass A<|(B)>:\n    def <run|stop>(self<|, n>):\n        self.stop()\ndef <make|build>():\n    return A()\n",
	"pkg/b.py":          "from pkg import <A|make|a>\nclass B<|(A)>:\n    def <run|stop>(self):\n        pass\ndef make():\n    return <B()|a.make()|None>\n",
	"pkg/b/__init__.py": "def make():\n    pass\n",
	"test_pkg.py":       "from pkg import <make|B|*>\ndef test_it(x):\n    <make|B>().run()\n    x.stop()\n",

	"tsconfig.json":      `{<|"extends": "./tsconfig.base.json"|"compilerOptions": {"paths": {"@/*": ["./web/*"]}}>}`,
	"tsconfig.base.json": `{"compilerOptions": {"paths": {"@/*": ["./web/<|b/>*"]}}}`,
	"web/package.json":   `{"name": "<web|site>", "main": "<a|b>.ts"}`,
	"web/a.ts":           "import { B } from './b'\nexport class A <|extends B> { <run|stop>() { this.stop() } }\nexport const make = () => new <A|B>()\n",
	"web/b.ts":           "<|export * from './a'>\nexport class B { <run|stop>() {} }\n",
	"web/b/index.ts":     "export function make() {}\n",
	"app.test.ts":        "import { make } from '<@/a|@/b|@/index|web|./web/b>'\ntest('it', () => { make().run() })\n",

	"src/main/java/p/A.java": "package p;\npublic class A <|extends B> { void <run|stop>() { new B().run(<|1>); } }\n",
	"src/main/java/p/B.java": "package <p|p|q>;\npublic class B { void run(<|int n>) {} <|void run(String s) {}> }\n",

	"Cargo.toml": "[package]\nname = \"<c|d>\"\n",
	"src/lib.rs": "<pub mod m;|>\npub use m::<*|S>;\npub fn go() { <m::S|S>::new().run() }\n",
	"src/m.rs":   "pub struct S;\nimpl S { pub fn <new|make>() -> Self { S } pub fn run(&self) {} }\n",
	"tests/t.rs": "#[test]\nfn t() { c::go() }\n",
}

func expand(random *rand.Rand, template string) string {
	template = strings.NewReplacer("->", "\x01", "=>", "\x02").Replace(template)
	var b strings.Builder
	for template != "" {
		literal, rest, _ := strings.Cut(template, "<")
		choice, rest, _ := strings.Cut(rest, ">")
		choices := strings.Split(choice, "|")
		b.WriteString(literal + choices[random.IntN(len(choices))])
		template = rest
	}
	return strings.NewReplacer("\x01", "->", "\x02", "=>").Replace(b.String())
}

func TestUpdatesEqualAFreshBuild(t *testing.T) {
	paths := slices.Sorted(maps.Keys(templates))
	for seed := range *editSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			scanning := usual()
			if seed%2 == 1 {
				scanning.Limits.OwnSliceVertices = 1
				scanning.Limits.GainedKeys = 3
				scanning.Limits.BarrelStars = 1
				scanning.Limits.ClassParts = 1
				scanning.Limits.ExtendingFiles = 1
				scanning.Limits.EqualInterfaces = 1
				scanning.Limits.BundleSize = 1
				scanning.Limits.SharedPairs = 4
				scanning.Limits.DecodedBytes = 5000
			}
			if seed%4 > 0 { // Every few edits make a new archive.
				scanning.Limits.UnarchivedBytes = 1500
			}
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			files := map[string]string{}
			for _, path := range paths {
				files[path] = expand(random, templates[path])
			}
			w := newTreeWith(t, files, scanning)
			for step := range 30 {
				edit := w.editAtRandom(random, templates)
				want := w.freshDump()
				w.same(fmt.Sprintf("step %d, %s", step, edit), w.dump(w.Workspace), want)
				if random.IntN(4) == 0 {
					// Another process starts from the store, whatever state that is in.
					other := w.open()
					w.ok(other.Refresh(t.Context(), nil))
					w.same(fmt.Sprintf("step %d, %s, from the store", step, edit), w.dump(other), want)
					if random.IntN(2) == 0 { // It takes over.
						w.Workspace, other = other, w.Workspace
					}
					w.must(other.Close())
				}
			}
		})
	}
}

func (w *tree) editAtRandom(random *rand.Rand, choices map[string]string) string {
	paths := slices.Sorted(maps.Keys(choices))
	path, ctx := paths[random.IntN(len(paths))], w.Context()
	touched, text := []string{path}, expand(random, choices[path])
	kind := []string{"write", "write", "write", "type and save", "type and close", "delete", "rename", "commit"}[random.IntN(8)]
	switch kind {
	case "write":
		w.write(path, text)
	case "type and save", "type and close":
		_, _, err := w.SetUnsaved(ctx, path, []byte(text))
		w.must(err)
		if kind == "type and save" {
			w.write(path, text)
		} else {
			w.ok(w.DropUnsaved(ctx, path))
		}
	case "delete":
		w.must(os.RemoveAll(filepath.Join(w.dir, path)))
	case "rename":
		other := filepath.Join(filepath.Dir(path), "moved"+filepath.Ext(path))
		if os.Rename(filepath.Join(w.dir, path), filepath.Join(w.dir, other)) == nil {
			touched = append(touched, filepath.ToSlash(other))
		}
	case "commit":
		w.commit()
	}
	if kind == "commit" || random.IntN(3) == 0 {
		w.ok(w.Refresh(ctx, nil))
	} else {
		w.ok(w.Update(ctx, touched...))
	}
	return kind + " " + path
}

func (w *tree) freshDump() []string {
	shared := os.Getenv("KNOCKON_CACHE_DIR")
	w.Setenv("KNOCKON_CACHE_DIR", w.TempDir())
	defer w.Setenv("KNOCKON_CACHE_DIR", shared)
	fresh := w.open()
	defer func() { w.must(fresh.Close()) }()
	w.ok(fresh.Refresh(w.Context(), nil))
	return w.dump(fresh)
}

func (w *tree) same(when string, got, want []string) {
	w.Helper()
	if reflect.DeepEqual(got, want) {
		return
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			w.Fatalf("%s:\nupdated %s\nfresh   %s", when, got[i], want[i])
		}
	}
	w.Fatalf("%s: %d lines, but a fresh build has %d", when, len(got), len(want))
}

var twoFiles = map[string]string{
	"lib/a.py": "def f():\n    return 1\n",
	"lib/b.py": "from lib.a import f\ndef g():\n    f()\n",
}

func TestANewFileThatGitIgnoresLeavesTheGraphWhenSaved(t *testing.T) {
	w := newTree(t, map[string]string{".gitignore": "local.py\n", "a.py": "def f(): pass\n"})
	const text = "def g(): pass\n"
	_, _, err := w.SetUnsaved(t.Context(), "local.py", []byte(text))
	w.must(err)
	w.write("local.py", text)
	w.ok(w.Update(t.Context(), "local.py"))
	w.same("after the save", w.dump(w.Workspace), w.freshDump())
}

func TestUnsavedText(t *testing.T) {
	w := newTree(t, twoFiles)
	before := w.Snapshot()
	expect := func(changes string) {
		t.Helper()
		if got := w.changes(); got != changes {
			t.Errorf("got changes %q, want %q", got, changes)
		}
	}
	offer := func(text string, want bool) {
		t.Helper()
		if _, accepted, err := w.SetUnsaved(t.Context(), "lib/a.py", []byte(text)); accepted != want || err != nil {
			t.Errorf("%q: accepted %v, %v", text, accepted, err)
		}
	}
	expect("")
	// From here on, any git process would fail.
	path := os.Getenv("PATH")
	t.Setenv("PATH", "")
	offer("def f():\n    return 2\n", true)
	expect("lib/a.py, lib/a.py::f modified")
	offer("def f(:\n", false)
	expect("lib/a.py, lib/a.py::f modified")
	offer(twoFiles["lib/a.py"], true)
	expect("")
	offer("def f():\n    return 2\ndef unsaved():\n    pass\n", true)
	w.write("lib/b.py", "def g():\n    pass\n")
	w.ok(w.Update(t.Context(), filepath.Join(w.dir, "lib/b.py")))
	expect("lib/a.py, lib/b.py, lib/a.py::f modified, lib/a.py::unsaved added, lib/b.py::g modified")

	t.Setenv("PATH", path)
	other := w.open()
	if len(find(w.ok(w.Refresh(t.Context(), nil)), "unsaved")) != 1 || len(find(w.ok(other.Refresh(t.Context(), nil)), "unsaved")) != 0 {
		t.Error("unsaved text must outlast a scan, and reach no other workspace")
	}
	w.must(other.Close())
	w.ok(w.DropUnsaved(t.Context(), "lib/a.py"))
	expect("lib/b.py, lib/b.py::g modified")
	if len(answer(before.Incoming(t.Context(), find(before, "f")[0]))) == 0 {
		t.Error("an old snapshot has changed")
	}
}

func TestWatch(t *testing.T) {
	for _, mode := range []string{"events", "poll"} {
		t.Run(mode, func(t *testing.T) {
			t.Setenv("KNOCKON_WATCH", mode)
			w := newTree(t, twoFiles)
			ctx, stop := context.WithCancel(t.Context())
			calls, ended := make(chan struct{}, 100), make(chan struct{})
			go func() {
				w.Watch(ctx, func() { calls <- struct{}{} }, func(err error) { t.Error(err) })
				close(ended)
			}()
			defer func() { stop(); <-ended }()
			await := func(changes string) {
				t.Helper()
				for timeout := time.After(30 * time.Second); ; {
					select {
					case <-calls:
						if w.changes() == changes {
							return
						}
					case <-timeout:
						t.Fatalf("got changes %q, want %q", w.changes(), changes)
					}
				}
			}
			w.write("lib/a.py", "def f():\n    return 2\n")
			await("lib/a.py, lib/a.py::f modified")
			w.commit()
			await("")
			w.must(os.MkdirAll(filepath.Join(w.dir, "new/deep"), 0o755))
			time.Sleep(200 * time.Millisecond) // The folder is seen while it is still empty.
			w.write("new/deep/c.py", "def h():\n    pass\n")
			await("new/deep/c.py, new/deep/c.py::h added")
			w.must(os.Rename(filepath.Join(w.dir, "new"), filepath.Join(t.TempDir(), "new")))
			await("")
			// Moving the default branch moves the base, and touches no file.
			w.git("switch", "-c", "feature")
			w.git("branch", "-f", "main", "HEAD~1")
			await("lib/a.py, lib/a.py::f modified")
		})
	}
}

func TestFilesThatOthersBringInComeAndGoWithASave(t *testing.T) {
	const module = "module shop\nrequire heat v0.0.0\n"
	w := newTree(t, map[string]string{
		"go.mod": module, "main.go": "package main\nimport \"heat\"\nfunc main() { heat.Boil() }\n",
		"third_party/heat/go.mod": "module heat\n", "third_party/heat/a.go": "package heat\nfunc Boil() {}\n",
		"tsconfig.json": "{}", "base.json": `{"compilerOptions": {"baseUrl": "lib"}}`, "a.ts": `import "b";`, "lib/b.ts": "export {};",
		"tool": "#!/bin/sh\n",
	})
	workspace := w.Workspace
	for _, step := range []struct{ file, with, without string }{
		{"go.mod", module + "replace heat => ./third_party/heat\n", module},
		{"tsconfig.json", `{"extends": "./base"}`, "{}"},
		{"tool", "#!/usr/bin/python3\ndef main(): pass\n", "#!/bin/sh\n"},
	} {
		before := w.dump(workspace)
		w.write(step.file, step.with)
		w.ok(workspace.Update(t.Context(), step.file))
		w.same("with "+step.file, w.dump(workspace), w.freshDump())
		if len(fmt.Sprint(w.dump(workspace)[2:])) <= len(fmt.Sprint(before[2:])) {
			t.Errorf("%s brought nothing in", step.file)
		}
		w.write(step.file, step.without)
		w.ok(workspace.Update(t.Context(), step.file))
		w.same("without "+step.file, w.dump(workspace), before)
	}
}
