package selection

import (
	"context"

	"github.com/knockon-lsp/knockon/graph/internal/dependency"
	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// A follower finds the tests and code that changed files lead to, by ways that are no edges of the graph.
type follower struct {
	*suite
	before map[string]string // The base's texts of the manifests, and of the deleted files that may be coverage reports.
	leads  model.Leads
	users  map[mention]index.Node // see userOf
}

// Follow finds what some changed files lead to. For a file that is not code, the first of these applies:
//
//  1. the user's [[depends]];
//  2. the code that embeds, imports or names it;
//  3. a convention: a runner's set-up, a snapshot, test data, or the importers of a library whose version it changes;
//  4. nothing, if it is known to be harmless, as prose and a coverage report are;
//  5. else the fallback: all tests of its project.
//
// AtBase returns the texts that some files had at the base. A manifest for which it has none counts as changed throughout.
func Follow(ctx context.Context, v *scan.View, files []string, atBase func(files []string) map[string]string) (model.Leads, error) {
	f := &follower{suite: newSuite(v), users: map[mention]index.Node{}}
	f.before = atBase(filter.Keep(files, f.needsBaseText))
	mentions := f.findMentions(files)
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return model.Leads{}, err
		}
		f.follow(file, mentions)
	}
	return f.leads, nil
}

func (f *follower) needsBaseText(file string) bool {
	if f.isSource(file) {
		return false
	}
	_, exists := f.view.Repo.Stamp(file)
	return dependency.Of(file) != nil || !exists
}

// textBefore returns a file's text at the base, or nil.
func (f *follower) textBefore(file string) []byte {
	if text, ok := f.before[file]; ok {
		return []byte(text)
	}
	return nil
}

// unread says why a source file's symbols are not in the graph, or returns "".
func (f *follower) unread(file string) string {
	if extract.LanguageName(file) == "" {
		return ""
	}
	return f.view.WhyAbsent(file)
}

// isSource reports whether a changed file is one whose symbols are in the graph, or were before it was deleted.
func (f *follower) isSource(file string) bool {
	return extract.LanguageName(file) != "" && f.unread(file) == ""
}

func (f *follower) follow(file string, mentions mentions) {
	if tied, ok := f.view.Config.DependentTests(file); ok {
		f.leads.Overruled = append(f.leads.Overruled, file)
		f.addTests(file, f.testFilesWhere(tied))
		return
	}
	tied, governs := f.view.Runners.Governed(file)
	ecosystem := dependency.Of(file)
	if f.isSource(file) {
		f.followSource(file, mentions)
		if governs {
			f.addTests(file, f.testFilesWhere(tied))
		} else if ecosystem != nil && !isEntryScript(file) {
			f.fallBack(file, "it says how the project is built", ecosystem.Languages)
		}
		return
	}
	named := f.addNamers(file, mentions)
	switch {
	case ecosystem != nil && !inTestData(file):
		f.followManifest(file, ecosystem)
	case governs:
		f.addTests(file, f.testFilesWhere(tied))
	case f.isTestFile(file):
		f.addTests(file, []string{file})
	case named:
	case inTestData(file):
		f.followTestData(file)
	case isHarmless(file) && !f.isProseAmongCode(file):
	case f.isCoverageReport(file):
	case f.unread(file) != "":
		f.fallBack(file, f.unread(file), nil)
	default:
		f.fallBack(file, "no code names it", nil)
	}
}

// isCoverageReport reports whether a file is one that the tests write and do not read. It may have been deleted.
func (f *follower) isCoverageReport(file string) bool {
	text, err := f.view.Repo.Read(file)
	if err != nil {
		text = f.textBefore(file)
	}
	return evidence.IsReport(text)
}

// followSource adds what the graph does not show of a source file: that it stands in for another, or is read as data.
func (f *follower) followSource(file string, mentions mentions) {
	if mocked, ok := mockOf(file); ok {
		f.followMock(file, mocked)
	}
	named := f.addNamers(file, mentions)
	if !named && inFixtures(file) && len(walk.Importers(f.graph, []string{file}, 1)) == 0 {
		f.followTestData(file)
	}
}

// addTests selects all tests in some files.
func (f *follower) addTests(cause string, files []string) {
	if len(files) > 0 {
		f.leads.Tests = append(f.leads.Tests, model.TestGroup{Cause: cause, Files: files})
	}
}

// addUser says that a symbol depends on a file.
func (f *follower) addUser(user index.Node, at facts.Pos, file string) {
	f.leads.Users = append(f.leads.Users, model.Edge{
		Kind: model.References, From: f.graph.Symbol(user), To: index.FileSymbol(file),
		Site: f.graph.At(user.File).Site(at), Origin: model.OriginData,
	})
}

// fallBack takes the tests of a file's project, and those of other projects that import its code.
func (f *follower) fallBack(file, reason string, languages []string) {
	if tests := f.testFilesReaching(f.projectOf(file), languages); len(tests) > 0 {
		f.leads.Tests = append(f.leads.Tests, model.TestGroup{Cause: file, Files: tests, Fallback: reason})
	}
}
