package graph_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
	"github.com/knockon-lsp/knockon/tools"
)

// TestCases checks the small repositories in testdata. The expectations are model-labelled. Each starts with one a line:
//
//	symbol A Kind       A is a node of that kind
//	calls A -> B        a resolved edge; likewise references, imports, inherits and overrides
//	guesses A -> B      a call edge that is only possible
//	affects A -> B      B is in the blast radius of A
//	selects A -> T      the test T is selected for A
//	route VERB PATH -> H  H handles that route; each parameter is written {}
//	tested A, untested A
//	reach A Reach
//
// Any verb with an arrow can be denied with "no-". Every name must exist, in a denial too.
//
// Files under after/ replace the others once those are committed, and an empty one is deleted. Then also:
//
//	changed A How       A differs from the commit in that way
//	unchanged A
//	broken A -> B       A has a broken use of B
//
// The edges of a case, the tests that each symbol selects, and its gaps are also compared with testdata/snapshots, so that
// a false edge or a wider or narrower selection shows. After reading the difference, accept it with `go test ./graph -run TestCases -update`.
func TestCases(t *testing.T) {
	for name, archive := range cases(t) {
		t.Run(name, func(t *testing.T) {
			c := newCase(t, archive, usual(), func(text []byte) []byte { return text })
			c.check(archive)
			c.checkSnapshot(filepath.Join("testdata", "snapshots", name+".txt"))
			t.Run("as a large repository", func(t *testing.T) {
				small := usual()
				small.Limits.ExactReachBytes = 0
				small.Limits.OwnSliceVertices = 1
				small.Limits.HeldFactBytes = 300
				small.Limits.GainedKeys = 1
				small.Limits.BarrelStars = 1
				small.Limits.ClassParts = 1
				small.Limits.ExtendingFiles = 1
				small.Limits.EqualInterfaces = 1
				small.Limits.BundleSize = 1
				small.Limits.SharedPairs = 1
				small.Limits.DecodedBytes = 0
				small.Limits.UnarchivedBytes = 0
				small.Limits.LoneShards = 0
				large := newCase(t, archive, small, func(text []byte) []byte { return text })
				if !slices.Equal(large.edges, c.edges) {
					t.Error("the edges differ in a large repository")
				}
				large.large = true
				large.check(archive)
			})
		})
	}
}

var update = flag.Bool("update", false, "rewrite testdata/snapshots")

func (c *testCase) check(archive *txtar.Archive) {
	c.checkReachAlone()
	for line := range strings.Lines(string(archive.Comment)) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case c.large && strings.HasPrefix(line, "no-selects "): // There the tests of a file share a bit, which may select more.
		case !c.holds(line):
			c.Error(line)
		}
	}
}

// checkReachAlone checks that each symbol has the same reach when asked about by itself as in the whole graph.
func (c *testCase) checkReachAlone() {
	all := answer(c.snapshot.ReachOfAll(c.Context()))
	for _, file := range c.snapshot.Files() {
		for _, s := range c.snapshot.Symbols(file) {
			if alone := reachOf(c.snapshot, s); alone != all(s) {
				c.Errorf("%s has reach %s alone and %s in the whole graph", s.ID, alone, all(s))
			}
		}
	}
}

// checkSnapshot compares all answers with a file. A guess is marked with a question mark.
func (c *testCase) checkSnapshot(file string) {
	var text strings.Builder
	for _, e := range c.edges {
		arrow := map[bool]string{false: "->", true: "?>"}[e.Possible]
		fmt.Fprintln(&text, e.Site.Line, e.Kind, e.From.ID, arrow, e.To.ID)
	}
	c.describeTests(&text)
	if *update {
		c.must(os.WriteFile(file, []byte(text.String()), 0o644))
	}
	want, err := os.ReadFile(file)
	c.must(err)
	if difference := udiff.Unified(file, "now", strings.ReplaceAll(string(want), "\r", ""), text.String()); difference != "" {
		c.Error("\n" + difference)
	}
}

