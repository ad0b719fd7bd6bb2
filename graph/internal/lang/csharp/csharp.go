// Package csharp reads C#, with the conventions of xUnit, NUnit and MSTest.
//
// A namespace is a shared space, and so is a partial class. Project references are not read: of namesakes, the nearest
// wins. A generic type is also known as Name`N, N being its number of type parameters, which tells it from its namesakes.
package csharp

import (
	_ "embed" // the prelude
	"path"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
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
	Rules: lang.Overloaded(lang.Rules{
		ImportsShadow: true, ImportsByUse: true, CapitalisedFunctions: true,
		Iterate: []string{"GetEnumerator"}, Index: indexer, Futures: []string{"Task", "ValueTask"}, Top: "Object",
		Converts: map[string][]string{
			"byte": strings.Fields("short int long float double decimal"), "short": strings.Fields("int long float double decimal"),
			"char": strings.Fields("int long float double decimal"), "int": strings.Fields("long float double decimal uint ulong short byte"),
			"long": strings.Fields("float double decimal"), "float": {"double"}, "double": {}, "decimal": {}, "bool": {}, "String": {},
		},
	}),
}

const indexer = "this[]"

func isTest(file string) bool {
	for part := range strings.SplitSeq(strings.TrimSuffix(file, ".cs"), "/") {
		if part == "test" || part == "tests" || strings.HasSuffix(part, "Tests") || strings.HasSuffix(part, ".Test") ||
			strings.HasSuffix(part, ".Specs") {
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
