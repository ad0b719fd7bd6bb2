package report

import (
	"fmt"
	"strings"

	"github.com/knockon-lsp/knockon/tools"
)

const (
	commentSize  = 65000 // GitHub takes 65,536 characters.
	markdownRows = 20
	pictureNodes = 15
)

// Markdown writes a review as a comment for a pull request. Its first line is
// a marker by which a workflow can find the comment again.
func Markdown(r Review) string {
	rows := markdownRows
	text := markdown(r, rows)
	for len(text) > commentSize && rows > 0 {
		rows /= 2
		text = markdown(r, rows)
	}
	return text
}

func markdown(r Review, rows int) string {
	var b strings.Builder
	a := r.Analysis
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	// section writes a heading, the first rows of a list, and how many remain.
	section := func(title, header string, length, total int, row func(i int)) {
		if total == 0 {
			return
		}
		line("\n### %s (%d)\n%s", title, total, header)
		shown := min(length, rows)
		for i := range shown {
			row(i)
		}
		if total > shown {
			line("\n…and %d more.", total-shown)
		}
	}
	place := func(file string, number int) string { return code(fmt.Sprintf("%s:%d", file, number)) }

	line("<!-- knockon -->\n## knockon: %s\n", a.Headline)
	line("%s · %s · risk %.2f (%s)", prose(Extent(a)), prose(Effects(a)), a.RiskScore, Level(a.RiskScore))
	if covered := Covered(a); covered != "" {
		line("\n%s.", covered)
	}
	if len(a.NotAnalysed) > 0 {
		line("\n%s", prose(NotAnalysed(a)))
	}
	for _, warning := range r.warnings() {
		line("\n> **Warning:** %s", prose(warning))
	}
	uses := func(title, header, name string, list []tools.BrokenCaller) {
		section(title, header, len(list), Total(a.Notes, name, list), func(i int) {
			line("- %s in %s: %s", place(list[i].File, list[i].Line), code(Name(list[i].ID)), prose(list[i].Reason))
		})
	}
	uses("Broken callers", "", "broken_callers", a.BrokenCallers)
	uses("Suspect callers", "\nThese probably fail.\n", "suspect_callers", a.SuspectCallers)
	section("API breaks", "", len(a.APIBreaks), Total(a.Notes, "api_breaks", a.APIBreaks), func(i int) {
		line("- %s: %s", place(a.APIBreaks[i].File, a.APIBreaks[i].Line), prose(a.APIBreaks[i].Reason))
	})
	section("Read first", "\n| Symbol | Where | Why |\n| --- | --- | --- |", len(a.ReviewPriorities), Total(a.Notes, "review_priorities", a.ReviewPriorities), func(i int) {
		p := a.ReviewPriorities[i]
		cell := strings.NewReplacer("|", `\|`).Replace
		why := prose(strings.Join(p.Reasons, " · "))
		if p.Signature != "" {
			why += " · " + code(p.OldSignature) + " → " + code(p.Signature)
		}
		line("| %s | %s | %s |", cell(code(Name(p.ID))), cell(place(p.File, p.Line)), cell(why))
	})
	section("Routes", "", len(a.Routes), Total(a.Notes, "routes", a.Routes), func(i int) {
		route := a.Routes[i]
		line("- %s, served by %s: %s", code(route.Method+" "+route.Path), code(Name(route.Handler.ID)), prose(RouteNote(route)))
	})
	section("Left unused", "\nNothing outside tests uses these now.\n", len(a.Orphaned), Total(a.Notes, "orphaned", a.Orphaned), func(i int) {
		line("- %s at %s", code(Name(a.Orphaned[i].ID)), place(a.Orphaned[i].File, a.Orphaned[i].Line))
	})
	section("Test gaps", "\nNo test reaches these changed functions.\n", len(a.TestGaps), Total(a.Notes, "test_gaps", a.TestGaps), func(i int) {
		gap := a.TestGaps[i]
		line("- %s at %s", code(Name(gap.ID)), strings.TrimSuffix(place(gap.File, gap.Line)+": "+GapNote(gap), ": "))
	})
	section("Uncovered lines", "\nNo test ran these changed lines.\n", len(a.Uncovered), Total(a.Notes, "uncovered", a.Uncovered), func(i int) {
		line("- %s in %s", code(a.Uncovered[i].File+":"+Lines(a.Uncovered[i])), code(Name(a.Uncovered[i].ID)))
	})
	if total := Total(r.Tests.Notes, "tests", r.Tests.Tests); total > 0 {
		var commands []string
		for _, c := range r.Tests.Commands {
			commands = append(commands, Printable(Shell(c)))
		}
		script := strings.Join(commands, "\n")
		if len(script) > 100*rows || script == "" {
			script = r.runTests()
		}
		fence := backticks(script, 3)
		line("\n### Tests to run (%d)\n\n%ssh\n%s\n%[2]s", total, fence, script)
	}
	if rows > 0 && len(r.Radius.ImpactedFunctions)+len(r.Radius.ImpactedTests) > 0 {
		line("\n<details><summary>Blast radius</summary>\n\n```mermaid\n%s```\n\n</details>", mermaid(r.Radius, min(rows, pictureNodes)))
	}
	return b.String()
}

// code writes a code span, in which nothing is markup, a mention or a link.
func code(text string) string {
	const longest = 400
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	text = Printable(text)
	fence := backticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// backticks returns a run of backticks that is longer than any in the text.
func backticks(text string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

// prose writes a sentence that may hold names. Any word that is not plainly a
// word becomes code, since a backslash does not stop a mention or an autolink.
func prose(text string) string {
	words := strings.Split(Printable(text), " ")
	for i, word := range words {
		core := strings.TrimRight(word, ".,:;")
		if strings.ContainsAny(core, "\\`*_[]<>&@#~$|!:/.") {
			words[i] = code(core) + word[len(core):]
		}
	}
	return strings.Join(words, " ")
}
