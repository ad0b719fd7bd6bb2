package cpp

import "strings"

// A conditional is an #if whose #endif is yet to come.
type conditional struct {
	lines  tokens
	starts []int // where each branch starts in the code
}

// directives sorts tokens into code and preprocessor lines.
func (s *source) directives(all tokens) {
	var open []conditional
	s.code = all[:0] // It never overtakes the loop.
	for _, t := range all {
		if t.text[0] != '#' || len(t.text) < 3 {
			s.code = append(s.code, t)
			continue
		}
		words := scan(t.text[1:], t.at+1)
		name := words.get(0)
		if name.is("define") && words.get(1).word() { // the grammars stumble over comments in a macro's body
			s.macros[t.at], s.defined[words[1].text] = words[1:], true
			s.blankComments(t, words)
			s.unnameRest(words)
		}
		if name.is("if", "elif") {
			s.maskArguments(words)
		}
		if name.is("if", "ifdef", "ifndef") {
			open = append(open, conditional{})
		} else if open == nil || !name.is("elif", "elifdef", "elifndef", "else", "endif") {
			continue
		}
		c := &open[len(open)-1]
		c.lines, c.starts = append(c.lines, t), append(c.starts, len(s.code))
		if name.is("endif") {
			s.settle(*c)
			open = open[:len(open)-1]
			if len(open) == 0 {
				open = nil
			}
		}
	}
}

// unnameRest turns GNU's `#define log(rest...)` into `#define log(...)`.
func (s *source) unnameRest(words tokens) {
	if end := words.past(2); end > 6 && words[end-2].is(".") && words[end-5].word() && words[2].at == words[1].span().End {
		s.blank(words[end-5])
	}
}

// maskArguments makes one name of what a condition gives to a macro, as `__has_include(<sys/io.h>)` does a header.
func (s *source) maskArguments(words tokens) {
	for i, t := range words {
		if end := words.past(i + 1); i > 0 && t.word() && end > i+3 && (end > i+4 || !words[i+2].word()) && words[end-1].at-t.at < 100 {
			for at := words[i+2].at; at < words[end-1].at; at++ {
				if s.text[at] != '\n' && s.text[at] != '\\' && s.text[at] != '\r' {
					s.text[at] = '_'
				}
			}
		}
	}
}

func (s *source) blankComments(line token, words tokens) {
	for i, t := range words {
		end := line.span().End
		if i+1 < len(words) {
			end = words[i+1].at
		}
		if gap := line.text[t.span().End-line.at : end-line.at]; strings.Contains(gap, "/") {
			s.blank(token{gap, t.span().End})
			for at := t.span().End + 1; at < end; at++ {
				if s.text[at] == '\n' {
					s.text[at-1] = '\\'
				}
			}
		}
	}
}

// settle leaves a conditional to the grammar if its branches are whole statements. Otherwise it keeps only the first.
func (s *source) settle(c conditional) {
	whole := true
	for i, start := range c.starts {
		whole = whole && (s.code.get(start-1).is("", ";", "{", "}") || s.code.get(start-1).shouts()) && !s.code.get(start).is("else")
		if i > 0 && whole {
			depth := 0
			for _, t := range s.code[c.starts[i-1]:start] {
				switch t.text {
				case "{":
					depth++
				case "}":
					depth--
				}
				whole = whole && depth >= 0
			}
			whole = whole && depth == 0
		}
	}
	if !whole {
		s.blank(c.lines...)
		s.lose(s.code[c.starts[1]:])
		s.code = s.code[:c.starts[1]]
	}
}
