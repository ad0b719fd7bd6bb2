package changes

import (
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// syntaxErrors finds those that bear on the change. An old one in a function that the change leaves alone does not.
func (c *comparison) syntaxErrors() []model.SyntaxError {
	edited := map[string][]model.Symbol{}
	for _, ch := range c.changes {
		if ch.how != model.Removed {
			edited[ch.File] = append(edited[ch.File], ch.Symbol)
		}
	}
	var found []model.SyntaxError
	for _, path := range slices.Sorted(maps.Keys(c.before)) {
		old, now := c.before[path], c.now.File(path)
		if now == nil || !now.SyntaxErrors() {
			continue
		}
		// A new file among tests is often wrong on purpose.
		isNew := old == nil && !now.InTest() || old != nil && stoppedParsing(old, now)
		for _, lines := range now.Outline().Errors {
			if isNew || isInAny(lines, edited[path], now.Unit().Decls) {
				found = append(found, model.SyntaxError{File: path, Line: int(lines.First), IsNew: isNew})
				break
			}
		}
	}
	return found
}

// isInAny reports whether some lines are in one of a file's symbols. The file's own has those that are in no other.
func isInAny(lines facts.Lines, symbols []model.Symbol, decls []facts.Decl) bool {
	return slices.ContainsFunc(symbols, func(s model.Symbol) bool {
		if s.Kind != model.KindFile {
			return lines.Overlaps(s.StartLine, s.EndLine)
		}
		return !slices.ContainsFunc(decls[1:], func(d facts.Decl) bool { return d.Visible() && d.StartLine <= lines.First && lines.Last <= d.EndLine })
	})
}
