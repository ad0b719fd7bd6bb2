package typescript

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// configsFor returns the nearest tsconfig, and the projects that it refers to.
func configsFor(p lang.Project, from string) []string {
	return lang.Remember(p, "tsconfigs of "+path.Dir(from), func(p lang.Project) []string { return findConfigs(p, from) })
}

func findConfigs(p lang.Project, from string) []string {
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

// chainOf returns a config and all that it extends.
func chainOf(p lang.Project, config string) []string {
	return lang.Remember(p, "tsconfig chain of "+config, func(p lang.Project) []string { return extended(p, config, nil) })
}

// configured returns the values of a compiler option, or nil.
func configured(p lang.Project, from, option string) []string {
	_, values := configuredIn(p, from, option)
	return values
}

// configuredIn also returns the config that sets the option.
func configuredIn(p lang.Project, from, option string) (string, []string) {
	for _, config := range configsFor(p, from) {
		for _, file := range chainOf(p, config) {
			if values := p.Setting(file, option); values != nil {
				return file, values
			}
		}
	}
	return "", nil
}

// byConfig applies paths and baseUrl.
func byConfig(p lang.Project, from, spec string) lang.Module {
	aliased := false
	for _, config := range configsFor(p, from) {
		chain := chainOf(p, config)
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
		aliased = aliased || slices.ContainsFunc(candidates, func(candidate string) bool {
			return !strings.Contains(candidate, "node_modules") && !strings.HasSuffix(candidate, "/"+spec) // as "*": ["types/*"] gives
		})
		if base != "" {
			candidates = append(candidates, path.Join(base, spec))
		}
		for _, candidate := range candidates {
			if m := withSuffixes(p, candidate, configured(p, from, "moduleSuffixes")); m.File != "" {
				return m
			}
			if m := asFolder(p, candidate); m.File != "" {
				return m
			}
		}
	}
	return lang.Module{Unresolved: aliased}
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

// inOtherRoots returns the same path in each of the rootDirs, which the compiler lays over one another.
func inOtherRoots(p lang.Project, from, base string) []string {
	config, names := configuredIn(p, from, "rootDirs")
	var others []string
	for _, own := range names {
		root := path.Join(path.Dir(config), own)
		if root == "." || strings.HasPrefix(base, root+"/") {
			for _, other := range names {
				others = append(others, path.Join(path.Dir(config), other, lang.Within(root, base)))
			}
		}
	}
	return others
}
