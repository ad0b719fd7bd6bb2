package changes

import (
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// This file finds the code that a change may have stopped from fitting, which is all that needs a check.

// affectedFiles returns the changed files, and those that may have stopped fitting them.
func (c *comparison) affectedFiles() []index.FileID {
	if c.affected != nil {
		return c.affected
	}
	var units []*resolve.Unit
	var keys []uint64
	var files []index.FileID
	for _, path := range slices.Sorted(maps.Keys(c.before)) {
		id, exists := c.now.ID(path)
		switch old := c.before[path]; {
		case old == nil && exists:
			files = append(files, id)
			keys = append(keys, resolve.Changed(nil, c.now.At(id).Unit())...)
		case old != nil:
			units = append(units, old.Unit())
		}
	}
	// Linking does not read which members a class has, only those that it names.
	seen := map[index.Node]bool{}
	for _, ch := range c.changes {
		if owner, ok := c.ownerNow(ch); ok && !seen[owner] && mayBreakIndirectly(ch, c.now.Decl(owner)) {
			seen[owner] = true
			keys = append(keys, c.keysAround(owner)...)
			files = append(files, owner.File)
			files = append(files, c.holdersOf(owner)...)
		}
	}
	files = slices.Concat(files, c.now.Readers(append(keys, changedKeys(c.now, units)...)))
	c.isolated = c.findIsolated(files)
	c.affected = c.now.SortByPath(append(files, idsOf(c.now, units)...))
	return c.affected
}

// findIsolated returns the changed files in which only bodies differ, and that use nothing else which does. It finds none
// once a file has come, gone or changed its imports, since that can change what names another file sees.
func (c *comparison) findIsolated(users []index.FileID) map[index.FileID]bool {
	isolated := map[index.FileID]bool{}
	for path, old := range c.before {
		now := c.now.File(path)
		if old == nil || now == nil || len(changedBindings(old, now)) > 0 || !sameMarks(old, now) {
			return nil
		}
		id, _ := c.now.ID(path)
		isolated[id] = len(resolve.Changed(old.Unit(), now.Unit())) == 0
	}
	for _, id := range users {
		delete(isolated, id)
	}
	return isolated
}

// undisturbed marks, by DeclID, the code of a file that can have no new problem: the functions of an isolated one that are
// not edited, and are in nothing that is. For example, an edit around a function may take away a `try` that covered it.
func (c *comparison) undisturbed(id index.FileID) []bool {
	if !c.isolated[id] {
		return nil
	}
	file := c.now.At(id)
	old, decls := c.before[file.Path()], file.Outline().Decls
	isUndisturbed, inEdit := make([]bool, len(decls)), make([]bool, len(decls))
	for i := range decls {
		d := &decls[i]
		inEdit[i], isUndisturbed[i] = inEdit[d.Parent], isUndisturbed[d.Parent]
		if d.Visible() {
			inEdit[i] = inEdit[i] || d.Hash != old.Outline().Decls[old.DeclWithKey(d.Key)].Hash
			isUndisturbed[i] = d.Callable() && !inEdit[i]
		}
	}
	return isUndisturbed
}

// keysAround returns the keys that lead to the code which must fit a class. A call of `save(to Store)` never looks at
// Store, so for an interface the declarations that mention it count too.
func (c *comparison) keysAround(class index.Node) []uint64 {
	key := func(n index.Node) uint64 {
		return resolve.DependencyKey(resolve.Ref{Unit: c.now.At(n.File).Unit(), ID: n.Decl})
	}
	keys := []uint64{key(class)}
	for _, e := range c.now.Incoming(class) {
		if c.now.Decl(class).Has(facts.Interface) && e.From.Decl != 0 && !e.Possible() {
			keys = append(keys, key(e.From))
		}
	}
	return keys
}

// holdersOf returns the files that may hand on a value of a type which satisfies interfaces implicitly. They need not
// name the type: `var sender Sender = NewMailer()` names only a function that does.
func (c *comparison) holdersOf(class index.Node) []index.FileID {
	if !c.now.At(class.File).Language().Checker.ImplicitInterfaces || c.now.Decl(class).Has(facts.Interface) {
		return nil
	}
	var files []index.FileID
	seen := map[index.Node]bool{class: true}
	for queue := []index.Node{class}; len(queue) > 0; queue = queue[1:] {
		for _, e := range c.now.Incoming(queue[0]) {
			if seen[e.From] || e.Possible() || !link.Depending.Has(e.Kind) {
				continue
			}
			seen[e.From] = true
			files = append(files, e.From.File)
			// A variable takes its type from its value, and a type that embeds another takes its methods.
			if kind := c.now.Decl(e.From).Kind; e.From.Decl != 0 && (queue[0] == class || kind == facts.Variable || e.Kind == link.Inherits) {
				queue = append(queue, e.From)
			}
		}
	}
	return files
}

// ownerNow returns the present version of the class that a changed member belongs to, or belonged to.
func (c *comparison) ownerNow(ch change) (index.Node, bool) {
	g := c.now
	if ch.how == model.Removed {
		g = c.base
	}
	n, ok := g.Node(ch.File, ch.ID)
	if !ok || n.Decl == 0 {
		return index.Node{}, false
	}
	id := c.idNow(g.Symbol(index.Node{File: n.File, Decl: g.Decl(n).Parent}).ID)
	owner, ok := c.now.Node(model.FileOf(id), id)
	return owner, ok && c.now.Decl(owner).Kind == facts.Class
}

// mayBreakIndirectly reports whether a changed member can break code that never names it. For example, a new abstract
// method breaks every subclass, and a new enum member breaks a match that must cover them all.
func mayBreakIndirectly(ch change, owner *facts.Decl) bool {
	switch {
	case ch.decl.Kind == facts.Field:
		return !ch.decl.Has(facts.Inferred)
	case ch.how == model.Added:
		return ch.decl.Has(facts.Abstract|facts.Case|facts.Constructor) || owner.Has(facts.Interface)
	}
	return ch.how != model.Modified || ch.decl.Flags != ch.old.decl.Flags
}
