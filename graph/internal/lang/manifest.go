package lang

import (
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// ReadTOML decodes a manifest. An error names the line.
func ReadTOML(text string) (map[string]any, error) {
	var doc map[string]any
	err := toml.Unmarshal([]byte(text), &doc)
	if positioned := (*toml.DecodeError)(nil); errors.As(err, &positioned) {
		line, _ := positioned.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	return doc, err
}

// Dig returns the value under a row of keys in a decoded manifest, or nil.
func Dig(doc any, keys ...string) any {
	for _, key := range keys {
		table, _ := doc.(map[string]any)
		doc = table[key]
	}
	return doc
}

// Strings returns a decoded string, or the strings of a decoded list.
func Strings(value any) []string {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		var all []string
		for _, item := range value {
			all = append(all, Strings(item)...)
		}
		return all
	}
	return nil
}

// NoSettings reads a manifest that only marks where a project is, as pom.xml does.
func NoSettings(_, _ string) ([]facts.Setting, error) { return nil, nil }
