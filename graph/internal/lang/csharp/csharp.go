// Package csharp reads C#, with the conventions of xUnit, NUnit and MSTest.
//
// A namespace is a shared space, and so is a partial class. Project references are not read: of namesakes, the nearest
// wins. A generic type is also known as Name`N, N being its number of type parameters, which tells it from its namesakes.
package csharp

import (
	_ "embed" // the prelude
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	grammar "github.com/smacker/go-tree-sitter/csharp"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/syntax"
)

//go:embed prelude.txt
var prelude string

// Language is C#.
var Language = &lang.Language{
	Name:         "csharp",
	Family:       "dotnet",
	Extensions:   []string{".cs"},
	IsTest:       isTest,
	Extract:      extract,
	Prelude:      prelude,
	IsManifest:   func(file string) bool { return path.Ext(file) == ".csproj" },
	ReadManifest: readProject,
	Commands:     commands,
	Rules: lang.Rules{
		ImplicitSelf: true, CapitalisedFunctions: true, Overloads: true, ImportsByUse: true, LazyStatics: true,
		Iterate: []string{"GetEnumerator"}, Index: indexer, Futures: []string{"Task", "ValueTask"}, Top: "Object",
		Converts: map[string][]string{
			"byte": strings.Fields("short int long float double decimal"), "short": strings.Fields("int long float double decimal"),
			"char": strings.Fields("int long float double decimal"), "int": strings.Fields("long float double decimal uint ulong short byte"),
			"long": strings.Fields("float double decimal"), "float": {"double"}, "double": {}, "decimal": {}, "bool": {}, "String": {},
		},
	},
}

const indexer = "this[]"

var csharp = syntax.NewGrammar(grammar.GetLanguage)

// repairs read C# 12's collection expressions as parentheses, and give a body to a type that has none.
var repairs = sync.OnceValue(func() []lang.Repair {
	const before, after = `(?:[=(,>:?]|\breturn)\s`, `\s*[;,)]`
	return []lang.Repair{
		{Pattern: regexp.MustCompile(`(?:` + before + `|\()\s*(\[\])` + after), With: "0"},
		{Pattern: regexp.MustCompile(`(?:` + before + `|\()\s*(\[)[^\[\];]+\]` + after), With: "("},
		{Pattern: regexp.MustCompile(`(?:` + before + `|\()\s*\[[^\[\];]+?(,?\s*\])` + after), With: ")"},
		{Pattern: regexp.MustCompile(`[\[,]\s*(\.\.) ?\w`)},
		{Pattern: regexp.MustCompile(`\b(?:class|struct|interface) \w[^;{}=\n]*(;\r?\n)`), With: "{}"},
	}
})

type (
	node = syntax.Node
	expr = facts.ExprID
)

type extractor struct {
	lang.Walker
	source string // without repairs
}

func extract(b *facts.Builder, text string) (*facts.File, error) {
	x := &extractor{lang.Walker{Builder: b}, text}
	x.Visit, b.ImplicitSelf = x.visit, true
	return lang.Walk(csharp, b, withoutDirectives(text), func(root node) {
		b.Publish(0, "")
		x.Children(root) // a file-scoped namespace stays open
	}, repairs()...)
}

// withoutDirectives blanks preprocessor lines, which may stand anywhere. All branches of a conditional are kept
// if each is whole statements or members, and otherwise the first.
func withoutDirectives(text string) string {
	if !strings.Contains(text, "#if") {
		return text
	}
	type conditional struct {
		depth   int  // of braces, at its start
		whole   bool // it starts between statements or members
		dropped bool
	}
	var out strings.Builder
	open, depth, whole := []conditional{{}}, 0, true
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "//")
		code = strings.TrimSpace(code)
		top := &open[len(open)-1]
		blank := true
		switch {
		case strings.HasPrefix(code, "#if"):
			open = append(open, conditional{depth, whole, top.dropped})
		case strings.HasPrefix(code, "#el") && len(open) > 1:
			top.dropped = top.dropped || !top.whole || !whole || depth != top.depth
		case strings.HasPrefix(code, "#endif") && len(open) > 1:
			open = open[:len(open)-1]
		case !top.dropped:
			if blank = false; code != "" && code[0] != '#' {
				depth += strings.Count(code, "{") - strings.Count(code, "}")
				whole = strings.ContainsAny(code[len(code)-1:], ";{}")
			}
		}
		if body := strings.TrimSuffix(line, "\n"); blank {
			line = strings.Repeat(" ", len(body)) + line[len(body):]
		}
		out.WriteString(line)
	}
	return out.String()
}

