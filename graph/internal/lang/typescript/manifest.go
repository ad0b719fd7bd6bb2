package typescript

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

func isManifest(file string) bool {
	name := path.Base(file)
	return strings.HasSuffix(name, ".json") &&
		(name == "package.json" || strings.Contains(name, "tsconfig") || strings.HasPrefix(name, "jsconfig") ||
			lang.InFolder(file, "tsconfig", "tsconfigs", "typescript-config"))
}

func packageKey(name string) string { return "npm package " + name }

func readManifest(file, text string) ([]facts.Setting, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: ")) // it gives the line
	}
	var doc any
	if err := json.Unmarshal(standard, &doc); err != nil {
		return nil, err
	}
	if path.Base(file) == "package.json" {
		return packageSettings(doc), nil
	}
	options := lang.Dig(doc, "compilerOptions")
	settings := append(mapping("paths", lang.Dig(options, "paths")), setting("extends", lang.Dig(doc, "extends")))
	for _, key := range []string{"baseUrl", "rootDir", "outDir", "jsxImportSource"} {
		settings = append(settings, setting(key, lang.Dig(options, key)))
	}
	references, _ := lang.Dig(doc, "references").([]any)
	var referenced []any
	for _, reference := range references {
		referenced = append(referenced, lang.Dig(reference, "path"))
	}
	return append(settings, setting("references", referenced)), nil
}

func setting(key string, value any) facts.Setting {
	return facts.Setting{Key: key, Values: lang.Strings(value)}
}

func packageSettings(doc any) []facts.Setting {
	exports := lang.Dig(doc, "exports")
	if table, _ := exports.(map[string]any); exports != nil && !slices.ContainsFunc(slices.Collect(maps.Keys(table)), isRelative) {
		exports = map[string]any{".": exports}
	}
	settings := slices.Concat(mapping("exports", exports), mapping("imports", lang.Dig(doc, "imports")))
	settings = append(settings, mapping(nameMapper, lang.Dig(doc, "jest", nameMapper))...)
	settings = append(settings, setting("jest root", lang.Dig(doc, "jest", "rootDir")))
	settings = append(settings, setting("main",
		[]any{lang.Dig(doc, "source"), lang.Dig(doc, "module"), lang.Dig(doc, "main"), lang.Dig(doc, "types")}))
	for _, name := range lang.Strings(lang.Dig(doc, "name")) {
		settings = append(settings, facts.Setting{Key: packageKey(name), Shared: true})
		if isPublished(doc) {
			settings = append(settings, setting("published", name))
		}
	}
	return settings
}

// mapping stores a table of patterns as the list of its patterns, and each one's targets under "name pattern".
func mapping(name string, value any) []facts.Setting {
	table, _ := value.(map[string]any)
	patterns := slices.Sorted(maps.Keys(table))
	settings := []facts.Setting{{Key: name, Values: patterns}}
	for _, pattern := range patterns {
		settings = append(settings, facts.Setting{Key: name + " " + pattern, Values: targets(table[pattern])})
	}
	return settings
}

// targets flattens the conditions of an export, with the ones that name source first and declarations last.
func targets(value any) []string {
	table, ok := value.(map[string]any)
	if !ok {
		return lang.Strings(value)
	}
	var all []string
	for _, condition := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(table))), func(a, b string) int {
		return conditionRank[a] - conditionRank[b]
	}) {
		all = append(all, targets(table[condition])...)
	}
	return all
}

var conditionRank = map[string]int{"source": -4, "development": -3, "import": -2, "default": -1, "types": 1}
