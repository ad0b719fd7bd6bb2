package cpp

import (
	"strings"
)

// modernise blanks the current C++ that the grammar lacks, and that says nothing about who calls whom.
func (s *source) modernise() {
	code := s.code
	var kept tokens
	copied := 0 // The code before it is in kept, or hidden.
	for i := 0; i < len(code); i++ {
		if end := s.skipUnsupported(i); end > i {
			s.hide(code[i:end])
			if code[i].is("requires") && code.startsValue(i) {
				copy(s.text[code[i].at:], "true")
			}
			kept, copied = append(kept, code[copied:i]...), end
			i = end - 1
			continue
		}
		s.respell(i)
	}
	if copied > 0 {
		s.code = append(kept, code[copied:]...)
	}
}

// skipUnsupported returns the end of the syntax at i that the grammar lacks and the graph does not need, or i.
// For example, it skips `requires Sortable<T>` and `[[nodiscard]]`.
func (s *source) skipUnsupported(i int) int {
	code := s.code
	before, next := code.get(i-1), code.get(i+1)
	switch code[i].text {
	case "requires":
		if code.startsValue(i) && code.get(code.pastParentheses(i+1)).is("{") {
			return code.pastBraces(code.pastParentheses(i + 1))
		}
		if before.is(">", ")", "const", "noexcept", "&") || before.looksLikeMacro() {
			return code.pastConstraint(i + 1)
		}
	case "[": // `[[nodiscard]] friend`
		for end := i + 2; next.is("[") && end < min(len(code), i+nearby); end++ {
			if code[end].is("]") && code.get(end+1).is("]") {
				return end + 2
			}
		}
	case "const": // `new const char`
		return i + when(before.is("new"))
	case "export":
		if next.is("module", "import") {
			return code.pastStatement(i)
		}
		return i + when(before.is("", ";", "{", "}") && next.word() && !code.get(i+2).is(";", "="))
	case "module", "import":
		if before.is("", ";") && s.text[max(0, code[i].at-1)] != ' ' && (next.is(";", ":", "<") || next.word() && code.get(i+2).is(";", ".", ":")) &&
			strings.Contains(string(s.text[:min(len(s.text), 4000)]), "module") {
			return code.pastStatement(i)
		}
	case "this": // `void f(this A& self)`
		return i + when(before.is("(") && next.word())
	case "typename": // `typename T::type{}`
		return i + when(next.word() && code.get(i+2).is("::", "<"))
	case "mutable": // `[x] mutable {`
		return i + when(before.is("]"))
	case "*": // `enable_if_t<…>* = nullptr`
		return i + when(next.is("=") && next.at > code[i].at+1)
	case "^": // `^^T`
		return i + 2*when(next.is("^") && next.at == code[i].at+1)
	case ".": // `using T::operator()...;`
		return i + 3*when(next.is(".") && code.get(i+3).is(";") && code.inUsing(i))
	}
	if next.is("::") && code.get(i+2).is("*") && code[i].word() && !before.is("::") { // `int Shape::*field`
		return i + 2
	}
	return i
}

// startsValue reports whether an expression starts at i, as one does after `=`, `(` or `&&`.
func (ts tokens) startsValue(i int) bool {
	before := ts.get(i - 1)
	return before.is("=", "(", "!", "|", ",", "return", "?", ":") || before.is("&") && ts.get(i-2).is("&") && !ts.get(i-3).is("const")
}

func when(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// respell writes over the token at i, if it is one that the grammar can read in another spelling.
func (s *source) respell(i int) {
	t, before := s.code[i], s.code.get(i-1)
	switch {
	case t.text == "consteval" && before.is("if", "!"):
		s.blank(t)
		copy(s.text[t.at:], "(1)")
		if before.is("!") {
			s.blank(before)
		}
	case t.text == "operator" && before.is(".", "->", ";", "{", "return") && !s.code.get(i+1).word(): // `p->operator[](i)`
		end := i + 2
		for end < min(i+4, len(s.code)) && !s.code[end].is("(") {
			end++
		}
		s.blank(s.code[i+1 : min(end, len(s.code))]...)
		s.text[t.at] = '_'
	case t.text == "*" && before.is("->", ".") && !s.code.get(i-2).is("."): // `(p->*method)()` calls nothing that is named
		s.blank(before)
	case t.text == "decltype" && before.is("=", "(", ",", "return") && s.code.get(s.code.pastParentheses(i+1)).is("{"): // `decltype(a){1, 2}`
		s.blank(s.code[i+1 : s.code.pastParentheses(i+1)]...)
		s.text[t.at] = '_'
	case s.code.get(i+1).is("{") && primitives[t.text] && before.is("(", ",", "=", "return"): // `short{4}`
		s.text[t.at] = '_'
	case t.text == "__try", t.text == "__finally":
		s.blank(t)
	case t.text == "__except":
		copy(s.text[t.at:], "if      ")
	case t.text == "{" && before.is("=") && s.code.get(i+1).is("}") && s.code.get(i+2).is(",", ")"): // `f(Options o = {})`
		s.blank(s.code[i+1])
		s.text[t.at] = '_'
	case t.text == "signals" && s.code.get(i+1).is(":") && before.is(";", "}", "{"): // Qt's
		copy(s.text[t.at:], "private")
	case t.text == "slots" && before.is("public", "protected", "private"):
		s.blank(t)
	}
}

// inUsing reports whether the token at i is in a using declaration.
func (ts tokens) inUsing(i int) bool {
	for i > 0 && !ts[i-1].is(";", "{", "}", ":", "=") {
		i--
	}
	return ts[i].is("using")
}

func (ts tokens) pastStatement(i int) int {
	for i < len(ts) && !ts[i].is(";") {
		i++
	}
	return min(i+1, len(ts))
}

// pastConstraint returns the index after a constraint that starts at i, such as `Sized<T> && (N > 0)`.
func (ts tokens) pastConstraint(i int) int {
	for {
		if ts.get(i).is("!") {
			i++
		}
		switch {
		case ts.get(i).is("("):
			i = ts.pastParentheses(i)
		case ts.get(i).is("requires"):
			i = ts.pastBraces(ts.pastParentheses(i + 1))
		default:
			i = ts.pastName(i)
		}
		if !ts.get(i).is("&", "|") || ts.get(i+1).text != ts[i].text {
			return min(i, len(ts))
		}
		i += 2
	}
}

// pastName returns the index after a name with its qualifiers and template arguments.
func (ts tokens) pastName(i int) int {
	for ts.get(i).word() {
		i++
		if ts.get(i).is("<") {
			i = ts.pastAngles(i)
		}
		if !ts.get(i).is("::") {
			break
		}
		i += 1 + when(ts.get(i+1).is("template"))
	}
	return i
}

// pastBraces returns the index after the braces that open at i, or i if none do.
func (ts tokens) pastBraces(i int) int {
	depth := 0
	for j := i; j < min(len(ts), i+maxGroup) && ts[i].is("{"); j++ {
		depth += when(ts[j].is("{")) - when(ts[j].is("}"))
		if depth == 0 {
			return j + 1
		}
	}
	return i
}
