package index_test

import (
	"bytes"
	"flag"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/knockon-lsp/knockon/graph/internal/index"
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
	cases, _ := filepath.Glob("../../testdata/*.txtar")
	for _, name := range cases {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			sources := slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return !index.Wants(f.Name) })
			update := func(g *index.Graph, put []*index.File, remove ...string) *index.Graph {
				if g, _, err = g.Update(t.Context(), put, remove, nil); err != nil {
					t.Fatal(err)
				}
				return g
			}
			files, random := map[string]*index.File{}, rand.New(rand.NewPCG(7, uint64(len(archive.Comment))))
			fresh := func() *index.Graph {
				empty, _ := index.Restore(nil)
				return update(empty, slices.Collect(maps.Values(files)))
			}
			for _, f := range sources {
				files[f.Name] = index.Extract(f.Name, f.Data, index.IsTestPath(f.Name))
			}
			g := fresh()
			for range *mutations {
				f := sources[random.IntN(len(sources))]
				if random.IntN(6) == 0 {
					delete(files, f.Name)
					g = update(g, nil, f.Name)
				} else {
					f.Data = mutate(random, f.Data)
					files[f.Name] = index.Extract(f.Name, f.Data, index.IsTestPath(f.Name))
					g = update(g, []*index.File{files[f.Name]})
				}
				want := fresh()
				for path := range files {
					if !bytes.Equal(g.Stored(path).Links, want.Stored(path).Links) {
						t.Fatalf("%s was not relinked when %s became:\n%s", path, f.Name, f.Data)
					}
				}
			}
		})
	}
}
