package php

import (
	"regexp"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var (
	enumStart     = regexp.MustCompile(`(?m)^enum \w`)
	constantValue = regexp.MustCompile(`\bconst [\w ]*\w( =[^;]*);`)
	setVisibility = lang.Repair{Pattern: regexp.MustCompile(`\b((?:public|protected|private)\(set\))`)}
	// enumConstants turns constants, which the grammar does not allow in an enum, into cases with no value.
	enumConstants = []lang.Repair{
		{Pattern: regexp.MustCompile(`\b((?:final )?(?:(?:public|protected|private) )?const (?:\w+ )?)\w+ =`), With: "case"},
		{Pattern: constantValue},
	}
)

// walk is lang.Walk with the repairs that a text needs.
func walk(b *facts.Builder, text string, read func(root node)) (*facts.File, error) {
	if !strings.Contains(text, "enum ") || !enumStart.MatchString(text) {
		return lang.Walk(php, b, text, read, setVisibility)
	}
	return lang.Walk(php, b, text, read, enumConstants...)
}
