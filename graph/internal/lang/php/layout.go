package php

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

var layout = &syntax.Layout{
	Comments:   []string{"comment"},
	Directives: annotations,
	Literals:   []string{"string", "encapsed_string", "heredoc", "heredoc_body", "nowdoc", "nowdoc_body", "shell_command_expression"},
	Leaves:     lang.Leaves{",": lang.TrailingComma()},
	Terminator: ";",
}

// proseTags are the tags of doc comments that only people and static analysers read.
var proseTags = lang.Words(`@param @return @throws @author @copyright @license @link @see @since @version @todo @example @deprecated
	@internal @api @package @subpackage @category @inheritdoc @inheritDoc @template @extends @implements @method @property @mixin`)

// annotations returns the tags of doc comments that a framework may read at run time, such as `@dataProvider sums` and
// `@ORM\Column(length=9)`. A tag lasts until the next one or a blank line.
func annotations(comments string) (here, next string) {
	_, docs, _ := strings.Cut(comments, "/**")
	var kept []string
	inAnnotation := false
	for line := range strings.Lines(docs) {
		line = strings.TrimSpace(line)
		line, ends := strings.CutSuffix(line, "*/")
		words := strings.Fields(strings.TrimLeft(line, "/*"))
		tag := slices.IndexFunc(words, func(word string) bool { return word[0] == '@' })
		if len(words) == 0 || tag == 0 || tag > 0 && !inAnnotation {
			inAnnotation = tag >= 0 && !isProseTag(words[tag])
			words = words[max(tag, 0):]
		}
		if inAnnotation {
			kept = append(kept, words...)
		}
		inAnnotation = inAnnotation && !ends
	}
	return "", strings.Join(kept, " ")
}

func isProseTag(tag string) bool {
	return proseTags[tag] || strings.HasPrefix(tag, "@phpstan-") || strings.HasPrefix(tag, "@psalm-")
}