// describeTests writes the gaps, and the tests that each symbol outside test code selects.
func (c *testCase) describeTests(text *strings.Builder) {
	reach := answer(c.snapshot.ReachOfAll(c.Context()))
	for _, file := range c.snapshot.Files() {
		for _, s := range c.snapshot.Symbols(file) {
			if tools.IsGap(s, reach(s)) {
				fmt.Fprintln(text, "gap", s.ID)
			}
			if s.Kind == graph.KindTest {
				continue
			}
			var names []string
			selected := c.selection([]graph.Symbol{s})
			slices.SortFunc(selected.Tests, func(a, b graph.TestHit) int { // The order has tests of its own.
				return cmp.Or(strings.Compare(fmt.Sprint(a.Possible), fmt.Sprint(b.Possible)), strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
			})
			for _, test := range selected.Tests {
				names = append(names, test.Name+map[bool]string{true: "?"}[test.Possible])
			}
			if names != nil {
				verb := map[bool]string{false: "selects", true: "widens"}[len(selected.Fallbacks) > 0]
				fmt.Fprintf(text, "%s %s: %s\n", verb, s.ID, strings.Join(names, ", "))
			}
		}
	}
}

func (c *testCase) selection(changed []graph.Symbol) graph.Selection {
	return answer(c.snapshot.SelectTests(c.Context(), graph.Seeds{Changed: changed}, graph.SelectOptions{}))
}

// TestCasesAsWindowsSavesThem checks that line ends and a byte order mark make no difference to any language.
func TestCasesAsWindowsSavesThem(t *testing.T) {
	for name, archive := range cases(t) {
		t.Run(name, func(t *testing.T) {
			clean := newCase(t, archive, usual(), func(text []byte) []byte { return text })
			windows := newCase(t, archive, usual(), func(text []byte) []byte {
				return []byte("\uFEFF" + strings.ReplaceAll(string(text), "\n", "\r\n"))
			})
			if !slices.Equal(clean.edges, windows.edges) {
				t.Errorf("edges differ:\n%v\n%v", clean.edges, windows.edges)
			}
		})
	}
}

func cases(t *testing.T) map[string]*txtar.Archive {
	files, _ := filepath.Glob("testdata/*.txtar")
	all := map[string]*txtar.Archive{}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all[strings.TrimSuffix(filepath.Base(file), ".txtar")] = archive
	}
	if len(all) == 0 {
		t.Fatal("no cases")
	}
	return all
}

type testCase struct {
	*tree
	snapshot *graph.Snapshot
	edges    []graph.Edge
	diff     *graph.Diff
	large    bool
}

func newCase(t *testing.T, archive *txtar.Archive, scanning scan.Options, save func([]byte) []byte) *testCase {
	t.Setenv("KNOCKON_CACHE_DIR", t.TempDir())
	c := &testCase{tree: &tree{T: t, dir: t.TempDir(), scanning: scanning}}
	edited := false
	for _, f := range archive.Files {
		path, after := strings.CutPrefix(f.Name, "after/")
		if after && !edited {
			c.git("init", "-b", "main")
			c.commit()
			edited = true
		}
		if after && len(f.Data) == 0 {
			c.must(os.Remove(filepath.Join(c.dir, path)))
		} else {
			c.write(path, string(save(f.Data)))
		}
	}
	c.Workspace = c.open()
	t.Cleanup(func() { c.must(c.Close()) })
	c.snapshot = c.ok(c.Refresh(t.Context(), nil))
	if c.scanning.Limits.UnarchivedBytes == 0 { // The questions go to a process that has only the archive.
		c.Workspace = c.open()
		c.snapshot = c.ok(c.Refresh(t.Context(), nil))
	}
	if skipped := c.snapshot.Coverage().Skipped; len(skipped) > 0 {
		t.Fatal("skipped: ", skipped)
	}
	for _, file := range c.snapshot.Files() {
		c.edges = append(c.edges, c.snapshot.Edges(file)...)
	}
	if edited {
		var err error
		c.diff, err = c.Diff(t.Context(), c.snapshot, "")
		c.must(err)
	}
	return c
}

