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
	isC  bool
	code tokens // without directives
	// lost are the blanked tokens, in order. The names among them are still used.
	lost tokens
	// tests holds the macro and the arguments that stood at the offset of a test's function.
	tests map[int32]tokens
	// registered are the functions that Unity's RUN_TEST is given.
	registered map[string]bool
	// macros are those that are yet to be declared, in order.
	macros  []definition
	defined map[string]bool // the names of all macros
	guards  map[int32]bool  // by the offset of its name: an #ifndef that is followed by the #define of that name
	records map[string]bool // the names of the classes so far
}

// prepare makes the source of a text from all of its tokens, which it overwrites.
func prepare(text string, all tokens, isC bool) *source {
	s := &source{text: []byte(text), tests: map[int32]tokens{}, guards: map[int32]bool{}, registered: map[string]bool{}}
	s.isC = isC
	s.defined, s.records = map[string]bool{}, map[string]bool{}
	s.directives(all)
	s.extensions()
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
		text := s.text[t.at:t.span().End]
		for i, c := range text {
			if c != '\n' {
				text[i] = ' '
			}
		}
	}
}

// hide blanks tokens for the parser, and keeps them in lost, since the names among them are still used.
func (s *source) hide(ts tokens) {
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
			end := s.body(i)
			if s.isC && called && !holds && code.get(end).is(";") { // C's grammar takes no semicolon after a function.
				s.blank(code[end])
			}
			return end
		case t.is("operator") && !code.get(i+1).word():
			for i, names = i+1, names+1; i+1 < len(code) && !code[i+1].is("(", ";"); {
				i++
			}
		case t.is("=", "enum", "operator"), t.is(":"):
			return s.rest(i, holds && !called && t.is(":"))
		case t.is("("):
			i, called = max(i, code.pastParentheses(i)-1), true
		case t.is("<"):
			i = code.pastAngles(i) - 1
		case t.is("class", "struct", "union", "namespace"), t.is(`"C"`, `"C++"`):
			holds = true
			s.records[code.get(i+1).text] = true
		case testMacros[t.text] && i == start && code.get(code.pastParentheses(i+1)).is("{") && code.pastParentheses(i+1) > i+3:
			return s.body(s.test(i))
		case i == start && t.word() && !specifiers[t.text] && s.endsItsLine(i): // `module_init(start)`, which needs no semicolon
			s.hide(code[i:code.pastParentheses(i+1)])
			return code.pastParentheses(i + 1)
		case i == start+1 && !holds && s.isC && code.definesStatic(i):
			s.loseArguments(i+1, code.pastParentheses(i+1))
			return code.pastParentheses(i+1) + 1
		case code.mayDecorate(i, names) && !before.is("::", "~", "namespace", "->") && s.decoration(i, start, names, called):
			end := code.pastParentheses(i + 1)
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

// endsItsLine reports whether the word at i starts a line and has parentheses, after which another declaration starts a line.
func (s *source) endsItsLine(i int) bool {
	end := s.code.pastParentheses(i + 1)
	startsLine := func(t token) bool { return t.text == "" || t.at > 0 && s.text[t.at-1] == '\n' }
	return end > i+1 && !s.code[i].looksLikeMacro() && !s.records[s.code[i].text] && startsLine(s.code[i]) && startsLine(s.code.get(end)) &&
		(end == len(s.code) || s.code[end].word())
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

// test turns the head of a test into that of a function, and returns where its body starts.
func (s *source) test(i int) int {
	end := s.code.pastParentheses(i + 1)
	head := slices.Clone(s.code[i:end])
	s.tests[head[0].at] = head
	s.blank(head...)
	copy(s.text[head[0].at:], "T t")
	s.text[head[1].at], s.text[head[len(head)-1].at] = '(', ')'
	return end
}

// body turns each macro that heads a block, such as a loop or a SECTION, into an if. It returns the index after the braces at i.
func (s *source) body(i int) int {
	for depth := 0; i < len(s.code); i++ {
		s.rewriteMacroUse(i)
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
		case t.looksLikeMacro() && s.standsAlone(i):
			s.hide(s.code[i:s.code.pastParentheses(i+1)])
		case s.code.get(i+1).text == "(" && s.code[i-1].is(";", "{", "}", ")", ":", "else") &&
			(t.looksLikeMacro() || t.word() && len(t.text) > 2 && !lang.Capitalised(t.text) && !t.is("for", "while", "switch", "catch", "return")):
			isLoop := strings.Contains(t.text, "for_each") || strings.Contains(t.text, "foreach")
			if end := s.code.pastParentheses(i + 1); end > i+3 && (s.code.get(end).is("{") || isLoop && !s.code.get(end).is(";")) {
				s.hide(s.code[i : i+1])
				s.lost = append(s.lost, s.code[i+1]) // so that it counts as called
				copy(s.text[t.at:], "if")
			}
		}
	}
	return i
}

// standsAlone reports whether the macro at i is a statement that needs no semicolon.
func (s *source) standsAlone(i int) bool {
	end := s.code.pastParentheses(i + 1)
	before, next := s.code[i-1], s.code.get(end)
	return (before.is(";", "}") && next.is("}") || before.is(";", "{", "}") && next.word()) &&
		slices.Contains(s.text[s.code[end-1].at:next.at], '\n')
}
