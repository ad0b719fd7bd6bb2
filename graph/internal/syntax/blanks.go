package syntax

import (
	"cmp"
	"sort"
	"strings"
)

// The lexer takes as long over white space as over code. A text in which most lines were blanked is therefore parsed
// without them, and the nodes are then moved back to their places.

// minCut is the size from which a row of blank lines is worth leaving out.
const minCut = 256

// A cut is a place in the shortened text where blank lines were left out.
type cut struct {
	at    int32
	total int32 // the bytes that were left out here and before
}

// withoutBlankLines shortens each long row of blank lines to its first and its last, so that no token starts at a cut.
func withoutBlankLines(text string) (string, []cut) {
	var short strings.Builder
	var cuts []cut
	copied, at := 0, 0   // The text before copied is in short.
	second, last := 0, 0 // where those lines of the present row start, or 0 outside one
	for line := range strings.Lines(text) {
		if isBlank(line) {
			second, last = cmp.Or(second, at+len(line)), at
		} else {
			if last-second >= minCut {
				short.WriteString(text[copied:second])
				cuts, copied = append(cuts, cut{int32(short.Len()), int32(last - short.Len())}), last
			}
			second, last = 0, 0
		}
		at += len(line)
	}
	if cuts == nil {
		return text, nil
	}
	short.WriteString(text[copied:])
	return short.String(), cuts
}

// restore moves the nodes of a shortened text to their places in the whole one.
func restore(nodes []flatNode, cuts []cut) {
	place := func(offset int32) int32 {
		if before := sort.Search(len(cuts), func(i int) bool { return cuts[i].at > offset }); before > 0 {
			return offset + cuts[before-1].total
		}
		return offset
	}
	for i := 0; i < len(nodes) && cuts != nil; i++ {
		n := &nodes[i]
		isEmpty := n.start == n.end
		n.start, n.end = place(n.start), place(n.end-1)+1
		if isEmpty {
			n.start = n.end
		}
	}
}
