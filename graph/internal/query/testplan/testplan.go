// Package testplan turns selected tests into commands. It tells the test runners what the graph knows of each test, such
// as the classes that inherit it, so that they need never see the graph.
package testplan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	runners "github.com/knockon-lsp/knockon/graph/internal/runner/all"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// Plan is how some tests are run.
type Plan struct {
	Commands []runner.Command // To be run in order.
	// NotCollected are the tests that the project's own configuration leaves out, such as those outside pytest's testpaths.
	NotCollected []model.Symbol
	// WithoutCommand are the tests for which no runner is known.
	WithoutCommand []model.Symbol
	// Warnings name the configuration files that could not be decoded.
	Warnings []string
}

// New returns what runs those tests as the project would, and as few others as is safe. It reads the runners'
// configuration as it is saved now, and runs nothing.
func New(ctx context.Context, v *scan.View, tests []model.Symbol) (Plan, error) {
	symbols, selected, err := describeTests(ctx, v, tests)
	if err != nil {
		return Plan{}, err
	}
	made := runners.NewPlan(runner.NewProject(v.Repo.Root), v.Config, selected)
	plan := Plan{Commands: made.Commands, Warnings: made.Warnings}
	for _, i := range made.Excluded {
		plan.NotCollected = append(plan.NotCollected, symbols[i])
	}
	for _, i := range made.Uncovered {
		plan.WithoutCommand = append(plan.WithoutCommand, symbols[i])
	}
	return plan, ctx.Err()
}

// CountNotCollected returns the length of a [Plan]'s NotCollected, at less cost than the plan. It keeps the description
// only of the few tests that no suite takes where they stand.
func CountNotCollected(ctx context.Context, v *scan.View, tests []model.Symbol) (int, error) {
	project := runner.NewProject(v.Repo.Root)
	wanted := distinct(v.Graph, tests)
	selected := countByFile(v.Graph, wanted)
	// Neighbours share their files and classes, so each core takes one long run.
	runs := slices.Collect(slices.Chunk(wanted, len(wanted)/parallel.Cores()+1))
	counts, err := parallel.Map(ctx, len(runs), func(i int) int {
		d := newDescriber(ctx, v.Graph, selected)
		var doubtful []runners.Selected
		for _, test := range runs[i] {
			if ctx.Err() != nil {
				return 0
			}
			if s := d.describe(test); !runners.Runs(project, v.Config, s.Test) {
				doubtful = append(doubtful, s)
			}
		}
		return runners.CountExcluded(project, v.Config, doubtful)
	})
	total := 0
	for _, count := range counts {
		total += count
	}
	return total, cmp.Or(err, ctx.Err())
}

// describeTests returns the distinct ones of some tests, and each as the runners see it.
func describeTests(ctx context.Context, v *scan.View, tests []model.Symbol) ([]model.Symbol, []runners.Selected, error) {
	wanted := distinct(v.Graph, tests)
	d := newDescriber(ctx, v.Graph, countByFile(v.Graph, wanted))
	symbols := make([]model.Symbol, len(wanted))
	selected := make([]runners.Selected, len(wanted))
	for i, test := range wanted {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		symbols[i], selected[i] = *test.Symbol, d.describe(test)
		if !test.isFile() {
			symbols[i] = v.Graph.Symbol(test.node)
		}
	}
	return symbols, selected, nil
}

// A wantedTest is a test of the graph, or else a file in which no test is recognised.
type wantedTest struct {
	*model.Symbol
	node index.Node
}

func (t wantedTest) isFile() bool { return t.ID == t.File }

// distinct returns some tests without repeats, and without those that the graph does not have.
func distinct(g *index.Graph, tests []model.Symbol) []wantedTest {
	wanted := make([]wantedTest, 0, len(tests))
	seen := make(map[string]bool, len(tests))
	for i := range tests {
		test := wantedTest{Symbol: &tests[i]}
		var inGraph bool
		test.node, inGraph = g.Node(test.File, test.ID)
		if (inGraph || test.isFile()) && !seen[test.ID] {
			wanted = append(wanted, test)
			seen[test.ID] = true
		}
	}
	return wanted
}

// countByFile returns how many of each file's tests are wanted.
func countByFile(g *index.Graph, wanted []wantedTest) map[index.FileID]int {
	counts := map[index.FileID]int{}
	for _, test := range wanted {
		if !test.isFile() && g.Decl(test.node).Kind == facts.Test {
			counts[test.node.File]++
		}
	}
	return counts
}

// A describer tells the runners what the graph knows of the selected tests.
type describer struct {
	ctx       context.Context
	graph     *index.Graph
	selected  map[index.FileID]int // How many of each file's tests.
	allOf     map[index.FileID]bool
	bases     map[index.FileID]map[facts.DeclID][]index.Node
	loaders   map[string][]string
	ancestors map[index.Node][]runner.Class
	shared    map[siblings]*runners.Selected // See describeIn.
}

// siblings names the declarations of one kind in one class, suite or file.
type siblings struct {
	parent index.Node
	kind   facts.Kind
}

func newDescriber(ctx context.Context, g *index.Graph, selected map[index.FileID]int) describer {
	return describer{
		ctx: ctx, graph: g, selected: selected, allOf: map[index.FileID]bool{},
		bases: map[index.FileID]map[facts.DeclID][]index.Node{}, loaders: map[string][]string{},
		ancestors: map[index.Node][]runner.Class{}, shared: map[siblings]*runners.Selected{},
	}
}

