package graph

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/baseline"
	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/query/impact"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/graph/internal/query/selection"
	"github.com/knockon-lsp/knockon/graph/internal/query/warnings"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// Snapshot is the graph at one moment. It is immutable and safe for concurrent use.
type Snapshot struct {
	view    *scan.View
	caches  *caches
	overlay *evidence.Overlay // Empty, unless WithEvidence made this snapshot.
}

// caches are what the queries keep from one snapshot of a workspace to the next.
type caches struct {
	impact impact.Cache
	reach  *reach.Cache
	counts selection.Cache
	bases  *baseline.Cache
}

// Files returns the sorted paths of the source files.
func (s *Snapshot) Files() []string { return s.view.Graph.Paths() }

// Tree returns the sorted paths of all files that git does not ignore, code or not.
func (s *Snapshot) Tree() []string { return s.view.Tree() }

// Language returns the name of a file's language, or "" if knockon does not read it. Unlike the function of that name,
// it knows a script by its first line.
func (s *Snapshot) Language(file string) string { return s.view.Language(file) }

// WhyAbsent says why a file of the working tree has no symbols in the graph. It returns "" if the file has them, or if
// there is no such file.
func (s *Snapshot) WhyAbsent(file string) string { return s.view.WhyAbsent(file) }

// Text returns a file as the editor has it, or else as it is saved. It reports false for a file that is gone, too large
// or not text.
func (s *Snapshot) Text(file string) (string, bool) {
	text := s.view.Text(file)
	if text == nil || repo.IsBinary(text) {
		return "", false
	}
	return string(text), true
}

// FindingLevel returns what the settings make of a kind of finding: "error", "warning" or "off", or "" for its default.
func (s *Snapshot) FindingLevel(code string) string { return s.view.Config.FindingLevel(code) }

// Coverage says how much of the working tree the snapshot covers.
func (s *Snapshot) Coverage() Coverage { return s.view.Coverage() }

// Warnings says why any answer from this snapshot may be incomplete. It names every skipped file.
func (s *Snapshot) Warnings() []string { return warnings.All(s.view) }

// WarningsAbout says why an answer about some symbols may be incomplete. They are asked for only if some file was
// skipped or has syntax errors.
func (s *Snapshot) WarningsAbout(ctx context.Context, symbols func() []Symbol) []string {
	return warnings.About(ctx, s.view, symbols)
}

// WarningsAboutImpact is WarningsAbout for some symbols and all that may depend on the seeds.
func (s *Snapshot) WarningsAboutImpact(ctx context.Context, symbols []Symbol, seeds Seeds) []string {
	return warnings.AboutImpact(ctx, s.view, symbols, seeds)
}

// WarningsAboutName names the files that may hide the declaration or the uses of a name that is not in the graph.
func (s *Snapshot) WarningsAboutName(ctx context.Context, name string) []string {
	return warnings.AboutName(ctx, s.view, name)
}

// Warm does ahead of time the work that the next lens or walk would. It leaves alone a graph that is too large to
// hold, of which each question reads its own part.
func (s *Snapshot) Warm(ctx context.Context) error {
	if s.view.Graph.IsHuge() {
		return ctx.Err()
	}
	if err := s.view.Graph.Warm(ctx); err != nil {
		return err
	}
	return s.caches.reach.Prepare(ctx, s.view.Graph)
}

// IsCommitted reports whether the snapshot is of git's index or of a commit, and not of the working tree.
func (s *Snapshot) IsCommitted() bool { return s.view.Committed != nil }
