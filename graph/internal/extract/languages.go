package extract

import (
	"path"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/lang/all"
)

var (
	byPath      []*lang.Language
	byExtension = map[string]*lang.Language{}
	// noLanguage reads any other file as an empty one.
	noLanguage = &lang.Language{
		IsTest:  func(string) bool { return false },
		Extract: func(b *facts.Builder, _ string) (*facts.File, error) { return facts.Empty(b.Path()), nil },
	}
)

func init() {
	for _, l := range all.Languages {
		if l.Reads != nil {
			byPath = append(byPath, l)
		}
		for _, extension := range l.Extensions {
			byExtension[extension] = l
		}
	}
}

// Languages returns all that knockon reads.
func Languages() []*lang.Language { return all.Languages }

// sourceLanguage returns the language of a source file, or nil.
func sourceLanguage(file string) *lang.Language {
	for _, l := range byPath {
		if l.Reads(file) {
			return l
		}
	}
	extension := path.Ext(file)
	if l := byExtension[extension]; l != nil {
		return l
	}
	return byExtension[strings.ToLower(extension)]
}

func manifestReader(file string) *lang.Language {
	for _, l := range all.Languages {
		if l.IsManifest != nil && l.IsManifest(file) {
			return l
		}
	}
	return nil
}

// Classify returns the LanguageOf a file, and whether the file is source and no manifest.
func Classify(file string) (l *lang.Language, isSource bool) {
	if l := sourceLanguage(file); l != nil {
		return l, l.Name != ""
	}
	if l := manifestReader(file); l != nil {
		return l, false
	}
	return noLanguage, false
}

// LanguageOf returns the language that reads a source file or manifest. Any other file is read as an empty one.
func LanguageOf(file string) *lang.Language {
	l, _ := Classify(file)
	return l
}

// Wants reports whether a file is source in a known language, or a manifest.
func Wants(file string) bool { return LanguageOf(file) != noLanguage }

// IsManifest reports whether a file describes a project's layout, as go.mod does.
func IsManifest(file string) bool {
	return sourceLanguage(file) == nil && manifestReader(file) != nil
}

// LanguageName returns the name of a source file's language, or "".
func LanguageName(file string) string {
	if l := sourceLanguage(file); l != nil {
		return l.Name
	}
	return ""
}

// IsTestPath reports whether a file is test code by its ecosystem's naming rules.
func IsTestPath(file string) bool {
	l := sourceLanguage(file)
	return l != nil && l.Name != "" && l.IsTest(file)
}
