// Package framework is what a framework pack is written against. Each pack is a package below this one.
//
// A pack reads one file at a time, while that file is being linked. It recognises its framework by library names, such
// as django.urls.path, and says what the file offers (a route, a receiver of a signal) and needs (a request, a
// template). Package wiring then joins the two across files. A pack must never keep anything from one file to the next.
//
// A URL is worked out from literals, constants, fields, format strings, named routes and up to three helper functions.
package framework

import (
	"bytes"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// A Pack knows one framework.
type Pack struct {
	Name string
	// Family is the language family that the framework is for, or "" for all.
	Family string
	// Libraries switch the pack on: it is used only in a repository where some file names one of these modules,
	// namespaces or constants, or anything under one. A pack with none, and no Reads, is always on.
	Libraries []string
	// Reads is the family of some files that hold no code, such as schemas. Any such file switches the pack on too,
	// and ScanData looks at each.
	Reads    string
	ScanData func(f *File)
	// Scan looks at one file of the Family.
	Scan func(f *File)
	// Template, if set, looks at each template.
	Template func(f *File)
	// RouteName, if set, recognises a call that gives the URL of a named route, such as reverse("detail").
	// It returns the names that the call may mean.
	RouteName func(c Call) []string
	// Client, if set, recognises a call that sends a request. It is asked only about calls with one of the ClientCalls
	// as their last name.
	Client      func(c Call) (r Request, ok bool)
	ClientCalls []string
}

// anyPack is the mark of a repository that uses any pack, so that one which uses none pays for a single lookup.
const anyPack = "=pack"

func (p *Pack) mark() string { return anyPack + " " + p.Name }

// Marks returns the marks by which a file switches packs on.
func Marks(f *facts.File, family string, packs []*Pack) []string {
	var marks []string
	names := nameListOf(f.Names)
	for _, p := range packs {
		if p.Reads == family && family != "" || (p.Family == family || p.Family == "") && slices.ContainsFunc(p.Libraries, names.hasUnder) {
			marks = append(marks, anyPack, p.mark())
		}
	}
	return marks
}

// A nameList is a file's names, which may each start with a dot, as that of a package does.
type nameList struct {
	names    []string
	initials []byte // beside names: the first byte after that dot
}

func nameListOf(names []string) nameList {
	initials := make([]byte, len(names))
	for i, name := range names {
		if name = strings.TrimPrefix(name, "."); name != "" {
			initials[i] = name[0]
		}
	}
	return nameList{names, initials}
}

// hasUnder reports whether any of the names is under a library.
func (l nameList) hasUnder(library string) bool {
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(l.initials[at:], library[0])
		if skipped < 0 {
			return false
		}
		at += skipped
		if under(strings.TrimPrefix(l.names[at], "."), library) {
			return true
		}
	}
}

// under reports whether a name is a library's own or one below it, as django.urls is below django.
func under(name, library string) bool {
	rest, ok := strings.CutPrefix(name, library)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '/' || rest[0] == '(')
}

// Scan runs the packs that are switched on over the file being linked.
func Scan(t link.Tracer, packs []*Pack) (wiring.Offers, wiring.Needs) {
	f := &File{tracer: t, unit: t.Unit(), indexes: spareIndexes.Get().(*indexes)}
	defer f.release()
	language := f.unit.Lang
	used := t.Project().Marked(anyPack)
	for _, p := range packs {
		applies := p.Family == language.Family || p.Family == "" || language.Template && p.Template != nil
		if language.Data {
			applies = p.Reads == language.Family
		}
		if applies && (p.Libraries == nil && p.Reads == "" || used && t.Project().Marked(p.mark())) {
			f.packs = append(f.packs, p)
		}
	}
	for _, f.pack = range f.packs {
		if language.Data {
			f.pack.ScanData(f)
			continue
		}
		if language.Template && f.pack.Template != nil {
			f.pack.Template(f)
		}
		if f.pack.Scan != nil && (f.pack.Family == language.Family || f.pack.Family == "") {
			f.pack.Scan(f)
		}
	}
	f.findRequests()
	return f.offers, f.needs
}
