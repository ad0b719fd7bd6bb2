package syntax

// A Layout is a language's own account of what a formatter may change, and what it may not. It names node types.
// White space between tokens is always layout: where it has a meaning, the shape of the tree shows it.
type Layout struct {
	// Comments are the nodes that may stand anywhere and are not code.
	Comments []string
	// Directives, if set, finds what is code after all in a row of comments. What it returns as here belongs to the
	// code around it, as `// @jest-environment node` does. What it returns as next belongs to the declaration that
	// follows, as `/** @dataProvider sums */` does.
	Directives func(comments string) (here, next string)
	// Literals are the nodes whose text between children is content, as the space in `"a\t b"` is.
	Literals []string
	// Markup gives the normal form of the text between a node's children, such as the words in a JSX element.
	Markup map[string]func(text string) string
	// Inline are the leaves that count as part of that text.
	Inline []string
	// Unparsed are the leaves that hold code which the grammar does not read, such as the body of a C macro.
	Unparsed []string
	// Leaves gives the normal form of a leaf, or "" if it is layout, as a trailing comma is.
	Leaves map[string]func(leaf Node) string
	// Terminator is the token that must end statements, if the language has one. It belongs to what it ends, so that
	// the semicolon in `struct A {};` is A's. Without one, a semicolon that the grammar hides is layout.
	Terminator string
	// LacksIdeographs says that the grammar does not take Han and Hangul characters for letters, though the language does.
	LacksIdeographs bool
	// BlanksLines says that whole lines are blanked before parsing, and that a row of blank lines means the same at any length.
	BlanksLines bool
}
