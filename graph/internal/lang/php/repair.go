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
	found, err := lang.Walk(php, b, text, read, enumConstants...)
	if err != nil {
		return nil, err
	}
	hash := uint32(0) // an edit of a value that was blanked is still a change of the enum
	for _, constant := range constantValue.FindAllString(text, -1) {
		hash = facts.Mix(hash, facts.HashText(strings.Join(strings.Fields(constant), "")))
	}
	for i := range found.Decls {
		if d := &found.Decls[i]; d.Kind == facts.Class {
			d.Hash = facts.Mix(d.Hash, hash)
		}
	}
	return found, nil
}
