package cpp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// A source is a file's text with what only a preprocessor could read blanked out. No position moves.
type source struct {
	text []byte
	code tokens // without directives
	// lost are the blanked tokens, in order. The names among them are still used.
	lost tokens
	// tests holds the macro and the arguments that stood at the offset of a test's function.
	tests map[int32]tokens
	// registered are the functions that Unity's RUN_TEST is given.
	registered map[string]bool
	// macros holds, by the offset of its directive, what follows "#define".
	macros  map[int32]tokens
	defined map[string]bool // their names
	records map[string]bool // the names of the classes so far
}

func prepare(text string, isC bool) *source {
	s := &source{text: []byte(text), tests: map[int32]tokens{}, macros: map[int32]tokens{}, registered: map[string]bool{}}
	s.defined, s.records = map[string]bool{}, map[string]bool{}
	s.directives(scan(text, 0))
	if !isC {
		s.modernise()
	}
	for i := 0; i < len(s.code); {
		i = s.declaration(i)
	}
	s.sortLost()
	return s
}

func (s *source) looksLikeCpp() bool {
	for i, t := range s.code {
		next := s.code.get(i + 1)
		if t.is("::") && next.word() && s.code.get(i-1).word() || t.is("template") && next.is("<") ||
			t.is("public", "private", "protected") && next.is(":") ||
			t.is("namespace", "class", "virtual", "using", "constexpr") && next.word() {
			return true
		}
	}
	return false
}

func (s *source) blank(ts ...token) {
	for _, t := range ts {
		for i := t.at; i < t.span().End; i++ {
			if s.text[i] != '\n' {
				s.text[i] = ' '
			}
		}
	}
}

func (s *source) lose(ts tokens) {
	s.blank(ts...)
	s.lost = append(s.lost, ts...)
}

// takeLost returns the lost tokens within a span, once.
func (s *source) takeLost(within facts.Span) tokens {
	order := func(t token, at int32) int { return cmp.Compare(t.at, at) }
	from, _ := slices.BinarySearchFunc(s.lost, within.Start, order)
	to, _ := slices.BinarySearchFunc(s.lost, within.End, order)
	taken := slices.Clone(s.lost[from:to])
	for i := from; i < to; i++ {
		s.lost[i].text = ""
	}
	return taken
}

// A conditional is an #if whose #endif is yet to come.
type conditional struct {
	lines  tokens
	starts []int // where each branch starts in the code
}

