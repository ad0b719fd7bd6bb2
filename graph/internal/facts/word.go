package facts

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

// A Word is a string literal that may be the name of a declaration or a folder. Reflection, an annotation or a library
// can find code by it, as in `getMethod("send")`, `@MethodSource("prices")` and `#[serde(default = "default_port")]`.
type Word struct {
	Key uint64 // see WordKey
	In  DeclID // the innermost declaration around it
}

// WordKey returns the key of a name. The qualifier may be "". It is the name's class, file or folder, as in "Cart#total",
// "cart:total" and "example.com/shop/cart.total". Keys are the same in all languages, since a string can cross them.
func WordKey(qualifier, name string) uint64 {
	return HashedWordKey(HashText(qualifier), HashText(name))
}

// HashedWordKey is WordKey for the HashText of each.
func HashedWordKey(qualifier, name uint64) uint64 { return Mix(Mix(9, qualifier), name) }

type draftWord struct {
	key uint64
	at  int32
}

func isNamePart(r rune) bool {
	return r == '_' || r == '$' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isSeparator(r rune) bool {
	return r == '.' || r == ':' || r == '#' || r == '@' || r == '/' || r == '\\'
}

// extensions are common ones of files. "index.html" is no function html of a module index.
var extensions = strings.Fields(".html .htm .css .js .json .txt .md .xml .yaml .yml .toml .csv .svg .png .sql .log .db .env .ini")

// Word records a string at an offset, if it is a name or a row of names. Of "a.b.Cart.total" it keeps b.Cart and Cart.total.
func (b *Builder) Word(value string, at int32) {
	value = strings.TrimSuffix(value, "()")
	if len(value) < 2 || len(value) > maxText || strings.ContainsFunc(value, func(r rune) bool { return !isNamePart(r) && !isSeparator(r) }) {
		return
	}
	if extension := path.Ext(value); extension != "" && slices.Contains(extensions, extension) {
		return
	}
	names := make([]string, 0, 8)
	for name := range strings.FieldsFuncSeq(value, isSeparator) {
		names = append(names, name)
	}
	if isPath := strings.ContainsAny(value, "./"); len(names) == 1 && !isPath && !unicode.IsDigit(rune(value[0])) {
		b.words = append(b.words, draftWord{WordKey("", names[0]), at})
	}
	for i := max(1, len(names)-2); i < len(names); i++ {
		b.words = append(b.words, draftWord{WordKey(names[i-1], names[i]), at})
	}
}

// dropTitles removes the words that are the titles of tests, as in `describe("report", …)`. The words must be in order.
func (b *Builder) dropTitles() {
	isTitle := map[draftWord]bool{}
	for id := range b.draft.Decls {
		d := &b.draft.Decls[id]
		if d.Kind != Test && d.Kind != Suite {
			continue
		}
		first, _ := slices.BinarySearchFunc(b.words, b.spans[id].whole.Start, func(w draftWord, at int32) int { return cmp.Compare(w.at, at) })
		if first < len(b.words) && b.words[first].key == WordKey("", d.Name) {
			isTitle[b.words[first]] = true
		}
	}
	b.words = slices.DeleteFunc(b.words, func(w draftWord) bool { return isTitle[w] })
}

// finishWords gives each word to the innermost declaration around it, once.
func (b *Builder) finishWords() []Word {
	if len(b.words) == 0 {
		return nil
	}
	var waiting []DeclID // by where they start
	for id := 1; id < len(b.draft.Decls); id++ {
		if d := &b.draft.Decls[id]; d.Kind == Closure || d.Kind.HasCode() && (d.Kind != Field || d.Has(HasBody)) {
			waiting = append(waiting, DeclID(id))
		}
	}
	slices.SortStableFunc(waiting, func(x, y DeclID) int { return cmp.Compare(b.spans[x].whole.Start, b.spans[y].whole.Start) })
	slices.SortFunc(b.words, func(x, y draftWord) int { return cmp.Compare(x.at, y.at) })
	b.dropTitles()
	words := make([]Word, len(b.words))
	open := []DeclID{0}
	for i, word := range b.words {
		for ; len(waiting) > 0 && b.spans[waiting[0]].whole.Start <= word.at; waiting = waiting[1:] {
			open = append(open, waiting[0])
		}
		for len(open) > 1 && b.spans[open[len(open)-1]].whole.End <= word.at {
			open = open[:len(open)-1]
		}
		words[i] = Word{word.key, open[len(open)-1]}
	}
	slices.SortFunc(words, func(x, y Word) int { return cmp.Or(cmp.Compare(x.In, y.In), cmp.Compare(x.Key, y.Key)) })
	return slices.Clip(slices.Compact(words))
}
