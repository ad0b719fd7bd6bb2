package facts

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
)

// A Text is a string literal that may name a file or a symbol, such as "emails/welcome.html" or "shop.cart.total".
type Text struct {
	Value string // each part that is computed is a Hole
	Pos   Pos
}

// Hole stands for the computed part of a string: f"emails/{name}.html" is "emails/*.html".
const Hole = "*"

// maxText is the length of the longest string that is kept.
const maxText = 200

type draftText struct {
	value string
	at    Span
}

// Mention records a string literal at the span, if it looks like a path, a dotted name or a Word.
func (b *Builder) Mention(value string, at Span) {
	b.Word(value, at.Start)
	value, isLong := strings.TrimPrefix(value, "classpath:"), len(value) > maxText
	isFolder := value == "testdata" || value == "fixtures"
	if isLong || !isFolder && !strings.Contains(value, ".") && !strings.Contains(value, "/") {
		return
	}
	if strings.ContainsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || r == '<' || r == '"' }) {
		return
	}
	if strings.ContainsAny(value, "%{") {
		value = printfVerbs.Replace(value)
	}
	if strings.ContainsFunc(value, unicode.IsLetter) && !strings.Contains(value, "://") {
		b.texts = append(b.texts, draftText{value, at})
	}
}

var printfVerbs = strings.NewReplacer("%s", Hole, "%d", Hole, "%v", Hole, "{}", Hole, "{0}", Hole)

func (b *Builder) finishTexts(lines *lineTable) []Text {
	var texts []Text
	for _, t := range b.texts {
		texts = append(texts, Text{t.value, lines.pos(t.at)})
	}
	return slices.CompactFunc(texts, func(x, y Text) bool { return x.Value == y.Value && x.Pos.Line == y.Pos.Line })
}

// MentionedName returns the word by which a Text is found: its last name without a Hole, or else its extension.
// That is "a.json" for "data/a.json", "*.json" for "data/*.json", and "data" for "data/*".
func MentionedName(value string) string {
	value = strings.TrimRight(strings.ReplaceAll(value, `\`, "/"), "/")
	name := path.Base(value)
	switch extension := path.Ext(name); {
	case !strings.Contains(name, Hole):
		return name
	case extension != "" && !strings.Contains(extension, Hole):
		return Hole + extension
	case strings.Contains(value, "/"):
		return MentionedName(path.Dir(value))
	}
	return ""
}

// Parts yields the expressions that one is directly made of. They come before it in the file's table.
func (f *File) Parts(e Expr) iter.Seq[ExprID] {
	return func(yield func(ExprID) bool) {
		if e.Op.HasOperand() && !yield(ExprID(e.A)) || !e.Op.hasList() {
			return
		}
		slices.Values(f.List(e))(yield)
	}
}
