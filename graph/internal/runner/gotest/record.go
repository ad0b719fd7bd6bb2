package gotest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/cover"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
)

// Recorder has go test build each package's binary once, with coverage counters, and hand it to knockon through -exec.
// knockon then runs each test in a process of its own. So parallel tests do not mix, and no test finds a sync.Once
// that another has spent.
var Recorder = runner.Recorder{
	Name:     "go",
	Serve:    serve,
	Compiles: true,
	Quiet:    true,
	Spawns:   runner.LazyRegexp(`\bexec\.(Command|Cmd\{)|\bos\.StartProcess\(|\bsyscall\.(Fork)?Exec\(|\b(testscript|gexec|icmd)\.`),
}

// modulesVariable holds, as JSON, the folder of each measured module by its path.
const modulesVariable = "KNOCKON_RECORD_MODULES"

func (m module) recorder() *runner.Recorder {
	recorder := Recorder
	recorder.Attach = func(s runner.Session, argv []string) ([]string, []string) {
		folders := m.modulesUsed(s.Tree)
		if len(folders) == 0 {
			return nil, nil
		}
		var patterns, words []string
		for name := range folders {
			patterns = append(patterns, name+"/...")
		}
		slices.Sort(patterns)
		for _, word := range append(slices.Clone(s.Self), Recorder.Name) {
			quote := map[bool]string{false: `'`, true: `"`}[strings.Contains(word, `'`)] // go knows quotes, but no escapes.
			words = append(words, quote+word+quote)
		}
		mode := map[bool]string{false: "count", true: "atomic"}[slices.Contains(argv, "-race") || strings.Contains(os.Getenv("GOFLAGS"), "-race")]
		flags := []string{"-count=1", "-timeout=0", "-covermode=" + mode, "-coverpkg=" + strings.Join(patterns, ","), "-exec", strings.Join(words, " ")}
		encoded, _ := json.Marshal(folders) // Strings always encode.
		return slices.Concat(argv[:2], flags, argv[2:]), []string{modulesVariable + "=" + string(encoded)}
	}
	return &recorder
}

// modulesUsed returns the folders of this module and of the repository's others that it may import, by their paths.
func (m module) modulesUsed(tree []string) map[string]string {
	folders := map[string]string{}
	own, inWorkspace := m.Text(path.Join(m.dir, "go.mod")), m.Nearest(m.dir, "go.work") != ""
	for _, file := range tree {
		if path.Base(file) != "go.mod" {
			continue
		}
		name := modfile.ModulePath([]byte(m.Text(file)))
		if name != "" && folders[name] != m.dir && (inWorkspace || strings.Contains(own, name)) {
			folders[name] = path.Dir(file)
		}
	}
	return folders
}

// A testBinary is one package's compiled tests, in that package's folder.
type testBinary struct {
	program    string
	flags      []string // Those that choose no tests.
	run, bench string
	dir        string // The session's.
	folders    map[string]string
}

// serve stands between go test and a test binary. Its arguments are the binary and its flags.
func serve(args []string) (int, error) {
	b := testBinary{dir: os.Getenv(runner.DirVariable), run: "."}
	if json.Unmarshal([]byte(os.Getenv(modulesVariable)), &b.folders) != nil || len(args) == 0 {
		return 0, errors.New("only `knockon tests --record` starts this")
	}
	b.program = args[0]
	for _, flag := range args[1:] {
		switch name, value, _ := strings.Cut(flag, "="); name {
		case "-test.run":
			b.run = value
		case "-test.bench":
			b.bench = value
		case "-test.gocoverdir", "-test.coverprofile", "-test.timeout":
		default:
			b.flags = append(b.flags, flag)
		}
	}
	b.flags = append(b.flags, "-test.timeout=10m")
	allPassed, err := b.record()
	if err != nil || allPassed {
		return 0, err
	}
	// A test may need another to go first, so the verdict is that of an ordinary run.
	together := exec.Command(b.program, append(b.flags, "-test.run="+b.run, "-test.bench="+b.bench)...)
	together.Stdout, together.Stderr = os.Stdout, os.Stderr
	if err := together.Run(); together.ProcessState == nil {
		return 0, err
	}
	return together.ProcessState.ExitCode(), nil
}

