package cpp

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
)

// A token is a word, a literal, a mark, or a whole preprocessor line.
type token struct {
	text string
	at   int32
}

func (t token) span() facts.Span { return facts.Span{Start: t.at, End: t.at + int32(len(t.text))} }

func (t token) is(texts ...string) bool { return slices.Contains(texts, t.text) }

func (t token) word() bool { return t.text != "" && inWord(t.text[0]) && t.text[0] > '9' }

// looksLikeMacro reports whether a word is in capitals, as macros are by convention.
func (t token) looksLikeMacro() bool {
	return t.word() && len(t.text) > 2 && !strings.ContainsFunc(t.text, func(r rune) bool { return r >= 'a' })
}

func inWord(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

type tokens []token

// get returns the i-th token, or an empty one.
func (ts tokens) get(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// each makes the tokens facts.Tokens.
func (ts tokens) each(yield func(facts.Token)) {
	for _, t := range ts {
		yield(facts.Token{Text: t.text})
	}
}

// maxGroup bounds the search for a closing parenthesis, which half-typed source may lack.
const maxGroup = 2000

// pastParentheses returns the index after the parentheses that open at i, or i if none do.
func (ts tokens) pastParentheses(i int) int {
	if !ts.get(i).is("(") {
		return i
	}
	depth := 0
	for j := i; j < min(len(ts), i+maxGroup); j++ {
		switch ts[j].text {
		case "(":
			depth++
		case ")":
			depth--
			if depth == 0 {
				return j + 1
			}
		}
	}
	return i
}

// scan splits text, which stands at the offset in its file, into tokens.
func scan(text string, offset int32) tokens {
	return appendTokens(make(tokens, 0, 4), text, offset) // Most directives have no more.
}

// appendTokens is scan into a slice.
func appendTokens(found tokens, text string, offset int32) tokens {
	lineStart := offset == 0
	for i := 0; i < len(text); {
		c, rest, end := text[i], text[i:], i+1
		switch {
		case c <= ' ' || c == '\\':
			i, lineStart = end, lineStart || c == '\n' && offset == 0
			continue
		case strings.HasPrefix(rest, "//"):
			i = after(text, i, "\n")
			lineStart = offset == 0
			continue
		case strings.HasPrefix(rest, "/*"):
			i = after(text, i+2, "*/")
			continue
		case c == '#' && lineStart:
			end = directiveEnd(text, i)
		case c == '"' && i > 0 && text[i-1] == 'R':
			delimiter, _, _ := strings.Cut(rest[1:min(len(rest), 18)], "(")
			end = after(text, i, ")"+delimiter+`"`)
		case c == '"' || c == '\'':
			for ; end < len(text) && text[end] != c && text[end] != '\n'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			end = min(end+1, len(text))
		case inWord(c):
			for end < len(text) && (inWord(text[end]) || c <= '9' && text[end] == '\'') {
				end++
			}
		case strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "##"):
			end++
		}
		found = append(found, token{text[i:end], offset + int32(i)})
		i, lineStart = end, false
	}
	return found
}

// after returns the offset past the next occurrence of closing, or the text's end.
func after(text string, from int, closing string) int {
	if i := strings.Index(text[from:], closing); i >= 0 {
		return from + i + len(closing)
	}
	return len(text)
}

func directiveEnd(text string, i int) int {
	for ; i < len(text) && text[i] != '\n'; i++ {
		if rest := text[i:]; strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n") {
			i = after(text, i, "\n") - 1
		} else if strings.HasPrefix(rest, "/*") {
			i = after(text, i+2, "*/") - 1
		}
	}
	return i
}