func isTest(file string) bool {
	for part := range strings.SplitSeq(strings.TrimSuffix(file, ".cs"), "/") {
		if part == "test" || part == "tests" || strings.HasSuffix(part, "Tests") || strings.HasSuffix(part, ".Test") || strings.HasSuffix(part, ".Specs") {
			return true
		}
	}
	return strings.HasSuffix(file, "Test.cs")
}

func projectKey(dir string) string { return "csproj " + dir }

// readProject lets a project file, whatever its name, be found by its folder.
func readProject(file, _ string) ([]facts.Setting, error) {
	return []facts.Setting{{Key: projectKey(path.Dir(file)), Shared: true}}, nil
}

func commands(p lang.Project, tests []lang.TestCase) []lang.Command {
	var all []lang.Command
	for project, tests := range lang.Group(tests, func(t lang.TestCase) string {
		for dir := range lang.Dirs(t.File) {
			if found := p.Sharing(projectKey(dir)); len(found) > 0 {
				return found[0]
			}
		}
		return ""
	}) {
		if project == "" {
			continue
		}
		argv := []string{"dotnet", "test", lang.Within(path.Dir(project), project)}
		if filters := lang.Selection(tests, func(t lang.TestCase) string {
			if t.Shared { // its subclasses run it, under names of their own
				return "FullyQualifiedName~." + t.Name
			}
			return classFilter(t) + "." + t.Name
		}, classFilter); filters != nil {
			argv = append(argv, "--filter", strings.Join(filters, "|"))
		}
		all = append(all, lang.Command{Dir: path.Dir(project), Argv: argv})
	}
	return all
}

func classFilter(t lang.TestCase) string {
	classes := t.Scope
	if t.Space != "" {
		classes = classes[min(len(classes), strings.Count(t.Space, ".")+1):]
	}
	return "FullyQualifiedName~" + strings.TrimPrefix(t.Space+"."+strings.Join(classes, "+"), ".")
}

func withArity(name string, arity int) string {
	if arity == 0 {
		return name
	}
	return name + "`" + strconv.Itoa(arity)
}

// typ returns a value of the type that n spells.
func (x *extractor) typ(n node) expr {
	switch n.Type() {
	case "predefined_type":
		switch name := n.Text(); name {
		case "void":
			return facts.Nothing
		case "string":
			return x.Builtin("String")
		case "object":
			return x.Builtin("Object")
		default:
			return x.Builtin(name)
		}
	case "nullable_type", "pointer_type", "ref_type", "scoped_type", "tuple_element":
		return x.typ(n.Field("type"))
	case "array_type":
		x.Children(n.Field("rank"))
		return x.Builtin("Array", x.typ(n.Field("type")))
	case "tuple_type":
		return x.Tuple(lang.Each(n, x.typ)...)
	case "identifier", "generic_name", "qualified_name", "alias_qualified_name", "member_access_expression":
		if n.Text() != "dynamic" && n.Text() != "var" {
			return x.Instance(x.class(n, facts.UseType))
		}
	}
	return facts.Unknown
}

// class returns the type or namespace that a name denotes.
func (x *extractor) class(n node, kind facts.UseKind) expr { return x.suffixed(n, kind, "") }

// suffixed is class, with a suffix to the last name.
func (x *extractor) suffixed(n node, kind facts.UseKind, suffix string) expr {
	simple := n.Field("name").Or(n)
	name, args := lastName(n), lang.Each(simple.Find("type_argument_list"), x.typ)
	text := withArity(name.Text()+suffix, len(args))
	var class expr
	switch {
	case n.Is("alias_qualified_name"):
		class = x.Member(x.Space(""), text, facts.WantType)
	case simple != n:
		class = x.Member(x.class(n.Child(0), facts.UseType), text, facts.WantType)
	default:
		class = x.Name(text, n.Start(), facts.WantType)
	}
	return x.Generic(x.Use(kind, class, lang.Span(name)), args...)
}

// lastName returns the token that names a type or member.
func lastName(n node) node {
	if n = n.Field("name").Or(n); n.Is("generic_name") {
		return n.Child(0)
	}
	return n
}
