package kotlin

import (
	"regexp"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var repairs = sync.OnceValue(func() []lang.Repair {
	return []lang.Repair{
		{Pattern: regexp.MustCompile(`\b(fun) interface\b`)},
		// A primary constructor on a line of its own: the line ends are overwritten too.
		{Pattern: regexp.MustCompile(`\bclass \w+(?:<[^\n]*>)?` +
			`((?:\s+(?:@[\w.:]+(?:\([^)]*\))?|/\*(?s:.*?)\*/|//.*|` +
			`private|internal|protected|public|actual))*\s+)constructor\b`),
			With: strings.Repeat(" ", 2000)},
		{Pattern: regexp.MustCompile(`(\r?\n)[ \t]*as\?? `), With: "  "},
		{Pattern: regexp.MustCompile(`\b0(b)[01]`), With: "0"},
		{Pattern: regexp.MustCompile(`\b(data) object\b`)},
		{Pattern: regexp.MustCompile(`\.\.(<)`)},
		{Pattern: regexp.MustCompile(`\w(\.)\w+(?:<[^()\n]*>)?\??\.\(`), With: "_"}, // a function type's receiver: see literalReceiver
		{Pattern: regexp.MustCompile(`\w(<[^()\n]*>\??|\?)\.\(`)},
		{Pattern: regexp.MustCompile(`(,)\s*(?:->|\]|>)`)},
		{Pattern: regexp.MustCompile(`(?m)^[ \t]*(context\([^()\n]*\))\s+(?:@|fun |val |va?r |[a-z]+ (?:[a-z]+ )*(?:fun|val) )`)},
		{Pattern: regexp.MustCompile(`[^\w"$\\](\$\$+)"`)},
		{Pattern: regexp.MustCompile(`(?m)(?:^|\{)[ \t]*(?:!?is [\w.<>*?, ]+|else|[\w.]+)( if) [^\n]*->`), With: ","},
		{Pattern: regexp.MustCompile(`(?m)^[ \t]*\w[\w.]*\([^()\n]*\)(?:\.\w+(?:\(\))?)+(?:\[\w+\])? (=) `), With: "-"},
		// Names that the grammar takes for keywords, or for a keyword and more.
		{Pattern: regexp.MustCompile(`(?m)^[ \t]*(i)[ns]\d`), With: "_", Masks: true},
		{Pattern: regexp.MustCompile(`(?m)(?:^|[(,])[ \t]*(open|inline|final|internal|external|override|operator|sealed|abstract) = `),
			With: strings.Repeat("_", 8), Masks: true},
		// In `a -> b` with `in c -> d` on the next line, the grammar reads `b in c`.
		{Pattern: regexp.MustCompile(`(?m)^[ \t]*(!?in) [^\n]*->`)},
		// The last member of a body on one line, as in `interface A { fun f() }`.
		{Pattern: regexp.MustCompile(`\b(?:class|interface|object)\b[^{}\n]*\{[^\n]*\b(?:fun|val|var) [^\n]*?\S( )\}[^}\n]*(?:\n|$)`), With: ";"},
	}
})

var lastDelegate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ by ([\w.]+)(\([^()\n]*\))?\s*\{`)
})

// A delegate is a call that stood after `by`.
type delegate struct {
	name string
	at   facts.Span
}

// withoutDelegates blanks the delegate in `class C : I by d {`, since the grammar takes the class's body for a lambda
// that is passed to d. It returns the calls that were lost.
func withoutDelegates(text string) (string, []delegate) {
	var lost []delegate
	edited := []byte(text)
	for at := 0; ; at++ {
		next := strings.Index(text[at:], " by ")
		if next < 0 {
			return string(edited), lost
		}
		at += next
		before := text[strings.LastIndexAny(text[:at], "\n")+1 : at]
		if supers := before[strings.LastIndexByte(before, ')')+1:]; strings.HasPrefix(strings.TrimSpace(supers), ":") {
			before = supers
		}
		match := lastDelegate().FindStringSubmatchIndex(text[at:])
		if match == nil || strings.Contains(before, "val ") || strings.Contains(before, "var ") {
			continue
		}
		copy(edited[at:], strings.Repeat(" ", max(match[3], match[5])))
		if match[4] >= 0 {
			lost = append(lost, delegate{text[at+match[2] : at+match[3]], facts.Span{Start: int32(at + match[2]), End: int32(at + match[3])}})
		}
	}
}
