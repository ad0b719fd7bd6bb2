package runner

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// A Project is a view of the working tree, files that git ignores included. Paths are relative to its root.
// It remembers what it has read, so make a new one for each question. It is safe for concurrent use.
type Project struct {
	root string
	memo sync.Map

	malformed sync.Map // By file: the error.
}

// NewProject returns a view of the folder root.
func NewProject(root string) *Project { return &Project{root: root} }

// Once returns what compute returned when the project was first asked for the key.
func Once[T any](p *Project, key string, compute func() T) T {
	value, known := p.memo.Load(key)
	if !known {
		value, _ = p.memo.LoadOrStore(key, compute())
	}
	return value.(T)
}

// Check notes the outcome of decoding a configuration file, unless the file is missing or empty.
func (p *Project) Check(file string, err error) {
	if err != nil && strings.TrimSpace(p.Text(file)) != "" {
		p.malformed.Store(file, err)
	}
}

// Warnings names the configuration files that were read and could not be decoded.
func (p *Project) Warnings() []string {
	var warnings []string
	for file, err := range p.malformed.Range {
		cause := strings.Join(strings.Fields(fmt.Sprint(err)), " ")
		warnings = append(warnings, fmt.Sprintf("%s is malformed, so the tests and commands may not be the project's: %.200s", file, cause))
	}
	slices.Sort(warnings)
	return warnings
}

// Abs returns a path for the operating system.
func (p *Project) Abs(file string) string { return filepath.Join(p.root, filepath.FromSlash(file)) }

// stat follows symbolic links wherever they lead, as .venv/bin/python does. It returns nil for a missing file.
func (p *Project) stat(file string) fs.FileInfo {
	info, _ := os.Stat(p.Abs(file))
	return info
}

// Exists reports whether there is a file or a folder.
func (p *Project) Exists(file string) bool {
	return !p.isKnownToLack(file) && Once(p, "exists "+file, func() bool { return p.stat(file) != nil })
}

// isKnownToLack reports whether a file's folder has been listed, and has no such name in any case.
func (p *Project) isKnownToLack(file string) bool {
	known, _ := p.memo.Load("names " + Parent(file))
	names, _ := known.([]string)
	wanted := path.Base(file)
	isEntry := wanted != "." && wanted != ".."
	return isEntry && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
}

// Read returns a file's present text with Unix line ends. It returns "" for a file that is missing, too large,
// or behind a link that leaves the root.
func (p *Project) Read(file string) string {
	data, err := (&repo.Repo{Root: p.root}).Read(file)
	if err != nil {
		return ""
	}
	text := string(repo.Text(data))
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if utf8.ValidString(text) { // This is many times as fast as finding nothing to replace.
		return text
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// Text is Read, remembered.
func (p *Project) Text(file string) string {
	return Once(p, "text "+file, func() string { return p.Read(file) })
}

// Lines returns a file's lines from first to last, which count from 1, as far as it has them.
func (p *Project) Lines(file string, first, last int) []string {
	lines := Once(p, "lines "+file, func() []string { return strings.Split(p.Text(file), "\n") })
	last = max(0, min(last, len(lines)))
	return lines[min(max(first-1, 0), last):last]
}

// Source returns a file's lines from first to last as one text.
func (p *Project) Source(file string, first, last int) string {
	return strings.Join(p.Lines(file, first, last), "\n")
}

// Find returns the paths of a folder's entries that match the globs, in the order of the globs.
func (p *Project) Find(dir string, globs ...string) []string {
	names := Once(p, "names "+dir, func() []string {
		entries, _ := os.ReadDir(p.Abs(dir)) // A folder that cannot be read configures nothing.
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return names
	})
	var found []string
	for _, glob := range globs {
		ending := endingOf(glob)
		for _, name := range names {
			if strings.HasSuffix(name, ending) && NameMatches(name, glob) {
				found = append(found, path.Join(dir, name))
			}
		}
	}
	return found
}

// First returns the first path that Find would, or "".
func (p *Project) First(dir string, globs ...string) string {
	if found := p.Find(dir, globs...); found != nil {
		return found[0]
	}
	return ""
}

// Nearest returns the first of the paths that exists in dir or else in a folder above it, or "".
func (p *Project) Nearest(dir string, names ...string) string {
	for above := range Upwards(dir) {
		for _, name := range names {
			if file := path.Join(above, name); p.Exists(file) {
				return file
			}
		}
	}
	return ""
}

// Script returns the words that start a shell script of the project from dir: "./gradlew", or "sh ./gradlew" if it
// was committed without the permission to run it.
func (p *Project) Script(dir, script string) []string {
	if info := p.stat(script); info != nil && info.Mode()&0o111 == 0 && path.Ext(script) == "" {
		return []string{"sh", Dotted(dir, script)}
	}
	return []string{Dotted(dir, script)}
}
