package framework

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// A File is the file being linked, as a pack sees it.
type File struct {
	tracer link.Tracer
	unit   *resolve.Unit
	packs  []*Pack // those that are switched on
	pack   *Pack   // the one that is running
	offers wiring.Offers
	needs  wiring.Needs

	*indexes
	explained map[string]bool
	helpers   map[helperKey][]Call
	annotated map[resolve.Ref]bool
}

// Path returns the file's path.
func (f *File) Path() string { return f.unit.Path }

// Family returns the family of the file's language.
func (f *File) Family() string { return f.unit.Lang.Family }

// IsTemplate reports whether the file is a template.
func (f *File) IsTemplate() bool { return f.unit.Lang.Template }

// InTest reports whether the whole file is test code.
func (f *File) InTest() bool { return f.Top().InTest() }

// Project answers questions about the other files.
func (f *File) Project() lang.Project { return f.tracer.Project() }

// Top returns the declaration of the file itself.
func (f *File) Top() Decl { return Decl{f, resolve.Ref{Unit: f.unit}} }

// Decls returns the file's declarations of some kinds.
func (f *File) Decls(kinds ...facts.Kind) []Decl {
	var found []Decl
	for id := range f.unit.Decls {
		if slices.Contains(kinds, f.unit.Decls[id].Kind) {
			found = append(found, Decl{f, resolve.Ref{Unit: f.unit, ID: facts.DeclID(id)}})
		}
	}
	return found
}

// Calls returns the file's calls, decorators and annotations whose callee has one of the last names, in source order.
// `app.get(...)` and `@get` both have the last name get.
func (f *File) Calls(names ...string) []Call {
	f.indexCalls(f.unit)
	uses := make([]int32, 0, 16)
	for _, name := range names {
		uses = f.appendCalls(uses, name)
	}
	slices.Sort(uses)
	calls := slices.Grow([]Call(nil), len(uses))
	for _, i := range uses {
		calls = append(calls, f.callOf(f.unit, f.unit.Uses[i]))
	}
	return calls
}

// AllCalls yields every call, decorator and annotation of the file.
func (f *File) AllCalls(yield func(Call) bool) {
	f.indexCalls(f.unit)
	for _, call := range f.calls {
		if !yield(f.callOf(f.unit, f.unit.Uses[call.use])) {
			return
		}
	}
}

// Members yields each place where a member is read, such as `settings.DEBUG`, if its name passes.
func (f *File) Members(pass func(name string) bool) func(yield func(Value, Site) bool) {
	return func(yield func(Value, Site) bool) {
		for _, use := range f.unit.Uses {
			if e := f.unit.Exprs[use.Expr]; e.Op == facts.OpMember && pass(f.unit.Name(e)) {
				c := f.callOf(f.unit, use)
				if !yield(c.Value, c.Site) {
					return
				}
			}
		}
	}
}

// Assignments yields each place where a member of some name is given a value.
func (f *File) Assignments(name string) func(yield func(Site) bool) {
	return func(yield func(Site) bool) {
		for _, use := range f.unit.Uses {
			e := f.unit.Exprs[use.Expr]
			if use.Traits&facts.Assigned != 0 && e.Op == facts.OpMember && f.unit.Name(e) == name && !yield(f.callOf(f.unit, use).Site) {
				return
			}
		}
	}
}

// TypeNames yields each name that is used as a type.
func (f *File) TypeNames(yield func(Value, Site) bool) {
	for _, use := range f.unit.Uses {
		if use.Kind != facts.UseType {
			continue
		}
		if c := f.callOf(f.unit, use); !yield(c.Value, c.Site) {
			return
		}
	}
}

// Entries yields the values of a key in the file's literal maps, as of "Location" in {"Location": url}.
func (f *File) Entries(key string) func(yield func(Value) bool) {
	return func(yield func(Value) bool) {
		for _, e := range f.unit.Exprs {
			if e.Op == facts.OpKeyword && f.unit.Name(e) == key && !yield(f.Top().value(facts.ExprID(e.A))) {
				return
			}
		}
	}
}

// Strings yields the file's strings that look like a path or a dotted name. Each computed part is a facts.Hole.
func (f *File) Strings(pass func(text string) bool) func(yield func(string, Site) bool) {
	return func(yield func(string, Site) bool) {
		for _, text := range f.unit.Texts {
			if pass(text.Value) && !yield(text.Value, Site{Owner: f.ownerAt(text.Pos.Line), Pos: text.Pos}) {
				return
			}
		}
	}
}

// ownerAt returns the innermost declaration around a line that edges can start at.
func (f *File) ownerAt(line int32) Decl {
	owner := f.Top()
	for id := range f.unit.Decls {
		d := &f.unit.Decls[id]
		ref := resolve.Ref{Unit: f.unit, ID: facts.DeclID(id)}
		holdsCode := d.Kind.HasCode() && d.Kind != facts.Field || d.Kind == facts.Closure && f.tracer.Registered(ref)
		if holdsCode && d.StartLine <= line && line <= d.EndLine {
			owner.ref = ref
		}
	}
	return owner
}

// Tuples yields the items of each literal tuple that has any.
func (f *File) Tuples(yield func([]Value) bool) {
	for id, e := range f.unit.Exprs {
		if e.Op == facts.OpTuple && e.B != 0 && !yield(f.Top().value(facts.ExprID(id)).list()) {
			return
		}
	}
}

