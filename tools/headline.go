package tools

import (
	"fmt"
	"strings"
)

// How much attention a change needs.
const (
	AttentionNone   = "none"
	AttentionNeeded = "needed" // Something is untested, probably broken, or less guarded than it was.
	AttentionBroken = "broken" // Something is certain to fail.
)

// addHeadline says in one line what needs attention, the gravest first. The lists must still be whole.
func (r *ChangeAnalysisResult) addHeadline(checksLost int) {
	var facts []string
	say := func(n int, noun, rest string) {
		if n > 0 {
			facts = append(facts, Count(n, noun)+rest)
		}
	}
	unguarded, edited, uncovered := 0, 0, 0
	for _, route := range r.Routes {
		if len(route.LostGuards) > 0 {
			unguarded++
		}
		if route.Change != "" || route.Via == route.Handler.ID {
			edited++
		}
	}
	if r.Summary.ChangedLines != nil {
		uncovered = *r.Summary.ChangedLines - *r.Summary.CoveredLines
	}
	say(len(r.BrokenCallers), "broken caller", "")
	say(unguarded, "route", " lost a guard")
	say(checksLost, "check", " removed")
	say(len(r.SuspectCallers), "suspect caller", "")
	say(len(r.APIBreaks), "API break", "")
	say(len(r.TestGaps), "untested function", "")
	say(uncovered, "line", " not run")

	r.Attention = AttentionNone
	switch {
	case len(r.BrokenCallers) > 0:
		r.Attention = AttentionBroken
	case facts != nil:
		r.Attention = AttentionNeeded
	case r.Summary.ChangedFiles == 0:
		facts = []string{"Nothing changed"}
	case len(r.Changed) == 0:
		facts = []string{"No symbol changed"}
	default:
		facts = []string{"Nothing found broken or untested"}
	}
	if affected := len(r.Routes); edited > 0 && edited < affected {
		say(affected, "route", fmt.Sprintf(" affected, %d directly", edited))
	} else if affected > unguarded {
		say(affected, "route", " affected")
	}
	if len(r.Changed) == 0 {
		say(len(r.NotAnalysed), "file", " not analysed")
	}
	if r.Summary.Ignored > 0 {
		facts = append(facts, fmt.Sprintf("%d ignored", r.Summary.Ignored))
	}
	r.Headline = strings.Join(facts, " · ")
}
