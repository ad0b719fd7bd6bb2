package rust

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func crateKey(name string) string { return "rust crate " + name }

// rootKey is shared by the manifest that names a file as the root of a crate.
func rootKey(file string) string { return "rust root " + file }

func crateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// Where a dependency comes from, if not from a folder.
const (
	fromRegistry  = "=registry"
	fromWorkspace = "=workspace"
)

func readManifest(file, text string) ([]facts.Setting, error) {
	doc, err := lang.ReadTOML(text)
	if err != nil {
		return nil, err
	}
	dir := path.Dir(file)
	tables := []any{doc}
	targets, _ := doc["target"].(map[string]any)
	for _, target := range slices.Sorted(maps.Keys(targets)) {
		tables = append(tables, targets[target])
	}
	var settings []facts.Setting
	for _, table := range tables {
		for _, kind := range []string{"dependencies", "dev-dependencies", "build-dependencies"} {
			settings = append(settings, dependencies("dependency ", dir, lang.Dig(table, kind))...)
		}
	}
	settings = append(settings, dependencies("workspace ", dir, lang.Dig(doc, "workspace", "dependencies"))...)
	settings = append(settings, dependencies("patch ", dir, lang.Dig(doc, "patch", "crates-io"))...)
	own := facts.Setting{Key: facts.OwnFolders}
	for _, s := range settings {
		if s.Values[0][0] != '=' {
			own.Values = append(own.Values, s.Values[0])
		}
	}
	return slices.Concat(settings, []facts.Setting{own}, packageSettings(dir, doc)), nil
}

// dependencies gives each dependency of a table its source and the name of its package.
func dependencies(prefix, dir string, table any) []facts.Setting {
	var settings []facts.Setting
	entries, _ := table.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		source := fromRegistry
		if folder := lang.Strings(lang.Dig(entries, name, "path")); folder != nil {
			source = path.Join(dir, folder[0])
		} else if lang.Dig(entries, name, "workspace") == true {
			source = fromWorkspace
		}
		real := append(lang.Strings(lang.Dig(entries, name, "package")), name)[0]
		settings = append(settings, facts.Setting{Key: prefix + crateName(name), Values: []string{source, crateName(real)}})
	}
	return settings
}

func packageSettings(dir string, doc map[string]any) []facts.Setting {
	names := lang.Strings(lang.Dig(doc, "package", "name"))
	if names == nil {
		return nil
	}
	library := path.Join(dir, append(lang.Strings(lang.Dig(doc, "lib", "path")), "src/lib.rs")[0])
	own := append(lang.Strings(lang.Dig(doc, "lib", "name")), names...)[0]
	settings := []facts.Setting{
		{Key: crateKey(crateName(own)), Shared: true}, {Key: "lib", Values: []string{library}}, {Key: rootKey(library), Shared: true},
	}
	if crateName(own) != crateName(names[0]) {
		settings = append(settings, facts.Setting{Key: crateKey(crateName(names[0])), Shared: true})
	}
	if lang.Dig(doc, "package", "publish") != false {
		settings = append(settings, facts.Setting{Key: "published", Values: []string{crateName(own)}})
	}
	if lang.Dig(doc, "package", "description") != nil {
		settings = append(settings, facts.Setting{Key: "described", Values: names})
	}
	roots := lang.Strings(lang.Dig(doc, "package", "build"))
	for _, kind := range []string{"bin", "test", "example", "bench"} {
		targets, _ := doc[kind].([]any)
		for _, target := range targets {
			roots = append(roots, lang.Strings(lang.Dig(target, "path"))...)
		}
	}
	for _, root := range roots {
		settings = append(settings, facts.Setting{Key: rootKey(path.Join(dir, root)), Shared: true})
	}
	return settings
}

// externCrate finds a library of the repository by the name that a file's crate has for it.
func externCrate(p lang.Project, from, name string) lang.Module {
	if lang.Capitalised(name) {
		return lang.Module{}
	}
	own := lang.Nearest(p, from, "Cargo.toml")
	dependency := p.Setting(own, "dependency "+name)
	if dependency != nil && dependency[0] == fromWorkspace {
		dependency = settingAbove(p, own, "workspace "+name)
	}
	if dependency != nil && dependency[0] == fromRegistry {
		dependency = settingAbove(p, own, "patch "+dependency[1])
		if dependency == nil {
			return lang.Module{}
		}
	}
	manifest := lang.Closest(from, p.Sharing(crateKey(name))) // The crate's own library, or one whose [lib] has another name.
	if dependency != nil {
		manifest = path.Join(dependency[0], "Cargo.toml")
	}
	return lang.FirstFile(p, p.Setting(manifest, "lib")...)
}

// settingAbove returns a setting of the nearest manifest at or above one that has it.
func settingAbove(p lang.Project, manifest, key string) []string {
	for dir := range lang.Dirs(manifest) {
		if values := p.Setting(path.Join(dir, "Cargo.toml"), key); values != nil {
			return values
		}
	}
	return nil
}

func isRoot(p lang.Project, file string) bool { return p.Sharing(rootKey(file)) != nil }