// IdentitiesOf returns the identities of a call's result: its own, and that of each variable which names it.
func (f *File) IdentitiesOf(c Call) []string {
	ids := []string{c.identity()}
	for id, e := range f.unit.Exprs {
		if e.Op != facts.OpNamed || facts.ExprID(e.A) != c.id {
			continue
		}
		// Equal calls are one expression, so `r := NewRouter()` in another function looks like this one.
		function, _, _ := strings.Cut(f.unit.Name(e), " ")
		if c.HasArguments() || function == f.unit.Decls[c.owner].Name {
			ids = append(ids, c.at(facts.ExprID(id)).identity())
		}
	}
	return ids
}

// siteOf returns where a call of this file stands. Of equal calls, it is the first.
func (f *File) siteOf(call facts.ExprID) Site {
	f.indexCalls(f.unit)
	if use := f.firstUses[call]; use != 0 {
		return f.callOf(f.unit, f.unit.Uses[use-1]).Site
	}
	return Site{}
}

// Explain says that a pack has dealt with a string, so that later packs need not guess at it.
func (f *File) Explain(text string) {
	if f.explained == nil {
		f.explained = map[string]bool{}
	}
	f.explained[text] = true
}

// Explained reports whether a pack has dealt with a string.
func (f *File) Explained(text string) bool { return f.explained[text] }

// FilesIn returns the source files of this file's family that are directly in a folder.
func (f *File) FilesIn(folder string) []Decl {
	var files []Decl
	for _, ref := range f.tracer.FilesIn(folder) {
		files = append(files, Decl{f, ref})
	}
	return files
}

// Module returns the file that an import specifier means here.
func (f *File) Module(specifier string) (Decl, bool) {
	ref, ok := f.tracer.Module(f.unit, specifier)
	return Decl{f, ref}, ok
}

// Specifiers returns those of the file's imports, as they are written.
func (f *File) Specifiers() []string {
	var specifiers []string
	for _, e := range f.unit.Exprs {
		if e.Op == facts.OpModule {
			specifiers = append(specifiers, f.unit.Name(e))
		}
	}
	return specifiers
}

// ImportedLibraries returns the specifiers of the file's imports that name no file of the repository.
func (f *File) ImportedLibraries() []string {
	var libraries []string
	for _, use := range f.unit.Uses {
		if e := f.unit.Exprs[use.Expr]; use.Kind == facts.UseImport && e.Op == facts.OpModule {
			if _, own := f.Module(f.unit.Name(e)); !own {
				libraries = append(libraries, f.unit.Name(e))
			}
		}
	}
	return libraries
}

// FileAt returns the source file at a path.
func (f *File) FileAt(path string) (Decl, bool) {
	ref, ok := f.tracer.File(path)
	return Decl{f, ref}, ok
}

// Global returns what a dotted package or namespace declares under a name; "" is the global one.
func (f *File) Global(space, name string) []Decl { return f.decls(f.tracer.Global(space, name)) }

// Dotted returns what a name such as "shop.cart.Cart.total" means: the longest module, and then its members.
// It returns all that the name passes through, so that the last is what it names. whole says whether all of it was found.
func (f *File) Dotted(name string) (way []Decl, whole bool) {
	parts := strings.Split(name, ".")
	for end := len(parts); end > 0; end-- {
		module, ok := f.Module(strings.Join(parts[:end], "."))
		if !ok {
			continue
		}
		way = []Decl{module}
		for _, part := range parts[end:] {
			members := way[len(way)-1].Member(part)
			if members == nil {
				return way, false
			}
			way = append(way, members[len(members)-1])
		}
		return way, true
	}
	return nil, false
}

func (f *File) decls(targets []resolve.Target) []Decl {
	var decls []Decl
	for _, t := range targets {
		decls = append(decls, Decl{f, t.Ref})
	}
	return decls
}

// A Site is a place in the code, and the declaration that it belongs to.
type Site struct {
	Owner     Decl
	Pos       facts.Pos
	closure   facts.DeclID // the innermost function literal around it
	annotates bool         // It is in a decorator or an annotation of its Owner.
}

// registrar returns the function that must run for a registration at the site to be made. It is missing if loading the file,
// or reading an annotation, is enough.
func (s Site) registrar() Decl {
	by := s.Owner
	isOnOwner := s.annotates || s.Pos == by.facts().Pos
	if isOnOwner {
		by = by.Parent()
	}
	if !by.Kind().Callable() || !isOnOwner && !by.InTest() && by.isAnnotated() { // A container may call it unseen.
		return Decl{}
	}
	return by
}

// isAnnotated remembers its answer, since one function may register thousands of routes.
func (d Decl) isAnnotated() bool {
	annotated, known := d.file.annotated[d.ref]
	if !known {
		if d.file.annotated == nil {
			d.file.annotated = map[resolve.Ref]bool{}
		}
		annotated = d.Annotations() != nil
		d.file.annotated[d.ref] = annotated
	}
	return annotated
}

// from returns where edges from the site start: in a route's function literal, or else at its owner.
func (s Site) from() facts.DeclID {
	u := s.Owner.ref.Unit
	for in := s.closure; in != 0 && in != s.Owner.ref.ID; in = u.Decls[in].Parent {
		if u.Decls[in].Kind == facts.Closure && s.Owner.file.tracer.Registered(resolve.Ref{Unit: u, ID: in}) {
			return in
		}
	}
	return s.Owner.ref.ID
}
