package golang

import (
	"cmp"
	"go/scanner"
	"go/token"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// significantTokens returns the tokens that gofmt cannot add or remove, and the comments that are code.
// Go's separators say all that its tree does, so the tokens carry no shape.
func significantTokens(text string) facts.Tokens {
	return func(yield func(facts.Token)) {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", 1, len(text)), []byte(text), nil, scanner.ScanComments)
		r := tokenReader{yield: yield, cgo: strings.Contains(text, `import "C"`)}
		for {
			pos, kind, spelling := s.Scan()
			t := facts.Token{Text: cmp.Or(spelling, kind.String()), Start: int32(pos) - 1}
			t.End = t.Start + int32(len(t.Text))
			r.read(kind, t)
			if kind == token.EOF {
				return
			}
		}
	}
}

type tokenReader struct {
	yield     func(facts.Token)
	last      facts.Token
	separator string // the comma or semicolon since last
	cgo       bool
	comments  []facts.Token // since last, in a file that uses cgo
	output    bool          // the comments since last have started an example's expected output
}

func (r *tokenReader) read(kind token.Token, t facts.Token) {
	switch kind {
	case token.COMMENT:
		r.comment(t)
		return
	case token.COMMA, token.SEMICOLON:
		if r.separator != "" { // as in `for ;;`
			r.separate()
		}
		r.separator = kind.String()
		return
	case token.RPAREN, token.RBRACK, token.RBRACE:
		// Every list ends the same way, so that `f(a,)` is `f(a)` and the last method of an interface is like the others.
		r.separator = ";"
	case token.IMPORT:
		r.separate()
		for _, preamble := range r.comments {
			r.yield(preamble)
		}
	}
	r.separate()
	if kind != token.EOF {
		r.yield(t)
	}
	r.last, r.comments, r.output = t, nil, false
}

// separate gives the waiting separator to the token that it follows.
func (r *tokenReader) separate() {
	if r.separator != "" {
		r.yield(facts.Token{Text: r.separator, Start: r.last.Start, End: r.last.End})
	}
	r.separator = ""
}

// comment keeps build constraints for the file, and for what follows them directives such as `//go:embed` and the
// `// Output:` of an example.
func (r *tokenReader) comment(t facts.Token) {
	words := strings.TrimSpace(t.Text[2:])
	start := strings.ToLower(words[:min(len(words), len("unordered output:"))])
	r.output = r.output || strings.HasPrefix(start, "output:") || start == "unordered output:"
	switch {
	case strings.HasPrefix(t.Text, "//go:generate"): // it has no effect on a build
	case strings.HasPrefix(t.Text, "//go:build"), strings.HasPrefix(t.Text, "//go:debug"), strings.HasPrefix(words, "+build "):
		r.yield(facts.Token{Text: words, Start: t.Start, End: t.End})
	case r.output, strings.HasPrefix(t.Text, "//go:"), strings.HasPrefix(t.Text, "//export "):
		r.separate() // so that the comment does not go to the end of the declaration before
		r.yield(facts.Token{Text: strings.TrimSpace(t.Text), Leads: true})
	case r.cgo:
		r.comments = append(r.comments, t)
	}
}
