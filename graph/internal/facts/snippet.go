package facts

// A Snippet is text in another language than its file's, such as a GraphQL document in a string. Only packs read it.
type Snippet struct {
	Text string // Each byte of a computed part is Computed, so that every position in it is true.
	Pos  Pos    // of its first byte
}

// Computed stands in a Snippet for a byte of code.
const Computed = '\x01'

// Snippet records a text that starts at an offset.
func (b *Builder) Snippet(text string, at int32) {
	b.snippets = append(b.snippets, draftText{text, Span{at, at}})
}

func (b *Builder) finishSnippets(lines *lineTable) []Snippet {
	var snippets []Snippet
	for _, s := range b.snippets {
		snippets = append(snippets, Snippet{s.value, lines.pos(s.at)})
	}
	return snippets
}