// directives sorts tokens into code and preprocessor lines.
func (s *source) directives(all tokens) {
	var open []conditional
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

var (
	specifiers = lang.Words(`static extern inline virtual explicit const constexpr volatile mutable friend typedef struct class union
		enum typename final`)
	primitives = lang.Words("void bool char short int long float double signed unsigned auto")
	testMacros = lang.Words(`TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P TEST_CASE SCENARIO TEST_CASE_METHOD TEST_CASE_FIXTURE SCENARIO_METHOD
		TEMPLATE_TEST_CASE TEST_CASE_TEMPLATE TEST_SETUP TEST_TEAR_DOWN`)
)

// declaration mends the declaration, or the head of a class or namespace, that starts at i. It returns where the next does.
func (s *source) declaration(i int) int {
	code, start := s.code, i
	names, called, holds := 0, false, false // the types and declarators so far, and whether parameters or a keyword like class came
	for ; i < len(code); i++ {
		t, before := code[i], code.get(i-1)
		switch {
		case t.is(";", "}"), t.is(":") && before.is("public", "private", "protected"):
			return i + 1
		case t.is("{"):
			if holds && !called {
				return i + 1
			}
			return s.body(i)
		case t.is("operator") && !code.get(i+1).word():
			for i, names = i+1, names+1; i+1 < len(code) && !code[i+1].is("(", ";"); {
				i++
			}
		case t.is("=", "enum", "operator"), t.is(":"):
			return s.rest(i, holds && !called && t.is(":"))
		case t.is("("):
			i, called = max(i, code.past(i)-1), true
		case t.is("<"):
			i = code.pastAngles(i) - 1
		case t.is("class", "struct", "union", "namespace"), t.is(`"C"`, `"C++"`):
			holds = true
			s.records[code.get(i+1).text] = true
		case testMacros[t.text] && i == start && code.get(code.past(i+1)).is("{") && code.past(i+1) > i+3:
			return s.body(s.test(i))
		case t.shouts() && !before.is("::", "~", "namespace", "->") && s.decoration(i, start, names, called):
			end := code.past(i + 1)
			if i == start {
				start = end
			}
			i = end - 1
		case code.startsName(i):
			names++
		}
	}
	return i
}

// rest skips to the end of a declaration, or into the body of a class.
func (s *source) rest(i int, class bool) int {
	for ; i < len(s.code) && !s.code[i].is(";", "}"); i++ {
		if s.code[i].is("{") {
			if class {
				break
			}
			return s.body(i)
		}
	}
	return i + 1
}

func (ts tokens) pastAngles(i int) int {
	depth := 0
	for j := i; j < min(len(ts), i+maxGroup) && !ts[j].is(";", "{"); j++ {
		if ts[j].is("<") {
			depth++
		} else if ts[j].is(">") {
			depth--
			if depth == 0 {
				return j + 1
			}
		}
	}
	return i + 1
}

// startsName reports whether a type's or a declarator's name starts at i.
func (ts tokens) startsName(i int) bool {
	t, before := ts[i], ts.get(i-1)
	return t.word() && !specifiers[t.text] && !t.is("template") && !before.is("::") && (!primitives[t.text] || !primitives[before.text])
}

// namesFrom counts the names from i to the end of a declarator, up to two.
func (ts tokens) namesFrom(i int) (names int) {
	for ; names < 2 && i < len(ts) && (ts[i].word() || ts[i].is("*", "&", "::", "<")); i++ {
		if ts[i].is("<") {
			i = ts.pastAngles(i) - 1
		} else if ts.startsName(i) {
			names++
		}
	}
	return names
}

// decoration blanks the macro at i if the declaration is complete without it, as with API in `API int f()`.
func (s *source) decoration(i, start, names int, called bool) bool {
	code := s.code
	end := code.past(i + 1)
	next, following := code.get(end), code.namesFrom(end)
	switch {
	case code.get(i-1).is("class", "struct", "union"):
		if !next.word() || next.is("final") || !code.get(end+1).is("{", ":", "final") {
			return false
		}
	case called, names == 0 && s.records[next.text] && code.get(end+1).is("("): // after parameters, or before a constructor
	case end > i+1 && names == 0 && following == 1 && !next.shouts() && code.get(end+1).is("(") &&
		!slices.Contains(s.text[code[end-1].at:next.at], '\n'):
		s.blank(code[i], code[i+1], code[end-1]) // API(int) f()
		return true
	case i == start && (next.is("", "}", "class", "struct", "template", "namespace", "typedef", "using", "enum", "public", "private",
		"protected", "explicit", "~") ||
		end > i+1 && next.word()):
	case names+following < 2 || next.is("::", "<") || code.get(i-1).is(",") || names == 0 && next.is("*", "&"):
		return false
	}
	s.lose(code[i:end])
	return true
}

// test turns the head of a test into that of a function, and returns where its body starts.
func (s *source) test(i int) int {
	end := s.code.past(i + 1)
	head := s.code[i:end]
	s.tests[head[0].at] = head
	s.blank(head...)
	copy(s.text[head[0].at:], "T t")
	s.text[head[1].at], s.text[head[len(head)-1].at] = '(', ')'
	return end
}

// body turns each macro that heads a block, such as a loop or a SECTION, into an if. It returns the index after the braces at i.
func (s *source) body(i int) int {
	for depth := 0; i < len(s.code); i++ {
		switch t := s.code[i]; {
		case t.text == "{":
			depth++
		case t.text == "}":
			depth--
			if depth == 0 {
				return i + 1
			}
		case t.text == "RUN_TEST":
			s.registered[s.code.get(i+2).text] = true
		case t.shouts() && s.standsAlone(i):
			s.lose(s.code[i:s.code.past(i+1)])
		case s.code.get(i+1).text == "(" && s.code[i-1].is(";", "{", "}") &&
			(t.shouts() || t.word() && len(t.text) > 2 && strings.Contains(t.text, "_")):
			if end := s.code.past(i + 1); end > i+3 && s.code.get(end).is("{") {
				s.lose(s.code[i : i+1])
				copy(s.text[t.at:], "if")
			}
		}
	}
	return i
}

// standsAlone reports whether the macro at i is a statement that needs no semicolon.
func (s *source) standsAlone(i int) bool {
	end := s.code.past(i + 1)
	before, next := s.code[i-1], s.code.get(end)
	return (before.is(";", "}") && next.is("}") || before.is(";", "{", "}") && next.word()) &&
		slices.Contains(s.text[s.code[end-1].at:next.at], '\n')
}
