// Package syntax parses source with tree-sitter into a flat array that plain Go can walk.
//
// It holds the project's only cgo and unsafe code, and knows nothing of declarations or of any one language.
package syntax

// // The arena's thread-local variable needs MinGW's runtime, and few Windows machines have its DLLs.
// #cgo windows LDFLAGS: -static
// #include <stdlib.h>
// #include "arena.h"
// #include "flatten.h"
import "C"

import (
	"errors"
	"fmt"
	"hash/fnv"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Limits on one file. Real code nests a few hundred levels at most and parses in well under a second.
// MaxParseTime counts the processor time of the parsing thread, so a suspended process does not use it up.
const (
	MaxDepth     = 5000
	MaxParseTime = 10 * time.Second
)

// ErrTooDeep is the refusal of a file that nests beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("syntax nests more than %d levels deep", MaxDepth)

// These refusals depend on the state of the machine and not only on the file, so they must never be stored.
var (
	// ErrTooSlow is the refusal of a file whose parse used up MaxParseTime.
	ErrTooSlow = fmt.Errorf("parsing took more than %v", MaxParseTime)
	// ErrNoMemory is the refusal of a file whose tree could not be allocated.
	ErrNoMemory = errors.New("not enough memory for the syntax tree")
)

func init() {
	C.flat_limit_arenas(C.int(2 * runtime.NumCPU()))
	C.arena_install()
}

// A Tree is a parsed file. Its nodes are valid until Close.
type Tree struct {
	grammar *tables
	nodes   []flatNode
	text    string
	// Original is the text as its author wrote it. Set it if the parsed text is a rewritten one of the same length.
	Original string
	// HasError reports that the grammar could not read all of the text.
	HasError bool
}

// flatNode mirrors C's flat_node.
type flatNode struct {
	symbol, field             uint16
	start, end, after, parent int32
}

// A Grammar is a tree-sitter language. Its name tables are read on first use.
type Grammar struct {
	load        func() *tables
	expandAfter int64 // see ExpandingAfter
}

type tables struct {
	language unsafe.Pointer
	symbols  []symbol
	fields   []string
	layout   *Layout

	parsed   atomic.Int64 // bytes
	expanded func() unsafe.Pointer
}

// ExpandingAfter returns the grammar with another number of bytes that the process parses before it gets a full table of
// actions. That takes some megabytes and milliseconds, and spares each later parse many searches.
func (g *Grammar) ExpandingAfter(bytes int64) *Grammar { return &Grammar{g.load, bytes} }

const usualExpandAfter = 512 << 10

// languageFor returns the form of the grammar that is best for the next text. Both give the same trees.
func (g *Grammar) languageFor(text string) unsafe.Pointer {
	t := g.load()
	if t.parsed.Add(int64(len(text))) <= g.expandAfter {
		return t.language
	}
	parallel.AddSpareProcessor() // So much text means that many more parses are likely.
	return t.expanded()
}

type symbol struct {
	name           string
	named, comment bool
	hash           uint64 // of the name
	// The rest is what the Layout says of it.
	literal, inline, unparsed, terminator bool
	markup                                func(string) string
	leaf                                  func(Node) string
}

// Own adapts the function by which a grammar's own Go module gives its language, for NewGrammar.
func Own(get func() unsafe.Pointer) func() *sitter.Language {
	return func() *sitter.Language { return sitter.NewLanguage(get()) }
}

// WithScannerState is for a grammar whose scanner allocates too little for its own state. It gets ample zeroed memory.
func WithScannerState(get func() *sitter.Language) func() *sitter.Language {
	return func() *sitter.Language { return sitter.NewLanguage(C.flat_with_scanner_state(pointerOf(get()))) }
}

// pointerOf returns the C pointer that is a Language's only field.
func pointerOf(language *sitter.Language) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(language))
}

// NewGrammar wraps the GetLanguage function of a go-tree-sitter grammar package.
func NewGrammar(get func() *sitter.Language, layout *Layout) *Grammar {
	return &Grammar{sync.OnceValue(func() *tables {
		language := get()
		t := &tables{language: pointerOf(language), layout: layout}
		t.expanded = sync.OnceValue(func() unsafe.Pointer { return C.flat_with_full_table(t.language) })
		for i := range language.SymbolCount() {
			name := language.SymbolName(sitter.Symbol(i))
			named := language.SymbolType(sitter.Symbol(i)) == sitter.SymbolTypeRegular
			t.symbols = append(t.symbols, newSymbol(name, named, layout))
		}
		for i := range int(C.flat_field_count(t.language)) + 1 {
			t.fields = append(t.fields, language.FieldName(i))
		}
		return t
	}), usualExpandAfter}
}

func newSymbol(name string, named bool, layout *Layout) symbol {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return symbol{
		name: name, named: named, hash: hash.Sum64(),
		comment:    named && slices.Contains(layout.Comments, name),
		literal:    named && slices.Contains(layout.Literals, name),
		inline:     slices.Contains(layout.Inline, name),
		unparsed:   slices.Contains(layout.Unparsed, name),
		terminator: name == layout.Terminator,
		markup:     layout.Markup[name],
		leaf:       layout.Leaves[name],
	}
}

// Names returns the names of the grammar's nodes and of its fields.
func (g *Grammar) Names() (nodes, fields []string) {
	for _, s := range g.load().symbols {
		nodes = append(nodes, s.name)
	}
	return nodes, g.load().fields
}

// Parse reads text, or says which limit it is beyond.
func (g *Grammar) Parse(text string) (*Tree, error) { return g.ParseMasked(text, text) }

// ParseMasked parses masked, and gives its nodes the bytes of text, which has the same length.
func (g *Grammar) ParseMasked(masked, text string) (*Tree, error) {
	t := g.load()
	if t.layout.LacksIdeographs {
		masked = maskIdeographs(masked)
	}
	var cuts []cut
	if t.layout.BlanksLines {
		masked, cuts = withoutBlankLines(masked)
	}
	var flat C.flat_tree
	if recent.serves(masked) {
		flat = recent.parse(g.languageFor(masked), masked)
	} else {
		flat = C.flat_parse(g.languageFor(masked), pointerTo(masked), C.uint32_t(len(masked)), maxParseMicros, MaxDepth)
	}
	tree := &Tree{t, unsafe.Slice((*flatNode)(unsafe.Pointer(flat.nodes)), flat.count), text, text, flat.has_error != 0}
	if flat.status == C.FLAT_OK {
		restore(tree.nodes, cuts)
		return tree, nil
	}
	tree.Close()
	switch flat.status {
	case C.FLAT_TOO_DEEP:
		return nil, ErrTooDeep
	case C.FLAT_TOO_SLOW:
		return nil, ErrTooSlow
	}
	return nil, ErrNoMemory
}

const maxParseMicros = C.uint64_t(MaxParseTime / time.Microsecond)

func pointerTo(text string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(text))) }

// Root returns the node of the whole file.
func (t *Tree) Root() Node { return Node{t, 0} }

// Close frees the nodes.
func (t *Tree) Close() {
	C.free(unsafe.Pointer(unsafe.SliceData(t.nodes)))
	t.nodes = nil
}
