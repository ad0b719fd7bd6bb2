package lsp

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

// This file undoes what an editor does to a file as it loads it, so that opening a file is no change.

// editorEncodings are the ways in which an editor may read a file that is not UTF-8. The first is to read it as UTF-8
// anyway, with U+FFFD for each byte that does not fit.
var editorEncodings = slices.Concat([]encoding.Encoding{unicode.UTF8},
	charmap.All, japanese.All, korean.All, simplifiedchinese.All, traditionalchinese.All)

// withSavedBytes gives each line of a buffer that has not been edited the bytes that it has in the saved file.
//
// The graph takes a file that is not UTF-8 byte for byte, while an editor decodes it and does not say how. For example,
// a Latin-1 file has "caf\xe9" where the buffer has "café", and the function around it would count as modified.
func withSavedBytes(buffer, saved *text) *text {
	lines := nonASCIILines(saved.content)
	isShown := func(line string) bool { return strings.Contains(buffer.content, line) }
	if len(lines) == 0 || (utf8.ValidString(saved.content) && slices.ContainsFunc(lines, isShown)) {
		return buffer // The editor has read the file as UTF-8, and lost nothing.
	}
	shown := map[string]bool{}
	for line := range strings.Lines(buffer.withLineFeeds()) {
		shown[trimLineEnd(line)] = true
	}
	var originals map[string]string
	for _, candidate := range editorEncodings {
		if found := originalsIn(candidate, lines, shown); len(found) > len(originals) {
			originals = found
		}
		if len(originals) == len(lines) {
			break
		}
	}
	if len(originals) == 0 {
		return buffer
	}
	var restored strings.Builder
	for line := range strings.Lines(buffer.withLineFeeds()) {
		if original, ok := originals[trimLineEnd(line)]; ok {
			line = original + line[len(trimLineEnd(line)):]
		}
		restored.WriteString(line)
	}
	return &text{content: restored.String()}
}

// originalsIn decodes saved lines, and maps each result that the editor shows to the line that it came from.
func originalsIn(candidate encoding.Encoding, saved []string, shown map[string]bool) map[string]string {
	originals := map[string]string{}
	decoder := candidate.NewDecoder()
	for _, line := range saved {
		if decoded, err := decoder.String(line); err == nil && shown[decoded] {
			originals[decoded] = line
		}
	}
	return originals
}

// nonASCIILines returns the distinct lines that depend on the encoding, without their ends.
func nonASCIILines(content string) (lines []string) {
	for line := range strings.Lines(content) {
		if strings.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf }) {
			lines = append(lines, trimLineEnd(line))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func trimLineEnd(line string) string { return strings.TrimRight(line, "\r\n") }

// sameLines reports whether two texts differ in no more than their line ends and a byte order mark.
func sameLines(a, b *text) bool {
	plain := func(t *text) string {
		return strings.ReplaceAll(strings.TrimPrefix(t.withLineFeeds(), byteOrderMark), "\r\n", "\n")
	}
	return a.content == b.content || plain(a) == plain(b)
}

// withLineEndsOf returns a text with the line ends that another has. Its lines and columns stay as they are.
func (t *text) withLineEndsOf(other *text) *text {
	has, wanted := strings.Contains(t.content, "\r\n"), strings.Contains(other.content, "\r\n")
	switch {
	case has && !wanted:
		return &text{content: strings.ReplaceAll(t.content, "\r\n", "\n")}
	case wanted && !has:
		return &text{content: strings.ReplaceAll(t.withLineFeeds(), "\n", "\r\n")}
	}
	return t
}
