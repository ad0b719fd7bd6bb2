package index

import (
	"path"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/all"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

var (
	byExtension = map[string]*lang.Language{}
	preludes    = map[*lang.Language]func() *link.Unit{}
	// noLanguage reads any other file as an empty one.
	noLanguage = &lang.Language{
		IsTest:  func(string) bool { return false },
		Extract: func(b *facts.Builder, _ string) (*facts.File, error) { return facts.Empty(b.Path()), nil },
	}
)

func init() {
	for _, l := range all.Languages {
		for _, extension := range l.Extensions {
			byExtension[extension] = l
		}
		if l.Prelude != "" {
			preludes[l] = sync.OnceValue(func() *link.Unit {
				found, _ := extract(l, "<prelude>"+l.Extensions[0], l.Prelude, false)
				u := link.NewUnit(found, l)
				u.Outside = true
				return u
			})
		}
	}
}

func manifestReader(file string) *lang.Language {
	for _, l := range all.Languages {
		if l.IsManifest != nil && l.IsManifest(file) {
			return l
		}
	}
	return nil
}

func languageOf(file string) *lang.Language {
	if l := byExtension[path.Ext(file)]; l != nil {
		return l
	}
	if l := manifestReader(file); l != nil {
		return l
	}
	return noLanguage
}

// Wants reports whether a file is source in a known language, or a manifest.
func Wants(file string) bool { return languageOf(file) != noLanguage }

// IsManifest reports whether a file describes a project's layout, as go.mod does.
func IsManifest(file string) bool {
	return byExtension[path.Ext(file)] == nil && manifestReader(file) != nil
}

// Language returns the name of a source file's language, or "".
func Language(file string) string {
	if l := byExtension[path.Ext(file)]; l != nil {
		return l.Name
	}
	return ""
}

// IsTestPath reports whether a file is test code by its ecosystem's naming rules.
func IsTestPath(file string) bool { return Language(file) != "" && languageOf(file).IsTest(file) }
