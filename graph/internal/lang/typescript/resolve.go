package typescript

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var (
	sourceExtensions = []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".vue", ".svelte"}
	// compiledFrom lists what an import with the extension of compiled output may mean.
	compiledFrom = map[string][]string{".js": {".ts", ".tsx", ".js", ".jsx", ".d.ts"}, ".jsx": {".tsx", ".jsx"},
		".mjs": {".mts", ".mjs", ".d.mts"}, ".cjs": {".cts", ".cjs", ".d.cts"}}
	outputFolders = lang.Words("dist build lib out esm cjs es types")
)

func isRelative(spec string) bool {
	return spec == "." || spec == ".." || strings.HasPrefix(spec, "./") || strings.HasPrefix(spec, "../")
}

// jsxRuntime starts the specifier that markup imports unseen. With no source after it, the config's is meant.
const jsxRuntime = "jsx:"

func (f *family) resolve(p lang.Project, from, spec string) lang.Module {
	if path.Ext(from) == ".cts" { // Its imports are compiled to require.
		return f.resolveRequired(p, from, spec)
	}
	return f.resolveAs(byImport, p, from, spec)
}

func (f *family) resolveRequired(p lang.Project, from, spec string) lang.Module {
	return f.resolveAs(byRequire, p, from, spec)
}

func (f *family) resolveAs(kind string, p lang.Project, from, spec string) lang.Module {
	spec, _, _ = strings.Cut(spec, "?")
	if rest, ok := strings.CutPrefix(spec, jsxRuntime); ok {
		spec = rest
		if strings.HasPrefix(spec, "/") {
			spec = strings.Join(configured(p, from, "jsxImportSource"), "") + spec
		}
	}
	if name, ok := strings.CutPrefix(spec, autoImport); ok {
		return f.component(p, from, name)
	}
	if isRelative(spec) {
		return f.byRelativePath(p, from, spec)
	}
	if strings.HasPrefix(spec, "node:") {
		return lang.Module{}
	}
	// The files of a folder import much the same, and only whether one is a test can make a difference among them.
	key := kind + " " + strconv.FormatBool(isTest(from)) + " " + spec + "\x00" + path.Dir(from)
	return lang.Remember(p, key, func(p lang.Project) lang.Module { return f.byName(kind, p, from, spec) })
}

// byName resolves a specifier that is not relative.
func (f *family) byName(kind string, p lang.Project, from, spec string) lang.Module {
	inPackage := func(p lang.Project, from, spec string) lang.Module { return byPackage(kind, p, from, spec) }
	unresolved := false
	for _, find := range []func(lang.Project, string, string) lang.Module{byConfig, f.byTools, byAlias, inPackage, f.byConvention} {
		m := find(p, from, spec)
		if m.File != "" {
			return m
		}
		unresolved = unresolved || m.Unresolved
	}
	return lang.Module{Unresolved: unresolved && namesCode(spec)}
}

// namesCode reports whether a specifier is of code, rather than of a picture or a style sheet.
func namesCode(spec string) bool { return path.Ext(spec) == "" || compiledFrom[path.Ext(spec)] != nil }

func (f *family) byRelativePath(p lang.Project, from, spec string) lang.Module {
	suffixes := configured(p, from, "moduleSuffixes")
	find := func(base string) (m lang.Module) {
		if !strings.HasSuffix(spec, "/") && !strings.HasSuffix(spec, ".") {
			m = withSuffixes(p, base, suffixes)
		}
		if m.File == "" && suffixes != nil {
			m = withSuffixes(p, path.Join(base, "index"), suffixes)
		}
		if m.File == "" {
			m = asFolder(p, base)
		}
		return m
	}
	base := path.Join(path.Dir(from), spec)
	if m := find(base); m.File != "" {
		return m
	}
	for _, other := range inOtherRoots(p, from, base) {
		if m := find(other); m.File != "" {
			return m
		}
	}
	m := withSuffixes(p, base, f.PlatformSuffixes)
	m.Missing = m.File == "" && namesCode(spec)
	return m
}

// withSuffixes is asFile under moduleSuffixes: with [".ios", ""], ./button means button.ios.ts before button.ts.
func withSuffixes(p lang.Project, base string, suffixes []string) lang.Module {
	if suffixes == nil {
		return asFile(p, base)
	}
	extension := ""
	if compiledFrom[path.Ext(base)] != nil {
		extension = path.Ext(base)
	}
	for _, suffix := range suffixes {
		if m := asFile(p, strings.TrimSuffix(base, extension)+suffix+extension); m.File != "" {
			return m
		}
	}
	return lang.Module{}
}

func asFile(p lang.Project, base string) lang.Module {
	extension := path.Ext(base)
	for _, source := range compiledFrom[extension] {
		if file := strings.TrimSuffix(base, extension) + source; p.Exists(file) {
			return lang.Module{File: file}
		}
	}
	if extension != "" && extension != ".json" && p.Exists(base) {
		return lang.Module{File: base}
	}
	for _, extension := range sourceExtensions {
		if p.Exists(base + extension) {
			return lang.Module{File: base + extension}
		}
	}
	return lang.Module{}
}

