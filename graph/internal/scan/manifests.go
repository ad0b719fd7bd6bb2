package scan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
)

// This file finds the files that belong in the graph because a manifest names them.

// maxScans bounds the scans of one refresh. Each may read manifests that name further ones.
const maxScans = 8

// manifestPaths returns the paths that the manifests of a graph add to it. A manifest that is in the graph only because
// another names it counts only while that one does.
func manifestPaths(g *index.Graph) config.Found {
	found := config.Found{ReadAs: map[string]string{}}
	var waiting []*index.File
	for _, f := range g.Files() {
		if f.DeclaredPaths(facts.OwnFolders) != nil || f.DeclaredPaths(facts.Extended) != nil {
			waiting = append(waiting, f)
		}
	}
	for before := -1; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(f *index.File) bool { return addManifestPaths(&found, f) })
	}
	slices.Sort(found.OwnFolders)
	found.OwnFolders = slices.Compact(found.OwnFolders)
	return found
}

// addManifestPaths marks the folders and files that a manifest declares as the project's own. For example, a go.mod with
// `replace shop => ./third_party/shop` makes third_party/shop part of the graph, though third_party is normally left out.
// It adds nothing, and reports false, for a manifest that is not known to belong in the graph itself.
func addManifestPaths(found *config.Found, manifest *index.File) bool {
	settings := new(config.Config).With(*found)
	isOwn := !config.IsForeign(manifest.Path()) || slices.ContainsFunc(found.OwnFolders, func(folder string) bool {
		return strings.HasPrefix(manifest.Path(), folder+"/")
	})
	if !isOwn || !extract.Wants(manifest.Path()) && settings.ReadAs(manifest.Path()) == "" {
		return false
	}
	for _, folder := range manifest.DeclaredPaths(facts.OwnFolders) {
		if config.IsForeign(folder+"/") && !strings.Contains(folder, "node_modules") {
			found.OwnFolders = append(found.OwnFolders, folder)
		}
	}
	for _, file := range manifest.DeclaredPaths(facts.Extended) {
		if !extract.Wants(file) {
			found.ReadAs[file] = path.Base(kindOf(settings, manifest.Path()))
		}
	}
	return true
}

func sameAdditions(a, b config.Found) bool {
	return slices.Equal(a.OwnFolders, b.OwnFolders) && maps.Equal(a.ReadAs, b.ReadAs)
}
