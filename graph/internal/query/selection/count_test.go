package selection_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/index/build"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/graph/internal/query/selection"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// chain is one module of a chain of calls, long enough for its slice to be solved whole and kept.
func chain(module int, extra map[string]string) *index.File {
	var b strings.Builder
	fmt.Fprintf(&b, "import m%d\nimport m0\n", module+1)
	for i := range 100 {
		next := fmt.Sprintf("f%d()", i+1)
		if i == 99 {
			next = fmt.Sprintf("m%d.f0()", module+1)
		}
		fmt.Fprintf(&b, "def f%d():\n    %s\n    %s\n", i, next, extra[fmt.Sprintf("m%d.py::f%d", module, i)])
	}
	return newFile(fmt.Sprintf("m%d.py", module), []byte(b.String()), false)
}

func chainTest(module int) *index.File {
	return newFile(fmt.Sprintf("test_%d.py", module), fmt.Appendf(nil, "import m%d\ndef test_it():\n    m%[1]d.f50()\n", module), true)
}

func TestCountsFollowEditsOfALargeGraph(t *testing.T) {
	const modules = 40
	random, extra := rand.New(rand.NewPCG(1, 1)), map[string]string{}
	var files []*index.File
	for m := range modules {
		files = append(files, chain(m, extra), chainTest(m))
	}
	g := index.Empty(limits.Default())
	selector := newSelector()
	seen := map[int]bool{}
	for range 25 {
		var err error
		if g, _, err = build.Update(t.Context(), g, files, nil, nil); err != nil {
			t.Fatal(err)
		}
		if random.IntN(4) == 0 {
			if err := selector.Reach.Prepare(t.Context(), g); err != nil {
				t.Fatal(err)
			}
		}
		for _, id := range []string{"m35.py::f7", "m33.py::f7", "m2.py::f7"} {
			counted := count(t, selector, g, id)
			nodes := []index.Node{node(g, id)}
			slice, err := selector.Reach.Solve(t.Context(), g, nodes)
			if err != nil {
				t.Fatal(err)
			}
			listed := len(slice.Tests(nodes))
			seen[listed] = true
			if counted != listed {
				t.Fatalf("%s has %d tests by its lens and %d in its list, with %v", id, counted, listed, extra)
			}
		}
		m := 33 + 2*random.IntN(3)
		extra[fmt.Sprintf("m%d.py::f7", m)] = []string{"", "m0.f0()"}[random.IntN(2)]
		files = []*index.File{chain(m, extra)}
	}
	if len(seen) < 4 {
		t.Errorf("the edits hardly changed the counts: %v", seen)
	}
}

// The slice of the chain has Job.run in it, for its string, and not the guess that leads there from its own test.
func TestCountsOfCodeThatOnlyNamesTheLargestComponent(t *testing.T) {
	files := []*index.File{
		chain(0, nil), chain(1, nil), chainTest(0),
		newFile("job.py", []byte("class Job:\n    def run(self):\n        return 'm1#f7'\n"), false),
		newFile("test_job.py", []byte("from job import Job\ndef test_it(queue):\n    queue.add(Job())\n    queue.first().run()\n"), true),
	}
	g, _, err := build.Update(t.Context(), index.Empty(limits.Default()), files, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	selector := newSelector()
	if err := selector.Reach.Prepare(t.Context(), g); err != nil {
		t.Fatal(err)
	}
	if counted := count(t, selector, g, "job.py::Job.run"); counted != 1 {
		t.Errorf("got %d tests, want 1", counted)
	}
}

func newFile(path string, text []byte, test bool) *index.File {
	found, problem := extract.File(path, text, facts.Role{Test: test})
	return stored.NewFile(found, problem, limits.Default())
}

func node(g *index.Graph, id string) index.Node {
	file, _, _ := strings.Cut(id, "::")
	n, _ := g.Node(file, id)
	return n
}

func newSelector() selection.Selector {
	return selection.Selector{Reach: reach.NewCache(limits.Default(), noEntries), Counts: new(selection.Cache)}
}

func count(t testing.TB, selector selection.Selector, g *index.Graph, id string) int {
	selector.View = &scan.View{Graph: g}
	counts, err := selector.Count(t.Context(), node(g, id))
	if err != nil {
		t.Fatal(err)
	}
	return counts.Tests
}

// chainFiles returns a chain of 40,000 calls, with a test for each of its modules.
func chainFiles() []*index.File {
	var files []*index.File
	for m := range 400 {
		files = append(files, chain(m, nil), chainTest(m))
	}
	return files
}

func updated(b *testing.B, g *index.Graph, files ...*index.File) *index.Graph {
	g, _, err := build.Update(b.Context(), g, files, nil, nil)
	if err != nil {
		b.Fatal(err)
	}
	return g
}

func BenchmarkLink(b *testing.B) {
	files := chainFiles()
	for b.Loop() {
		empty := index.Empty(limits.Default())
		updated(b, empty, files...)
	}
}

func BenchmarkLensAfterEdit(b *testing.B) {
	empty := index.Empty(limits.Default())
	g := updated(b, empty, chainFiles()...)
	selector := newSelector()
	for i := 0; b.Loop(); i++ {
		g = updated(b, g, chain(399, map[string]string{"m399.py::f7": fmt.Sprintf("m0.f%d()", i%100)}))
		count(b, selector, g, "m399.py::f7")
	}
}

func noEntries(*index.Graph, index.FileID) bool { return false }
