package build_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/tools/txtar"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/index/build"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var mutations = flag.Int("mutations", 25, "how many random edits TestUpdatesOfEveryCase makes to each case")

var word = regexp.MustCompile(`\w+`)

// mutate returns a text with a line dropped, or one word turned into another of its words.
func mutate(random *rand.Rand, text []byte) []byte {
	lines, words := slices.Collect(bytes.Lines(text)), word.FindAllIndex(text, -1)
	if len(words) == 0 {
		return text
	}
	if random.IntN(3) == 0 {
		at := random.IntN(len(lines))
		return bytes.Join(slices.Delete(lines, at, at+1), nil)
	}
	old, with := words[random.IntN(len(words))], words[random.IntN(len(words))]
	return slices.Concat(text[:old[0]], text[with[0]:with[1]], text[old[1]:])
}

// TestUpdatesOfEveryCase checks, in every language, that an update stores the same bytes as a fresh build.
func TestUpdatesOfEveryCase(t *testing.T) {
	small := limits.Default()
	small.GainedKeys = 8 // so that the table of keys is both added to and built anew
	small.BundleSize, small.SharedPairs = 1, 4
	cases, _ := filepath.Glob("../../../testdata/*.txtar")
	for _, name := range cases {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			sources := slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return !extract.Wants(f.Name) })
			update := func(g *index.Graph, put []*index.File, remove ...string) *index.Graph {
				if g, _, err = build.Update(t.Context(), g, put, remove, nil); err != nil {
					t.Fatal(err)
				}
				return g
			}
			files, random := map[string]*index.File{}, rand.New(rand.NewPCG(7, uint64(len(archive.Comment))))
			fresh := func() *index.Graph {
				return update(index.Empty(small), slices.Collect(maps.Values(files)))
			}
			for _, f := range sources {
				files[f.Name] = newFile(f.Name, f.Data, extract.IsTestPath(f.Name))
			}
			g := fresh()
			for range *mutations {
				f := sources[random.IntN(len(sources))]
				if random.IntN(6) == 0 {
					delete(files, f.Name)
					g = update(g, nil, f.Name)
				} else {
					f.Data = mutate(random, f.Data)
					files[f.Name] = newFile(f.Name, f.Data, extract.IsTestPath(f.Name))
					g = update(g, []*index.File{files[f.Name]})
				}
				want := fresh()
				for path := range files {
					if !bytes.Equal(stored.RecordOf(g.Graph, path, nil).Links, stored.RecordOf(want.Graph, path, nil).Links) {
						t.Fatalf("%s was not relinked when %s became:\n%s", path, f.Name, f.Data)
					}
				}
			}
		})
	}
}

func TestManyNamesakesAreNotToldApart(t *testing.T) {
	f := newFile("a.py", []byte(strings.Repeat("def f():\n    f()\n", 3000)), false)
	g := index.Empty(limits.Default())
	g, _, err := build.Update(t.Context(), g, []*index.File{f}, nil, nil)
	if err != nil || len(navigate.Edges(g, "a.py")) != 0 {
		t.Errorf("got %v and %d edges", err, len(navigate.Edges(g, "a.py")))
	}
}

// TestAnEditLinksOnlyItsReaders counts the files that an update links.
func TestAnEditLinksOnlyItsReaders(t *testing.T) {
	lib := func(text string) []*index.File { return []*index.File{newFile("lib.py", []byte(text), false)} }
	files := append(lib("def f(a):\n    print(a)\ndef g():\n    pass\n"),
		newFile("uses_f.py", []byte("from lib import f\nf(1)\n"), false),
		newFile("uses_g.py", []byte("from lib import g\ng()\n"), false))
	g, _, err := build.Update(t.Context(), index.Empty(limits.Default()), files, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"def f(a):\n    print(a, 1)\n    g()\ndef g():\n    pass\n": 1,
		"def f(a, b):\n    print(a)\ndef g():\n    pass\n":          2,
	} {
		linked := 0
		if _, _, err := build.Update(t.Context(), g, lib(text), nil, func(_, total int) { linked = total }); err != nil || linked != want {
			t.Errorf("%q linked %d files, want %d: %v", text, linked, want, err)
		}
	}
}

