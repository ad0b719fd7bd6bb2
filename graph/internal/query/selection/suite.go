package selection

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// A suite is the tests of a working tree, by file and by project. It finds each thing when it is first asked for.
type suite struct {
	view  *scan.View
	graph *index.Graph

	files      []string
	sources    []string                // see sourcesOf
	tests      map[string][]index.Node // by file
	counts     map[listID]int          // see countTests
	manifests  map[string][]string     // by the folder of a project
	texts      map[string]string       // the manifests of each project, joined
	namers     map[string][]string     // see projectsNaming
	ownTests   map[string][]string     // see testFilesOf
	reaching   map[scope][]string      // see testFilesReaching
	ofProjects map[scope][]string      // see projectTests
	foreign    map[scope][]string      // see foreignTestsIn
	loading    loading
}

func newSuite(v *scan.View) *suite {
	s := &suite{
		view: v, graph: v.Graph, tests: map[string][]index.Node{}, counts: map[listID]int{}, texts: map[string]string{},
		reaching: map[scope][]string{}, ofProjects: map[scope][]string{}, foreign: map[scope][]string{},
	}
	s.loading = newLoading(s)
	return s
}

// AllTests returns the whole suite, by file and line.
func AllTests(v *scan.View) []model.Symbol {
	s := newSuite(v)
	var all []model.Symbol
	for _, file := range s.testFiles() {
		all = slices.AppendSeq(all, s.testsIn(file))
	}
	return all
}

// testFiles returns the sorted paths of the files that hold tests, or that a runner takes for one.
func (s *suite) testFiles() []string {
	if s.files != nil {
		return s.files
	}
	s.files = []string{}
	for id, file := range s.graph.Files() {
		if file.HasTests() || s.view.IsOpaqueTest(s.graph, id) {
			s.files = append(s.files, file.Path())
		}
	}
	for _, file := range s.view.UnreadTests() {
		if s.canRun(file) {
			s.files = append(s.files, file)
		}
	}
	slices.Sort(s.files)
	return s.files
}

// canRun reports whether a command is known for a test file that is not in the graph.
func (s *suite) canRun(file string) bool {
	return s.view.Config.RunFor(file) >= 0 || s.view.Runners.Collects(file) || s.view.Runners.RunsProse(file)
}

func (s *suite) isTestFile(file string) bool {
	_, found := slices.BinarySearch(s.testFiles(), file)
	return found
}

// testFilesWhere returns the test files that pass.
func (s *suite) testFilesWhere(pass func(file string) bool) []string {
	var files []string
	for _, file := range s.testFiles() {
		if pass(file) {
			files = append(files, file)
		}
	}
	return files
}

// testsIn yields the tests of a test file. If none is recognised, the file itself is the one test.
func (s *suite) testsIn(file string) iter.Seq[model.Symbol] {
	return func(yield func(model.Symbol) bool) {
		nodes := s.nodesIn(file)
		if len(nodes) == 0 {
			yield(index.FileSymbol(file))
		}
		for _, n := range nodes {
			if !yield(s.graph.Symbol(n)) {
				return
			}
		}
	}
}

func (s *suite) countTestsIn(file string) int { return max(1, len(s.nodesIn(file))) }

func (s *suite) nodesIn(file string) []index.Node {
	nodes, known := s.tests[file]
	if !known {
		nodes = walk.TestsIn(s.graph, []string{file})
		s.tests[file] = nodes
	}
	return nodes
}

// runWith returns the test files that run whenever an entry file does: the tests of the runner that it sets up, those of
// the project that it builds, or the file itself.
func (s *suite) runWith(entry index.FileID) []string {
	file := s.graph.At(entry).Path()
	if governs, ok := s.view.Runners.Governed(file); ok {
		// The configuration of one of a workspace's projects is for the tests below it, though the workspace's loads it.
		below := under(path.Dir(file), s.testFiles())
		if len(below) > 0 && path.Dir(file) != s.projectOf(file) && strings.Contains(path.Base(file), ".config.") {
			return below
		}
		return s.testFilesWhere(governs)
	}
	if s.isTestFile(file) {
		return []string{file}
	}
	return s.projectTests(file)
}

// A listID is the same for all holders of one list of test files. The suite hands out one list for one set where it can,
// so a thousand changed files that take the same tests cost no more than one.
type listID struct {
	first *string
	size  int
}

func idOf(files []string) listID {
	if len(files) == 0 {
		return listID{}
	}
	return listID{&files[0], len(files)}
}

// under returns those of some sorted paths that are in a folder, at any depth. It shares their memory.
func under(dir string, paths []string) []string {
	if dir == "." {
		return slices.Clip(paths)
	}
	start, _ := slices.BinarySearch(paths, dir+"/")
	end, _ := slices.BinarySearch(paths, dir+"0") // The character after the slash.
	return paths[start:end:end]
}

// sorted sorts paths, and drops the repeats.
func sorted(files []string) []string {
	slices.Sort(files)
	return slices.Compact(files)
}
