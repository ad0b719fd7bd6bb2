package rust

import (
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var (
	docLine    = regexp.MustCompile(`^\s*//[/!] ?\s*`)
	hiddenLine = regexp.MustCompile(`^#(\s|$)`)
	itemName   = regexp.MustCompile(`^(?:\s*(?://|#).*\n)*\s*[^\n]*?\b(?:fn|struct|enum|union|trait|mod|type|static|macro_rules!)\s+(\w+)`)
)

// runs reports whether rustdoc runs a block whose fence is followed by these words, such as "rust,should_panic".
func runs(info string) bool {
	return !slices.ContainsFunc(strings.Fields(strings.ReplaceAll(info, ",", " ")), func(word string) bool {
		return word != "rust" && word != "should_panic" && word != "test_harness" && !strings.HasPrefix(word, "edition")
	})
}

// findDoctests returns the fenced examples in /// and //! comments that cargo test runs. Each becomes a block.
func findDoctests(file, text string) lang.Examples {
	if !strings.Contains(text, "```") || lang.Stem(file) == "main" || lang.InFolder(file, "tests", "examples", "benches", "bin") {
		return lang.Examples{}
	}
	found := lang.NewExamples(text)
	open, wanted, end := -1, false, 0
	for line := range strings.Lines(text) {
		marker := docLine.FindString(line)
		start := end + len(marker)
		end += len(line)
		code := strings.TrimSpace(line[len(marker):])
		switch isFence := strings.HasPrefix(code, "```"); {
		case marker == "" && (code == "" || strings.HasPrefix(code, "//")): // these do not end a doc comment
		case marker == "":
			open = -1
		case isFence && open < 0:
			open, wanted = start, runs(strings.TrimLeft(code, "`"))
		case isFence && wanted:
			found.Code[open], found.Code[start] = '{', '}'
			name := lang.Stem(file)
			if item := itemName.FindStringSubmatch(text[end:]); item != nil && strings.Contains(marker, "///") {
				name = item[1]
			}
			found.Add(name, facts.Span{Start: int32(open), End: int32(start + 1)})
			open = -1
		case isFence:
			open = -1
		case open >= 0 && wanted:
			copy(found.Code[start:], hiddenLine.ReplaceAllString(code, "  "[:min(2, len(code))]))
		}
	}
	return found
}
