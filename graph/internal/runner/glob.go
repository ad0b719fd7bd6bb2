package runner

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/internal/lazy"
)

// Globs matches paths from the root against the patterns of a configuration.
type Globs []glob

type glob struct {
	base    string // The folder that the pattern starts in.
	pattern func() *regexp.Regexp
	literal string // A text that every match has, which rules out most files at little cost.
	negated bool
}

// expressions holds each pattern once, since the packages of a large repository mostly repeat a few.
var expressions sync.Map

// NewGlobs reads patterns that are relative to dir. It knows *, **, ?, [a-z], {a,b}, a leading !, and the extended
// forms of JavaScript's runners, as in "**/?(*.)+(spec|test).[jt]s?(x)". A pattern for a folder covers all in it.
func NewGlobs(dir string, patterns ...string) Globs {
	var globs Globs
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		base := dir
		for pattern = path.Clean(pattern); strings.HasPrefix(pattern, "../"); pattern = pattern[len("../"):] {
			base = path.Dir(base)
		}
		expression, literal := globExpression(pattern)
		expression = "^" + expression + "(/|$)"
		if pattern == "." {
			expression, literal = "", ""
		}
		shared, _ := expressions.LoadOrStore(expression, lazy.UserRegexp(expression))
		globs = append(globs, glob{base, shared.(func() *regexp.Regexp), literal, negated})
	}
	return globs
}

// Match reports whether the last pattern that matches the file is not a negated one.
func (globs Globs) Match(file string) bool {
	matched := false
	for _, g := range globs {
		if below, inside := Below(g.base, file); inside && strings.Contains(below, g.literal) && g.pattern().MatchString(below) {
			matched = !g.negated
		}
	}
	return matched
}

// groupEnds has, for each sign before a parenthesis, the end of its regular expression. "All but these" has none,
// so it matches any name.
var groupEnds = map[byte]string{'?': ")?", '*': ")*", '+': ")+", '@': ")", '!': "|[^/]*)"}

// globExpression returns a pattern as a regular expression, and the longest text that it has outside any group. That of
// "**/*.test.{js,ts}" is ".test.".
func globExpression(pattern string) (expression, literal string) {
	var out strings.Builder
	var open []string // What ends each group that is open.
	run := 0          // The length of the plain text that ends before i.
	for i := 0; i < len(pattern); i++ {
		c, rest := pattern[i], pattern[i+1:]
		before := run
		run = 0
		switch {
		case groupEnds[c] != "" && strings.HasPrefix(rest, "("):
			open = append(open, groupEnds[c])
			out.WriteString("(?:")
			i++
		case c == '{' || c == '(':
			open = append(open, ")")
			out.WriteString("(?:")
		case (c == '}' || c == ')') && len(open) > 0:
			out.WriteString(open[len(open)-1])
			open = open[:len(open)-1]
		case (c == ',' || c == '|') && len(open) > 0:
			out.WriteString("|")
		case c == '*' && strings.HasPrefix(rest, "*/"):
			out.WriteString("(?:.*/)?")
			i += len("*/")
		case c == '*' && rest == "*":
			out.WriteString(".*")
			i++
		case c == '*':
			out.WriteString("[^/]*")
		case c == '?':
			out.WriteString("[^/]")
		case c == '[' && strings.Contains(rest, "]"):
			class, _, _ := strings.Cut(rest, "]")
			out.WriteString(strings.Replace("["+class+"]", "[!", "[^", 1))
			i += len(class) + 1
		default:
			out.WriteString(regexp.QuoteMeta(pattern[i : i+1]))
			run = before + 1
			if len(open) == 0 && run > len(literal) {
				literal = pattern[i+1-run : i+1]
			}
		}
	}
	return out.String(), literal
}
