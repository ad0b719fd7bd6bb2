package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
)

type object = map[string]any

type rule struct{ id, level, summary, help string }

var (
	brokenRule = rule{"broken-caller", "error", "A use that the change broke",
		"The use no longer fits what it names: that is gone, hidden, or takes other arguments. Update the use, or restore the symbol."}
	suspectRule = rule{"suspect-caller", "warning", "A use that the change probably broke",
		"What the code uses has changed in a way that it may not fit, such as a parameter's type. Check the use."}
	apiRule = rule{"api-break", "warning", "An incompatible change to the public API",
		"Code outside this repository may use this name as it was. Keep it compatible, or release a new major version."}
	orphanedRule = rule{"orphaned", "note", "A symbol that the change left unused",
		"The change removed its last use outside tests. Delete it, unless something that knockon cannot see uses it."}
	gapRule = rule{"test-gap", "warning", "A changed function that no test reaches",
		"No test calls this function, directly or through other code. Add a test that does."}
	uncoveredRule = rule{"uncovered", "note", "Changed lines that no test ran",
		"The coverage report shows that no test ran these lines. Add a test that does."}
)

// SARIF writes what a review finds broken, unused or untested as SARIF 2.1.0. A
// result's fingerprint depends on names alone, so it outlives moves of lines.
func SARIF(r Review) (string, error) {
	results, repeats := []object{}, map[string]int{}
	// Brackets would start a link, and braces a placeholder.
	message := func(text string) object {
		return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(Printable(text))}
	}
	add := func(rule rule, id, target, file string, line int, text string) (region object) {
		region = object{"startLine": line}
		key := strings.Join([]string{rule.id, id, target}, "\x00")
		repeats[key]++
		results = append(results, object{
			"ruleId": rule.id, "level": rule.level, "message": message(text),
			"partialFingerprints": object{"knockon/v1": fmt.Sprintf("%.16x:%d", sha256.Sum256([]byte(key)), repeats[key])},
			"locations": []object{{
				"physicalLocation": object{
					"artifactLocation": object{"uri": (&url.URL{Path: file}).String(), "uriBaseId": "%SRCROOT%"},
					"region":           region,
				},
				"logicalLocations": []object{{"fullyQualifiedName": id}},
			}},
		})
		return region
	}
	for _, c := range r.Analysis.BrokenCallers {
		add(brokenRule, c.ID, c.Target, c.File, c.Line, fmt.Sprintf("%s is broken here: %s.", Name(c.ID), c.Reason))
	}
	for _, c := range r.Analysis.SuspectCallers {
		add(suspectRule, c.ID, c.Target, c.File, c.Line, fmt.Sprintf("%s may be broken here: %s.", Name(c.ID), c.Reason))
	}
	for _, b := range r.Analysis.APIBreaks {
		add(apiRule, b.ID, "", cmp.Or(b.Site.File, b.File), cmp.Or(b.Site.Line, b.Line), "This breaks the public API: "+b.Reason+".")
	}
	for _, o := range r.Analysis.Orphaned {
		add(orphanedRule, o.ID, "", o.File, o.Line, "Nothing outside tests uses "+Name(o.ID)+" any more.")
	}
	for _, gap := range r.Analysis.TestGaps {
		add(gapRule, gap.ID, "", gap.File, gap.Line, Name(gap.ID)+" changed, and "+cmp.Or(GapNote(gap), "no test reaches it")+".")
	}
	for _, u := range r.Analysis.Uncovered {
		region := add(uncoveredRule, u.ID, "", u.File, u.StartLine, "No test ran this change in "+Name(u.ID)+".")
		region["endLine"] = u.EndLine
	}
	properties := object{"risk_score": r.Analysis.RiskScore, "tier": r.Analysis.Tier}
	if summary := r.Analysis.Summary; summary.ChangedLines != nil {
		properties["changed_lines"], properties["covered_lines"] = summary.ChangedLines, summary.CoveredLines
	}
	var rules []object
	for _, rule := range []rule{brokenRule, gapRule, suspectRule, apiRule, orphanedRule, uncoveredRule} {
		rules = append(rules, object{
			"id": rule.id, "shortDescription": message(rule.summary), "fullDescription": message(rule.help), "help": message(rule.help),
			"defaultConfiguration": object{"level": rule.level},
		})
	}
	notifications := []object{}
	for _, warning := range r.Analysis.Warnings {
		notifications = append(notifications, object{"level": "warning", "message": message(warning)})
	}
	text, err := json.MarshalIndent(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{
				"name": "knockon", "version": r.Version, "informationUri": "https://github.com/knockon-lsp/knockon", "rules": rules,
			}},
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notifications}},
			"results":     results,
			"properties":  properties,
		}},
	}, "", "  ")
	return string(text) + "\n", err
}
