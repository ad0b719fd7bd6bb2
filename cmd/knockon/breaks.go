package main

import (
	"github.com/knockon-lsp/knockon/tools"
)

// writeBreaks lists what a change breaks, the certain first.
func writeBreaks(p *page, r *tools.ChangeAnalysisResult, rows int) {
	use := func(c tools.BrokenCaller) []span {
		return []span{p.place(c.File, c.Line), {bold, nameOf(c.ID)}, {plain, c.Reason}}
	}
	writeList(p, list{title: span{red, "Broken callers"}, total: r.Totals["broken_callers"], rows: rows}, r.BrokenCallers, use)
	suspects := list{title: span{yellow, "Suspect callers"}, note: "these probably fail", total: r.Totals["suspect_callers"], rows: rows}
	writeList(p, suspects, r.SuspectCallers, use)
	api := list{title: span{yellow, "API breaks"}, note: "for users outside this repository", total: r.Totals["api_breaks"], rows: rows}
	writeList(p, api, r.APIBreaks, func(b tools.APIBreak) []span { return []span{p.place(b.File, b.Line), {plain, b.Reason}} })
}

func writeOrphaned(p *page, r *tools.ChangeAnalysisResult, rows int) {
	orphaned := list{title: span{bold, "Left unused"}, note: "nothing outside tests uses these now", total: r.Totals["orphaned"], rows: rows}
	writeList(p, orphaned, r.Orphaned, func(o tools.Orphan) []span {
		return []span{p.place(o.File, o.Line), {plain, nameOf(o.ID)}, {dim, "was used by " + nameOf(o.LastUser)}}
	})
}