var (
	repeat    = regexp.MustCompile(`#\d+$`)
	parameter = regexp.MustCompile(`\{[^}]*\}`)
)

// means reports whether a name in an expectation covers an id.
func means(name, id string) bool { return id == name || repeat.ReplaceAllString(id, "") == name }

func (c *testCase) find(name string) []graph.Symbol {
	found := slices.DeleteFunc(find(c.snapshot, name), func(s graph.Symbol) bool { return !means(name, s.ID) })
	if len(found) == 0 {
		c.Errorf("no node %s", name)
	}
	return found
}

func (c *testCase) holds(line string) bool {
	verb, rest, _ := strings.Cut(line, " ")
	if a, b, ok := strings.Cut(rest, " -> "); ok {
		positive := strings.TrimPrefix(verb, "no-")
		return c.related(positive, a, b) == (positive == verb)
	}
	name, word := rest, ""
	if i := strings.LastIndexByte(rest, ' '); verb == "symbol" || verb == "reach" || verb == "changed" {
		name, word = rest[:i], rest[i+1:]
	}
	if verb == "changed" {
		return slices.ContainsFunc(c.diff.Symbols, func(s graph.Change) bool { return means(name, s.ID) && s.Change == word })
	}
	found, all := c.find(name), answer(c.snapshot.ReachOfAll(c.Context()))
	switch verb {
	case "symbol":
		return slices.ContainsFunc(found, func(s graph.Symbol) bool { return string(s.Kind) == word })
	case "reach":
		return slices.ContainsFunc(found, func(s graph.Symbol) bool { return string(all(s)) == word })
	case "tested", "untested":
		return slices.ContainsFunc(found, func(s graph.Symbol) bool { return all(s) != graph.ReachNone }) == (verb == "tested")
	case "unchanged":
		return !slices.ContainsFunc(c.diff.Symbols, func(s graph.Change) bool { return means(name, s.ID) })
	}
	c.Fatal("unknown expectation: ", line)
	return false
}

func (c *testCase) related(verb, a, b string) bool {
	if verb == "route" {
		c.find(b)
		return slices.ContainsFunc(c.snapshot.Routes(), func(r graph.Route) bool {
			return r.Method+" "+parameter.ReplaceAllString(r.Path, "{}") == a && means(b, r.Handler.ID)
		})
	}
	seeds := graph.Seeds{Changed: c.find(a)}
	switch verb {
	case "broken":
		return slices.ContainsFunc(c.diff.Broken, func(x graph.Broken) bool { return means(a, x.From.ID) && means(b, x.Target) })
	}
	c.find(b)
	switch verb {
	case "affects":
		impact := answer(c.snapshot.Impact(c.Context(), seeds, 0, false))
		return slices.Contains(impact.Files, b) || slices.ContainsFunc(impact.Symbols, func(s graph.Impacted) bool { return means(b, s.ID) })
	case "selects":
		selected := c.selection(seeds.Changed)
		tests := selected.Tests
		isCounted := len(seeds.Changed) == 1 && len(selected.Fallbacks) == 0 // A lens counts no fallback.
		if lens := answer(c.snapshot.Count(c.Context(), seeds.Changed[0], 0)).Tests; isCounted && lens != len(tests) {
			c.Errorf("%s has %d tests by its lens and %d in its list", a, lens, len(tests))
		}
		return slices.ContainsFunc(tests, func(s graph.TestHit) bool { return means(b, s.ID) })
	case "calls", "references", "imports", "inherits", "overrides", "guesses":
		kind := graph.EdgeKind(strings.Replace(verb, "guesses", "calls", 1))
		return slices.ContainsFunc(c.edges, func(e graph.Edge) bool {
			return e.Kind == kind && e.Possible == (verb == "guesses") && means(a, e.From.ID) && means(b, e.To.ID)
		})
	}
	c.Fatal("unknown expectation: ", verb)
	return false
}
