package changes

import (
	"maps"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// changedBindings returns the names that a file's imports and exports bind differently, in either version.
// Their order does not count.
func changedBindings(old, now *index.File) []string {
	balance := map[facts.Import]int{}
	for _, binding := range old.Outline().Imports {
		balance[facts.Import{Name: binding.Name, Hash: binding.Hash}] |= 1
	}
	for _, binding := range now.Outline().Imports {
		balance[facts.Import{Name: binding.Name, Hash: binding.Hash}] |= 2
	}
	names := map[string]bool{}
	for binding, sides := range balance {
		if sides != 1|2 {
			names[binding.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// compareImports handles what the edges do not show of changed imports: libraries, and what runs on loading.
func (r *rebinder) compareImports(id index.FileID, old *index.File) {
	now := r.now.At(id)
	if names := changedBindings(old, now); len(names) > 0 {
		r.compareBindings(id, names)
	}
	for _, imported := range r.removedImportsWithEffects(id) {
		r.add(now.Symbol(0), imported, model.Site{}, true)
	}
}

// compareBindings notes the code in a file that depends on what some names are bound to.
func (r *rebinder) compareBindings(id index.FileID, names []string) {
	now := r.now.At(id)
	file := now.Symbol(0)
	boundBefore, boundNow := resolve.Bindings(r.base.World(), r.base.At(id).Unit()), resolve.Bindings(r.now.World(), now.Unit())
	usesNow := sync.OnceValue(func() map[string][]facts.Use { return usesOf(now.Unit(), names) })
	usesBefore := sync.OnceValue(func() map[string][]facts.Use { return usesOf(r.base.At(id).Unit(), names) })
	loadsSomethingNew := sync.OnceValue(func() bool { return r.loadsSomethingNew(id) })
	for _, name := range names {
		was, is := boundBefore(name), boundNow(name)
		users := func() []facts.Use { return usesNow()[name] }
		switch {
		case name == "", name == facts.Star && r.changesLibraries(id),
			now.Unit().Lang.Checker.SilentImports && is == resolve.Unbound && len(users()) == 0 && len(usesBefore()[name]) == 0:
			r.add(file, file, model.Site{}, false)
		case name != facts.Star && was == resolve.Unbound && len(users()) == 0 && loadsSomethingNew():
			r.add(file, file, model.Site{}, false) // Nothing here uses it, so no changed code stands for the loading.
		case name == facts.Star, was != resolve.BoundOutside && is != resolve.BoundOutside && (is != resolve.Unbound || was != resolve.Unbound):
			// The name is the repository's own, so its edges tell.
		case len(users()) > 0:
			for _, use := range users() {
				r.add(r.now.Symbol(index.Node{File: id, Decl: use.Owner}), file, now.Site(use.Pos), false)
			}
		case is != resolve.Unbound || r.importedByName(id, name):
			// Nothing here uses it. It may still fail to load, or be passed on to other files.
			r.add(file, file, model.Site{}, false)
		}
	}
}

// loadsSomethingNew reports whether a file imports one that it did not, and that does something on loading.
func (r *rebinder) loadsSomethingNew(id index.FileID) bool {
	before := importedFiles(r.base, id)
	return slices.ContainsFunc(importedFiles(r.now, id), func(imported index.FileID) bool {
		return !slices.Contains(before, imported) && hasLoadEffects(r.now, imported)
	})
}

// changesLibraries reports whether a changed star import or include may be a library's: the files that are imported
// are as they were. A library's names cannot be listed, so any code in the file may use one.
func (r *rebinder) changesLibraries(id index.FileID) bool {
	return slices.Equal(importedFiles(r.base, id), importedFiles(r.now, id))
}

func importedFiles(g *index.Graph, id index.FileID) []index.FileID {
	var files []index.FileID
	for _, e := range g.Edges(id) {
		if e.Kind == link.Imports && !e.To.File.IsBucket() {
			files = append(files, e.To.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// removedImportsWithEffects returns the files that are no longer imported, and that do something on loading. A new
// import is left out: it comes with the changed code that uses it, whose tests load the file.
func (r *rebinder) removedImportsWithEffects(id index.FileID) []model.Symbol {
	var files []model.Symbol
	now := importedFiles(r.now, id)
	for _, imported := range importedFiles(r.base, id) {
		if !slices.Contains(now, imported) && hasLoadEffects(r.base, imported) {
			files = append(files, r.base.At(imported).Symbol(0))
		}
	}
	return files
}

// importedByName reports whether any importer of a file may take the name from it.
func (r *rebinder) importedByName(id index.FileID, name string) bool {
	return slices.ContainsFunc(r.now.Users(id), func(from index.FileID) bool {
		u := r.now.At(from).Unit()
		return from != id && slices.ContainsFunc(u.Exprs, func(e facts.Expr) bool {
			if e.Op != facts.OpMember || u.Name(e) != name {
				return false
			}
			return resolve.DenotesFile(r.now.World(), u, facts.ExprID(e.A), r.now.At(id).Path())
		})
	})
}

// usesOf returns, for each of some sorted names of imported bindings, the uses that name it or compute with it.
func usesOf(u *resolve.Unit, names []string) map[string][]facts.Use {
	mentioned := make([][]int, len(u.Exprs)) // By expression: places in names.
	for id, e := range u.Exprs {
		var places []int
		if e.Op == facts.OpName {
			if place, ok := slices.BinarySearch(names, u.Name(e)); ok {
				places = append(places, place)
			}
		}
		for part := range u.Parts(e) {
			places = append(places, mentioned[part]...)
		}
		slices.Sort(places)
		mentioned[id] = slices.Compact(places)
	}
	uses := map[string][]facts.Use{}
	for _, use := range u.Uses {
		for _, place := range mentioned[use.Expr] {
			if use.Kind != facts.UseImport {
				uses[names[place]] = append(uses[names[place]], use)
			}
		}
	}
	return uses
}
