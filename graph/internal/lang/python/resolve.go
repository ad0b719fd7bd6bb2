package python

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

var standardModules = lang.Words(`__future__ abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cgi
	cmath cmd code codecs collections colorsys concurrent configparser contextlib contextvars copy csv ctypes curses dataclasses
	datetime decimal difflib dis doctest email encodings enum errno fcntl filecmp fnmatch fractions ftplib functools gc getopt getpass
	gettext glob graphlib gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools json keyword linecache locale
	logging lzma mailbox marshal math mimetypes mmap multiprocessing numbers operator optparse os pathlib pdb pickle pkgutil platform
	plistlib pprint profile pty pwd queue random re readline reprlib resource runpy sched secrets select selectors shelve shlex shutil
	signal site smtplib socket socketserver sqlite3 ssl stat statistics string struct subprocess sys sysconfig tarfile tempfile termios
	textwrap threading time timeit tkinter token tokenize tomllib trace traceback tty types typing unicodedata unittest urllib uuid
	venv warnings wave weakref webbrowser wsgiref xml xmlrpc zipfile zlib zoneinfo`)

func folderMark(dir string) string { return "/" + dir }

func packageKey(name string) string { return "python package " + name }

// readProject finds the folders that pyproject.toml puts on the import path.
func readProject(_, text string) ([]facts.Setting, error) {
	doc, err := lang.ReadTOML(text)
	tool := lang.Dig(doc, "tool")
	roots := slices.Concat(
		lang.Strings(lang.Dig(tool, "pytest", "ini_options", "pythonpath")),
		lang.Strings(lang.Dig(tool, "pytest", "pythonpath")),
		lang.Strings(lang.Dig(tool, "setuptools", "packages", "find", "where")),
		lang.Strings(lang.Dig(tool, "setuptools", "package-dir", "")),
		lang.Strings(lang.Dig(tool, "pyright", "extraPaths")),
		lang.Strings(lang.Dig(tool, "maturin", "python-source")))
	packages, _ := lang.Dig(tool, "poetry", "packages").([]any)
	for _, p := range packages {
		roots = append(roots, lang.Strings(lang.Dig(p, "from"))...)
	}
	groups, _ := lang.Dig(doc, "project", "entry-points").(map[string]any)
	var distributed []string
	if isDistributed(doc) {
		distributed = lang.Strings([]any{lang.Dig(doc, "project", "name"), lang.Dig(tool, "poetry", "name")})
	}
	return []facts.Setting{
		{Key: "distributed", Values: distributed},
		{Key: "roots", Values: roots},
		{Key: "scripts", Values: entryPoints(lang.Dig(doc, "project", "scripts"), lang.Dig(tool, "poetry", "scripts"))},
		{Key: "plugins", Values: entryPoints(slices.Collect(maps.Values(groups))...)},
	}, err
}

// entryPoints lists the entries of some tables as name=module:function.
func entryPoints(tables ...any) []string {
	var entries []string
	for _, table := range tables {
		targets, _ := table.(map[string]any)
		for name, target := range targets {
			entries = append(entries, name+"="+strings.Join(lang.Strings(target), ""))
		}
	}
	slices.Sort(entries)
	return entries
}

// regular returns the module or the package with an __init__ at a path that has no extension.
func regular(p lang.Project, base string) lang.Module {
	if p.Marked(folderMark(base)) {
		if m := lang.FirstFile(p, path.Join(base, "__init__.py"), path.Join(base, "__init__.pyi")); m.File != "" {
			return m
		}
	}
	return lang.FirstFile(p, base+".py", base+".pyi")
}

// at also takes a folder without an __init__.
func at(p lang.Project, base string) lang.Module {
	if m := regular(p, base); m.File != "" || !p.Marked(folderMark(base)) {
		return m
	}
	return lang.Module{Dir: base}
}

func certain(m lang.Module) lang.Module {
	m.Missing = m == lang.Module{}
	return m
}

func resolve(p lang.Project, from, spec string) lang.Module {
	name := strings.TrimLeft(spec, ".")
	rest := strings.ReplaceAll(name, ".", "/")
	if dots := len(spec) - len(name); dots > 0 {
		return certain(at(p, path.Join(path.Dir(from), strings.Repeat("../", dots-1), rest)))
	}
	top, _, _ := strings.Cut(name, ".")
	roots := searchPath(p, from)
	for _, root := range roots {
		if m := regular(p, path.Join(root, top)); m.File != "" && (m.File != from || !standardModules[top]) {
			return certain(at(p, path.Join(root, rest)))
		}
	}
	if standardModules[top] {
		return lang.Module{}
	}
	// A package elsewhere in the repository is taken to be installed, unless it is another package's or a test's.
	installed := slices.DeleteFunc(p.Sharing(packageKey(top)), func(file string) bool {
		return isPackage(p, path.Dir(path.Dir(file))) || isTest(file) && !isTest(from)
	})
	if file := lang.Closest(from, installed); file != "" {
		return at(p, path.Join(path.Dir(path.Dir(file)), rest))
	}
	for _, root := range roots {
		if m := at(p, path.Join(root, rest)); m != (lang.Module{}) {
			return m
		}
	}
	return inNamespace(p, from, rest)
}

func isPackage(p lang.Project, dir string) bool { return p.Exists(path.Join(dir, "__init__.py")) }

// searchPath returns the folders in which a file's absolute imports may start, nearest first.
func searchPath(p lang.Project, from string) []string {
	var roots []string
	for dir := range lang.Dirs(from) {
		if isPackage(p, dir) && dir != "." {
			continue
		}
		roots = append(roots, dir)
		for _, root := range sourceRoots(p, dir) {
			if !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

// sourceRoots returns the folders that a project in dir puts on the import path, such as its src.
func sourceRoots(p lang.Project, dir string) []string {
	var roots []string
	for _, root := range append(slices.Clip(p.Setting(path.Join(dir, "pyproject.toml"), "roots")), "src", "lib") {
		root = path.Join(dir, root)
		if p.Marked(folderMark(root)) && !isPackage(p, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

func submodule(p lang.Project, parent lang.Module, name string) lang.Module {
	if lang.Stem(parent.File) == "__init__" {
		parent.Dir = path.Dir(parent.File)
	}
	if parent.Dir == "" {
		return lang.Module{}
	}
	if m := at(p, path.Join(parent.Dir, name)); m != (lang.Module{}) || parent.File != "" {
		return m
	}
	return inOtherPortion(p, parent.Dir, name)
}
