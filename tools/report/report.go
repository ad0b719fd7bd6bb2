// Package report turns the tools' results into documents: Markdown, SARIF,
// HTML, Mermaid and DOT.
//
// Names and paths come from the repository under review, so each format must
// keep them as text, whatever markup they hold. The package must never query
// the graph.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// Review is all that is known about one change.
type Review struct {
	Project  string // The name of the root folder.
	Version  string // Of knockon.
	Analysis *tools.ChangeAnalysisResult
	Radius   *tools.BlastRadiusResult
	Tests    *tools.AffectedTestsResult
	Details  *tools.Details // May be nil. Then the page has no users, and findings stand at their symbols.
}

// Printable spells out the characters that would move a cursor, break a line
// or reorder text, and bytes that are not UTF-8.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Name returns an id without its path: "Store.save".
func Name(id string) string {
	if _, name, ok := strings.Cut(id, "::"); ok {
		return name
	}
	return id
}

// Extent says how large a change is, and since when. Its numbers add up to the changed symbols.
func Extent(a *tools.ChangeAnalysisResult) string {
	s := a.Summary
	if s.ChangedFiles == 0 {
		return "Nothing changed" + since(a.Base)
	}
	var others []string
	if s.ChangedOthers > 0 {
		others = append(others, tools.Count(s.ChangedOthers, "other symbol"))
	}
	if s.ChangedInTests > 0 {
		others = append(others, tools.Count(s.ChangedInTests, "symbol")+" in test code")
	}
	extent := fmt.Sprintf("%s changed in %s%s", tools.Count(s.ChangedFunctions, "function"), tools.Count(s.ChangedFiles, "file"), since(a.Base))
	if others != nil {
		extent += ", with " + strings.Join(others, " and ")
	}
	return extent
}

func since(base *tools.Base) string {
	switch {
	case base == nil:
		return ""
	case base.Commit == "":
		return " before the first commit"
	}
	return " since " + base.String()
}

// Effects says how far a change reaches.
func Effects(a *tools.ChangeAnalysisResult) string {
	impact, tests := "impacts no other function", "affects no tests"
	const longest = 100
	if spread := a.Summary.Spread; spread != nil {
		impact = spread.String()
		if len(impact) > longest {
			impact = new(tools.Spread).String()
		}
	} else if n := a.Summary.ImpactedFunctions; n > 0 {
		impact = fmt.Sprintf("impacts %s in %s", tools.Count(n, "other function"), tools.Count(a.Summary.ImpactedFunctionFiles, "file"))
	}
	if n := a.Summary.AffectedTests; n > 0 {
		tests = "affects " + tools.Count(n, "test")
	}
	return "It " + impact + ", and " + tests
}

// ToneNeutral is the Tone of a review that has found nothing, but could not judge all of the change.
const ToneNeutral = "neutral"

// Tone says how a headline should look: as its attention, except that it is green only if nothing below it asks for a look.
func Tone(a *tools.ChangeAnalysisResult) string {
	isUnjudged := len(a.Changed) == 0 && len(a.NotAnalysed) > 0
	if a.Attention == tools.AttentionNone && (isUnjudged || len(a.Warnings)+len(a.Orphaned) > 0) {
		return ToneNeutral
	}
	return a.Attention
}

// ToneOf is Tone for the list of one kind of finding.
func ToneOf(a *tools.ChangeAnalysisResult, code string) string {
	switch level := a.Level(code); {
	case level == tools.LevelError:
		return tools.AttentionBroken
	case level == tools.LevelNote && code != tools.CodeUncovered:
		return ToneNeutral
	}
	return tools.AttentionNeeded
}

// Reading returns the ranked changes, and the others, such as variables and top-level code. Test code is left out unless it is
// asked for, or nothing else changed.
func Reading(a *tools.ChangeAnalysisResult, withTests bool) (priorities []tools.Priority, rest []tools.ChangedSymbol) {
	withTests = withTests || !slices.ContainsFunc(a.Changed, func(c tools.ChangedSymbol) bool { return !c.InTest })
	ranked := map[tools.ChangedSymbol]bool{}
	for _, p := range a.ReviewPriorities {
		ranked[p.ChangedSymbol] = true
		if withTests || !p.InTest {
			priorities = append(priorities, p)
		}
	}
	return priorities, slices.DeleteFunc(slices.Clone(a.Changed), func(c tools.ChangedSymbol) bool { return ranked[c] || c.InTest && !withTests })
}

// ChangeNote says how a symbol changed: "modified, moved from cart.py".
func ChangeNote(c tools.ChangedSymbol) string {
	from, _, _ := strings.Cut(c.OldID, "::")
	switch {
	case c.OldID == "" || from == c.File:
		return c.Change
	case c.Change == graph.Moved:
		return "moved from " + from
	}
	return c.Change + ", moved from " + from
}

// NotAnalysed names the first of the changed files that are not in the graph.
func NotAnalysed(a *tools.ChangeAnalysisResult) string {
	const named, longest = 5, 150
	files := a.NotAnalysed[:min(len(a.NotAnalysed), named)]
	for len(files) > 1 && len(strings.Join(files, ", ")) > longest {
		files = files[:len(files)-1]
	}
	text := "Not analysed: " + strings.Join(files, ", ")
	if rest := Total(a.Notes, "not_analysed", a.NotAnalysed) - len(files); rest > 0 {
		text += fmt.Sprintf(" and %d more", rest)
	}
	return text
}

// Total returns the length that a list had before any limit.
func Total[T any](notes tools.Notes, name string, list []T) int {
	return max(notes.Totals[name], len(list))
}

// Shell writes a test command as a line for a POSIX shell at the root.
func Shell(c tools.Command) string {
	line := shellescape.QuoteCommand(c.Argv)
	if c.Dir == "." {
		return line
	}
	return fmt.Sprintf("(cd %s && %s)", shellescape.Quote("./"+c.Dir), line)
}

func (r Review) details() *tools.Details { return cmp.Or(r.Details, &tools.Details{}) }

// runTests returns the command that runs the affected tests.
func (r Review) runTests() string {
	if base := r.Analysis.Base; base != nil && base.Commit != "" {
		return fmt.Sprintf("knockon tests --run --base %.12s", base.Commit)
	}
	return "knockon tests --run"
}

// warnings returns those of the analysis and of the tests, once each.
func (r Review) warnings() []string {
	var all []string
	seen := map[string]bool{}
	for _, warnings := range [][]string{r.Analysis.Warnings, r.Tests.Warnings} {
		for _, warning := range warnings {
			if !seen[warning] {
				all, seen[warning] = append(all, warning), true
			}
		}
	}
	return all
}
