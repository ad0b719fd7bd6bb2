package report

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
)

type object = map[string]any

// SARIF writes what a review finds broken, unused or untested as SARIF 2.1.0. A
// result's fingerprint depends on names alone, so it outlives moves of lines.
func SARIF(r Review) (string, error) {
	results, repeats := []object{}, map[string]int{}
	// Brackets would start a link, and braces a placeholder.
	message := func(text string) object {
		return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(Printable(text))}
	}
	for _, f := range r.findings() {
		key := strings.Join([]string{f.rule.id, f.id, f.target}, "\x00")
		repeats[key]++
		fingerprint := fmt.Sprintf("%.16x:%d", sha256.Sum256([]byte(key)), repeats[key])
		result := object{
			"ruleId": f.rule.id, "level": f.rule.level, "message": message(f.text),
			// GitHub reads only the second.
			"partialFingerprints": object{"knockon/v1": fingerprint, "primaryLocationLineHash": fingerprint},
			"locations":           []object{{"physicalLocation": physical(f.at), "logicalLocations": []object{{"fullyQualifiedName": f.id}}}},
		}
		if f.subject != f.at {
			result["relatedLocations"] = []object{{"id": 1, "physicalLocation": physical(f.subject), "message": message(Name(f.id))}}
		}
		results = append(results, result)
	}
	properties := object{"headline": r.Analysis.Headline, "risk_score": r.Analysis.RiskScore, "tier": r.Analysis.Tier}
	if summary := r.Analysis.Summary; summary.ChangedLines != nil {
		properties["changed_lines"], properties["covered_lines"] = summary.ChangedLines, summary.CoveredLines
	}
	var rules []object
	for _, rule := range []rule{brokenRule, gapRule, suspectRule, apiRule, orphanedRule, uncoveredRule, guardRule} {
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

func physical(p place) object {
	region := object{"startLine": p.line}
	if p.endLine > 0 {
		region["endLine"] = p.endLine
	}
	return object{"artifactLocation": object{"uri": (&url.URL{Path: p.file}).String(), "uriBaseId": "%SRCROOT%"}, "region": region}
}
