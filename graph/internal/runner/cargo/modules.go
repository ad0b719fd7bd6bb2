package cargo

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
)

// declaration returns the attributes of "mod name" in a file, and whether the file has that module.
func (c crate) declaration(file, name string) (attributes string, found bool) {
	modules := runner.Once(c.Project, "rust modules "+file, func() map[string]string {
		modules := map[string]string{}
		for _, match := range moduleItem().FindAllStringSubmatch(c.Text(file), -1) {
			modules[match[2]] = match[1]
		}
		return modules
	})
	attributes, found = modules[name]
	return attributes, found
}

var (
	moduleItem     = runner.LazyRegexp(`((?:#\[[^\]]*\]\s*|//.*\s*)*)(?:pub(?:\([^)]*\))?\s+)?\bmod\s+(?:r#)?(\w+)`)
	innerAttribute = runner.LazyRegexp(`(#!\[cfg\([^\]]*\])`)
	condition      = runner.LazyRegexp(`#!?\[cfg\(([^\]]*)\]`)
	negation       = runner.LazyRegexp(`not\((?:[^()]|\([^()]*\))*\)`)
	alternatives   = runner.LazyRegexp(`any\([^()"]*("[^"]*")[^()]*\)`)
	feature        = runner.LazyRegexp(`feature\s*=\s*"([^"]+)"`)
)

// modulePath returns the modules that lead to a file, as far up as their parents confirm them, with the attributes on
// the way. For src/a/b.rs they are a and b, if a.rs has "mod b" and lib.rs has "mod a", neither with a #[path].
func (c crate) modulePath(file string) (modules []string, attributes string) {
	for file != "" {
		attributes += strings.Join(runner.Captures(innerAttribute(), c.Text(file)), "")
		dir, name := path.Dir(file), runner.Stem(file)
		if name == "mod" {
			dir, name = path.Dir(dir), path.Base(dir)
		}
		child := file
		file = ""
		for _, parent := range []string{dir + ".rs", path.Join(dir, "mod.rs"), path.Join(dir, "lib.rs"), path.Join(dir, "main.rs")} {
			declared, found := c.declaration(parent, name)
			if found && parent != child && !strings.Contains(declared, "#[path") && len(modules) < maxDepth {
				file, modules, attributes = parent, append([]string{name}, modules...), attributes+declared
				break
			}
		}
	}
	return modules, attributes
}

// maxDepth ends the walk through lib.rs and main.rs if each declares the other.
const maxDepth = 64

// featuresOf returns the features that the cfg attributes on a test and on the modules around it ask for.
// Of any(feature = "a", feature = "b") it takes the first.
func (c crate) featuresOf(t runner.Test) []string {
	attributes := runner.Once(c.Project, "rust attributes "+t.File, func() string {
		_, attributes := c.modulePath(t.File)
		return attributes
	})
	for _, module := range t.Scope {
		declared, _ := c.declaration(t.File, module)
		attributes += declared
	}
	attributes += c.attributesAbove(t)
	conditions := strings.Join(runner.Captures(condition(), attributes), " ")
	conditions = negation().ReplaceAllString(conditions, "")
	conditions = alternatives().ReplaceAllStringFunc(conditions, func(any string) string { return feature().FindString(any) })
	return slices.DeleteFunc(runner.Captures(feature(), conditions), func(name string) bool { return strings.HasPrefix(name, "-") })
}

var endsItem = regexp.MustCompile(`(^|[{};])\s*$`)

// attributesAbove returns the lines from the end of the item before a test to its name.
func (c crate) attributesAbove(t runner.Test) string {
	lines := c.Lines(t.File, 1, t.Line)
	first := max(0, len(lines)-1)
	for first > 0 && !endsItem.MatchString(lines[first-1]) {
		first--
	}
	return strings.Join(lines[first:], "\n")
}
