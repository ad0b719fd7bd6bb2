package all

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/config"
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	"github.com/knockon-lsp/knockon/graph/internal/runner/rollcall"
)

// A Selected test is one that is to be run, with the other places where it may run.
type Selected struct {
	runner.Test
	// Heirs are the same test in each class that inherits it.
	Heirs []runner.Test
	// InFunction says that a function defines it, which other files may call, as with mocha's shared behaviours.
	InFunction bool
	// Loaders returns the test files that import its file, directly or not.
	Loaders func() []string
}

// A Plan is how some tests are run. Its numbers index the tests that it was made for.
type Plan struct {
	Commands []runner.Command
	// Excluded tests are left out by the project's own configuration. Uncovered tests have no runner that is known.
	Excluded, Uncovered []int
	Warnings            []string
}

type planner struct {
	project  *runner.Project
	settings *config.Config
	custom   []*runner.Suite // One for each [[run]].
	suites   []*runner.Suite // In order of first use.
	tests    map[*runner.Suite][]runner.Test
	places   [][]rollcall.Place // By the index of a selected test.
}

// NewPlan finds the commands that run the tests as the project would.
func NewPlan(p *runner.Project, settings *config.Config, selected []Selected) Plan {
	pl, plan := place(p, settings, selected)
	for _, suite := range pl.suites {
		plan.Commands = append(plan.Commands, suite.Commands(pl.tests[suite])...)
	}
	plan.Warnings = p.Warnings()
	return plan
}

// CountExcluded returns how many tests a Plan excludes, without spelling its commands.
func CountExcluded(p *runner.Project, settings *config.Config, selected []Selected) int {
	_, plan := place(p, settings, selected)
	return len(plan.Excluded)
}

// Runs reports whether a suite takes a test where it stands. No Plan excludes such a test.
func Runs(p *runner.Project, settings *config.Config, t runner.Test) bool {
	if settings.RunFor(t.File) >= 0 {
		return true
	}
	_, verdict := suiteFor(p, t)
	return verdict.Runs()
}

// Places returns where each of the tests runs. One that its project leaves out has no place.
func Places(p *runner.Project, settings *config.Config, selected []Selected) [][]rollcall.Place {
	pl, _ := place(p, settings, selected)
	return pl.places
}

// place hands each test to its suites. The Plan has no commands yet.
func place(p *runner.Project, settings *config.Config, selected []Selected) (planner, Plan) {
	pl := planner{project: p, settings: settings, tests: map[*runner.Suite][]runner.Test{}}
	for _, run := range settings.Runs {
		pl.custom = append(pl.custom, &runner.Suite{Commands: func(tests []runner.Test) []runner.Command { return custom(run, tests) }})
	}
	var plan Plan
	for i, s := range selected {
		pl.places = append(pl.places, nil)
		switch verdicts := pl.place(s); {
		case slices.ContainsFunc(verdicts, runner.Verdict.Runs):
		case slices.Contains(verdicts, runner.Unknown):
			plan.Uncovered = append(plan.Uncovered, i)
			pl.places[i] = []rollcall.Place{pl.placeIn(nil, s.Test)}
		default:
			plan.Excluded = append(plan.Excluded, i)
		}
	}
	return pl, plan
}

// place hands a test to a suite at each place where it runs, and returns the verdicts that count.
func (pl *planner) place(s Selected) []runner.Verdict {
	verdicts := []runner.Verdict{pl.assign(s.Test)}
	if s.Heirs != nil && verdicts[0] == runner.Unknown {
		verdicts = nil // A base class needs no runner of its own.
	}
	heirsRun := true
	for _, heir := range s.Heirs {
		verdict := pl.assign(heir)
		verdicts = append(verdicts, verdict)
		heirsRun = heirsRun && (verdict != runner.Unknown || heir.Shared)
	}
	if !heirsRun {
		return []runner.Verdict{runner.Unknown}
	}
	if s.InFunction || !slices.ContainsFunc(verdicts, runner.Verdict.Runs) {
		own := len(pl.places[len(pl.places)-1])
		for _, file := range s.Loaders() {
			if !pl.assign(runner.Test{File: file, AllOfFile: true}).Runs() {
				continue
			}
			verdicts = append(verdicts, runner.Collected)
			for i := range own { // A runner may report it under the file that called the function.
				pl.places[len(pl.places)-1][i].Optional = true
			}
		}
	}
	return verdicts
}

func (pl *planner) assign(t runner.Test) runner.Verdict {
	var suite *runner.Suite
	verdict := runner.Collected
	if i := pl.settings.RunFor(t.File); i >= 0 {
		suite = pl.custom[i]
	} else {
		suite, verdict = suiteFor(pl.project, t)
	}
	if suite == nil {
		return verdict
	}
	if pl.tests[suite] == nil {
		pl.suites = append(pl.suites, suite)
	}
	pl.tests[suite] = append(pl.tests[suite], t)
	place := pl.placeIn(suite, t)
	place.Optional = t.Shared || verdict == runner.Perhaps
	current := &pl.places[len(pl.places)-1]
	*current = append(*current, place)
	return verdict
}

func (pl *planner) placeIn(suite *runner.Suite, t runner.Test) rollcall.Place {
	others := func() (collecting, possible []*runner.Suite) { return otherSuites(pl.project, t, suite) }
	return rollcall.Place{Test: t, Suite: suite, Others: others}
}

// custom spells a [[run]] table's command. Files that do not fit on one command line are spread over several.
func custom(run config.Run, tests []runner.Test) []runner.Command {
	files := runner.Files(".", tests)
	if files == nil && slices.Contains(run.Command, config.FilesWord) {
		var byFile [][]runner.Test
		for _, tests := range runner.Group(tests, runner.FileOf) {
			byFile = append(byFile, tests)
		}
		half := len(byFile) / 2
		return append(custom(run, slices.Concat(byFile[:half]...)), custom(run, slices.Concat(byFile[half:]...))...)
	}
	var argv []string
	for _, word := range run.Command {
		if word == config.FilesWord {
			argv = append(argv, files...)
		} else {
			argv = append(argv, word)
		}
	}
	return []runner.Command{{Dir: ".", Argv: argv}}
}
