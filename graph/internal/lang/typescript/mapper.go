package typescript

import (
	"path"
	"regexp"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// nameMapper is jest's table from regular expressions for specifiers to the files that they mean.
const nameMapper = "moduleNameMapper"

// noteNameMapper keeps the table in a jest.config.js as the settings that package.json would give.
func (x *extractor) noteNameMapper(n node) {
	text := func(n node) string { return strings.ReplaceAll(lang.Unquote(n), `\\`, `\`) }
	switch key := lang.Unquote(n.Field("key")); {
	case key == "rootDir" && n.Field("value").Is("string"):
		x.Set("jest root", text(n.Field("value")))
	case key == nameMapper:
		var patterns []string
		for entry := range n.Field("value").Children() {
			pattern, target := text(entry.Field("key")), entry.Field("value")
			if target.Is("array") {
				target = target.Child(0)
			}
			if target.Is("string") {
				patterns = append(patterns, pattern)
				x.Set(nameMapper+" "+pattern, text(target))
			}
		}
		x.Set(nameMapper, patterns...)
	}
	for c := range n.Children() {
		x.noteNameMapper(c)
	}
}

var groupNumber = regexp.MustCompile(`\$(\d)`)

// byNameMapper applies the table of the nearest package. A pattern that Go's syntax lacks, as with a lookahead, is passed over.
func byNameMapper(p lang.Project, from, spec string) lang.Module {
	dir := path.Dir(lang.Nearest(p, from, "package.json"))
	for _, name := range []string{"package.json", "jest.config.js", "jest.config.ts", "jest.config.mjs", "jest.config.cjs"} {
		config := path.Join(dir, name)
		for _, pattern := range p.Setting(config, nameMapper) {
			matcher, err := regexp.Compile(pattern)
			if err != nil || !matcher.MatchString(spec) {
				continue
			}
			root := path.Join(append([]string{dir}, p.Setting(config, "jest root")...)...)
			for _, target := range p.Setting(config, nameMapper+" "+pattern) {
				template := groupNumber.ReplaceAllString(strings.TrimPrefix(target, "<rootDir>"), "$${$1}")
				file := matcher.ExpandString(nil, template, spec, matcher.FindStringSubmatchIndex(spec))
				if m := asPath(p, path.Join(root, string(file))); m.File != "" {
					return m
				}
			}
		}
	}
	return lang.Module{}
}

// aliasConfigs are the files, without their extensions, in which bundlers and test runners are given aliases.
var aliasConfigs = []string{"vitest.config", "vite.config", "webpack.config", "rspack.config", "rollup.config", "babel.config"}

// noteAliases keeps a config's aliases as settings. A target is taken for the path that its strings spell from the
// config's folder, which is what `path.resolve(__dirname, "src")` and `new URL("./src", import.meta.url)` give.
func (x *extractor) noteAliases(root node) {
	var names []string
	add := func(name, target node) {
		if parts := stringsIn(target); name.Is("string", "property_identifier") && parts != nil {
			names = append(names, lang.Unquote(name))
			x.Set("alias "+lang.Unquote(name), path.Join(parts...))
		}
	}
	var search func(n node)
	search = func(n node) {
		for c := range n.Children() {
			search(c)
		}
		if !n.Is("pair") || lang.Unquote(n.Field("key")) != "alias" {
			return
		}
		for entry := range n.Field("value").Children() {
			add(entry.Field("key"), entry.Field("value"))
			add(valueOf(entry, "find"), valueOf(entry, "replacement"))
		}
	}
	search(root)
	if names != nil {
		x.Set("alias", names...)
		x.Share(aliasesIn(path.Dir(x.Path())))
	}
}

func valueOf(object node, key string) node {
	for entry := range object.Children() {
		if entry.Field("key").Text() == key {
			return entry.Field("value")
		}
	}
	return node{}
}

func stringsIn(n node) []string {
	if n.Is("string_fragment") {
		return []string{n.Text()}
	}
	var all []string
	for c := range n.Children() {
		all = append(all, stringsIn(c)...)
	}
	return all
}

// byAlias applies the aliases of the nearest package. "utils$" is webpack's way to mean that name alone.
func byAlias(p lang.Project, from, spec string) lang.Module {
	dir := path.Dir(lang.Nearest(p, from, "package.json"))
	unresolved := false
	for _, config := range p.Sharing(aliasesIn(dir)) {
		for _, name := range p.Setting(config, "alias") {
			rest, below := strings.CutPrefix(spec+"/", strings.TrimSuffix(name, "/")+"/")
			if !below && name != spec+"$" {
				continue
			}
			if !below {
				rest = ""
			}
			if m := asPath(p, path.Join(dir, p.Setting(config, "alias "+name)[0], rest)); m.File != "" {
				return m
			}
			unresolved = unresolved || rest != ""
		}
	}
	return lang.Module{Unresolved: unresolved}
}

// aliasesIn is shared by the configs in a folder that have aliases.
func aliasesIn(dir string) string { return "aliases in " + dir }
