package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
	"github.com/knockon-lsp/knockon/tools/report"
)

// A style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// A span is text in one style.
type span struct {
	style style
	text  string
}

// A page gathers lines for a terminal or a pipe. All text passes through
// report.Printable, so a name cannot bring control characters with it.
type page struct {
	text  strings.Builder
	color bool
	dir   string // The current folder, from the root. Paths are shown from there.
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (a *app) page(file *os.File) *page {
	return &page{color: a.color == "always" || (a.color != "never" && os.Getenv("NO_COLOR") == "" && isTerminal(file))}
}

// line writes spans, and other values unstyled.
func (p *page) line(parts ...any) {
	for _, part := range parts {
		s, ok := part.(span)
		if !ok {
			s.text = fmt.Sprint(part)
		}
		if text := report.Printable(s.text); p.color && s.style != plain && text != "" {
			fmt.Fprintf(&p.text, "\x1b[%sm%s\x1b[0m", s.style, text)
		} else {
			p.text.WriteString(text)
		}
	}
	p.text.WriteByte('\n')
}

// path returns a file's path as a terminal can open it.
func (p *page) path(file string) string {
	if relative, err := filepath.Rel(filepath.FromSlash(p.dir), filepath.FromSlash(file)); err == nil {
		return relative
	}
	return file
}

func (p *page) place(file string, line int) span {
	return span{cyan, fmt.Sprintf("%s:%d", p.path(file), line)}
}

// A list is a heading over aligned rows.
type list struct {
	title span
	note  string
	total int // Before any limit. A list without entries is not shown.
	rows  int // The most to show; 0 is all.
}

func writeList[T any](p *page, l list, entries []T, row func(T) []span) {
	if l.total = max(l.total, len(entries)); l.total == 0 {
		return
	}
	if p.text.Len() > 0 {
		p.line()
	}
	if l.note != "" {
		l.note = "  " + l.note
	}
	p.line(span{l.title.style, fmt.Sprintf("%s (%d)", l.title.text, l.total)}, span{dim, l.note})
	if l.rows > 0 {
		entries = entries[:min(len(entries), l.rows)]
	}
	const widestColumn = 48
	var table [][]span
	widths := map[int]int{}
	for _, entry := range entries {
		cells := row(entry)
		for len(cells) > 0 && cells[len(cells)-1].text == "" {
			cells = cells[:len(cells)-1]
		}
		for i, cell := range cells {
			if width := utf8.RuneCountInString(cell.text); width <= widestColumn {
				widths[i] = max(widths[i], width)
			}
		}
		table = append(table, cells)
	}
	for _, cells := range table {
		var parts []any
		gap := 0
		for i, cell := range cells {
			parts = append(parts, strings.Repeat(" ", 2+gap), cell)
			gap = max(0, widths[i]-utf8.RuneCountInString(cell.text))
		}
		p.line(parts...)
	}
	p.more(l.total - len(entries))
}

func (p *page) more(n int) {
	if n > 0 {
		p.line(span{dim, fmt.Sprintf("  … and %d more (--limit 0 shows all)", n)})
	}
}

// say writes one line on standard error.
func (a *app) say(s style, prefix, message string) {
	a.bar.clear()
	p := a.page(os.Stderr)
	p.line(span{s, prefix}, message)
	fmt.Fprint(os.Stderr, p.text.String())
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.say(yellow, "warning: ", warning)
	}
}

// print writes a result as JSON, or as text followed by its warnings.
func (a *app) print(result any, env tools.Env, warnings []string, text func(*page)) error {
	if a.json {
		return printJSON(result)
	}
	p := a.page(os.Stdout)
	if env.Workspace != nil {
		p.dir, _ = env.Workspace.Rel(env.Dir)
	}
	text(p)
	return a.printDocument(p.text.String(), warnings)
}

func (a *app) printDocument(text string, warnings []string) error {
	_, err := io.WriteString(os.Stdout, text)
	a.warn(warnings)
	return err
}

func printJSON(value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(os.Stdout, escapeControls(text.String()))
	return err
}

// escapeControls escapes the control characters that JSON allows raw.
func escapeControls(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x7f && r <= 0x9f }) {
		return text
	}
	return regexp.MustCompile(`[\x7f-\x9f]`).ReplaceAllStringFunc(text, func(c string) string { return fmt.Sprintf(`\u%04x`, []rune(c)[0]) })
}

// progressBar shows long work on a terminal's standard error.
type progressBar struct {
	off, shown bool
	next       time.Time
}

func (b *progressBar) start() {
	const noticeable = 250 * time.Millisecond
	b.off, b.next = b.off || !isTerminal(os.Stderr), time.Now().Add(noticeable)
}

func (b *progressBar) update(p graph.Progress) {
	if b.off || p.Total == 0 || time.Now().Before(b.next) {
		return
	}
	b.shown, b.next = true, time.Now().Add(50*time.Millisecond)
	filled, empty := meter(float64(p.Done)/float64(p.Total), 20)
	fmt.Fprintf(os.Stderr, "\r\x1b[K%s %s%s %d/%d files", p.Phase, filled, empty, p.Done, p.Total)
}

func (b *progressBar) clear() {
	if b.shown {
		b.shown = false
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

func meter(share float64, width int) (filled, empty string) {
	n := min(width, int(share*float64(width)+0.5))
	return strings.Repeat("█", n), strings.Repeat("░", width-n)
}
