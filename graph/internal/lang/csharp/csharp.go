// Package csharp reads C#, with the conventions of xUnit, NUnit and MSTest.
//
// A namespace is a shared space, and so is a partial class. Project references are not read: of namesakes, the nearest
// wins. A generic type is also known as Name`N, N being its number of type parameters, which tells it from its namesakes.
package csharp

import (
	_ "embed" // the prelude
	"path"
	"strings"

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
	ReadManifest: lang.NoSettings,
	Rules: lang.Overloaded(lang.Rules{
		ImportsShadow: true, ImportsByUse: true, CapitalisedFunctions: true, InterfacesBind: true, InstanceOnlyMembers: true,
		Universal: lang.Words("ToString Equals GetHashCode GetType ReferenceEquals MemberwiseClone"),
		Iterate:   []string{"GetEnumerator"}, Index: indexer, Futures: []string{"Task", "ValueTask"}, Top: "Object",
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
