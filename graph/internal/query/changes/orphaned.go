package changes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/check"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A baseUse says that a symbol outside tests used another at the base. Both are ids.
type baseUse struct{ user, used string }

// using are the edges that keep a symbol in use. An import alone does not.
const using = link.Depending | 1<<link.Registers

// findOrphans returns the symbols that the base's version of a changed file used, and that nothing outside tests uses now.
func (c *comparison) findOrphans(ctx context.Context) ([]model.Orphan, error) {
	paths := slices.Sorted(maps.Keys(c.before))
	uses, err := parallel.Map(ctx, len(paths), func(i int) []baseUse { return c.baseUses(c.versionsOf(paths[i])) })
	if err != nil {
		return nil, err
	}
	c.kept.uses = map[versions][]baseUse{}
	seen := map[string]bool{}
	for _, use := range c.broken { // What a broken use still names is not left unused.
		seen[c.idNow(use.Target)] = true
	}
	var orphans []model.Orphan
	for i, path := range paths {
		c.kept.uses[c.versionsOf(path)] = uses[i]
		for _, use := range uses[i] {
			id := c.idNow(use.used)
			n, exists := c.now.Node(model.FileOf(id), id)
			if exists && !seen[id] && !c.stillUses(path, n) && c.isOrphan(n) {
				orphans = append(orphans, model.Orphan{Symbol: c.now.Symbol(n), LastUser: use.user})
			}
			seen[id] = true
		}
	}
	slices.SortFunc(orphans, func(a, b model.Orphan) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
	})
	return c.withoutUsedUnread(ctx, orphans)
}

// withoutUsedUnread drops the orphans that a file outside the graph may use.
func (c *comparison) withoutUsedUnread(ctx context.Context, orphans []model.Orphan) ([]model.Orphan, error) {
	symbols := make([]model.Symbol, len(orphans))
	for i, orphan := range orphans {
		symbols[i] = orphan.Symbol
	}
	isUsed, err := c.tree.UsedUnread(ctx, symbols)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(orphans, func(orphan model.Orphan) bool { return isUsed(orphan.Symbol) }), nil
}

// stillUses reports whether one file keeps a symbol of another in use. That spares a look at all the symbol's users.
func (c *comparison) stillUses(path string, n index.Node) bool {
	id, ok := c.now.ID(path)
	return ok && id != n.File && slices.ContainsFunc(c.now.EdgesOnto(id, n), func(e index.Edge) bool {
		return using.Has(e.Kind) && !c.now.Decl(index.Node{File: id, Decl: e.From}).Has(facts.InTest)
	})
}

// baseUses returns what the base's version of a file certainly used, perhaps without what the file still uses.
func (c *comparison) baseUses(file versions) []baseUse {
	old := file.old
	if known, ok := c.kept.uses[file]; ok || old == nil || old.InTest() {
		return known
	}
	var uses []baseUse
	add := func(from facts.DeclID, kind link.Kind, flags link.Flags, in *index.File, to facts.DeclID) {
		user, used := old.SymbolID(old.Outline().Symbol(from)), in.SymbolID(to)
		if using.Has(kind) && flags&link.Possible == 0 && to != 0 && used != "" && !old.Outline().Decls[from].Has(facts.InTest) &&
			!isWithin(user, used) {
			uses = append(uses, baseUse{user, used})
		}
	}
	if id, ok := c.base.ID(old.Path()); ok && c.base.At(id) != file.now {
		for _, e := range c.base.Edges(id) {
			if !e.To.File.IsBucket() {
				add(e.From, e.Kind, e.Flags, c.base.At(e.To.File), c.base.Resolve(e.To).Decl)
			}
		}
		return uses
	}
	for _, e := range link.Lost(c.baseWorld(), old.Unit(), file.now.Unit()) {
		if e.To.Unit != nil {
			add(e.From, e.Kind, e.Flags, c.fileOf(e.To.Unit), e.To.ID)
		}
	}
	return uses
}

// isWithin reports whether one id is another's, or that of a part of it.
func isWithin(id, outer string) bool { return id == outer || strings.HasPrefix(id, outer+".") }

// calledUnseen are the flags of declarations that the language, a library or a framework may use by itself.
const calledUnseen = facts.InTest | facts.Callback | facts.Constructor | facts.Setup | facts.Fixture | facts.Overrides |
	facts.Registered | facts.Wrapped | facts.Attached | facts.Inline

// isOrphan reports whether nothing outside tests uses a symbol, in any way that the graph shows or must allow for.
func (c *comparison) isOrphan(n index.Node) bool {
	d, s := c.now.Decl(n), c.now.Symbol(n)
	isEncoded := d.Has(facts.Reflected|facts.Case) && check.Exported(resolve.Ref{Unit: c.now.At(n.File).Unit(), ID: n.Decl})
	if d.Has(calledUnseen) || c.now.At(n.File).Language().Data || isEncoded || s.Name == "main" || c.tree.IsEntryPoint(s.File) {
		return false
	}
	if slices.ContainsFunc(c.now.Incoming(n), func(e index.InEdge) bool { return c.keepsInUse(e, s.ID) }) {
		return false
	}
	for name := range c.now.Names(n) {
		if slices.ContainsFunc(c.now.Incoming(name), func(e index.InEdge) bool { return c.keepsInUse(e, s.ID) }) {
			return false
		}
	}
	return !c.membersInUse(n, s.ID) && !c.isPublic(n)
}

func (c *comparison) keepsInUse(e index.InEdge, id string) bool {
	switch {
	case e.Kind == link.Implements: // It may be called by the name of the method that it overrides.
		return true
	case c.now.Decl(e.From).Has(facts.InTest), e.Kind == link.PartOf, e.Kind == link.Overrides:
		return false
	case e.Kind == link.Runs && !e.Possible() && e.Origin == link.Written:
		return false
	}
	return !isWithin(c.now.Symbol(e.From).ID, id)
}

// membersInUse reports whether code outside a class uses a member of it without naming the class.
func (c *comparison) membersInUse(class index.Node, id string) bool {
	for i, d := range c.now.Infos(class.File) {
		member := index.Node{File: class.File, Decl: facts.DeclID(i)}
		if d.Parent == class.Decl && slices.ContainsFunc(c.now.Incoming(member), func(e index.InEdge) bool {
			return using.Has(e.Kind) && c.keepsInUse(e, id)
		}) {
			return true
		}
	}
	return false
}
