package syntax

import (
	"math"
	"strings"
)

// A Token is a piece of source that a formatter cannot add, remove or change.
type Token struct {
	Text string
	// Start and End are a range inside the declaration that the token belongs to.
	Start, End int32
	// Depth and Joint are the depth and the type of the innermost node that holds both this token and the one before.
	// They give the tree's shape: in `return x` that node is a return statement, and in `return; x` it is a block.
	Depth int32
	Joint uint64
	// Leads marks a comment that belongs to whatever follows it.
	Leads bool
}

// SignificantTokens yields the tokens of a node in order, without what the grammar's Layout says is layout.
// They are read from the tree's Original, so syntax that was blanked for the grammar's sake is among them.
func (n Node) SignificantTokens(yield func(Token)) {
	if !n.OK() {
		return
	}
	r := tokenReader{tree: n.tree, yield: yield}
	if n.at == 0 {
		r.children(n, 0, 0, int32(len(n.tree.text)))
	} else {
		r.node(n, 0)
	}
	r.flushComments()
}

type tokenReader struct {
	tree  *Tree
	yield func(Token)
	// next has the Depth and Joint of the coming token, and the range of the last.
	next Token
	// comments is the row of comments since the last token.
	comments     struct{ start, end int32 }
	splitLineEnd bool // see emit
}

func (r *tokenReader) emit(text string, start, end int32) {
	if r.splitLineEnd {
		text = strings.TrimPrefix(text, "\n")
	}
	// A grammar may end an escape between the two bytes of a Windows line end, as in a string continued with a backslash.
	r.splitLineEnd = strings.HasSuffix(text, "\\\r")
	if r.splitLineEnd {
		text += "\n"
	}
	if text == "" {
		return
	}
	r.flushComments()
	r.next.Text, r.next.Start, r.next.End = text, start, end
	r.yield(r.next)
	r.next.Depth = math.MaxInt32
}

func (r *tokenReader) flushComments() {
	row := r.comments
	if row.end == 0 {
		return
	}
	r.comments.end = 0
	here, next := r.tree.grammar.layout.Directives(r.tree.Original[row.start:row.end])
	if here != "" {
		r.yield(Token{Text: here, Start: row.start, End: row.end, Depth: math.MaxInt32})
	}
	if next != "" {
		r.yield(Token{Text: next, Start: row.start, End: row.end, Depth: math.MaxInt32, Leads: true})
	}
}

func (r *tokenReader) node(n Node, depth int32) {
	t := r.tree
	s, start, end := t.symbol(n.at), n.Start(), n.End()
	switch text := t.Original[start:end]; {
	case s.comment && t.grammar.layout.Directives != nil:
		if r.comments.end == 0 {
			r.comments.start = start
		}
		r.comments.end = end
	case s.comment:
	case t.nodes[n.at].after > n.at+1:
		r.children(n, depth, start, end)
	case n.missing():
		r.emit("\x00"+s.name, r.next.Start, r.next.End)
	case isBlank(text) && text != n.Text(): // A repair wrote it over white space.
	case s.unparsed, s == &errorSymbol:
		r.words(start, end, s.unparsed)
	case s.terminator && text == s.name:
		r.emit(text, r.next.Start, r.next.End)
	case s.leaf != nil && text == n.Text() && !n.Parent().Is(errorSymbol.name):
		r.emit(s.leaf(n), start, end)
	default:
		r.emit(text, start, end)
	}
}

func (r *tokenReader) children(n Node, depth, at, end int32) {
	t := r.tree
	s := t.symbol(n.at)
	for i := n.at + 1; i < t.nodes[n.at].after; i = t.nodes[i].after {
		if t.symbol(i).inline {
			continue
		}
		r.join(s, depth)
		r.gap(s, depth, at, t.nodes[i].start)
		r.node(Node{t, i}, depth+1)
		at = t.nodes[i].end
	}
	r.gap(s, depth, at, end)
}

// join notes that the coming token and the last have at most the node s in common.
func (r *tokenReader) join(s *symbol, depth int32) {
	if depth < r.next.Depth || r.next.Joint == 0 {
		r.next.Depth, r.next.Joint = depth, s.hash
	}
}

// gap reads text that belongs to no child: a string's between its escapes, a token that the grammar hides,
// or syntax that was blanked.
func (r *tokenReader) gap(s *symbol, depth, start, end int32) {
	if start >= end {
		return
	}
	text := r.tree.Original[start:end]
	if s.markup == nil && !s.literal && isBlank(text) {
		return
	}
	r.join(s, depth)
	switch {
	case s.literal:
		r.emit(text, start, end)
	case s.markup != nil:
		r.emit(s.markup(text), start, end)
	default:
		r.words(start, end, text != r.tree.text[start:end])
	}
	r.join(s, depth)
}

func isBlank(text string) bool {
	for i := range len(text) {
		if text[i] > ' ' {
			return false
		}
	}
	return true
}

// words emits text that has no tree as words, quoted strings and single marks. With comments, it passes over those of
// C's form, which only a stretch that the grammar never saw can hold.
func (r *tokenReader) words(start, end int32, comments bool) {
	original := r.tree.Original
	depth, joint := r.next.Depth, r.next.Joint
	// Blanked words at the start of a line decorate what follows them there, as in `EXPORT int f()`.
	line := start + int32(strings.LastIndexByte(original[start:end], '\n')) + 1
	decorates := (line > start || start == 0) && int(end) < len(original) && original[end] > ' '
	for at := start; at < end; {
		word := firstWord(original[at:end], comments)
		from, to := at, at+int32(len(word))
		at = to
		isComment := len(word) > 1 && word[0] == '/'
		if word[0] <= ' ' || word == `\` || isComment || word == ";" && r.tree.grammar.layout.Terminator == "" {
			continue
		}
		if decorates && from >= line {
			from, to = end, end+1
		}
		if r.next.Depth == math.MaxInt32 {
			r.next.Depth, r.next.Joint = depth, joint
		}
		r.emit(word, from, to)
	}
}

func firstWord(text string, comments bool) string {
	end := 1
	switch {
	case comments && strings.HasPrefix(text, "//"):
		line, _, _ := strings.Cut(text, "\n")
		return line
	case comments && strings.HasPrefix(text, "/*"):
		inside, _, _ := strings.Cut(text[2:], "*/")
		end = len(inside) + 4
	case text[0] == '"' || text[0] == '\'':
		for ; end < len(text) && text[end] != text[0] && text[end] != '\n'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		end++
	case inWord(text[0]):
		for end < len(text) && inWord(text[end]) {
			end++
		}
	}
	return text[:min(end, len(text))]
}

func inWord(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