var editedFiles = flag.String("edited-files", "", "a glob of real files for TestIncrementalParsesEqualWholeOnes")

// filesLinked builds a graph of some texts, replaces one, and returns how many files that links.
func filesLinked(t *testing.T, texts map[string]string, path, edited string) (linked int) {
	var files []*index.File
	for path, text := range texts {
		files = append(files, newFile(path, []byte(text), false))
	}
	g, _, err := build.Update(t.Context(), index.Empty(limits.Default()), files, nil, nil)
	if err == nil {
		_, _, err = build.Update(t.Context(), g, []*index.File{newFile(path, []byte(edited), false)}, nil, func(_, total int) { linked = total })
	}
	if err != nil {
		t.Fatal(err)
	}
	return linked
}

func TestAChangedValueLinksOnlyTheFilesThatReadIt(t *testing.T) {
	const classes = "class A: pass\nclass B: pass\n"
	texts := map[string]string{
		"lib.py":   classes + "def make():\n    return A()\n",
		"calls.py": "from lib import make\nmake().save()\n",
		"names.py": "from lib import make\n",
	}
	if linked := filesLinked(t, texts, "lib.py", classes+"def make():\n    return B()\n"); linked != 2 {
		t.Errorf("%d files were linked, want lib.py and calls.py", linked)
	}
}

func TestAnEditedCallOfACommonNameLinksNoOtherFile(t *testing.T) {
	const text = "def run(job):\n    job.start()\ndef main(a, b):\n    run(%s)\n"
	texts := map[string]string{}
	for i := range 70 {
		texts[fmt.Sprintf("m%d.py", i)] = fmt.Sprintf(text, "a")
	}
	if linked := filesLinked(t, texts, "m0.py", fmt.Sprintf(text, "b")); linked != 1 {
		t.Errorf("%d files were linked, want only m0.py", linked)
	}
}

func TestIncrementalParsesEqualWholeOnes(t *testing.T) {
	files := samples(t)
	if *editedFiles != "" {
		files = nil
		names, _ := doublestar.FilepathGlob(*editedFiles)
		for _, name := range names {
			text, _ := os.ReadFile(name)
			files = append(files, txtar.File{Name: filepath.Base(name), Data: text})
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	for _, f := range files {
		for range *mutations / 5 {
			text := mutate(random, f.Data)
			var got *index.File
			syntax.Editing(0, func() { got = newFile(f.Name, text, false) })
			if !bytes.Equal(got.Bytes(), newFile(f.Name, text, false).Bytes()) {
				t.Errorf("%s has other facts when it is parsed incrementally", f.Name)
			}
			if !got.SyntaxErrors() {
				f.Data = text
			}
		}
	}
}

func TestTheGuessesOfARequestAreStoredOnceForAllFiles(t *testing.T) {
	storedBytes := func(n int) (size int) {
		app := "from flask import Flask\napp = Flask(__name__)\n"
		var files []*index.File
		for i := range n {
			app += fmt.Sprintf("@app.route('/r%d')\ndef r%d():\n    return ''\n", i, i)
			test := "from app import app\ndef test_it(page):\n    app.test_client().get(page.link)\n"
			files = append(files, newFile(fmt.Sprintf("test_%d.py", i), []byte(test), true))
		}
		files = append(files, newFile("app.py", []byte(app), false))
		small := limits.Default()
		small.BundleSize, small.SharedPairs = 2, 2
		g, _, err := build.Update(t.Context(), index.Empty(small), files, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		if requests := len(navigate.Edges(g, "test_9.py")); requests < n {
			t.Fatalf("the last test has %d edges, for %d routes", requests, n)
		}
		for _, f := range files {
			size += len(stored.RecordOf(g.Graph, f.Path(), nil).Links)
		}
		return size
	}
	if few, many := storedBytes(10), storedBytes(100); many > 15*few {
		t.Errorf("ten times the tests and routes take %d bytes, and not about ten times %d", many, few)
	}
}
