package selection

import (
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// If the graph shows no test that runs a changed thing, one may still run it in a way that the graph does not show. That way
// ends at the thing itself, or at code that leads to it. So the search goes back from the thing, and takes on each path the
// first of these that has tests:
//
//  1. the tests that get to what holds the code: its class, or the function or table that hands it over;
//  2. where the path ends, the tests that load that file;
//  3. the tests of that file's project, unless the file is plainly a program of its own.
//
// For example, Django loads formats/en/formats.py by a computed name, and that calls a changed helper. No test is seen to
// load formats.py, so the project's tests are taken.

// A widening is the tests that are taken for a thing, since the graph shows none.
type widening struct {
	of     model.Symbol
	reason string
	tests  []chosenTest // Those that get to a holder.
	groups []widerGroup
}

// A widerGroup is all the tests of some files, with the ids on the way from them to the change.
type widerGroup struct {
	files []string // Sorted.
	way   []string
}

// The reasons for a widening, from the narrowest on.
const (
	byHolder  = "no test is known to run it, so those that get to what holds it are taken"
	byLoading = "no test is known to run it, so those that load its file or its callers' are taken"
	byProject = "no test is known to run it, or to load its file or its callers', so its project's are taken"
)

// maxUntested bounds the search from one thing. Beyond it, the project's tests are taken.
const maxUntested = 5000

// A widener widens the selection for the things that no test is known to run.
type widener struct {
	*suite
	reach     *reach.Cache
	things    []thing
	readers   map[string][]index.Node     // By source file: the code that has its path in a string.
	before    map[index.Node][]index.Node // By declaration that no test gets to: what may run it or holds it.
	holders   []index.Node                // Where the search met code that tests get to.
	isLedTo   map[index.Node]bool         // The keys of before at which no path ends. See paths.deadEnds.
	shortcuts map[index.Node][]index.Node // See shortcutsOf.
	ofFile    map[index.FileID]widerGroup // See testsOfDeadEnd.
	ofHolders map[string][]chosenTest     // See testsOfHolders.
	isWhole   map[index.FileID]bool       // Those of ofFile that took a project.
	origins   map[*loadGroup]origins
}

func newWidener(s *suite, cache *reach.Cache, seeds model.Seeds) *widener {
	w := &widener{
		suite: s, reach: cache, readers: map[string][]index.Node{}, before: map[index.Node][]index.Node{},
		isLedTo: map[index.Node]bool{}, shortcuts: map[index.Node][]index.Node{},
		ofFile: map[index.FileID]widerGroup{}, isWhole: map[index.FileID]bool{}, origins: map[*loadGroup]origins{},
		ofHolders: map[string][]chosenTest{},
	}
	for _, use := range seeds.Users {
		if readsSource(s.graph, use) && !use.Possible {
			w.readers[use.To.File] = append(w.readers[use.To.File], s.graph.NodesOf(use.From)...)
		}
	}
	return w
}

// search goes back from the things that no test is known to run. Known is the slice of the change, which answers for most
// of what is met.
func (w *widener) search(ctx context.Context, things []thing, known *reach.Slice) error {
	if len(things) == 0 || len(w.testFiles()) == 0 {
		return nil
	}
	var starts []index.Node
	for i := range things {
		things[i].nodes = w.startsOf(things[i])
		starts = append(starts, things[i].nodes...)
	}
	w.things = things
	return w.searchBack(ctx, starts, known)
}

// widen returns a widening for each thing of the search that some test's process may load.
func (w *widener) widen(ctx context.Context, why bool) ([]widening, error) {
	if len(w.things) == 0 {
		return nil, nil
	}
	w.markLedTo()
	slice, err := w.reach.Solve(ctx, w.graph, w.holders)
	if err != nil {
		return nil, err
	}
	defer slice.Release()
	var widenings []widening
	for _, t := range w.things {
		if found := w.widenOne(t, slice, why); found.reason != "" {
			widenings = append(widenings, found)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return widenings, nil
}

// startsOf returns where the search for a thing starts. For a symbol that is gone, that is also what held it.
func (w *widener) startsOf(t thing) []index.Node {
	if _, exists := w.graph.Node(t.File, t.ID); exists || !w.graph.File(t.File).IsSource() {
		return t.nodes
	}
	holder, ok := w.graph.Node(t.File, t.ID[:max(len(t.File), strings.LastIndexByte(t.ID, '.'))])
	if !ok {
		holder, _ = w.graph.Node(t.File, t.File)
	}
	return append(t.nodes, holder)
}

// searchBack fills before and holders. Each round asks which of some declarations the tests get to, and goes back from the
// others as far as sure edges lead: what leads by those to code that no test gets to has no tests either.
func (w *widener) searchBack(ctx context.Context, asked []index.Node, known *reach.Slice) error {
	seen := map[index.Node]bool{}
	unseen := func(nodes []index.Node) (fresh []index.Node) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n] = true
				fresh = append(fresh, n)
			}
		}
		return fresh
	}
	for asked = unseen(asked); len(asked) > 0; {
		isUntested, err := w.findUntested(ctx, asked, known)
		if err != nil {
			return err
		}
		var untested, next []index.Node
		for _, n := range asked {
			if isUntested[n] {
				untested = append(untested, n)
			} else {
				w.holders = append(w.holders, n)
			}
		}
		for i := 0; i < len(untested); i++ {
			callers, holders := w.stepBack(untested[i])
			w.before[untested[i]] = slices.Concat([]index.Node{}, callers, holders)
			untested = append(untested, unseen(callers)...)
			next = append(next, unseen(holders)...)
		}
		asked = next
	}
	return nil
}

