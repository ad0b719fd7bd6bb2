package lsp

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/tools"
)

// shortID is an id without its file: Store.save. A file's id stays whole.
func shortID(id string) string {
	if _, name, ok := strings.Cut(id, "::"); ok {
		return name
	}
	return id
}

// counted is tools.Count with "no tests" for "0 tests".
func counted(n int, noun string) string {
	if n == 0 {
		return "no" + strings.TrimPrefix(tools.Count(n, noun), "0")
	}
	return tools.Count(n, noun)
}

// join leaves out empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
