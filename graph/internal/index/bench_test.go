package index_test

import (
	"fmt"
	"testing"

	"github.com/knockon-lsp/knockon/graph/internal/index"
)

func BenchmarkExtract(b *testing.B) {
	files, size := samples(b), 0
	for _, f := range files {
		size += len(f.Data)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for _, f := range files {
			index.Extract(f.Name, f.Data, false)
		}
	}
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
	g, _, err := g.Update(b.Context(), files, nil, nil)
	if err != nil {
		b.Fatal(err)
	}
	return g
}

func BenchmarkLink(b *testing.B) {
	files := chainFiles()
	for b.Loop() {
		empty, _ := index.Restore(nil)
		updated(b, empty, files...)
	}
}

func BenchmarkLensAfterEdit(b *testing.B) {
	empty, _ := index.Restore(nil)
	g := updated(b, empty, chainFiles()...)
	for i := 0; b.Loop(); i++ {
		g = updated(b, g, chain(399, map[string]string{"m399.py::f7": fmt.Sprintf("m0.f%d()", i%100)}))
		g.Count(g.Find("m399.py::f7")[0])
	}
}
