package runner

import (
	"iter"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Upwards yields dir and the folders above it, ending with ".".
func Upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != "." && dir != "/" {
			dir = Parent(dir)
		}
	}
}

// Parent is path.Dir for a path that is clean already, and several times as fast.
func Parent(file string) string {
	switch end := strings.LastIndexByte(file, '/'); end {
	case -1:
		return "."
	case 0:
		return "/"
	default:
		return file[:end]
	}
}

// Below returns file relative to dir, and whether it is dir or lies in it.
func Below(dir, file string) (string, bool) {
	switch dir {
	case file:
		return ".", true
	case ".":
		return file, true
	}
	if len(file) > len(dir) && file[len(dir)] == '/' && file[:len(dir)] == dir {
		return file[len(dir)+1:], true
	}
	return file, false
}

// IsBelow reports whether file is dir or lies in it.
func IsBelow(dir, file string) bool {
	_, inside := Below(dir, file)
	return inside
}

// Relative returns file as an argument of a program that runs in dir. "-x.py" is "./-x.py", which is no option.
func Relative(dir, file string) string {
	relative, _ := filepath.Rel(dir, file) // Cannot fail: both start at the root.
	if strings.HasPrefix(relative, "-") || strings.HasPrefix(relative, "@") {
		relative = "./" + relative
	}
	return filepath.ToSlash(relative)
}

// Dotted is Relative with a leading "./" or "../", which tells a path from a name that is searched for.
func Dotted(dir, file string) string {
	relative := Relative(dir, file)
	if relative == "." || strings.HasPrefix(relative, "./") || strings.HasPrefix(relative, "../") {
		return relative
	}
	return "./" + relative
}

// Stem returns a file's name without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// NameMatches reports whether the last part of a path matches one of the simple globs, such as "test_*.py".
func NameMatches(file string, globs ...string) bool {
	name := file[strings.LastIndexByte(file, '/')+1:]
	return slices.ContainsFunc(globs, func(glob string) bool {
		ending := endingOf(glob)
		if ending == glob {
			return name == glob
		}
		if !strings.HasSuffix(name, ending) {
			return false
		}
		matches, _ := path.Match(glob, name) // A malformed glob matches nothing.
		return matches
	})
}

// endingOf returns the plain text that follows a glob's last wildcard. Every name that matches ends with it.
func endingOf(glob string) string {
	for i := len(glob) - 1; i >= 0; i-- {
		switch glob[i] {
		case '*', '?', '[', ']', '\\':
			return glob[i+1:]
		}
	}
	return glob
}

// Installed reports whether a program is on PATH.
func Installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
