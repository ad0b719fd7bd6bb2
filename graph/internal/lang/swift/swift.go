// Package swift reads Swift, with the conventions of XCTest and Swift Testing.
//
// Which module a file belongs to is said elsewhere, by Package.swift. So all files publish in one space, and sees
// hides from each the modules that it does not import. An optional is read as the type that it wraps.
package swift

import (
	_ "embed" // the prelude
	"path"
	"regexp"
	"strings"

	grammar "github.com/smacker/go-tree-sitter/swift"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

//go:embed prelude.txt
var prelude string

// Language is Swift.
var Language = &lang.Language{
	Name:       "swift",
	Family:     "swift",
	Extensions: []string{".swift"},
	IsTest:     isTest,
	Extract:    extract,
	Prelude:    prelude,
	Sees:       sees,
	Global:     global,
	Commands:   commands,
	Rules: lang.Rules{
		ImplicitSelf: true, Overloads: true, Labels: true, Extensions: true, ImportsByUse: true, LazyStatics: true,
		Call: "callAsFunction", Index: subscript, Iterate: []string{"makeIterator"}, Next: "next", Top: "Any",
		Converts: map[string][]string{"String": {}},
	},
}

const (
	manifest  = "Package.swift"
	subscript = "subscript"
)

var swift = syntax.NewGrammar(grammar.GetLanguage)

// repairs cover the newer syntax that the grammar lacks.
var repairs = []lang.Repair{
	{Pattern: regexp.MustCompile(`(#)(?:expect|require|Preview|Predicate)\b`), With: "_"},
	{Pattern: regexp.MustCompile(`(?m)^[ \t]*(#(?:if|else|elseif|endif|warning|error)\b.*)`)},
	{Pattern: regexp.MustCompile(`(@unchecked|@retroactive|@preconcurrency|nonisolated\(unsafe\)|\bsending|\bconsuming|\bborrowing) \w`)},
	{Pattern: regexp.MustCompile(`\bthrows(\([\w. ]+\))`)},
}

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	result expr // what the function being read returns
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	x := &extractor{Walker: lang.Walker{Builder: b}}
	x.Visit, b.ImplicitSelf = func(n node) expr { return x.visit(n, facts.Unknown) }, true
	return lang.Walk(swift, b, text, func(root node) {
		if path.Base(b.Path()) == manifest {
			x.targets(root)
			return
		}
		b.Publish(0, "")
		x.Children(root)
	}, repairs...)
}

// The marks by which sees knows the modules.
func moduleMark(name string) string       { return "module " + name }
func folderMark(dir string) string        { return "module in " + dir }
func importMark(file, name string) string { return "import " + name + " in " + file }
func exportMark(name string) string       { return "exported " + name }

// movedMark says that the module in a folder does not have the folder's name.
func movedMark(dir string) string { return "renamed " + dir }

// targets marks the folders of a package's targets.
func (x *extractor) targets(n node) {
	kind := n.Child(0).Text()
	if !n.Is("call_expression") || kind != ".target" && kind != ".executableTarget" && kind != ".testTarget" && kind != ".macro" {
		for c := range n.Children() {
			x.targets(c)
		}
		return
	}
	options := map[string]string{}
	for arg := range n.Find("call_suffix").Find("value_arguments").Children() {
		options[arg.Field("name").Text()] = lang.Unquote(arg.Field("value"))
	}
	name, folders := options["name"], []string{options["path"]}
	if folders[0] == "" {
		folders = []string{"Sources/" + name, "Source/" + name, "Tests/" + name}
	}
	x.Mark(moduleMark(name))
	for _, folder := range folders {
		dir := path.Join(path.Dir(x.Path()), folder)
		if x.Mark(folderMark(dir)); path.Base(dir) != name {
			x.Mark(movedMark(dir))
		}
	}
}

func (x *extractor) importLine(n node) {
	x.Skip(lang.Span(n))
	name := n.Find("identifier").Child(0).Text()
	if x.Mark(importMark(x.Path(), name)); strings.Contains(n.Find("modifiers").Text(), "@_exported") {
		x.Mark(exportMark(name))
	}
}

// moduleOf returns the folder of the target that a file is in, or "".
func moduleOf(p lang.Project, file string) string {
	for dir := range lang.Dirs(file) {
		if p.Marked(folderMark(dir)) {
			return dir
		}
	}
	return ""
}

func sees(p lang.Project, from, to string) bool {
	own, other := moduleOf(p, from), moduleOf(p, to)
	switch name := path.Base(other); {
	case own == other:
		return true
	case other == "" || isTest(to): // no package exports it
		return own == ""
	default:
		return p.Marked(importMark(from, name)) || p.Marked(exportMark(name)) || p.Marked(movedMark(other))
	}
}

// global lets a module's name qualify what it declares.
func global(p lang.Project, _, name string) lang.Module {
	if p.Marked(moduleMark(name)) {
		return lang.Module{Space: facts.SpaceName("")}
	}
	return lang.Module{}
}

func isTest(file string) bool {
	for part := range strings.SplitSeq(strings.TrimSuffix(file, ".swift"), "/") {
		if strings.HasSuffix(part, "Tests") || part == "tests" {
			return true
		}
	}
	return false
}

func commands(p lang.Project, tests []lang.TestCase) []lang.Command {
	var all []lang.Command
	for found, tests := range lang.Group(tests, func(t lang.TestCase) string { return lang.Nearest(p, t.File, manifest) }) {
		if found == "" { // an Xcode project, whose scheme and destination only its user knows
			continue
		}
		argv := []string{"swift", "test"}
		if names := lang.Selection(tests, func(t lang.TestCase) string {
			if len(t.Scope) == 0 || t.Shared {
				return regexp.QuoteMeta(t.Name)
			}
			return t.Scope[len(t.Scope)-1] + "/" + regexp.QuoteMeta(t.Name)
		}); names != nil {
			argv = append(argv, "--filter", strings.Join(names, "|"))
		}
		all = append(all, lang.Command{Dir: path.Dir(found), Argv: argv})
	}
	return all
}
