package facts

import (
	"slices"
	"strings"
)

// A lineTable turns offsets into lines and columns.
type lineTable struct {
	starts []int32
	last   int // the line of the last answer, from 0
}

// read makes it the table of a text.
func (t *lineTable) read(text string) {
	t.starts, t.last = append(t.starts[:0], 0), 0
	at := 0
	for line := range strings.Lines(text) {
		at += len(line)
		if line[len(line)-1] == '\n' {
			t.starts = append(t.starts, int32(at))
		}
	}
}

func (t *lineTable) pos(s Span) Pos {
	t.last = t.lineOf(s.Start)
	return Pos{int32(t.last + 1), max(0, s.Start-t.starts[t.last]), max(0, s.End-s.Start)}
}

// lineOf returns the line of an offset, from 0. Offsets come nearly in order, so it looks just after the last one first.
func (t *lineTable) lineOf(at int32) int {
	const nearby = 8
	if t.starts[t.last] <= at {
		for line := t.last; line < t.last+nearby && line+1 < len(t.starts); line++ {
			if at < t.starts[line+1] {
				return line
			}
		}
	}
	next, _ := slices.BinarySearch(t.starts, at+1)
	return max(0, next-1)
}