// findUntested returns those of some declarations that no test gets to.
func (w *widener) findUntested(ctx context.Context, nodes []index.Node, known *reach.Slice) (map[index.Node]bool, error) {
	isUntested := map[index.Node]bool{}
	var others []index.Node
	for _, n := range nodes {
		if known.Find(n) >= 0 {
			isUntested[n] = !known.IsReached(n)
		} else {
			others = append(others, n)
		}
	}
	reaches, err := w.reach.Reach(ctx, w.graph, others)
	for i := range reaches {
		isUntested[others[i]] = reaches[i] == model.ReachNone
	}
	return isUntested, err
}

// stepBack returns what runs a declaration, and what only holds it: its class, or code that registers or names it.
func (w *widener) stepBack(n index.Node) (callers, holders []index.Node) {
	for _, e := range w.graph.Incoming(n) {
		from := e.From
		if !walk.CanRun(w.graph, from) {
			from = w.graph.Shown(from)
		}
		switch {
		case from == n, n.Decl == 0, e.Kind == link.Imports, link.ThreeEnded.Has(e.Kind):
		case e.Kind == link.Registers, e.Kind == link.Mentions, e.Flags&link.Demoted != 0, e.Origin != link.Written, e.Kind == link.Runs && e.Possible(), from != e.From:
			holders = append(holders, from)
		default:
			callers = append(callers, from)
		}
	}
	if around := w.graph.Shown(index.Node{File: n.File, Decl: w.graph.Info(n).Parent}); around.Decl != 0 {
		holders = append(holders, around)
	}
	if len(w.loadersOf(n.File)) == 0 {
		holders = append(holders, w.readers[w.graph.At(n.File).Path()]...)
	}
	return callers, holders
}

// widenOne returns a thing's widening. It has no reason if no test's process can load the thing.
func (w *widener) widenOne(t thing, slice *reach.Slice, why bool) widening {
	found := widening{of: t.Symbol}
	paths, isComplete := w.pathsTo(t.nodes, w.skipBack, maxUntested)
	if why { // A way names every step.
		paths, _ = w.pathsTo(t.nodes, func(n index.Node) []index.Node { return w.before[n] }, math.MaxInt)
	}
	if holders := paths.holders(); len(holders) > 0 {
		found.reason = byHolder
		found.tests = w.testsOfHolders(slice, holders)
		if why {
			explainHolders(slice, holders, paths, t.Symbol, found.tests)
		}
	}
	add := func(end index.Node) {
		group := w.testsOfDeadEnd(end.File)
		if len(group.files) == 0 {
			return
		}
		if why {
			group.way = slices.Concat(group.way, paths.way(end), []string{t.ID})
		}
		found.groups = append(found.groups, group)
		if w.isWhole[end.File] {
			found.reason = byProject
		} else if found.reason != byProject {
			found.reason = byLoading
		}
	}
	for _, end := range paths.deadEnds() {
		add(end)
	}
	if found.reason == "" { // All paths start in programs. A test may still load the file, or be compiled with it.
		for _, n := range t.nodes {
			add(n)
		}
	}
	if isData := !w.graph.File(t.File).IsSource(); !isComplete || isData && found.reason == "" {
		if files := w.projectTests(t.File); len(files) > 0 {
			found.reason = byProject
			found.groups = append(found.groups, widerGroup{files, []string{t.ID}})
		}
	}
	return found
}

// testsOfHolders returns the tests that get to any of some holders. All the methods of a class may ask for the same.
func (w *widener) testsOfHolders(slice *reach.Slice, holders []index.Node) []chosenTest {
	key := fmt.Sprint(holders)
	if _, known := w.ofHolders[key]; !known {
		w.ofHolders[key] = choose(slice, holders, nil)
	}
	return slices.Clone(w.ofHolders[key])
}

// testsOfDeadEnd returns the test files that load a file, or else those of its project. It returns none for a program.
func (w *widener) testsOfDeadEnd(id index.FileID) widerGroup {
	group, known := w.ofFile[id]
	if known {
		return group
	}
	file := w.graph.At(id).Path()
	group = widerGroup{w.testFilesLoading(id), []string{file}}
	if len(group.files) == 0 && w.graph.At(id).Language().Native {
		group.files = w.foreignCallers(file)
	}
	if len(group.files) == 0 && w.originsOf(w.groupOf(id)) != fromProgram {
		group.files = w.projectTests(file)
		w.isWhole[id] = true
	}
	w.ofFile[id] = group
	return group
}

// origins say what loads a file, directly or not.
type origins uint8

const (
	fromProgram origins = 1 << iota
	fromUnseen          // A file that is no program and that nothing is seen to load, so that anything may.
)

func (w *widener) originsOf(group *loadGroup) origins {
	found, known := w.origins[group]
	if known {
		return found
	}
	for _, id := range filesOf(group) {
		if w.isProgram(w.graph.At(id)) {
			found |= fromProgram
		} else if len(w.loadersOf(id)) == 0 {
			found |= fromUnseen
		}
	}
	for _, loaders := range group.Next {
		found |= w.originsOf(loaders)
	}
	w.origins[group] = found
	return found
}

// isProgram reports whether a file is plainly run by itself: it has a main function or a #! line, it is the settings of a
// tool that runs no test, or it stands in a project's folder of scripts or examples.
func (w *widener) isProgram(file *index.File) bool {
	inProject := strings.TrimPrefix(file.Path(), w.projectOf(file.Path())+"/")
	top, _, _ := strings.Cut(path.Dir(inProject), "/")
	return programFolders[top] || isHarmless(file.Path()) || walk.IsProgram(file) ||
		strings.HasPrefix(string(w.view.Text(file.Path())), "#!")
}

var programFolders = lang.Words("scripts script examples example samples benchmarks benches")