// record runs each chosen test alone, and reports whether there were any and all passed.
func (b testBinary) record() (allPassed bool, err error) {
	ids, err := testIDs()
	if err != nil {
		return false, err
	}
	loading, _, started := b.measure("-test.run=^$")
	if !started {
		return false, nil
	}
	if err := (runner.Event{Ran: b.linesBeyond(loading, nil)}).Append(b.dir); err != nil {
		return false, err
	}
	names := b.list(ids)
	allPassed = len(names) > 0
	for _, name := range names {
		choice := []string{"-test.run=^" + name + "$"}
		if strings.HasPrefix(name, "Benchmark") {
			choice = []string{"-test.run=^$", "-test.bench=^" + name + "$"}
		}
		profile, output, passed := b.measure(choice...)
		allPassed = allPassed && passed
		event := runner.Event{Tests: ids[name], Partial: !passed || strings.Contains(output, "--- SKIP"), Ran: b.linesBeyond(profile, loading)}
		if err := event.Append(b.dir); err != nil {
			return false, err
		}
	}
	return allPassed, nil
}

var anyTestFunction = runner.LazyRegexp(`(?m)^func ((?:Test|Fuzz|Example|Benchmark)[\pL\pN_]*)\(`)

// testIDs returns the ids of the current folder's tests by name. Files for different systems may share a name.
func testIDs() (map[string][]string, error) {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return nil, err
	}
	root := os.Getenv(runner.RootVariable)
	dir, err := filepath.Rel(root, here)
	project, ids := runner.NewProject(root), map[string][]string{}
	for _, file := range project.Find(filepath.ToSlash(dir), "*_test.go") {
		for _, name := range runner.Captures(anyTestFunction(), project.Read(file)) {
			ids[name] = append(ids[name], file+"::"+name)
		}
	}
	return ids, err
}

// list returns the names of the chosen tests and benchmarks. It returns none if the binary cannot list them.
func (b testBinary) list(ids map[string][]string) []string {
	var names []string
	output, _ := exec.Command(b.program, "-test.list=.").Output()
	run, bench := runner.LazyRegexp(b.run)(), runner.LazyRegexp(cmp.Or(b.bench, "^$"))()
	for name := range strings.FieldsSeq(string(output)) {
		chosen := map[bool]bool{false: run.MatchString(name), true: bench.MatchString(name)}[strings.HasPrefix(name, "Benchmark")]
		isTest := ids[name] != nil || anyTestFunction().MatchString("func "+name+"(")
		if chosen && isTest && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// measure runs the binary once. A process that crashes leaves no profile, and counts as failed.
func (b testBinary) measure(choice ...string) (profile []*cover.Profile, output string, passed bool) {
	scratch := filepath.Join(b.dir, fmt.Sprint("go-", os.Getpid()))
	defer func() { _ = os.RemoveAll(scratch) }() // It goes with the session at the latest.
	if os.Mkdir(scratch, 0o700) != nil {
		return nil, "", false
	}
	file := filepath.Join(scratch, "profile")
	flags := slices.Concat(b.flags, choice, []string{"-test.v=true", "-test.gocoverdir=" + scratch, "-test.coverprofile=" + file})
	text, failure := exec.Command(b.program, flags...).CombinedOutput()
	profile, err := cover.ParseProfiles(file)
	return profile, string(text), failure == nil && err == nil
}

// linesBeyond returns the first line of each block that ran more often than in another profile of the same binary.
func (b testBinary) linesBeyond(profile, other []*cover.Profile) map[string][]int {
	before := map[string][]cover.ProfileBlock{}
	for _, file := range other {
		before[file.FileName] = file.Blocks
	}
	ran := map[string][]int{}
	for _, file := range profile {
		lines := []int{}
		for i, block := range file.Blocks {
			if i < len(before[file.FileName]) {
				block.Count -= before[file.FileName][i].Count
			}
			if block.Count > 0 {
				lines = append(lines, block.StartLine)
			}
		}
		if name := b.pathOf(file.FileName); name != "" && (other == nil || len(lines) > 0) {
			ran[name] = lines
		}
	}
	return ran
}

// pathOf turns "example.com/svc/calc/calc.go" into "svc/calc/calc.go", by the innermost module that holds it.
func (b testBinary) pathOf(name string) string {
	for module := range runner.Upwards(path.Dir(name)) {
		if folder, ok := b.folders[module]; ok {
			return path.Join(folder, name[len(module):])
		}
	}
	return ""
}
