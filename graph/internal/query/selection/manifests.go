package selection

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/dependency"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// followManifest leads from the libraries whose versions differ to the files that import them.
func (f *follower) followManifest(file string, ecosystem *dependency.Ecosystem) {
	before, after := f.textBefore(file), f.view.Text(file)
	change := ecosystem.Compare(file, before, after)
	if change.Other {
		f.fallBack(file, "it says how the project is built or run", ecosystem.Languages)
		return
	}
	used := map[string]bool{}
	if ecosystem.Imported != nil && len(change.Libraries) > 0 {
		for _, source := range f.sourcesOf(f.projectOf(file), ecosystem.Languages) {
			imported := slices.DeleteFunc(importedLibraries(f.graph.File(source), ecosystem), func(library string) bool {
				_, differs := slices.BinarySearch(change.Libraries, library)
				return !differs
			})
			if len(imported) > 0 {
				f.addWholeFile(source, file)
			}
			// What only tests and tools import may be the test runner or its plugin, on which every test depends.
			for _, library := range imported {
				used[library] = used[library] || !f.graph.File(source).InTest() && !strings.Contains(path.Base(source), ".config.")
			}
		}
	}
	if unused := slices.DeleteFunc(change.Outermost, func(library string) bool { return used[library] }); len(unused) > 0 {
		f.fallBackFor(file, unused, ecosystem.Languages)
	}
}

// fallBackFor takes the tests of the projects under a lock file whose manifests name some libraries. For a library that
// none names, it takes those of all.
func (f *follower) fallBackFor(file string, libraries, languages []string) {
	root := f.projectOf(file)
	namers := map[string][]string{} // By each text between two quotes: the projects whose manifests have it.
	for project := range f.projects() {
		if within(root, project) {
			for _, text := range sorted(strings.Split(f.manifestOf(project), `"`)) {
				namers[text] = append(namers[text], project)
			}
		}
	}
	users := map[string]bool{}
	for _, library := range libraries {
		for _, project := range namers[library] {
			users[project] = true
		}
		users[root] = users[root] || namers[library] == nil
	}
	var tests []string
	for project, uses := range users {
		if uses {
			tests = append(tests, f.testFilesReaching(project, languages)...)
		}
	}
	if len(tests) > 0 {
		reason := fmt.Sprintf("it changes %s, which no code outside tests imports by that name", libraries[0])
		f.leads.Tests = append(f.leads.Tests, model.TestGroup{Cause: file, Files: sorted(tests), Fallback: reason})
	}
}

// importedLibraries returns the libraries that a file's imports may mean.
func importedLibraries(file *index.File, ecosystem *dependency.Ecosystem) []string {
	var imported []string
	u := file.Unit()
	for _, e := range u.Exprs {
		if e.Op == facts.OpModule {
			imported = append(imported, ecosystem.Imported(u.Name(e))...)
		}
	}
	return imported
}

// addWholeFile says that all code in a source file depends on another file.
func (f *follower) addWholeFile(source, cause string) {
	for _, n := range f.graph.Nodes(source) {
		f.addUser(n, f.graph.Decl(n).Pos, cause)
	}
}
