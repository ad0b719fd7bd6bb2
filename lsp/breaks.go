package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// breaks marks what the change has broken or left unused.
func (d *diagnosis) breaks(changes graph.Changes) {
	levels := d.settings.Severity
	for _, use := range changes.Broken {
		d.brokenUse(use, codeBrokenCaller, levels.BrokenCaller)
	}
	for _, use := range changes.Suspect {
		d.brokenUse(use, codeSuspectCaller, levels.SuspectCaller)
	}
	for _, b := range changes.APIBreaks {
		if b.Site.File != "" {
			d.add(b.Site.File, d.site(b.Site), codeAPIBreak, levels.APIBreak, "Public API: "+b.Reason, nil)
		}
	}
	for _, o := range changes.Orphaned {
		d.add(o.File, d.name(o.Symbol), codeOrphaned, levels.Orphaned, "Nothing outside tests uses "+shortID(o.ID)+" any more", nil)
	}
}

func (d *diagnosis) brokenUse(use graph.Broken, code string, level severity) {
	var related []protocol.DiagnosticRelatedInformation
	if target, ok := d.symbol(use.Target); ok {
		message := shortID(target.ID) + " is declared here"
		related = append(related, protocol.DiagnosticRelatedInformation{Location: d.name(target), Message: message})
	}
	d.add(use.Site.File, d.site(use.Site), code, level, use.Reason, related)
}

// addBreaks lists what the change has broken, the certain first.
func (l *lister) addBreaks(analysis *tools.ChangeAnalysisResult) {
	for _, use := range analysis.BrokenCallers {
		l.add(use.File, l.site(use.Site), use.ID, use.Reason, "broken")
	}
	for _, use := range analysis.SuspectCallers {
		l.add(use.File, l.site(use.Site), use.ID, use.Reason, "suspect")
	}
	for _, b := range analysis.APIBreaks {
		if b.Site.File == "" {
			b.Site = graph.Site{File: b.File, Line: b.Line}
		}
		l.add(b.Site.File, l.site(b.Site), b.ID, "public API: "+b.Reason, "api")
	}
}

func (l *lister) addOrphaned(analysis *tools.ChangeAnalysisResult) {
	for _, o := range analysis.Orphaned {
		if symbol, ok := l.symbol(o.ID); ok {
			l.add(o.File, l.name(symbol), o.ID, "left unused", "orphaned")
		}
	}
}
