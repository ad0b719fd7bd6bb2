package index

import "github.com/knockon-lsp/knockon/graph/internal/facts"

// PreludeProblems returns, by language, what is wrong with the preludes.
func PreludeProblems() map[string]string {
	problems := map[string]string{}
	for l, load := range preludes {
		if u := load(); len(u.Decls) == 1 || u.Decls[0].Has(facts.SyntaxErrors) {
			problems[l.Name] = "it does not parse"
		}
	}
	return problems
}
