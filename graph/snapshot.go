package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// Snapshot is the graph at one moment. It is immutable and safe for concurrent use.
type Snapshot struct {
	graph  *index.Graph
	caches *caches

	scan         *scan
	edits        map[string]version // Saved and unsaved text that is newer than the scan.
	unsaved      map[string][]byte
	storeFailure error

	evidence *runEvidence // Nil unless WithEvidence made this snapshot.
}

// snapshot describes live, which is the graph of the disk and the unsaved text.
func (w *Workspace) snapshot(live *index.Graph) *Snapshot {
	edits := make(map[string]version, len(w.saved.edits)+len(w.unsaved))
	maps.Copy(edits, w.saved.edits)
	unsaved := map[string][]byte{}
	for path, b := range w.unsaved {
		if b.file != nil {
			edits[path], unsaved[path] = version{FileInfo: b.info}, b.text
		}
	}
	return &Snapshot{graph: live, caches: w.caches, scan: w.saved.scan, edits: edits, unsaved: unsaved, storeFailure: w.writer.lastFailure()}
}

func (s *Snapshot) info(path string) (store.FileInfo, bool) {
	return (&savedState{scan: s.scan, edits: s.edits}).info(path)
}

// Coverage says how much of the working tree a snapshot covers.
type Coverage struct {
	Parsed       int               // Files that the last scan had to parse.
	Skipped      map[string]string // Files that could not be read, and why.
	SyntaxErrors []string          // Files of which only a part may have been read.
	LeftOut      map[string]int    // Number of source files left out on purpose, by reason.
	Submodules   []string
	Unread       map[string]int // Number of source files in languages that knockon does not read, by language.
}

// Coverage returns what the snapshot covers.
func (s *Snapshot) Coverage() Coverage {
	c := Coverage{
		Parsed:       s.scan.parsed,
		Skipped:      s.skipped(),
		SyntaxErrors: s.partial(),
		LeftOut:      map[string]int{},
		Unread:       map[string]int{},
		Submodules:   slices.Clone(s.scan.listing.Submodules),
	}
	for _, path := range s.Tree() {
		switch reason, other := s.scan.config.LeftOut(path, false), extract.OtherLanguage(path); {
		case reason != "" && Language(path) != "":
			c.LeftOut[reason]++
		case reason == "" && other != "":
			c.Unread[other]++
		}
	}
	return c
}

// UnresolvedImports returns the imports that look like the project's own and lead to nothing, in the order of their files.
func (s *Snapshot) UnresolvedImports() []Site {
	var sites []Site
	for file, e := range s.graph.Guesses([]uint64{link.UnresolvedKey}) {
		sites = append(sites, s.graph.At(file).Site(e.Pos))
	}
	return sites
}

// Tree returns the sorted paths of all files that git does not ignore, code or not.
func (s *Snapshot) Tree() []string {
	paths := slices.AppendSeq(slices.Concat(s.scan.listing.Tracked, s.scan.listing.Untracked), maps.Keys(s.edits))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// HasSyntaxErrors reports whether only a part of the file may have been read.
func (s *Snapshot) HasSyntaxErrors(path string) bool {
	info, ok := s.info(path)
	return ok && info.SyntaxErrors && info.Problem == ""
}

func (s *Snapshot) partial() []string {
	paths := slices.AppendSeq(slices.Clone(s.scan.partial), maps.Keys(s.edits))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !s.HasSyntaxErrors(path) })
}

// WhyAbsent says why a file of the working tree has no symbols in the graph. It
// returns "" if the file has them, or if there is no such file.
func (s *Snapshot) WhyAbsent(path string) string {
	info, exists := s.info(path)
	switch {
	case exists && info.Problem != "":
		return "it was skipped: " + info.Problem
	case exists && s.Language(path) != "":
		return ""
	case slices.Contains(s.scan.listing.Sparse, path):
		return "it is outside the sparse checkout"
	case slices.ContainsFunc(s.scan.listing.Submodules, func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }):
		return "it belongs to a submodule, which has a graph of its own"
	case !s.scan.listing.Has(path):
		return ""
	case s.Language(path) == "":
		return "it is not source code in a supported language"
	}
	if reason := s.scan.config.LeftOut(path, false); reason != "" {
		return "it is " + reason
	}
	return ""
}

func (s *Snapshot) skipped() map[string]string {
	skipped := map[string]string{}
	for _, path := range slices.AppendSeq(slices.Clone(s.scan.skipped), maps.Keys(s.edits)) {
		if info, ok := s.info(path); ok && info.Problem != "" {
			skipped[path] = info.Problem
		}
	}
	return skipped
}

// Warnings says why any answer from this snapshot may be incomplete. It names every skipped file; for those that bear
// on one question, see [Workspace.WarningsAbout].
func (s *Snapshot) Warnings() []string { return s.warnings(s.skipped()) }

// namedInWarning is how many files or names a warning lists before it counts the rest.
const namedInWarning = 5

func skippedWarnings(skipped map[string]string) []string {
	var warnings []string
	for i, path := range slices.Sorted(maps.Keys(skipped)) {
		if i == namedInWarning && len(skipped) > namedInWarning+1 {
			return append(warnings, fmt.Sprintf("%d more files were skipped; `knockon status` lists them, and `exclude` in %s silences them",
				len(skipped)-namedInWarning, config.FileName))
		}
		warnings = append(warnings, fmt.Sprintf("%s was skipped: %s", path, skipped[path]))
	}
	return warnings
}

func (s *Snapshot) warnings(skipped map[string]string) []string {
	listing := s.scan.listing
	warnings := slices.Concat(listing.Warnings, skippedWarnings(skipped))
	if len(s.scan.files)+len(s.edits) == 0 {
		warnings = append(warnings, "the graph is empty: no source files in a supported language were found")
	}
	if n := len(listing.Conflicts); n > 0 {
		warnings = append(warnings, fmt.Sprintf("unresolved conflicts in %d file(s), which may be read only in part: %s", n, strings.Join(listing.Conflicts[:min(n, namedInWarning)], ", ")))
	}
	if slices.ContainsFunc(listing.Sparse, func(path string) bool { return wants(s.scan.config, path) }) {
		warnings = append(warnings, "this is a sparse checkout, so code outside it is not in the graph")
	}
	if s.storeFailure != nil {
		warnings = append(warnings, storeWarning(s.storeFailure))
	}
	return warnings
}
