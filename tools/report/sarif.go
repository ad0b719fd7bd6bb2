package report

import (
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
		"The code still uses a removed or renamed symbol, or passes a number of arguments that the new signature cannot take. Update the use, or restore the symbol."}
	gapRule = rule{"test-gap", "warning", "A changed function that no test reaches",
		"No test calls this function, directly or through other code. Add a test that does."}
)

// SARIF writes a review's broken callers and test gaps as SARIF 2.1.0. A
// result's fingerprint depends on names alone, so it outlives moves of lines.
func SARIF(r Review) (string, error) {
	results, repeats := []object{}, map[string]int{}
	// Brackets would start a link, and braces a placeholder.
	message := func(text string) object {
		return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(Printable(text))}
	}
	add := func(rule rule, id, target, file string, line int, text string) {
		key := strings.Join([]string{rule.id, id, target}, "\x00")
		repeats[key]++
		results = append(results, object{
			"ruleId": rule.id, "level": rule.level, "message": message(text),
			"partialFingerprints": object{"knockon/v1": fmt.Sprintf("%.16x:%d", sha256.Sum256([]byte(key)), repeats[key])},
			"locations": []object{{
				"physicalLocation": object{
					"artifactLocation": object{"uri": (&url.URL{Path: file}).String(), "uriBaseId": "%SRCROOT%"},
					"region":           object{"startLine": line},
				},
				"logicalLocations": []object{{"fullyQualifiedName": id}},
			}},
		})
	}
	for _, c := range r.Analysis.BrokenCallers {
		add(brokenRule, c.ID, c.Target, c.File, c.Line, fmt.Sprintf("%s is broken here: %s.", Name(c.ID), c.Reason))
	}
	for _, gap := range r.Analysis.TestGaps {
		add(gapRule, gap.ID, "", gap.File, gap.Line, Name(gap.ID)+" changed, and no test reaches it.")
	}
	var rules []object
	for _, rule := range []rule{brokenRule, gapRule} {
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
			"properties":  object{"risk_score": r.Analysis.RiskScore, "tier": r.Analysis.Tier},
		}},
	}, "", "  ")
	return string(text) + "\n", err
}
