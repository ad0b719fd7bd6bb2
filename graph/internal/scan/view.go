package scan

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// A View is the working tree at one moment: a scan, and the saved and unsaved text that is newer. It is immutable and
// safe for concurrent use.
type View struct {
	*Scan
	Graph *index.Graph
	Repo  *repo.Repo
	// Generation counts the rebuilds so far. The numbers of files in one generation mean nothing in another.
	Generation int
	// Committed is set in a view of what is staged, or of a commit.
	Committed *Committed

	edits        map[string]version
	unsaved      map[string][]byte
	storeFailure error
}

// Info describes a file that belongs in the graph and exists.
func (v *View) Info(path string) (store.FileInfo, bool) {
	return (&savedState{scan: v.Scan, edits: v.edits}).info(path)
}

// Coverage says how much of the working tree a view covers.
type Coverage struct {
	Parsed       int               // Files that the last scan had to parse.
	Skipped      map[string]string // Files that could not be read, and why.
	SyntaxErrors []string          // Files of which only a part may have been read.
	LeftOut      map[string]int    // Number of source files left out on purpose, by reason.
	Submodules   []string
	Unread       map[string]int // Number of source files in languages that knockon does not read, by language.
}

// Coverage returns what the view covers.
func (v *View) Coverage() Coverage {
	c := Coverage{
		Parsed:       v.parsed,
		Skipped:      v.Skipped(),
		SyntaxErrors: v.Partial(),
		LeftOut:      map[string]int{},
		Unread:       map[string]int{},
		Submodules:   slices.Clone(v.Listing.Submodules),
	}
	for _, path := range v.Tree() {
		switch reason, other := v.Config.LeftOut(path, false), extract.OtherLanguage(path); {
		case reason != "" && extract.LanguageName(path) != "":
			c.LeftOut[reason]++
		case reason == "" && other != "":
			c.Unread[other]++
		}
	}
	return c
}

// Tree returns the sorted paths of all files that git does not ignore, code or not.
func (v *View) Tree() []string {
	paths := slices.AppendSeq(slices.Concat(v.Listing.Tracked, v.Listing.Untracked), maps.Keys(v.edits))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return v.Committed != nil && v.edits[path].gone })
}

// Partial returns the sorted paths of the files that have syntax errors, of which only a part may have been read.
func (v *View) Partial() []string {
	paths := slices.DeleteFunc(slices.Clone(v.partial), func(path string) bool {
		_, isEdited := v.edits[path]
		return isEdited
	})
	for path := range v.edits {
		if info, ok := v.Info(path); ok && info.SyntaxErrors && info.Problem == "" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// WhyAbsent says why a file of the working tree has no symbols in the graph. It
// returns "" if the file has them, or if there is no such file.
func (v *View) WhyAbsent(path string) string {
	info, exists := v.Info(path)
	switch {
	case exists && info.Problem != "":
		return "it was skipped: " + info.Problem
	case exists && v.Language(path) != "":
		return ""
	case slices.Contains(v.Listing.Sparse, path):
		return "it is outside the sparse checkout"
	case slices.ContainsFunc(v.Listing.Submodules, func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }):
		return "it belongs to a submodule, which has a graph of its own"
	case !v.Listing.Has(path):
		return ""
	case v.Language(path) == "":
		return "it is not source code in a supported language"
	}
	if reason := v.Config.LeftOut(path, false); reason != "" {
		return "it is " + reason
	}
	return ""
}

// Skipped returns the files that belong in the graph and could not be read, each with the reason.
func (v *View) Skipped() map[string]string {
	skipped := map[string]string{}
	for _, path := range slices.AppendSeq(slices.Clone(v.skipped), maps.Keys(v.edits)) {
		if info, ok := v.Info(path); ok && info.Problem != "" {
			skipped[path] = info.Problem
		}
	}
	return skipped
}

// Facts returns a file of the graph, or nil if it is not there or was skipped.
func (v *View) Facts(path string) *index.File { return usable(v.Graph.File(path)) }

// Edited yields the files that were saved, typed or deleted since the scan, each with its digest. That of a deleted one is nil.
func (v *View) Edited() iter.Seq2[string, *repo.Digest] {
	return func(yield func(string, *repo.Digest) bool) {
		for path, edit := range v.edits {
			digest := &edit.Digest
			if edit.gone {
				digest = nil
			}
			if !yield(path, digest) {
				return
			}
		}
	}
}

// IsUnsaved reports whether the view has an editor's text of a file.
func (v *View) IsUnsaved(path string) bool { return v.unsaved[path] != nil }

// Bytes returns a file as an editor has it, or else as it is saved now. It returns nil if the file cannot be read.
func (v *View) Bytes(path string) []byte {
	if text, unsaved := v.unsaved[path]; unsaved {
		return text
	}
	if v.edits[path].gone {
		return nil
	}
	data, err := v.Repo.Read(path)
	if err != nil {
		return nil
	}
	return data
}

// Text is Bytes, decoded.
func (v *View) Text(path string) []byte {
	data := v.Bytes(path)
	if data == nil {
		return nil
	}
	return repo.Text(data)
}

// Source returns a file's facts with the text that they were made from. It returns nil if the disk has moved on.
func (v *View) Source(path string) (*index.File, []byte) {
	data := v.Bytes(path)
	info, _ := v.Info(path)
	if v.Facts(path) == nil || repo.DigestOf(data).Plain != info.Digest.Plain {
		return nil, nil
	}
	return v.Facts(path), repo.Text(data)
}

// Warnings says what is wrong with the working tree as a whole, whatever the question.
func (v *View) Warnings() []string {
	var warnings []string
	if len(v.files)+len(v.edits) == 0 {
		warnings = append(warnings, "the graph is empty: no source files in a supported language were found")
	}
	if conflicts := v.Listing.Conflicts; len(conflicts) > 0 {
		const named = 5
		warnings = append(warnings, fmt.Sprintf("unresolved conflicts in %d file(s), which may be read only in part: %s",
			len(conflicts), strings.Join(conflicts[:min(len(conflicts), named)], ", ")))
	}
	if slices.ContainsFunc(v.Listing.Sparse, v.Wants) {
		warnings = append(warnings, "this is a sparse checkout, so code outside it is not in the graph")
	}
	if v.storeFailure != nil {
		warnings = append(warnings, storeWarning(v.storeFailure))
	}
	return warnings
}
