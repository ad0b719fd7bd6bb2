package index_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/knockon-lsp/knockon/graph/internal/index"
)

// chain is one module of a chain of calls, long enough for its cone to be solved whole and kept.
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
	return index.Extract(fmt.Sprintf("m%d.py", module), []byte(b.String()), false)
}

func chainTest(module int) *index.File {
	return index.Extract(fmt.Sprintf("test_%d.py", module), fmt.Appendf(nil, "import m%d\ndef test_it():\n    m%[1]d.f50()\n", module), true)
}

func TestCountsFollowEditsOfALargeGraph(t *testing.T) {
	const modules = 40
	random, extra := rand.New(rand.NewPCG(1, 1)), map[string]string{}
	var files []*index.File
	for m := range modules {
		files = append(files, chain(m, extra), chainTest(m))
	}
	g, _ := index.Restore(nil)
	seen := map[int]bool{}
	for range 25 {
		var err error
		if g, _, err = g.Update(t.Context(), files, nil, nil); err != nil {
			t.Fatal(err)
		}
		for _, id := range []string{"m35.py::f7", "m33.py::f7", "m2.py::f7"} {
			n := g.Find(id)[0]
			counted, listed := g.Count(n).Tests, len(g.Tests(index.Seeds{Nodes: []index.Node{n}}))
			if seen[listed] = true; counted != listed {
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

func TestManyNamesakesAreNotToldApart(t *testing.T) {
	f := index.Extract("a.py", []byte(strings.Repeat("def f():\n    f()\n", 3000)), false)
	g, _ := index.Restore(nil)
	g, _, err := g.Update(t.Context(), []*index.File{f}, nil, nil)
	if err != nil || len(g.Edges("a.py")) != 0 {
		t.Errorf("got %v and %d edges", err, len(g.Edges("a.py")))
	}
}
