package all_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/knockon-lsp/knockon/graph"
)

var (
	routeLine = regexp.MustCompile(`(?m)^# route (.*)$`)
	parameter = regexp.MustCompile(`\{[^/]*\}`)
)

// TestRoutes checks the lines of the cases that read "# route METHOD PATH -> HANDLER". A parameter is written {}.
func TestRoutes(t *testing.T) {
	files, _ := filepath.Glob("../../../testdata/*.txtar")
	checked := 0
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		wanted := routeLine.FindAllStringSubmatch(string(archive.Comment), -1)
		if wanted == nil {
			continue
		}
		routes := routesOf(t, archive)
		for _, line := range wanted {
			checked++
			if !slices.Contains(routes, line[1]) {
				t.Errorf("%s lacks %s in %q", filepath.Base(file), line[1], routes)
			}
		}
	}
	if checked == 0 {
		t.Fatal("no case has a route")
	}
}

func routesOf(t *testing.T, archive *txtar.Archive) []string {
	t.Setenv("KNOCKON_CACHE_DIR", t.TempDir())
	dir := t.TempDir()
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	workspace, err := graph.Open(dir, graph.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = workspace.Close() })
	snapshot, err := workspace.Refresh(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var routes []string
	for _, r := range snapshot.Routes() {
		routes = append(routes, r.Method+" "+parameter.ReplaceAllString(r.Path, "{}")+" -> "+r.Handler.ID)
	}
	return routes
}
