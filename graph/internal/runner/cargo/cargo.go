// Package cargo runs tests with cargo test.
package cargo

import (
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/runner"
)

// Runner is cargo test. Cargo.toml declares no test code that its folders do not show, so it is read only for commands.
var Runner = &runner.Runner{Extensions: []string{".rs"}, Fallback: suiteFor}

type crate struct {
	*runner.Project
	dir      string
	manifest map[string]any
}

func suiteFor(p *runner.Project, file string) *runner.Suite {
	manifest := p.Nearest(path.Dir(file), "Cargo.toml")
	if manifest == "" {
		return nil
	}
	return runner.Once(p, "cargo "+manifest, func() *runner.Suite {
		c := crate{Project: p, dir: path.Dir(manifest)}
		c.manifest, _ = lang.ReadTOML(p.Text(manifest)) // Cargo reports a malformed one.
		return &runner.Suite{Collects: func(runner.Test) runner.Verdict { return runner.Collected }, Commands: c.commands}
	})
}

// A target is a program of tests that Cargo builds.
type target struct {
	flags    []string // Such as --test, name.
	features []string // Its required-features.
	// ownMain says that it does without Rust's harness, and so may not understand a filter.
	ownMain bool
}

var folders = map[string]string{"tests": "test", "benches": "bench", "examples": "example"}

// targetOf returns the targets that may hold a file. tests/api/main.rs and its modules are "--test api".
func (c crate) targetOf(file string) target {
	inCrate, _ := runner.Below(c.dir, file)
	folder, rest, _ := strings.Cut(inCrate, "/")
	name, _, inFolder := strings.Cut(strings.TrimSuffix(rest, ".rs"), "/")
	for _, kind := range []string{"test", "bench", "example"} {
		tables, _ := c.manifest[kind].([]any)
		for _, table := range tables {
			text := func(key string) string { return strings.Join(lang.Strings(lang.Dig(table, key)), "") }
			root := path.Clean(text("path"))
			holds := root == inCrate || path.Base(root) == "main.rs" && runner.IsBelow(path.Dir(root), inCrate) && folder != "src"
			if holds || text("path") == "" && folders[folder] == kind && text("name") == name {
				return target{[]string{"--" + kind, text("name")}, lang.Strings(lang.Dig(table, "required-features")), lang.Dig(table, "harness") == false}
			}
		}
	}
	if kind := folders[folder]; kind != "" {
		discovers := lang.Dig(c.manifest, "package", "auto"+folder) != false
		if discovers && (!inFolder || c.Exists(path.Join(c.dir, folder, name, "main.rs"))) {
			return target{flags: []string{"--" + kind, name}}
		}
		return target{flags: []string{"--" + folder}} // A module that any of them may include.
	}
	var flags []string
	if c.manifest["lib"] != nil || c.Exists(path.Join(c.dir, "src/lib.rs")) {
		flags = append(flags, "--lib")
	}
	if c.manifest["bin"] != nil || c.Exists(path.Join(c.dir, "src/main.rs")) || c.Exists(path.Join(c.dir, "src/bin")) {
		flags = append(flags, "--bins")
	}
	return target{flags: flags}
}

func (c crate) isDoctest(t runner.Test) bool {
	return docComment().MatchString(c.Source(t.File, t.Line, t.Line))
}

var docComment = runner.LazyRegexp(`^\s*(///|//!|/\*\*|#!?\[doc)`)

// arguments returns the flags that build a test.
func (c crate) arguments(t runner.Test) []string {
	target := c.targetOf(t.File)
	if c.isDoctest(t) {
		target.flags = []string{"--doc"}
	}
	features := slices.Concat(target.features, c.featuresOf(t))
	if features == nil {
		return target.flags
	}
	return append(target.flags, "--features", strings.Join(slices.Compact(slices.Sorted(slices.Values(features))), ","))
}

func (c crate) commands(tests []runner.Test) []runner.Command {
	var commands []runner.Command
	for _, tests := range runner.Group(tests, func(t runner.Test) string { return strings.Join(c.arguments(t), " ") }) {
		argv := append([]string{"cargo", "test"}, c.arguments(tests[0])...)
		// Filters are parts of names and not --exact, since a macro may add to a test's name.
		filters := runner.Selection(tests, c.filter)
		if filters != nil && !slices.Contains(filters, "") && !c.targetOf(tests[0].File).ownMain {
			argv = slices.Concat(argv, []string{"--"}, filters)
		}
		commands = append(commands, runner.Command{Dir: c.dir, Argv: argv, Empty: runner.Empty{Line: `^running 0 tests`, Unless: `^running [1-9]`}})
	}
	return commands
}

// filter returns a part of the test's full name that is certain, or "" to run all of its target.
func (c crate) filter(t runner.Test) string {
	if c.isDoctest(t) {
		return path.Base(t.File) // A doctest is named "src/lib.rs - twice (line 3)".
	}
	modules, _ := c.modulePath(t.File)
	isFunction := t.Name != "" && strings.Contains(c.Source(t.File, t.Line, t.Line), "fn "+t.Name)
	switch {
	case isFunction && !t.AllOfFile:
		return strings.Join(slices.Concat(modules, t.Scope, []string{t.Name}), "::")
	case modules != nil || t.Scope != nil:
		return strings.Join(slices.Concat(modules, t.Scope[:min(1, len(t.Scope))]), "::") + "::"
	case isFunction && runner.IsBelow(path.Join(c.dir, "src"), t.File):
		return t.Name
	}
	return ""
}
