package runner

import (
	"iter"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// Group yields the tests by a key, in the order in which the keys first occur.
func Group(tests []Test, key func(Test) string) iter.Seq2[string, []Test] {
	groups := map[string][]Test{}
	var keys []string
	for _, t := range tests {
		k := key(t)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], t)
	}
	return func(yield func(string, []Test) bool) {
		for _, k := range keys {
			if !yield(k, groups[k]) {
				return
			}
		}
	}
}

// FileOf is the key that groups tests by file.
func FileOf(t Test) string { return t.File }

// ByName divides tests between the files in which all of them can be picked by name, and the files to run whole.
func ByName(tests []Test, certain func(Test) bool) (named, whole []Test) {
	doubtful := func(t Test) bool { return t.Name == "" || t.Name == Untitled || t.AllOfFile || !certain(t) }
	for _, tests := range Group(tests, FileOf) {
		if slices.ContainsFunc(tests, doubtful) {
			whole = append(whole, tests...)
		} else {
			named = append(named, tests...)
		}
	}
	return named, whole
}

// maxSelection bounds the bytes of one list of names or files. A command may have two such lists. On Windows a batch
// file such as npx.cmd takes 8,191 characters in all, quotes included.
func maxSelection() int {
	if runtime.GOOS == "windows" {
		return 3000
	}
	return 15000
}

// inFileOrder keeps the order in which files first occur, and puts the tests of each together as they stand in it. A file's
// set-up then runs once, and its tests follow one another as they always do.
func inFileOrder(tests []Test) []Test {
	var ordered []Test
	for _, ofFile := range Group(tests, FileOf) {
		slices.SortStableFunc(ofFile, func(a, b Test) int { return a.Line - b.Line })
		ordered = append(ordered, ofFile...)
	}
	return ordered
}

// Selection returns the distinct results of the first speller that fits on a command line, the first test's file first. Give the spellers
// from the most exact, such as a test's name, to the coarsest, such as its folder. It returns nil if none fits.
func Selection(tests []Test, spellers ...func(Test) string) []string {
	for _, spell := range spellers {
		var words []string
		size := 0
		for word := range Group(inFileOrder(tests), spell) {
			words, size = append(words, word), size+len(word)+1
		}
		if size <= maxSelection() {
			return words
		}
	}
	return nil
}

// Files returns the tests' files as arguments of a program that runs in dir, or nil if they are too many.
func Files(dir string, tests []Test) []string {
	return Selection(tests, func(t Test) string { return Relative(dir, t.File) })
}

// Fields splits a line of options as a shell would, or at blanks if no shell could.
func Fields(line string) []string {
	words, err := shell.Fields(strings.ReplaceAll(line, "\n", " "), func(string) string { return "" })
	if err != nil {
		return strings.Fields(line)
	}
	return words
}

// Option returns the values of an option with any of the names, given as "--name value" or as "--name=value".
func Option(words []string, names ...string) []string {
	var values []string
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			values = append(values, value)
		case i+1 < len(words):
			values = append(values, words[i+1])
		}
	}
	return values
}

// Mentions reports whether a file's text matches an expression. The answer is remembered.
func (p *Project) Mentions(file string, expression func() *regexp.Regexp) bool {
	return Once(p, "mentions "+file+"\x00"+expression().String(), func() bool { return expression().MatchString(p.Text(file)) })
}

// HasLine is Mentions for an expression that starts with ^ and stays within a line that is not indented. It is many times as fast.
func (p *Project) HasLine(file string, expression func() *regexp.Regexp) bool {
	return Once(p, "line "+file+"\x00"+expression().String(), func() bool {
		for line := range strings.Lines(p.Text(file)) {
			if line[0] > ' ' && expression().MatchString(line) {
				return true
			}
		}
		return false
	})
}

// Captures returns what the first group of an expression matches, at each place in a text.
func Captures(expression *regexp.Regexp, text string) []string {
	var captures []string
	for _, match := range expression.FindAllStringSubmatch(text, -1) {
		captures = append(captures, match[1])
	}
	return captures
}
