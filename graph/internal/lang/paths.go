package lang

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Dirs yields the folders around a file, nearest first, ending with ".".
func Dirs(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(file); yield(dir) && dir != "." && dir != "/"; dir = path.Dir(dir) {
		}
	}
}

// Nearest returns the closest manifest with one of the names in a folder around file, or "".
func Nearest(p Project, file string, names ...string) string {
	dir := path.Dir(file)
	return Remember(p, "nearest "+strings.Join(names, " ")+" to "+dir, func(p Project) string {
		for _, name := range names {
			if manifest := path.Join(dir, name); p.Exists(manifest) {
				return manifest
			}
		}
		if dir == "." || dir == "/" {
			return ""
		}
		return Nearest(p, dir, names...)
	})
}

// FirstFile returns the first of the paths that is indexed, as a Module.
func FirstFile(p Project, paths ...string) Module {
	for _, file := range paths {
		if p.Exists(file) {
			return Module{File: file}
		}
	}
	return Module{}
}

// Closeness counts the leading folders that two paths share.
func Closeness(a, b string) int {
	shared := 0
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			shared++
		}
	}
	return shared
}

// Closest returns the first of the paths that shares most folders with from, or "".
func Closest(from string, paths []string) string {
	best := ""
	for _, file := range paths {
		if best == "" || Closeness(from, file) > Closeness(from, best) {
			best = file
		}
	}
	return best
}

// InFolder reports whether any folder around file has one of the names.
func InFolder(file string, names ...string) bool {
	folders, _ := path.Split(file)
	for part := range strings.SplitSeq(folders, "/") {
		if slices.Contains(names, part) {
			return true
		}
	}
	return false
}

// Stem returns a file's name without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// Within returns file relative to dir, which contains it, spelled so that no program takes it for an option.
func Within(dir, file string) string {
	if dir != "." {
		file = strings.TrimPrefix(strings.TrimPrefix(file, dir), "/")
	}
	if file == "" || file[0] == '-' || file[0] == '@' {
		return "./" + file
	}
	return file
}

// Words makes a set of the words in a text.
func Words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// Capitalised reports whether a name starts with a capital letter, as those of types do by convention.
func Capitalised(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// WithoutSpace returns a text without its white space, such as "a.b" for `a . b`.
func WithoutSpace(text string) string {
	if !strings.ContainsFunc(text, unicode.IsSpace) {
		return text
	}
	return strings.Join(strings.Fields(text), "")
}
