package facts

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
)

// A copier moves the expressions that are still needed to the finished file, and stores equal ones once.
type copier struct {
	File
	b      *Builder
	copies []ExprID // by draft id: 0 not yet, -1 under way, else the copy plus 1
	exprs  hashmap.Map[Expr, ExprID]
	lists  hashmap.Map[uint64, int32] // where a list with that hash starts
	names  []int32                    // by draft index: 0 not yet, else that of the copy
}

// start prepares for the expressions of a Builder, which must add no more.
func (c *copier) start(b *Builder) {
	c.b = b
	c.Exprs = append(c.Exprs, Expr{Op: OpUnknown}, Expr{Op: OpNothing})
	c.Lists = append(c.Lists, 0)
	c.Names = append(c.Names, "")
	c.copies = zeroed(c.copies, len(b.draft.Exprs))
	c.names = zeroed(c.names, len(b.draft.Names))
	c.exprs.Reserve(len(b.draft.Exprs) / 2)
}

func (c *copier) reset() {
	c.File, c.b = File{Exprs: c.Exprs[:0], Lists: c.Lists[:0], Names: emptied(c.Names)}, nil
	c.exprs.Reset()
	c.lists.Reset()
}

// keeps drops the uses of local variables, which depend on nothing that their assignment did not.
func (c *copier) keeps(u Use) bool {
	e := c.b.draft.Exprs[u.Expr]
	if e.Op != OpName || e.B == 0 {
		return true
	}
	_, declared, local := c.b.resolve(e, new(valueBuffer))
	return !local || declared
}

// rewrite makes a declaration refer to the copies of its expressions.
func (c *copier) rewrite(d *Decl) {
	d.Type = c.copy(d.Type)
	d.Context = c.copy(d.Context)
	d.Value = c.copy(d.Value)
	for i := range d.Params {
		d.Params[i].Type = c.copy(d.Params[i].Type)
	}
	for _, list := range [][]ExprID{d.Supers, d.TypeParams, d.Throws} {
		for i := range list {
			list[i] = c.copy(list[i])
		}
	}
}

func (c *copier) copy(id ExprID) ExprID {
	if id.Blank() {
		return id
	}
	switch done := c.copies[id]; {
	case done < 0: // a variable that is defined by itself
		return Nothing
	case done > 0:
		return done - 1
	}
	c.copies[id] = -1
	to := c.build(c.b.draft.Exprs[id])
	c.copies[id] = to + 1
	return to
}

func (c *copier) build(e Expr) ExprID {
	switch {
	case e.Op == OpName && e.B != 0:
		if values, _, local := c.b.resolve(e, new(valueBuffer)); local {
			return c.union(values)
		}
		e.A, e.B = int32(c.lookupStart(DeclID(e.A))), 0
	case e.Op == OpUnion:
		return c.union(c.b.draft.List(e))
	}
	if e.Op.HasOperand() {
		e.A = int32(c.copy(ExprID(e.A)))
	}
	if e.Op.hasList() {
		var buffer [8]ExprID
		items := buffer[:0]
		for _, item := range c.b.draft.List(e) {
			items = append(items, c.copy(item))
		}
		e.B = c.list(items)
	}
	if e.Name != 0 && c.names[e.Name] == 0 {
		c.names[e.Name] = int32(len(c.Names))
		c.Names = append(c.Names, c.b.draft.Names[e.Name])
	}
	e.Name = c.names[e.Name]
	return c.store(e)
}

// lookupStart skips the declarations that cannot hold a name which is not local, so that equal lookups are shared.
func (c *copier) lookupStart(id DeclID) DeclID {
	for id != 0 {
		d := c.b.Decl(id)
		if d.HoldsMethods() && c.b.ImplicitSelf || d.Kind == Namespace || c.b.starred[id] {
			break
		}
		id = d.Parent
	}
	return id
}

func (c *copier) union(drafts []ExprID) ExprID {
	if len(drafts) == 1 {
		return c.copy(drafts[0])
	}
	items := c.distinct(drafts, func(id ExprID) ExprID { return id })
	if len(items) > maxUnion { // Twenty strings are still a string.
		items = c.distinct(drafts, c.Plain)
	}
	if len(items) > maxUnion {
		return Unknown
	}
	switch len(items) {
	case 0:
		return Nothing
	case 1:
		return items[0]
	}
	return c.store(Expr{Op: OpUnion, B: c.list(items)})
}

// distinct copies the alternatives of a union, and stops one past maxUnion.
func (c *copier) distinct(drafts []ExprID, form func(ExprID) ExprID) []ExprID {
	var items []ExprID
	for _, draft := range drafts {
		item := form(c.copy(draft))
		if item != Nothing && !slices.Contains(items, item) {
			items = append(items, item)
		}
		if len(items) > maxUnion {
			break
		}
	}
	return items
}

func (c *copier) list(items []ExprID) int32 {
	if len(items) == 0 {
		return 0
	}
	hash := uint64(0)
	for _, item := range items {
		hash = Mix(hash, uint64(item))
	}
	at, isNew := c.lists.Put(hash, hash)
	if isNew || !slices.Equal(c.List(Expr{B: *at}), items) {
		*at = int32(len(c.Lists))
		c.Lists = append(append(c.Lists, ExprID(len(items))), items...)
	}
	return *at
}

func (c *copier) store(e Expr) ExprID {
	id, isNew := c.exprs.Put(Mix(uint64(e.A)<<32|uint64(e.B), uint64(e.Name)<<8|uint64(e.Op)), e)
	if isNew {
		*id = ExprID(len(c.Exprs))
		c.Exprs = append(c.Exprs, e)
	}
	return *id
}
