package php

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

const composer = "composer.json"

// readComposer finds what the autoloader can load, the files that it always loads, and the packages that are folders.
func readComposer(file, text string) ([]facts.Setting, error) {
	var doc any
	if err := json.Unmarshal([]byte(text), &doc); err != nil && strings.TrimSpace(text) != "" {
		return nil, err
	}
	paths := func(value any) []string {
		names := lang.Strings(value)
		for i, name := range names {
			names[i] = path.Join(path.Dir(file), strings.TrimSuffix(name, "*"))
		}
		return names
	}
	var loadable, loaded, own []string
	for _, section := range []string{"autoload", "autoload-dev"} {
		for _, standard := range []string{"psr-4", "psr-0"} {
			prefixes, _ := lang.Dig(doc, section, standard).(map[string]any)
			for _, prefix := range slices.Sorted(maps.Keys(prefixes)) {
				loadable = append(loadable, paths(prefixes[prefix])...)
			}
		}
		loadable = append(loadable, paths(lang.Dig(doc, section, "classmap"))...)
		loaded = append(loaded, paths(lang.Dig(doc, section, "files"))...)
	}
	repositories, _ := lang.Dig(doc, "repositories").([]any)
	for _, repository := range repositories {
		if lang.Dig(repository, "type") == "path" {
			own = append(own, paths(lang.Dig(repository, "url"))...)
		}
	}
	return []facts.Setting{
		{Key: "loadable", Values: slices.Concat(loadable, loaded, own)}, {Key: "loaded", Values: loaded}, {Key: facts.OwnFolders, Values: own},
	}, nil
}

// isLoadable reports whether the autoloader of one file's package can load another file. A copy of a class in a folder
// of stubs or examples it cannot.
func isLoadable(p lang.Project, from, to string) bool {
	return from == to || slices.ContainsFunc(p.Setting(lang.Nearest(p, from, composer), "loadable"), func(root string) bool {
		return root == "." || strings.HasPrefix(to+"/", root+"/")
	})
}

// fixtureFiles are those that are loaded before any test: Pest's set-up, and the autoloader's files.
func fixtureFiles(p lang.Project, from string) []string {
	files := append([]string{lang.Nearest(p, from, "Pest.php")}, p.Setting(lang.Nearest(p, from, composer), "loaded")...)
	return slices.DeleteFunc(files, func(file string) bool { return file == "" || file == from })
}
