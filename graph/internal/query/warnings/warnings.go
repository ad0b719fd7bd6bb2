// Package warnings says why an answer may be incomplete. It names a file that was skipped or has syntax errors only where
// that file may bear on the question.
package warnings

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/mention"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/impact"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// All names every skipped file, and what else is wrong with the working tree.
func All(v *scan.View) []string { return general(v, v.Skipped()) }

// About says why an answer about some symbols may be incomplete. It names the files that were skipped or have syntax
// errors, if they may use one of the symbols: they spell its name where the graph has no use of it, or cannot be read at
// all. The symbols are asked for only if there are such files.
func About(ctx context.Context, v *scan.View, symbols func() []model.Symbol) []string {
	if len(v.Skipped())+len(v.Partial()) == 0 {
		return general(v, nil)
	}
	return aboutSubject(ctx, v, subjectOf(v, symbols()))
}

// AboutImpact is About for some symbols and all that may depend on the seeds. It leaves out test files and blocks of
// tests, since no code names those.
func AboutImpact(ctx context.Context, v *scan.View, symbols []model.Symbol, seeds model.Seeds) []string {
	if len(v.Skipped())+len(v.Partial()) == 0 {
		return general(v, nil)
	}
	about := subjectOf(v, slices.DeleteFunc(slices.Clone(symbols), func(s model.Symbol) bool {
		return s.InTest && s.Kind == model.KindFile || isBlockOfTests(s.Name, s.InTest)
	}))
	if sketch, err := impact.NewSketch(ctx, v.Graph, seeds, true); err == nil { // It fails only once the question is cancelled.
		about.addLevels(v, sketch.Levels())
		sketch.Release()
	}
	return aboutSubject(ctx, v, about)
}

func aboutSubject(ctx context.Context, v *scan.View, about *subject) []string {
	return append(general(v, skippedUsers(ctx, v, about)), syntaxWarnings(ctx, v, about)...)
}

// AboutName names the files that were skipped or have syntax errors, and may declare or use a name that is not in the graph.
func AboutName(ctx context.Context, v *scan.View, name string) []string {
	about := subjectNamed(name)
	return append(skippedWarnings(skippedUsers(ctx, v, about)), syntaxWarnings(ctx, v, about)...)
}

func general(v *scan.View, skipped map[string]string) []string {
	return slices.Concat(v.Listing.Warnings, skippedWarnings(skipped), v.Warnings())
}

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

func wordsOf(v *scan.View, file string) mention.Sieve {
	info, _ := v.Info(file)
	return info.Words
}

// skippedUsers returns the skipped files that may use the subject, and why each was skipped. A manifest that cannot be
// read may hide any use in its language.
func skippedUsers(ctx context.Context, v *scan.View, about *subject) map[string]string {
	skipped := v.Skipped()
	maps.DeleteFunc(skipped, func(file, _ string) bool {
		names := about.byFamily[v.Family(file)]
		if about.byFamily == nil {
			names = about.only
		}
		switch {
		case about.files[file]:
			return false
		case names == nil:
			return true
		case v.Language(file) == "":
			return about.byFamily == nil // It declares nothing.
		case !names.MayBeIn(wordsOf(v, file)):
			return true
		case ctx.Err() != nil:
			return false
		}
		text := v.Text(file)
		if text == nil {
			return false
		}
		// Minified code is full of words of one or two letters, which say nothing.
		minified := extract.Unfit(file, text) == extract.Minified
		for found := range names.In(text, func(int) bool { return true }) {
			if !minified || len(found.Text) > 2 {
				return false
			}
		}
		return true
	})
	return skipped
}

// firstFew lists the first few of many names.
func firstFew(names []string) string {
	if len(names) <= namedInWarning {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namedInWarning], ", "), len(names)-namedInWarning)
}
