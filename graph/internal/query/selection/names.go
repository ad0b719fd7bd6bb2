package selection

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/knockon-lsp/knockon/graph/internal/dependency"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
)

// A mention is a string in the code that may be the name of a changed file.
type mention struct {
	facts.Text
	in string // the file that it stands in
}

// mentions are those of all changed files, by facts.MentionedName.
type mentions map[string][]mention

// namesOf returns the names under which a file may be mentioned. Only its own name and patterns count for a source file.
func namesOf(file string, isSource bool) []string {
	name, extension := path.Base(file), path.Ext(file)
	names := []string{name}
	if extension != "" {
		names = append(names, facts.Hole+extension, extension)
	}
	if !isSource {
		names = append(names, strings.TrimSuffix(name, extension))
		names = append(names, strings.Split(path.Dir(file), "/")...)
	}
	return sorted(names)
}

func (f *follower) findMentions(files []string) mentions {
	var names []string
	for _, file := range files {
		names = append(names, namesOf(file, f.isSource(file))...)
	}
	names = sorted(names)
	found := mentions{}
	for _, id := range f.graph.Mentioning(names...) {
		file := f.graph.At(id)
		for _, text := range file.Unit().Texts {
			name := facts.MentionedName(text.Value)
			if _, isWanted := slices.BinarySearch(names, name); isWanted {
				found[name] = append(found[name], mention{text, file.Path()})
			}
		}
	}
	return found
}

// A fit says how well a string fits a file.
type fit uint8

const (
	noFit     fit = iota
	looseFit      // it may mean the file, as "*.json" and "data/" may
	strongFit     // it is written to mean the file, as "./limits.json" and "emails/*-body.html" are
)

var asPattern = strings.NewReplacer("[", `\[`, "{", `\{`, `\`, "/")

// fits matches a string with a file. The string is a path from its own file's folder, or from any folder above the file.
func (m mention) fits(file string) fit {
	if m.Value == path.Ext(file) && m.Value != path.Base(file) { // As in `name.endswith(".json")`.
		return looseFit
	}
	if fit := m.fitsAsPath(file); fit != strongFit || !isWide(m.Value) {
		return fit
	}
	return looseFit
}

// isWide reports whether a pattern is for whatever files there are, as "packages/**/*" is. Such a one explains no file.
func isWide(pattern string) bool {
	return strings.Contains(pattern, "**") || strings.Contains(pattern, "/*/*")
}

func (m mention) fitsAsPath(file string) fit {
	pattern := asPattern.Replace(m.Value)
	matches := func(pattern, name string) bool { return doublestar.MatchUnvalidated(pattern, name) }
	beside := path.Join(path.Dir(m.in), pattern)
	relative := strings.HasPrefix(m.Value, "./") || strings.HasPrefix(m.Value, "../")
	anywhere := "**/" + strings.TrimLeft(strings.TrimLeft(path.Clean("/"+pattern), "/"), facts.Hole+"/")
	wordless := strings.HasPrefix(strings.TrimLeft(pattern, facts.Hole+"/"), ".") && strings.Contains(pattern, facts.Hole)
	if wordless {
		anywhere = "**/" + path.Base(pattern)
	}
	switch {
	case relative && (matches(beside, file) || matches(beside+"/*/**", file) || matches(beside+"/*", file)):
		return strongFit
	case relative && matches(beside+".json", file): // require("./limits")
		return strongFit
	case matches(anywhere, file) && !wordless:
		return strongFit
	case matches(anywhere, file), matches(anywhere+"/**", file) && !strings.HasPrefix(m.Value, "/"):
		return looseFit
	}
	return noFit
}

// addNamers adds the code that names a file, and reports whether that accounts for the file.
func (f *follower) addNamers(file string, found mentions) (accounted bool) {
	isSource := f.isSource(file)
	for _, name := range namesOf(file, isSource) {
		for _, m := range found[name] {
			fit := f.fitOf(m, file)
			if fit == noFit {
				continue
			}
			user, ok := f.userOf(m)
			if !ok {
				continue
			}
			f.addUser(user, m.Pos, file)
			f.leads.Users[len(f.leads.Users)-1].Possible = isSource && fit == looseFit
			accounted = accounted || fit == strongFit
		}
	}
	if isHarmless(file) {
		f.addFolderNamers(file)
	}
	return accounted
}

// userOf returns the symbol that a mention stands in. One such as "*.py" is asked about for each changed file.
func (f *follower) userOf(m mention) (index.Node, bool) {
	user, ok := f.users[m]
	if !ok {
		user, ok = navigate.Enclosing(f.graph, m.in, int(m.Pos.Line))
	}
	if ok {
		f.users[m] = user
	}
	return user, ok
}

// fitOf says how well a string fits a file, given where the two are.
func (f *follower) fitOf(m mention, file string) fit {
	fit := m.fits(file)
	isPattern := path.Base(m.Value) != path.Base(file)
	switch {
	case fit == noFit, m.in == file:
		return noFit
	case dependency.IsBuildScript(m.in) && isHarmless(file): // setup.py reads README.md only to publish it.
		return noFit
	case f.onlyLoads(m.in, file):
		return noFit
	case extract.LanguageOf(file).Data && f.isSource(file): // A server may load every "*.graphql".
		return fit
	case f.isSource(file) && isPattern: // A test of style may read every "*.py" as text.
		if f.graph.File(m.in).InTest() && within(f.projectOf(m.in), file) {
			return looseFit
		}
		return noFit
	case f.isSource(file) && f.graph.Imports(m.in, file): // The graph follows an import more finely.
		return noFit
	case strings.Contains(m.Value, "/") || f.projectOf(m.in) == f.projectOf(file):
		return fit
	case f.isSource(file): // A bare "config.js" in another project is probably that project's own.
		return noFit
	}
	return looseFit
}

// onlyLoads reports whether code that names a file of translations does so only to hand it on. That is taken to be so if
// code of its language is seen to ask for keys. A test may read the file whole.
func (f *follower) onlyLoads(namer, file string) bool {
	if !extract.LanguageOf(file).LookedUp || !f.isSource(file) || f.graph.File(namer).HasTests() {
		return false
	}
	for id, other := range f.graph.Files() {
		if other.Language().LookedUp && slices.ContainsFunc(f.graph.Sources(id), func(user index.FileID) bool {
			return f.areOfOneFamily(f.graph.At(user).Path(), namer) && slices.ContainsFunc(f.graph.EdgesBetween(user, id), isSure)
		}) {
			return true
		}
	}
	return false
}

func isSure(e index.Edge) bool { return !e.Possible() }

// addFolderNamers adds the code that has the bare name of a folder around a file, as `os.listdir("docs")` has.
func (f *follower) addFolderNamers(file string) {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		for _, n := range namersOfWord(f.graph, "", folder) {
			user := f.graph.At(n.File)
			if !dependency.IsBuildScript(user.Path()) && !f.view.Runners.IsSetup(user.Path()) {
				f.addUser(f.graph.Shown(n), f.graph.Decl(n).Pos, file)
			}
		}
	}
}
