package warnings

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/mention"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// syntaxWarnings names the files whose syntax errors may hide a use of the subject.
func syntaxWarnings(ctx context.Context, v *scan.View, about *subject) []string {
	var users, names []string
	partial := v.Partial()
	hidden, err := parallel.Map(ctx, len(partial), func(i int) string { return hiddenIn(v, partial[i], about) })
	if err != nil && ctx.Err() == nil {
		panic(err) // It was one, in a worker.
	}
	for i, name := range hidden {
		if name != "" {
			users, names = append(users, partial[i]), append(names, name)
		}
	}
	if users == nil {
		return nil
	}
	slices.Sort(names)
	return []string{fmt.Sprintf("syntax errors may hide a use of %s in %s", firstFew(slices.Compact(names)), firstFew(users))}
}

// recoveryLines is how far past a syntax error the parser may still misread the code.
const recoveryLines = 2

// unparsedLines returns a test of whether a line is in or just after a syntax error. In a file that is not in the graph, all are.
func unparsedLines(file *index.File) func(line int) bool {
	errors := sync.OnceValue(func() []facts.Lines { return file.Outline().Errors }) // Most texts are ruled out before any line.
	return func(line int) bool {
		return file == nil || slices.ContainsFunc(errors(), func(l facts.Lines) bool { return l.Overlaps(line-recoveryLines, line) })
	}
}

// hiddenIn returns a name of the subject that a file spells at a syntax error, where the graph does not account for it, or "". Of many names,
// some are always found by chance, so then only those of the file's own language count.
func hiddenIn(v *scan.View, file string, about *subject) string {
	names := about.only
	if names == nil {
		names = about.byFamily[v.Family(file)]
	}
	if names == nil || !names.MayBeIn(wordsOf(v, file)) {
		return ""
	}
	text := v.Text(file)
	if text == nil {
		return names.Any()
	}
	known := knownMentions{graph: v.Graph, file: file, about: about, isUnparsed: unparsedLines(v.Facts(file))}
	for found := range names.In(text, known.isUnparsed) {
		if !known.take(found) {
			return found.Name
		}
	}
	return ""
}

// knownMentions counts the places at which the graph knows a file to declare or use the subject. It looks at one line at a
// time, since finding what an edge leads to reads another file.
type knownMentions struct {
	graph      *index.Graph
	file       string
	about      *subject
	isUnparsed func(line int) bool

	decls map[int][]index.Node // By line. It is nil until the first mention.
	edges map[int][]index.Edge // By line.
	line  int
	left  map[string]int // By word or operator on that line: the places that are not yet taken.
}

// take reports whether one more place accounts for a mention. The mentions must come in the order of their lines.
func (k *knownMentions) take(found mention.Mention) bool {
	if k.decls == nil {
		k.sortByLine()
	}
	if k.left == nil || k.line != found.Line {
		k.line, k.left = found.Line, k.countOn(found.Line)
	}
	k.left[found.Text]--
	return k.left[found.Text] >= 0
}

func (k *knownMentions) sortByLine() {
	k.decls, k.edges = map[int][]index.Node{}, map[int][]index.Edge{}
	for _, n := range k.graph.Nodes(k.file) {
		line := int(k.graph.Decl(n).Pos.Line)
		k.decls[line] = append(k.decls[line], n)
	}
	id, ok := k.graph.ID(k.file)
	if !ok {
		return
	}
	for _, e := range k.graph.SingleEdges(id, nil) {
		if line := int(e.Pos.Line); line != 0 && k.isUnparsed(line) {
			k.edges[line] = append(k.edges[line], e)
		}
	}
}

func (k *knownMentions) countOn(line int) map[string]int {
	type place struct {
		text   string
		column int32
	}
	counts, seen := map[string]int{}, map[place]bool{}
	note := func(n index.Node, pos facts.Pos) {
		if !k.about.has(n) {
			return
		}
		for _, word := range spellingOf(k.graph, n).words() {
			for _, part := range mention.Parts(word) {
				if at := (place{part, pos.Column}); !seen[at] {
					seen[at] = true
					counts[part]++
				}
			}
		}
	}
	for _, n := range k.decls[line] {
		note(n, k.graph.Decl(n).Pos)
	}
	for _, e := range k.edges[line] {
		for _, to := range k.graph.Ends(e) {
			note(to, e.Pos)
		}
	}
	return counts
}
