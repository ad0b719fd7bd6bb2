// Package dotnettest follows the set-up that .NET's test runners find outside a test's own class.
package dotnettest

import (
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/framework"
)

// Pack is NUnit, xUnit and MSTest.
var Pack = &framework.Pack{Name: "dotnettest", Family: "dotnet", Scan: scan}

const (
	namespaces  = "dotnet test namespace"
	collections = "dotnet test collection"
)

func scan(f *framework.File) {
	if !f.InTest() {
		return
	}
	for _, class := range f.Decls(facts.Class) {
		around := namespacesOf(class)
		if class.Annotations("SetUpFixtureAttribute") != nil { // It is for its namespace and those below.
			f.Offer(framework.Key(namespaces, around[len(around)-1]), framework.Runs, class)
		}
		for _, method := range class.Children(facts.Method) {
			if method.Annotations("AssemblyInitializeAttribute", "AssemblyCleanupAttribute", "ModuleInitializerAttribute") != nil {
				f.Offer(framework.Key(namespaces, ""), framework.Runs, method)
			}
		}
		for _, c := range class.Annotations("CollectionDefinitionAttribute") {
			f.Offer(framework.Key(collections, c.Arg(0).Text()), framework.Runs, class)
		}
		for _, c := range class.Annotations("CollectionAttribute") {
			f.Need(c.Site, framework.ByInjection, framework.Key(collections, c.Arg(0).Text()))
		}
		for _, name := range around {
			if class.Children(facts.Test) != nil {
				f.Need(class.Site(), framework.ByInjection, framework.Key(namespaces, name))
			}
		}
	}
}

// namespacesOf returns the namespaces around a declaration, outermost first: "", ".Shop" and ".Shop.Tests".
func namespacesOf(d framework.Decl) []string {
	if d.Kind() == facts.FileKind {
		return []string{""}
	}
	around := namespacesOf(d.Parent())
	if d.Kind() == facts.Namespace {
		around = append(around, around[len(around)-1]+"."+d.Name())
	}
	return around
}
