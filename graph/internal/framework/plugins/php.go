package plugins

import (
	"path"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// PHP follows code that finds classes by listing a folder of source, as glob(__DIR__ . '/Drivers/*.php') does.
var PHP = &framework.Pack{Name: "php-plugins", Family: "php", Scan: scanListings}

// listers are PHP's own, `in` of Symfony's Finder, and those of Laravel's File.
var listers = strings.Fields("glob scandir opendir DirectoryIterator RecursiveDirectoryIterator FilesystemIterator in files allFiles")

func scanListings(f *framework.File) {
	for _, c := range f.Calls(listers...) {
		if c.Callee().IsOwn() {
			continue
		}
		for _, listed := range listedPaths(f, c.Arg(0)) {
			if extension := path.Ext(listed); extension == "" || extension == ".php" {
				MayRunFolder(f, c.Site, knownFolder(listed))
			}
		}
	}
}

// listedPaths returns the paths from the root that a value may be: `__DIR__`, `__DIR__ . '/Drivers'`, `app_path('Drivers')`.
func listedPaths(f *framework.File, value framework.Value) []string {
	from := path.Dir(f.Path())
	if value.Name() == "__DIR__" {
		return []string{from}
	}
	start := facts.Hole + "/"
	if c, ok := value.Call(); ok && (c.Name() == "app_path" || c.Name() == "base_path") {
		from = path.Dir(lang.Nearest(f.Project(), f.Path(), "composer.json"))
		if c.Name() == "app_path" {
			from = path.Join(from, "app")
		}
		value, start = c.Arg(0), ""
	}
	var paths []string
	for _, text := range value.Patterns() {
		if rest, ok := strings.CutPrefix(text, start); ok && !strings.HasPrefix(rest, facts.Hole+"/") {
			paths = append(paths, path.Join(from, rest))
		}
	}
	return paths
}