func asFolder(p lang.Project, dir string) lang.Module {
	for _, main := range p.Setting(path.Join(dir, "package.json"), "main") {
		if m := sourceOf(p, dir, main); m.File != "" {
			return m
		}
	}
	return asFile(p, path.Join(dir, "index"))
}

func asPath(p lang.Project, base string) lang.Module {
	if m := asFile(p, base); m.File != "" {
		return m
	}
	return asFile(p, path.Join(base, "index"))
}

// sourceOf finds the file that a package's entry point is, or is built from.
func sourceOf(p lang.Project, dir, entry string) lang.Module {
	if m := asPath(p, path.Join(dir, entry)); m.File != "" {
		return m
	}
	rest := strings.TrimSuffix(strings.TrimSuffix(path.Clean(entry), path.Ext(entry)), ".d")
	out := p.Setting(path.Join(dir, "tsconfig.json"), "outDir")
	for {
		first, after, ok := strings.Cut(rest, "/")
		if !ok || !outputFolders[first] && (out == nil || path.Clean(out[0]) != first) {
			break
		}
		rest = after
	}
	for _, root := range append(slices.Clip(p.Setting(path.Join(dir, "tsconfig.json"), "rootDir")), "src", ".", "src/lib") {
		if m := asPath(p, path.Join(dir, root, rest)); m.File != "" {
			return m
		}
	}
	return lang.Module{}
}

// mapped returns the targets of the pattern in a manifest's table that matches spec with the longest prefix.
func mapped(p lang.Project, manifest, table, spec string) []string {
	best, star, longest := "", "", -1
	for _, pattern := range p.Setting(manifest, table) {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		switch {
		case pattern == spec:
			return p.Setting(manifest, table+" "+pattern)
		case wild && len(prefix) > longest && strings.HasPrefix(spec, prefix) && strings.HasSuffix(spec[len(prefix):], suffix):
			best, star, longest = pattern, spec[len(prefix):len(spec)-len(suffix)], len(prefix)
		}
	}
	if longest < 0 {
		return nil
	}
	var filled []string
	for _, target := range p.Setting(manifest, table+" "+best) {
		filled = append(filled, strings.ReplaceAll(target, "*", star))
	}
	return filled
}

// workspacePackage returns the manifest of the package in the repository that a specifier starts with, and the rest.
func workspacePackage(p lang.Project, from, spec string) (manifest, rest string) {
	parts := strings.SplitN(spec, "/", 3)
	n := 1
	if strings.HasPrefix(spec, "@") && len(parts) > 1 {
		n = 2
	}
	name := strings.Join(parts[:n], "/")
	rest = "." + spec[len(name):]
	own := lang.Nearest(p, from, "package.json")
	if folder := p.Setting(own, "folder of "+name); folder != nil {
		return path.Join(folder[0], "package.json"), rest
	}
	if real := p.Setting(own, "package of "+name); real != nil {
		name = real[0]
	}
	manifests := slices.DeleteFunc(p.Sharing(packageKey(name)), func(m string) bool { return isTest(m) && !isTest(from) })
	return lang.Closest(from, manifests), rest
}

// builtins are the modules of Node that no package can take the place of.
var builtins = lang.Words(`assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
	events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream string_decoder
	sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib assert/strict dns/promises fs/promises path/posix path/win32
	readline/promises stream/consumers stream/promises stream/web timers/promises util/types`)

func byPackage(kind string, p lang.Project, from, spec string) lang.Module {
	if builtins[spec] {
		return lang.Module{}
	}
	manifest, subpath := workspacePackage(p, from, spec)
	table := "exports"
	if strings.HasPrefix(spec, "#") {
		manifest, subpath, table = lang.Nearest(p, from, "package.json"), spec, "imports"
	}
	if manifest == "" {
		return lang.Module{}
	}
	dir := path.Dir(manifest)
	entries := chosen(mapped(p, manifest, table, subpath), kind, configured(p, from, "customConditions"))
	if subpath == "." {
		entries = slices.Concat(entries, p.Setting(manifest, "main"), []string{"index"})
	} else if entries == nil {
		entries = []string{subpath}
	}
	for _, entry := range entries {
		if table == "imports" && !isRelative(entry) && !strings.HasPrefix(entry, "#") { // It names another package.
			return byPackage(kind, p, manifest, entry)
		}
		if m := sourceOf(p, dir, entry); m.File != "" {
			return m
		}
	}
	return lang.Module{Unresolved: true}
}

// byConvention applies the aliases that frameworks set up in code or in generated configs. No package can have their names.
func (f *family) byConvention(p lang.Project, from, spec string) lang.Module {
	alias, rest, _ := strings.Cut(spec, "/")
	for _, folder := range f.DefaultAliases[alias] {
		if m := asPath(p, path.Join(path.Dir(lang.Nearest(p, from, "package.json")), folder, rest)); m.File != "" {
			return m
		}
	}
	return lang.Module{Unresolved: f.DefaultAliases[alias] != nil}
}

// autoImport starts the specifier of a component that a template uses without importing it.
const autoImport = "component:"
