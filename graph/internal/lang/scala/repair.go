package scala

import (
	"regexp"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// repairs cover the newer syntax that the grammar lacks.
var repairs = sync.OnceValue(func() []lang.Repair {
	return []lang.Repair{
		{Pattern: regexp.MustCompile(`\b((?:private|protected)(?:\[\w+\])? enum)\b`), With: "enum"}, // Its indentation must stay.
		{Pattern: regexp.MustCompile(`(?m)^[ \t]*(e)nd (?:[-+*/<>=]|!=)`), With: "_", Masks: true},
		{Pattern: regexp.MustCompile(`\{ (\w+: [\w.\[\] ]+ =>) \}`)},
		// Several context bounds, as in [T: {Ord, Show}], keep the first.
		{Pattern: regexp.MustCompile(`[\[,] ?\w+ ?: (\{)[\w., \[\]]+\}[\],]`)},
		{Pattern: regexp.MustCompile(`[\[,] ?\w+ ?: \{[\w.]+([\w., \[\]]*\})[\],]`)},
		{Pattern: regexp.MustCompile(`[\[,] ?\w+ ?: [\w.]+( as \w+)[\],]`)},
		// The names in a tuple type.
		{Pattern: regexp.MustCompile(`(?:\btype [^=\n]+=|\w:|\):|\[) ?\((?:[^()\n]*, )??(\w+:) [^()\n]*\)\s*(?:[\],)\n]|=[^>]|$)`)},
		{Pattern: regexp.MustCompile(`(?:\btype [^=\n]+=|\w:|\):|\[) ?\(\w+: [^(),\n]*((?:, \w+: [^(),\n]*)+)\)\s*(?:[\],)\n]|=[^>]|$)`), With: ", Any"},
		// `given [T: Ord] => Ord[List[T]]:` is `given [T: Ord]: Ord[List[T]] with` in the older form.
		{Pattern: regexp.MustCompile(`\bgiven (?:\w+: )?[\[(][^\n]*?[\])]( =>) `), With: ":"},
		{Pattern: regexp.MustCompile(`\bgiven \w+(: )[\[(][^\n]*?[\])] => `)},
		{Pattern: regexp.MustCompile(`(?m)^[ \t]*(given [^=\n]*?(?:=> [^=\n]*)?):[ \t\r]*\n`), With: "object _g"},
	}
})

// braceOnItsOwnLine joins a template's opening brace to its head. The grammar would take the body for a block after it.
var braceOnItsOwnLine = lang.Repair{
	Pattern: regexp.MustCompile(`(?m)^[ \t]*(?:[a-z]+ )*(?:extends|with|class|trait|object) [^\n{}/]*[\w\])](\r?\n)[ \t]*\{`), With: "  ",
}
