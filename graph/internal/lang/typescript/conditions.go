package typescript

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// The exports and imports of a package.json map a pattern to targets under conditions, whose order matters. A target is
// stored with its conditions: {"node": {"import": "./a.mjs"}} gives "node import |./a.mjs".

// conditionalSettings reads the two tables from a package.json that is known to be sound, as mapping would store them.
func conditionalSettings(standard []byte) []facts.Setting {
	doc, _ := hujson.Parse(standard)
	var settings []facts.Setting
	for _, table := range membersOf(doc) {
		name := textOf(table.Name)
		if name != "exports" && name != "imports" {
			continue
		}
		patterns := membersOf(table.Value)
		if name == "exports" && !slices.ContainsFunc(patterns, func(m hujson.ObjectMember) bool { return isRelative(textOf(m.Name)) }) {
			patterns = []hujson.ObjectMember{{Name: hujson.Value{Value: hujson.String(".")}, Value: table.Value}}
		}
		all := facts.Setting{Key: name}
		for _, pattern := range patterns {
			all.Values = append(all.Values, textOf(pattern.Name))
			settings = append(settings, facts.Setting{Key: name + " " + textOf(pattern.Name), Values: conditioned("", pattern.Value)})
		}
		settings = append(settings, all)
	}
	return settings
}

func membersOf(v hujson.Value) []hujson.ObjectMember {
	if object, ok := v.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func textOf(v hujson.Value) string {
	if literal, ok := v.Value.(hujson.Literal); ok && literal.Kind() == '"' {
		return literal.String()
	}
	return ""
}

func conditioned(conditions string, v hujson.Value) []string {
	if target := textOf(v); target != "" {
		return []string{conditions + "|" + target}
	}
	var all []string
	if list, ok := v.Value.(*hujson.Array); ok {
		for _, item := range list.Elements {
			all = append(all, conditioned(conditions, item)...)
		}
	}
	for _, member := range membersOf(v) {
		all = append(all, conditioned(conditions+textOf(member.Name)+" ", member.Value)...)
	}
	return all
}

// The two kinds of import, as conditions name them.
const (
	byImport  = "import"
	byRequire = "require"
)

var nodeConditions = lang.Words("node node-addons module-sync module default")

// chosen orders stored targets for one kind of import. First come those for a tool that reads source, such as "source" or
// one of the custom conditions. Then come those that Node would take, in their own order. The rest follow, types last,
// since a repository often lacks the built file that Node would get.
func chosen(stored []string, kind string, custom []string) []string {
	rank := func(entry string) int {
		conditions, _, _ := strings.Cut(entry, "|")
		rank := 1
		for condition := range strings.FieldsSeq(conditions) {
			switch {
			case condition == "types":
				return 3
			case strings.HasSuffix(condition, "source") || condition == "development" || slices.Contains(custom, condition):
				rank = 0
			case condition != kind && !nodeConditions[condition]:
				return 2
			}
		}
		return rank
	}
	targets := slices.SortedStableFunc(slices.Values(stored), func(a, b string) int { return rank(a) - rank(b) })
	for i, entry := range targets {
		_, targets[i], _ = strings.Cut(entry, "|")
	}
	return targets
}
