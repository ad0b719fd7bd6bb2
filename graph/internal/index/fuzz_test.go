package index_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// samples returns the files of the graph's cases.
func samples(t testing.TB) []txtar.File {
	cases, _ := filepath.Glob("../../testdata/*.txtar")
	var files []txtar.File
	for _, name := range cases {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			if index.Wants(f.Name) {
				files = append(files, txtar.File{Name: filepath.Base(f.Name), Data: f.Data})
			}
		}
	}
	return files
}

// survives checks that any text can be extracted, stored, linked and queried, and links the same after the store.
func survives(t *testing.T, path string, text []byte) {
	fresh := index.Extract(path, text, true)
	if strings.Contains(fresh.Problem(), "bug") {
		t.Fatalf("%s: %s\n%s", path, fresh.Problem(), text)
	}
	loaded, err := index.Load(path, fresh.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	var links [2][]byte
	for i, f := range []*index.File{fresh, loaded} {
		g, _ := index.Restore(nil)
		if g, _, err = g.Update(t.Context(), []*index.File{f}, nil, nil); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		links[i] = g.Stored(path).Links
		g.Edges(path)
		g.Impact(index.Seeds{Files: []string{path}}, 0, true)
		g.Tests(index.Seeds{Files: []string{path}})
	}
	if !bytes.Equal(links[0], links[1]) {
		t.Fatalf("%s links differently once stored:\n%s", path, text)
	}
}

func FuzzExtract(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(sample.Name, sample.Data)
	}
	f.Fuzz(func(t *testing.T, name string, text []byte) {
		if index.Wants(name) && filepath.IsLocal(name) && len(text) < 8000 {
			survives(t, filepath.ToSlash(filepath.Clean(name)), text)
		}
	})
}

// TestHalfTypedSource cuts pieces out of every sample.
func TestHalfTypedSource(t *testing.T) {
	for _, sample := range samples(t) {
		for at := len(sample.Data) % 37; at < len(sample.Data); at += 37 {
			survives(t, sample.Name, sample.Data[:at])
			survives(t, sample.Name, append(sample.Data[:at:at], sample.Data[min(at+1+at%5, len(sample.Data)):]...))
		}
	}
}

func FuzzDecodeFacts(f *testing.F) {
	for _, sample := range samples(f)[:40] {
		r := wire.Reader{Data: index.Extract(sample.Name, sample.Data, false).Bytes()}
		_, _, _, _ = r.Bytes(), r.Int(), r.Int(), r.Bytes()
		f.Add(r.Bytes(), r.Bytes())
	}
	f.Fuzz(func(t *testing.T, outline, detail []byte) {
		decoded, err := facts.Decode("a", outline, detail)
		if err != nil {
			return
		}
		facts.NewHasher(decoded)
		outline, detail = decoded.Encode()
		if _, err := facts.Decode("a", outline, detail); err != nil {
			t.Fatal("what was accepted does not survive being stored again: ", err)
		}
	})
}

// TestPreludesParse guards the preludes, whose errors would otherwise only cost recall.
func TestPreludesParse(t *testing.T) {
	for name, problem := range index.PreludeProblems() {
		t.Errorf("%s: %s", name, problem)
	}
}