func (d describer) describe(test wantedTest) runners.Selected {
	if test.isFile() {
		return runners.Selected{Test: runner.Test{File: test.File, AllOfFile: true}, Loaders: func() []string { return nil }}
	}
	decl := d.graph.Decl(test.node)
	key := siblings{index.Node{File: test.node.File, Decl: decl.Parent}, decl.Kind}
	if d.shared[key] == nil {
		d.shared[key] = d.describeIn(test.node)
	}
	s := *d.shared[key]
	s.Name, s.Line, s.EndLine = decl.Name, int(decl.Pos.Line), int(decl.EndLine)
	s.Heirs = slices.Clone(s.Heirs)
	for i := range s.Heirs {
		s.Heirs[i].Name = decl.Name
	}
	return s
}

// describeIn describes what a test has in common with its siblings: all but its name and lines.
func (d describer) describeIn(n index.Node) *runners.Selected {
	file := d.graph.At(n.File).Outline()
	s := &runners.Selected{Test: d.placeOf(n), Loaders: func() []string { return d.loadersOf(file.Path) }}
	s.AllOfFile = d.hasAllOf(n.File)
	var inner []string // The classes between the test and the one that is inherited from.
	for in := file.Decls[n.Decl].Parent; in != 0; in = file.Decls[in].Parent {
		around := &file.Decls[in]
		s.InFunction = s.InFunction || around.Callable()
		if !around.HoldsMethods() {
			continue
		}
		class := d.graph.Shown(index.Node{File: n.File, Decl: in})
		if inner == nil {
			s.Ancestors = d.ancestorsOf(class)
		}
		for _, heir := range d.heirsOf(class) {
			t := d.placeOf(heir)
			t.Scope = slices.Concat(t.Scope, []string{d.graph.Decl(heir).Name}, inner)
			t.Inherited, t.Shared = true, d.heirsOf(heir) != nil
			t.Ancestors = d.ancestorsOf(heir)
			s.Heirs = append(s.Heirs, t)
		}
		inner = append([]string{around.Name}, inner...)
	}
	s.Shared = s.Heirs != nil
	return s
}

// placeOf describes where a declaration stands.
func (d describer) placeOf(n index.Node) runner.Test {
	file := d.graph.At(n.File).Outline()
	decl := &file.Decls[n.Decl]
	t := runner.Test{File: file.Path, Scope: slices.Clip(file.Scope(n.Decl, true)), Line: int(decl.Pos.Line), EndLine: int(decl.EndLine)}
	for in := n.Decl; in != 0 && t.Space == ""; {
		in = file.Decls[in].Parent
		if !file.Decls[in].HoldsMethods() {
			t.Space = strings.TrimPrefix(file.Decls[in].Inner, ".")
		}
	}
	return t
}

// heirsOf returns the classes that inherit from a class or mix it in, directly or not.
func (d describer) heirsOf(class index.Node) []index.Node {
	var heirs []index.Node
	seen := map[index.Node]bool{class: true}
	for queue := []index.Node{class}; len(queue) > 0; queue = queue[1:] {
		for _, e := range d.graph.Incoming(queue[0]) {
			if e.Kind != link.Inherits {
				continue
			}
			heir := d.graph.Shown(e.From)
			if !seen[heir] && d.graph.Decl(heir).Kind == facts.Class {
				seen[heir] = true
				heirs, queue = append(heirs, heir), append(queue, heir)
			}
		}
	}
	return heirs
}

// ancestorsOf returns the classes that a class inherits from, directly or not.
func (d describer) ancestorsOf(class index.Node) []runner.Class {
	ancestors, known := d.ancestors[class]
	if known {
		return ancestors
	}
	seen := map[index.Node]bool{class: true}
	for queue := []index.Node{class}; len(queue) > 0; queue = queue[1:] {
		for _, base := range d.basesIn(queue[0].File)[queue[0].Decl] {
			if !seen[base] {
				seen[base] = true
				queue = append(queue, base)
				ancestors = append(ancestors, runner.Class{File: d.graph.At(base.File).Path(), Name: d.graph.Decl(base).Name})
			}
		}
	}
	d.ancestors[class] = ancestors
	return ancestors
}

// basesIn returns the direct bases of each class of a file.
func (d describer) basesIn(file index.FileID) map[facts.DeclID][]index.Node {
	if d.bases[file] == nil {
		d.bases[file] = map[facts.DeclID][]index.Node{}
		for _, e := range d.graph.Supertypes(file) {
			d.bases[file][e.From] = append(d.bases[file][e.From], d.graph.Ends(e)...)
		}
	}
	return d.bases[file]
}

func (d describer) hasAllOf(file index.FileID) bool {
	all, known := d.allOf[file]
	if known {
		return all
	}
	decls, tests := d.graph.At(file).Outline().Decls, 0
	for id := range decls {
		if decls[id].Kind == facts.Test {
			tests++
		}
	}
	d.allOf[file] = tests == d.selected[file]
	return d.allOf[file]
}

// loadersOf returns the test files that import a file, directly or through other test files.
func (d describer) loadersOf(file string) []string {
	if known, ok := d.loaders[file]; ok {
		return known
	}
	found, seen := []string{file}, map[string]bool{file: true}
	for i := 0; i < len(found); i++ {
		dependents, _ := navigate.Dependents(d.ctx, d.graph, found[i]) // New reports the end of its context.
		for _, dependent := range dependents {
			if !seen[dependent.File] && d.graph.File(dependent.File).InTest() {
				seen[dependent.File] = true
				found = append(found, dependent.File)
			}
		}
	}
	d.loaders[file] = found[1:]
	return found[1:]
}
