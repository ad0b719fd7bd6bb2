// Package mention finds where a text spells some names, without parsing it. It serves the files that could not be parsed,
// and errs towards finding a name. The package must never know a language or the graph.
package mention

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Names is a set of names to look for. The zero value is empty.
type Names struct {
	words, operators map[string]string // Each gives the name that it is a part of.
	beyondASCII      Mention           // The first part that is not ASCII.
}

// A Mention is a word or an operator in a text.
type Mention struct {
	Text string
	Name string // As it was given to Add.
	Line int    // From 1. It is 0 if the text's encoding may hide the mention.
}

// Parts returns what to look for in place of a name, as a use need not spell all of it. The field `$total` is read as
// `->total`, the setter `name=` is called as `name = x`, and `operator+` as `a + b`.
func Parts(name string) []string {
	words := strings.FieldsFunc(name, endsWord)
	if len(words) > 1 || len(words) == 1 && words[0] != "operator" {
		return words
	}
	operator := strings.TrimSpace(strings.TrimPrefix(name, "operator"))
	switch {
	case operator == "":
		return words
	case operator[0] == '[' || operator[0] == '(': // `a[i]` has its argument in the middle.
		return []string{operator[:1]}
	}
	return []string{strings.TrimSuffix(operator, "@")} // `-@` is called as `-a`.
}

func endsWord(r rune) bool {
	return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < utf8.RuneSelf || !unicode.IsMark(r))
}

// Add adds a spelling of a name. Where two names share a part, the first is reported.
func (n *Names) Add(spelling, name string) {
	if n.words == nil {
		n.words, n.operators = map[string]string{}, map[string]string{}
	}
	for _, part := range Parts(spelling) {
		parts := n.words
		if strings.ContainsFunc(part, endsWord) {
			parts = n.operators
		}
		if parts[part] == "" && part != "" {
			parts[part] = name
		}
		if n.beyondASCII.Text == "" && utf8.RuneCountInString(part) != len(part) {
			n.beyondASCII = Mention{Text: part, Name: name}
		}
	}
}

// Any returns one of the names, or "" if there are none.
func (n *Names) Any() string {
	names := slices.AppendSeq(slices.Collect(maps.Values(n.words)), maps.Values(n.operators))
	if len(names) == 0 {
		return ""
	}
	return slices.Min(names)
}

// In yields the mentions in the wanted lines of a text, which is UTF-8 if it has a known encoding.
func (n *Names) In(text []byte, isWanted func(line int) bool) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		// In Latin-1 or Shift JIS, for example, a name that is not ASCII has other bytes.
		if n.beyondASCII.Text != "" && !utf8.Valid(text) && !yield(n.beyondASCII) {
			return
		}
		if n.isRuledOut(text) {
			return
		}
		operators := slices.Sorted(maps.Keys(n.operators))
		number := 0
		for line := range bytes.Lines(text) {
			number++
			if !isWanted(number) {
				continue
			}
			for word := range bytes.FieldsFuncSeq(line, endsWord) {
				if name := n.words[string(word)]; name != "" && !yield(Mention{string(word), name, number}) {
					return
				}
			}
			for _, operator := range operators {
				for range bytes.Count(line, []byte(operator)) {
					if !yield(Mention{operator, n.operators[operator], number}) {
						return
					}
				}
			}
		}
	}
}

// isRuledOut is a quick test for a text that has no mention. Searching for a few words is faster than splitting the text.
func (n *Names) isRuledOut(text []byte) bool {
	const few = 8
	if len(n.words) > few || len(n.operators) > 0 {
		return false
	}
	for word := range n.words {
		if bytes.Contains(text, []byte(word)) {
			return false
		}
	}
	return true
}
