package dependency

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// A lockedPackage is an entry of npm's, pnpm's or Yarn's lock file.
type lockedPackage struct {
	Version      string         `json:"version" yaml:"version"`
	Resolved     string         `json:"resolved" yaml:"resolution"`
	Dependencies map[string]any `json:"dependencies" yaml:"dependencies"`
	Optional     map[string]any `json:"optionalDependencies" yaml:"optionalDependencies"`
}

func (p lockedPackage) needs() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(p.Dependencies)), maps.Keys(p.Optional))
}

var errOldLock = errors.New("an older form of lock file")

func readNpmLock(text []byte) (c contents, err error) {
	var doc struct{ Packages map[string]lockedPackage }
	err = json.Unmarshal(text, &doc)
	if doc.Packages == nil {
		return c, errOldLock
	}
	const modules = "node_modules/"
	for folder, p := range doc.Packages {
		if at := strings.LastIndex(folder, modules); at >= 0 {
			c.add(folder[at+len(modules):], folder+p.Version+p.Resolved, p.needs()...)
		}
	}
	return c, err
}

// npmName takes the name from `@scope/name@^1.2.0`.
func npmName(specifier string) string {
	specifier = strings.Trim(specifier, `"`)
	if at := strings.IndexByte(specifier[min(1, len(specifier)):], '@'); at >= 0 {
		return specifier[:at+1]
	}
	return specifier
}

func readPnpmLock(text []byte) (c contents, err error) {
	var doc struct {
		Snapshots map[string]lockedPackage
		Importers map[string]map[string]any
	}
	err = yaml.Unmarshal(text, &doc)
	if doc.Snapshots == nil {
		return c, errOldLock
	}
	for specifier, p := range doc.Snapshots {
		c.add(npmName(specifier), specifier+fmt.Sprint(p.Dependencies), p.needs()...)
	}
	for _, kinds := range doc.Importers { // One package of a workspace may move to a version that another already has.
		for _, libraries := range kinds {
			c.addTable(libraries, asWritten)
		}
	}
	return c, err
}

// readYarnLock reads Yarn 1's own format and later Yarns' YAML alike. In both, an entry starts at the margin, its
// fields are indented by two, and its dependencies by four.
func readYarnLock(text []byte) (c contents, err error) {
	name := ""
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0][0] == '#':
		case line[0] != ' ':
			name = npmName(words[0])
			if strings.Contains(line, "@workspace:") || strings.HasPrefix(line, "__metadata") {
				name = ""
			}
		case name == "":
		case strings.HasPrefix(line, "    "):
			c.add(name, "", strings.Trim(words[0], `":`))
		case slices.Contains([]string{"version", "resolved", "resolution"}, strings.TrimSuffix(words[0], ":")):
			c.add(name, strings.Join(words, " "))
		}
	}
	return c, nil
}

// readPythonLock reads the lock files of uv, Poetry and PDM.
func readPythonLock(text []byte) (c contents, err error) {
	var doc struct {
		Package []struct {
			Name, Version string
			Source        table
			Dependencies  any
		}
	}
	err = toml.Unmarshal(text, &doc)
	for _, p := range doc.Package {
		if p.Source["editable"] != nil || p.Source["virtual"] != nil {
			continue // The project itself.
		}
		var needs contents
		needs.addTable(p.Dependencies, pythonName)
		list, _ := p.Dependencies.([]any)
		for _, item := range list {
			if entry, ok := item.(table); ok {
				item = entry["name"]
			}
			needs.addRequirements(item)
		}
		c.add(pythonName(p.Name), p.Version+fmt.Sprint(p.Source), slices.Collect(maps.Keys(needs.libraries))...)
	}
	return c, err
}
