package report

import (
	"fmt"
	"strings"
)

// A workflow command ends at a line break, and its properties at a comma or two colons.
var (
	commandText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub writes a review's findings as workflow commands, which GitHub Actions shows as annotations on the changed lines.
func GitHub(r Review) string {
	var b strings.Builder
	fmt.Fprintf(&b, "::notice title=knockon::%s\n", commandText.Replace(r.Analysis.Headline))
	levels := map[string]string{"error": "error", "warning": "warning", "note": "notice"}
	for _, f := range r.findings() {
		fmt.Fprintf(&b, "::%s file=%s,line=%d,endLine=%d,title=%s::%s\n", levels[f.rule.level],
			commandProperty.Replace(f.at.file), f.at.line, max(f.at.line, f.at.endLine), f.rule.id, commandText.Replace(Printable(f.text)))
	}
	for _, warning := range r.warnings() {
		fmt.Fprintf(&b, "::warning title=knockon::%s\n", commandText.Replace(Printable(warning)))
	}
	return b.String()
}
