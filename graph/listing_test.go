package graph_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// A scan starts from the files of the store, and git's listing arrives in pieces that may end within a path.
func TestAProcessThatStartsFromTheStoreHasTheFilesThatGitLists(t *testing.T) {
	files := map[string]string{}
	for i := range 600 {
		files[fmt.Sprintf("shop/part%03d/a_name_that_makes_the_listing_long.py", i)] = "def f(): pass\n"
	}
	w := newTree(t, files)
	w.write("a.py", "def f(): pass\n")
	w.write("shop/part300/local.py", "def f(): pass\n")
	w.write("z", "#!/usr/bin/env python3\n")
	w.settle()
	want := w.Snapshot().Files()
	if len(want) != len(files)+3 {
		t.Fatalf("the graph has %d files", len(want))
	}

	deleted := "shop/part100/a_name_that_makes_the_listing_long.py"
	w.must(os.Remove(filepath.Join(w.dir, deleted)))
	w.write(".gitignore", "local.py\n/z\n")
	w.write("shop/part200/new.py", "def f(): pass\n")
	want = slices.DeleteFunc(want, func(file string) bool { return file == deleted || file == "shop/part300/local.py" || file == "z" })
	want = append(want, "shop/part200/new.py")
	slices.Sort(want)

	other := w.open()
	defer func() { w.must(other.Close()) }()
	s := w.ok(other.Refresh(t.Context(), nil))
	w.same("the files", s.Files(), want)
	if language := s.Language("z"); language != "" {
		t.Errorf("an ignored script is still read as %s", language)
	}
}
