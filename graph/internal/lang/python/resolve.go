package python

import (
	"path"
	"slices"
	"strings"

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

// regular returns the module or the package with an __init__ at a path that has no extension.
func regular(p lang.Project, base string) lang.Module {
	return lang.Remember(p, "python module "+base, func(p lang.Project) lang.Module { return findRegular(p, base) })
}

func findRegular(p lang.Project, base string) lang.Module {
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

// orMissing marks a module that was not found as Missing. It is for imports that cannot mean a library, such as `from . import cart`.
func orMissing(m lang.Module) lang.Module {
	m.Missing = m == lang.Module{}
	return m
}

func (t *tools) resolve(p lang.Project, from, spec string) lang.Module {
	name := strings.TrimLeft(spec, ".")
	rest := strings.ReplaceAll(name, ".", "/")
	if dots := len(spec) - len(name); dots > 0 {
		return orMissing(at(p, path.Join(path.Dir(from), strings.Repeat("../", dots-1), rest)))
	}
	top, _, _ := strings.Cut(name, ".")
	if m := byPackageDir(p, from, name); m != (lang.Module{}) {
		return m
	}
	roots := t.searchPath(p, from)
	for _, root := range roots {
		if m := regular(p, path.Join(root, top)); m.File != "" && (m.File != from || !standardModules[top]) {
			if found := at(p, path.Join(root, rest)); found != (lang.Module{}) || !extendsPath(p, m.File) {
				return orMissing(found)
			}
			return t.inNamespace(p, from, rest)
		}
	}
	if standardModules[top] {
		return lang.Module{}
	}
	// A package elsewhere in the repository is taken to be installed, unless it is another package's or a test's.
	installed := slices.DeleteFunc(p.Sharing(packageKey(top)), func(file string) bool {
		return isPackage(p, path.Dir(path.Dir(file))) || t.isTest(file) && !t.isTest(from)
	})
	if file := lang.Closest(from, installed); file != "" {
		if m := at(p, path.Join(path.Dir(path.Dir(file)), rest)); m != (lang.Module{}) || !extendsPath(p, file) {
			return m
		}
	}
	for _, root := range roots {
		if m := at(p, path.Join(root, rest)); m != (lang.Module{}) {
			return m
		}
	}
	return t.inNamespace(p, from, rest)
}

func isPackage(p lang.Project, dir string) bool { return p.Exists(path.Join(dir, "__init__.py")) }

// searchPath returns the folders in which a file's absolute imports may start, nearest first.
func (t *tools) searchPath(p lang.Project, from string) []string {
	dir := path.Dir(from)
	return lang.Remember(p, "python search path of "+dir, func(p lang.Project) []string {
		roots := t.rootsAt(p, dir)
		if dir != "." && dir != "/" {
			roots = append(roots, t.searchPath(p, dir)...)
		}
		var distinct []string
		for _, root := range roots {
			if !slices.Contains(distinct, root) {
				distinct = append(distinct, root)
			}
		}
		return distinct
	})
}

// rootsAt returns what one folder adds to the search path of the files below it. A package adds nothing.
func (t *tools) rootsAt(p lang.Project, dir string) []string {
	if isPackage(p, dir) && dir != "." {
		return nil
	}
	return append([]string{dir}, t.sourceRoots(p, dir)...)
}

// sourceRoots returns the folders that a project in dir puts on the import path, such as its src.
func (t *tools) sourceRoots(p lang.Project, dir string) []string {
	var roots []string
	for _, name := range t.projectFiles {
		if file := path.Join(dir, name); p.Exists(file) {
			for _, root := range p.Setting(file, "roots") {
				roots = append(roots, path.Join(dir, root))
			}
		}
	}
	for _, root := range []string{path.Join(dir, "src"), path.Join(dir, "lib")} {
		if p.Marked(folderMark(root)) && !isPackage(p, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

func (t *tools) submodule(p lang.Project, parent lang.Module, name string) lang.Module {
	if lang.Stem(parent.File) == "__init__" {
		parent.Dir = path.Dir(parent.File)
	}
	if parent.Dir == "" {
		return lang.Module{}
	}
	if m := at(p, path.Join(parent.Dir, name)); m != (lang.Module{}) || parent.File != "" && !extendsPath(p, parent.File) {
		return m
	}
	return t.inOtherPortion(p, parent.Dir, name)
}
