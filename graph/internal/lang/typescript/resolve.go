package typescript

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var (
	sourceExtensions = []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".vue", ".svelte"}
	// compiledFrom lists what an import with the extension of compiled output may mean.
	compiledFrom = map[string][]string{".js": {".ts", ".tsx", ".js", ".jsx", ".d.ts"}, ".jsx": {".tsx", ".jsx"},
		".mjs": {".mts", ".mjs"}, ".cjs": {".cts", ".cjs"}}
	outputFolders = lang.Words("dist build lib out esm cjs es types")
)

func isRelative(spec string) bool {
	return spec == "." || spec == ".." || strings.HasPrefix(spec, "./") || strings.HasPrefix(spec, "../")
}

// jsxRuntime starts the specifier that markup imports unseen. With no source after it, the config's is meant.
const jsxRuntime = "jsx:"

func resolve(p lang.Project, from, spec string) lang.Module {
	spec, _, _ = strings.Cut(spec, "?")
	if rest, ok := strings.CutPrefix(spec, jsxRuntime); ok {
		spec = rest
		if strings.HasPrefix(spec, "/") {
			spec = configured(p, from, "jsxImportSource") + spec
		}
	}
	if name, ok := strings.CutPrefix(spec, autoImport); ok {
		return nuxtComponent(p, from, name)
	}
	if isRelative(spec) {
		base := path.Join(path.Dir(from), spec)
		m := lang.Module{}
		if !strings.HasSuffix(spec, "/") && !strings.HasSuffix(spec, ".") {
			m = asFile(p, base)
		}
		if m.File == "" {
			m = asFolder(p, base)
		}
		m.Missing = m.File == "" && (path.Ext(spec) == "" || compiledFrom[path.Ext(spec)] != nil)
		return m
	}
	if strings.HasPrefix(spec, "node:") {
		return lang.Module{}
	}
	for _, find := range []func(lang.Project, string, string) lang.Module{byConfig, byNameMapper, byPackage, byConvention} {
		if m := find(p, from, spec); m.File != "" {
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

// configsFor returns the nearest tsconfig, and the projects that it refers to.
func configsFor(p lang.Project, from string) []string {
	nearest := lang.Nearest(p, from, "tsconfig.json", "jsconfig.json")
	if nearest == "" {
		return nil
	}
	configs := []string{nearest}
	for _, reference := range p.Setting(nearest, "references") {
		if strings.HasSuffix(reference, ".json") {
			configs = append(configs, path.Join(path.Dir(nearest), reference))
		}
	}
	return configs
}

// configured returns a compiler option, or "".
func configured(p lang.Project, from, option string) string {
	for _, config := range configsFor(p, from) {
		for _, file := range extended(p, config, nil) {
			if values := p.Setting(file, option); values != nil {
				return values[0]
			}
		}
	}
	return ""
}

// byConfig applies paths and baseUrl.
func byConfig(p lang.Project, from, spec string) lang.Module {
	for _, config := range configsFor(p, from) {
		chain := extended(p, config, nil)
		base := ""
		if i := slices.IndexFunc(chain, func(c string) bool { return p.Setting(c, "baseUrl") != nil }); i >= 0 {
			base = path.Join(path.Dir(chain[i]), p.Setting(chain[i], "baseUrl")[0])
		}
		var candidates []string
		if i := slices.IndexFunc(chain, func(c string) bool { return p.Setting(c, "paths") != nil }); i >= 0 {
			for _, target := range mapped(p, chain[i], "paths", spec) {
				if rest, ok := strings.CutPrefix(target, "${configDir}"); ok {
					candidates = append(candidates, path.Join(path.Dir(config), rest))
				} else if base != "" {
					candidates = append(candidates, path.Join(base, target))
				} else {
					candidates = append(candidates, path.Join(path.Dir(chain[i]), target))
				}
			}
		}
		if base != "" {
			candidates = append(candidates, path.Join(base, spec))
		}
		for _, candidate := range candidates {
			if m := asPath(p, candidate); m.File != "" {
				return m
			}
		}
	}
	return lang.Module{}
}

// extended appends a config and those that it extends, the overriding ones first.
func extended(p lang.Project, config string, chain []string) []string {
	if slices.Contains(chain, config) || !p.Exists(config) {
		return chain
	}
	chain = append(chain, config)
	for _, parent := range slices.Backward(p.Setting(config, "extends")) {
		base := path.Join(path.Dir(config), parent)
		if manifest, rest := workspacePackage(p, config, parent); manifest != "" && !isRelative(parent) {
			base = path.Join(path.Dir(manifest), rest)
		}
		for _, file := range []string{base, base + ".json", path.Join(base, "tsconfig.json")} {
			chain = extended(p, file, chain)
		}
	}
	return chain
}

// workspacePackage returns the manifest of the package in the repository that a specifier starts with, and the rest.
func workspacePackage(p lang.Project, from, spec string) (manifest, rest string) {
	parts := strings.SplitN(spec, "/", 3)
	n := 1
	if strings.HasPrefix(spec, "@") && len(parts) > 1 {
		n = 2
	}
	name := strings.Join(parts[:n], "/")
	manifests := slices.DeleteFunc(p.Sharing(packageKey(name)), func(m string) bool { return isTest(m) && !isTest(from) })
	return lang.Closest(from, manifests), "." + spec[len(name):]
}

func byPackage(p lang.Project, from, spec string) lang.Module {
	manifest, subpath := workspacePackage(p, from, spec)
	table := "exports"
	if strings.HasPrefix(spec, "#") {
		manifest, subpath, table = lang.Nearest(p, from, "package.json"), spec, "imports"
	}
	if manifest == "" {
		return lang.Module{}
	}
	dir := path.Dir(manifest)
	entries := mapped(p, manifest, table, subpath)
	if subpath == "." {
		entries = slices.Concat(entries, p.Setting(manifest, "main"), []string{"index"})
	} else if entries == nil {
		entries = []string{subpath}
	}
	for _, entry := range entries {
		if m := sourceOf(p, dir, entry); m.File != "" {
			return m
		}
	}
	return lang.Module{}
}

// byConvention knows the aliases that frameworks set up in code or in generated configs. No package can have their names.
func byConvention(p lang.Project, from, spec string) lang.Module {
	alias, rest, _ := strings.Cut(spec, "/")
	for _, folder := range map[string][]string{"@": {"src", "."}, "~": {"src", "app", "."}, "$lib": {"src/lib"}}[alias] {
		if m := asPath(p, path.Join(path.Dir(lang.Nearest(p, from, "package.json")), folder, rest)); m.File != "" {
			return m
		}
	}
	return lang.Module{}
}

// autoImport starts the specifier of a component that a template uses without importing it.
const autoImport = "component:"

// nuxtComponent finds the file in Nuxt's components folder whose path spells a name, as base/Button.vue does BaseButton.
func nuxtComponent(p lang.Project, from, name string) lang.Module {
	config := lang.Nearest(p, from, "nuxt.config.ts", "nuxt.config.js")
	for i := 0; config != "" && i < len(name); i++ {
		if !lang.Capitalised(name[i:]) {
			continue
		}
		for _, file := range p.Named(name[i:] + ".vue") {
			_, inner, ok := strings.Cut(lang.Within(path.Dir(config), file), "components/")
			folders := pascal(strings.ReplaceAll(path.Dir(inner), "/", "-"))
			if ok && lang.Nearest(p, file, path.Base(config)) == config && (i == 0 || folders == name[:i]) &&
				(folders == "." || strings.HasPrefix(name, folders)) {
				return lang.Module{File: file}
			}
		}
	}
	return lang.Module{}
}
