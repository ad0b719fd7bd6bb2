package search

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/words"
)

// A query is the text to search for, taken apart.
type query struct {
	text   string
	terms  []term
	joined string // The words with nothing between them.
}

// A term is one word of a query, in lower case.
type term struct{ word, stem string }

// A candidate is a symbol to match. Store.save in shop/store.py has the name save and the owner Store.
type candidate struct {
	name     string
	owner    *owner
	path     string
	pathFits []int // By term.
	isFile   bool
}

// An owner is the classes and namespaces around some symbols.
type owner struct {
	prefix string // The start of the symbols' dotted names, such as "Store.".
	joined string // The words with nothing between them.
	fits   []int  // By term.
}

func (q query) newOwner(names []string) *owner {
	all := slices.Collect(words.Of(strings.Join(names, " ")))
	return &owner{prefix: strings.Join(append(slices.Clip(names), ""), "."), joined: strings.Join(all, ""), fits: q.fits(all)}
}

// fits says how well each term fits the best of some words.
func (q query) fits(words []string) []int {
	joined := strings.Join(words, "")
	fits := make([]int, len(q.terms))
	for i, t := range q.terms {
		fits[i] = t.fit(words, joined)
	}
	return fits
}

func newQuery(text string) query {
	q := query{text: strings.TrimSuffix(strings.TrimSpace(text), "()")}
	for word := range words.Of(text) {
		q.terms = append(q.terms, term{word, stemOf(word)})
		q.joined += word
	}
	return q
}

// stemOf drops an English ending, so that "checked" and "checks" both find check.
func stemOf(word string) string {
	const shortest = 3
	for _, ending := range []string{"ing", "ies", "ed", "es", "s"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= shortest {
			return stem
		}
	}
	return word
}

// mayMatch is a quick test that most names fail.
func (q query) mayMatch(name string) bool {
	if name == q.text {
		return true
	}
	name = strings.ToLower(name)
	if slices.ContainsFunc(q.terms, func(t term) bool { return strings.Contains(name, t.stem) }) {
		return true
	}
	return len(q.terms) == 1 && strings.Contains(strings.ReplaceAll(name, "_", ""), q.joined)
}

// The points for a term: how well it fits a word, times where that word is.
const (
	fitsInside = 1 // "set" in reset
	fitsStart  = 2 // "auth" in authenticate
	fitsWhole  = 3

	inPath  = 1
	inOwner = 2
	inName  = 4
)

// coversWord is for a name that is one word of a longer query. It is little: for "password check", a field named password
// is no better a match than check_user_password.
const coversWord = inOwner * fitsWhole

// The points for the query as a whole. Each outweighs all that are less.
const (
	coversName  = 1 << 12 // Each word of the name is in the query: "store save item" for saveItem.
	sameWords   = 1 << 13 // "save item" or "saveitem" for saveItem, or "store save" for Store.save.
	sameLetters = 1 << 14 // "Store" for Store and not for store. A query in lower case does not tell those apart.
)

// match returns a candidate's score, or 0 if its name has nothing of the query, and how many terms it lacks.
func (q query) match(c candidate) (score, lacks int) {
	name := slices.Collect(words.Of(c.name))
	fits := q.fits(name)
	if c.name != q.text && !slices.ContainsFunc(fits, func(fit int) bool { return fit > 0 }) { // An operator's name has no words.
		return 0, 0
	}
	for i, fit := range fits {
		points := max(inName*fit, inOwner*c.owner.fits[i], inPath*c.pathFits[i])
		if points == 0 {
			lacks++
		}
		score += points
	}
	if c.isFile {
		return score + q.fileBonus(c), lacks
	}
	dotted, joined := c.owner.prefix+c.name, strings.Join(name, "")
	switch {
	case q.text == c.path+"::"+dotted, q.text != strings.ToLower(q.text) && (q.text == c.name || q.text == dotted):
		return sameLetters, 0
	case q.joined == joined, q.joined == c.owner.joined+joined:
		return sameWords, 0
	case q.covers(name) && len(name) < min(2, len(q.terms)):
		score += coversWord
	case q.covers(name):
		score += coversName
	}
	return score, lacks
}

// fileBonus puts a file first if the query is the end of its path. For "store", store.py comes just after the class Store.
func (q query) fileBonus(c candidate) int {
	switch {
	case strings.HasSuffix("/"+c.path, "/"+q.text):
		return sameLetters
	case q.covers(slices.Collect(words.Of(strings.TrimSuffix(c.name, path.Ext(c.name))))) && len(q.terms) == 1:
		return coversName
	}
	return 0
}

// covers reports whether each of some words is a term.
func (q query) covers(words []string) bool {
	isLeft := func(word string) bool {
		return !slices.ContainsFunc(q.terms, func(t term) bool { return t.is(word) })
	}
	return len(words) > 0 && !slices.ContainsFunc(words, isLeft)
}

// is reports whether a word is the term, but for an ending: "saved" is save, and "entries" is entry.
func (t term) is(word string) bool {
	return word == t.word || stemOf(word) == t.stem || t.stem != t.word && (word == t.stem+"e" || word == t.stem+"y")
}

// fit says how well a term fits the best of some words, or returns 0. Joined has them with nothing between them.
func (t term) fit(words []string, joined string) int {
	const shortestInside = 3
	switch {
	case !strings.Contains(joined, t.stem):
		return 0
	case slices.ContainsFunc(words, t.is):
		return fitsWhole
	case slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, t.word) }):
		return fitsStart
	case len(t.word) >= shortestInside && strings.Contains(joined, t.word):
		return fitsInside
	}
	return 0
}
