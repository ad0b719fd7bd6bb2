// Package rust reads Rust and Cargo workspaces.
//
// An impl block is an extension of its type, and a trait that it implements becomes a supertype. References are
// transparent. Macros are not expanded: their arguments and bodies are read for the calls that are written in them.
package rust

import (
	_ "embed" // the prelude
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

//go:embed prelude.txt
var prelude string

// Language is Rust.
var Language = &lang.Language{
	Name:         "rust",
	Family:       "rust",
	Extensions:   []string{".rs"},
	IsTest:       isTest,
	Extract:      extract,
	Prelude:      prelude,
	IsManifest:   func(file string) bool { return path.Base(file) == "Cargo.toml" },
	ReadManifest: readManifest,
	Resolve:      resolve,
	Global:       externCrate,
	Published:    published,
	Rules: lang.Rules{
		Extensions: true, OwnMethodsFirst: true, SeparateSupertypes: true,
		ExplicitReceiver: true, MarksOverrides: true, LazyStatics: true, SilentImports: true, Top: "AnyValue",
		Iterate: []string{"into_iter"}, Next: "next", Index: "index", Deref: "deref", Futures: []string{"Future"},
		Pointers: strings.Fields("Box Rc Arc Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard Cow Pin Lazy LazyLock LazyCell ManuallyDrop"),
		Builtins: lang.Words("drop"),
		Unmarked: facts.Confined, ModuleFolder: childFolder, InterfacesBind: true, ClosedRecords: true, LazyFutures: true,
	},
}

// testModule matches the usual names of files whose `mod` line, which is in another file, is marked cfg(test).
var testModule = regexp.MustCompile(`^tests$|^test_?(utils?|helpers?|support)$|_tests?$`)

func isTest(file string) bool {
	return lang.InFolder(file, "tests", "benches") || testModule.MatchString(lang.Stem(file))
}

func crateKey(name string) string { return "rust crate " + name }

func crateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

func readManifest(file, text string) ([]facts.Setting, error) {
	doc, err := lang.ReadTOML(text)
	names := lang.Strings(lang.Dig(doc, "package", "name"))
	if err != nil || names == nil {
		return nil, err
	}
	library := append(lang.Strings(lang.Dig(doc, "lib", "path")), "src/lib.rs")[0]
	own := append(lang.Strings(lang.Dig(doc, "lib", "name")), names...)[0]
	settings := []facts.Setting{{Key: crateKey(crateName(own)), Shared: true},
		{Key: "lib", Values: []string{path.Join(path.Dir(file), library)}}}
	if crateName(own) != crateName(names[0]) {
		settings = append(settings, facts.Setting{Key: crateKey(crateName(names[0])), Shared: true})
	}
	if lang.Dig(doc, "package", "publish") != false {
		settings = append(settings, facts.Setting{Key: "published", Values: []string{crateName(own)}})
	}
	if lang.Dig(doc, "package", "description") != nil {
		settings = append(settings, facts.Setting{Key: "described", Values: names})
	}
	for _, table := range []string{"dependencies", "dev-dependencies", "build-dependencies"} {
		dependencies, _ := doc[table].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(dependencies)) {
			if real := lang.Strings(lang.Dig(dependencies, name, "package")); real != nil {
				settings = append(settings, facts.Setting{Key: "renamed " + crateName(name), Values: real})
			}
		}
	}
	return settings, nil
}

// externCrate finds a library of the workspace by its name.
func externCrate(p lang.Project, from, name string) lang.Module {
	if lang.Capitalised(name) {
		return lang.Module{}
	}
	if real := p.Setting(lang.Nearest(p, from, "Cargo.toml"), "renamed "+name); real != nil {
		name = crateName(real[0])
	}
	if manifest := lang.Closest(from, p.Sharing(crateKey(name))); manifest != "" {
		return lang.FirstFile(p, p.Setting(manifest, "lib")...)
	}
	return lang.Module{}
}

// moduleKey is shared by the file that declares the module whose path, without `.rs` or `/mod.rs`, is given.
func moduleKey(stem string) string { return "rust module " + stem }

func moduleStem(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod")
}

// childFolder returns the folder in which a file's `mod name;` looks.
func childFolder(file string) string {
	switch dir := path.Dir(file); {
	case slices.Contains([]string{"mod", "lib", "main", "build"}, lang.Stem(file)) &&
		(lang.Stem(file) != "build" || !lang.InFolder(file, "src")),
		slices.Contains([]string{"tests", "examples", "benches"}, path.Base(dir)) && !lang.InFolder(file, "src"),
		strings.HasSuffix(dir, "src/bin"):
		return dir
	}
	return moduleStem(file)
}

// resolve knows "super", "crate", and a module's stem after a slash.
func resolve(p lang.Project, from, spec string) lang.Module {
	if stem, ok := strings.CutPrefix(spec, "/"); ok {
		return lang.FirstFile(p, stem+".rs", stem+"/mod.rs")
	}
	parent := parentOf(p, from)
	if spec == "super" {
		return lang.Module{File: parent}
	}
	for seen := 0; parent != "" && seen < 64; seen++ {
		from, parent = parent, parentOf(p, parent)
	}
	return lang.Module{File: from}
}

func parentOf(p lang.Project, file string) string {
	stem := moduleStem(file)
	if parents := p.Sharing(moduleKey(stem)); parents != nil {
		return parents[max(0, slices.IndexFunc(parents, func(parent string) bool { return lang.Stem(parent) == "lib" }))]
	}
	if dir := path.Dir(stem); childFolder(file) == stem { // declared where it cannot be seen, as by a macro
		return lang.FirstFile(p, dir+".rs", dir+"/mod.rs", dir+"/lib.rs", dir+"/main.rs").File
	}
	return ""
}
