// Package dependency says what a change to a manifest or a lock file means: which libraries now differ, and whether
// anything else does. It reads only the two texts, and must never know the graph.
package dependency

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/cycles"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// A Change is the difference between two versions of a manifest or a lock file.
type Change struct {
	// Libraries are those that differ, and those that the lock file says are built on them. If a lock file bumps
	// `qs`, which `express` needs, both are here. They are sorted.
	Libraries []string
	// Outermost are the Libraries that no other needs, so that the project itself must. Linters are left out.
	Outermost []string
	// Other says that something else differs which can alter how the code runs, such as a feature or a compiler option.
	Other bool
}

// An Ecosystem is a package manager's files, and the way that code names its libraries.
type Ecosystem struct {
	// Languages are the names of the languages whose code it builds.
	Languages []string
	// Imported returns the libraries that an import specifier may mean. It is nil where code uses libraries unnamed.
	Imported func(specifier string) []string

	projects []string          // patterns for the files that make their folder a project
	readers  map[string]reader // by pattern
	builds   []string          // patterns for further files of which every change is Other
	linters  []string          // patterns for the libraries that only look at code
}

// A reader gives a file's libraries, and all else in it that can alter how the code runs.
type reader func(text []byte) (contents, error)

type contents struct {
	libraries map[string]*library
	checksums map[string]string // By library and version, with a space between. A new one changes nothing.
	other     any
}

type library struct {
	versions []string // whatever tells one release or source from another
	needs    []string
}

func (c *contents) add(name, version string, needs ...string) {
	if c.libraries == nil {
		c.libraries = map[string]*library{}
	}
	if c.libraries[name] == nil {
		c.libraries[name] = &library{}
	}
	l := c.libraries[name]
	l.versions = append(l.versions, version)
	slices.Sort(l.versions)
	l.needs = append(l.needs, needs...)
}

func (c *contents) versions(name string) []string {
	if l := c.libraries[name]; l != nil {
		return l.versions
	}
	return nil
}

// matches reports whether a name fits any of the patterns. One with a slash is matched with the end of the path.
func matches(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if ending := pattern[strings.LastIndexAny(pattern, "*?]")+1:]; !strings.HasSuffix(file, ending) { // This is quick, and rules out most.
			return false
		}
		start := len(file)
		for range 1 + strings.Count(pattern, "/") {
			start = strings.LastIndexByte(file[:max(start, 0)], '/')
		}
		matched, _ := path.Match(pattern, file[start+1:])
		return matched
	})
}

// IsProject reports whether a file makes its folder the root of a project, as go.mod does.
func IsProject(file string) bool {
	return matches(projectPatterns()[path.Ext(file)], file) || matches(projectPatterns()[anyExtension], file)
}

const anyExtension = "*"

// projectPatterns files the patterns of IsProject by the extension that they ask for, since it is asked about every path.
var projectPatterns = sync.OnceValue(func() map[string][]string {
	byExtension := map[string][]string{}
	for _, e := range ecosystems {
		for _, pattern := range e.projects {
			extension := path.Ext(pattern)
			if strings.ContainsAny(cmp.Or(extension, pattern), "*?]") {
				extension = anyExtension
			}
			byExtension[extension] = append(byExtension[extension], pattern)
		}
	}
	return byExtension
})

// Of returns the ecosystem that a manifest, lock file or build file belongs to, or nil.
func Of(file string) *Ecosystem {
	for _, e := range ecosystems {
		if e.readerOf(file) != nil || matches(e.projects, file) || matches(e.builds, file) {
			return e
		}
	}
	return nil
}

func (e *Ecosystem) readerOf(file string) reader {
	for pattern, read := range e.readers {
		if matches([]string{pattern}, file) {
			return read
		}
	}
	return nil
}

// Compare reads two versions of one of the ecosystem's files. What it cannot read counts as Other.
func (e *Ecosystem) Compare(file string, before, after []byte) Change {
	read := e.readerOf(file)
	if read == nil || before == nil || after == nil {
		return Change{Other: true}
	}
	old, oldErr := read(before)
	now, nowErr := read(after)
	if oldErr != nil || nowErr != nil {
		return Change{Other: true}
	}
	neededBy := map[string][]string{}
	var differing []string
	for _, side := range []contents{old, now} {
		for name, l := range side.libraries {
			if !slices.Equal(old.versions(name), now.versions(name)) {
				differing = append(differing, name)
			}
			for _, needed := range l.needs {
				neededBy[needed] = append(neededBy[needed], name)
			}
		}
	}
	change := Change{Libraries: closure(differing, neededBy), Other: !reflect.DeepEqual(old.other, now.other) || losesChecksum(old, now)}
	rings := cycles.NewFinder(func(name string) []string { return neededBy[name] })
	for _, name := range change.Libraries {
		outer := len(rings.Of(name).Next) == 0 // In a cycle of libraries that nothing else needs, each is outermost.
		if outer && !matches(e.linters, name) {
			change.Outermost = append(change.Outermost, name)
		}
	}
	return change
}

// losesChecksum reports whether a checksum was altered, or a library has none left. Either can stop the build.
func losesChecksum(old, now contents) bool {
	checked := map[string]bool{}
	for release := range now.checksums {
		checked[strings.Fields(release)[0]] = true
	}
	for release, was := range old.checksums {
		if is, kept := now.checksums[release]; kept && is != was || !checked[strings.Fields(release)[0]] {
			return true
		}
	}
	return false
}

// closure returns the names and all that next leads to from them, sorted.
func closure(names []string, next map[string][]string) []string {
	seen := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, next[queue[0]]...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// buildScripts are the source files that a build runs before it compiles any test.
var buildScripts = map[string]bool{
	"build.rs": true, "setup.py": true, "Package.swift": true, "babel.config.js": true, "babel.config.cjs": true,
	"babel.config.mjs": true, ".babelrc.js": true, ".babelrc.cjs": true,
}

// IsBuildScript reports whether a source file says how its project is built, as build.rs does.
func IsBuildScript(file string) bool { return buildScripts[path.Base(file)] }

// buildPlugin matches the manifest of a project whose code runs while others are compiled: a macro crate, a source
// generator, or a plug-in of the build.
var buildPlugin = lazy.Regexp(`(?m)^\s*proc[-_]macro\s*=\s*true|IsRoslynComponent|EnforceExtendedAnalyzerRules|` +
	`<packaging>\s*maven-plugin|java-gradle-plugin|kotlin-dsl|symbol-processing-api|com\.google\.auto\.service|\.macro\(`)

// IsBuildPlugin reports whether a manifest's project runs as a part of the build of those that depend on it.
func IsBuildPlugin(manifest string) bool { return buildPlugin().MatchString(manifest) }

// BuildsNativeLibrary reports whether a manifest's project is built as a library for programs in other languages.
func BuildsNativeLibrary(manifest string) bool {
	return strings.Contains(manifest, "cdylib") || strings.Contains(manifest, "staticlib")
}
