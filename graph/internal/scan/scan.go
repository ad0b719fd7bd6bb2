// Package scan keeps the graph of a working tree equal to its files. It decides which files belong in the graph, finds
// those that differ on the disk, and keeps the result in the store.
//
// A [Scanner] does the work. Each update ends in a [View], which never changes. However it was reached, a view equals a
// fresh build of the same text. The package must never know a base or a query.
package scan

import (
	"cmp"
	"iter"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	runners "github.com/knockon-lsp/knockon/graph/internal/runner/all"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// A Scan is what one look at the whole working tree found. It is immutable.
type Scan struct {
	Config  *config.Config
	Runners *runners.Configuration
	Listing *repo.Listing

	files       fileList // Every file that belongs in the graph.
	skipped     []string // Those of them that have a problem.
	partial     []string // Those that have syntax errors.
	graph       *index.Graph
	parsed      int
	unreadTests func() []string

	fromManifests config.Found      // The paths that the manifests were assumed to add.
	replaced      map[string]Parsed // See changeSet.replacedIn.
	isUnchanged   bool              // Every file is as the state before had it, so the two share their list.
}

// Wants reports whether a file belongs in the graph.
func (s *Scan) Wants(path string) bool { return wants(s.Config, path) }

func wants(c *config.Config, path string) bool { return wantsAs(c, path, kindOf(c, path)) }

// wantsAs is wants for a file whose kind is known.
func wantsAs(c *config.Config, path, kind string) bool {
	return extract.Wants(kind) && (c.LeftOut(path, false) == "" || extract.IsManifest(kind) && c.LeftOut(path, true) == "")
}

// kindOf returns the name that tells what kind of file one is. For a Python script bin/deploy it is script.py.
func kindOf(settings *config.Config, file string) string { return cmp.Or(settings.ReadAs(file), file) }

// Language returns the name of a file's language, or "" if knockon does not read it. It knows a script by its first line.
func (s *Scan) Language(file string) string { return extract.LanguageName(kindOf(s.Config, file)) }

// Family returns the name of the languages that can use a file's names, as TypeScript can JavaScript's.
func (s *Scan) Family(file string) string { return extract.LanguageOf(kindOf(s.Config, file)).Family }

// Role says whether a file is test code: by its name, by the settings, or by a test runner's configuration.
func (s *Scan) Role(path string) facts.Role {
	role := s.Runners.Role(path, extract.IsTestPath(path) || s.Config.IsTest(path))
	role.ReadAs = s.Config.ReadAs(path)
	return role
}

// Scanned yields each file that belongs in the graph as the scan read it, in the order of their paths.
func (s *Scan) Scanned() iter.Seq2[string, *store.FileInfo] {
	return func(yield func(string, *store.FileInfo) bool) {
		for i := range s.files {
			if !yield(s.files[i].Path, &s.files[i].FileInfo) {
				return
			}
		}
	}
}

// ScannedInfo describes a file that belongs in the graph, as the scan read it.
func (s *Scan) ScannedInfo(path string) (store.FileInfo, bool) { return s.files.info(path) }

// Current returns a file as the scan read it.
func (s *Scan) Current(path string) Parsed {
	info, _ := s.files.info(path)
	return Parsed{info.Digest, info.Role, usable(s.graph.File(path))}
}

// Replaced returns the version that a file had before the scan, if the scan found another.
func (s *Scan) Replaced(path string) Parsed { return s.replaced[path] }
