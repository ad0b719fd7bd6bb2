package changes

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/check"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// findDangling finds the uses of symbols that were removed, renamed or moved, by linking their possible users again
// with the base's files as a fallback. It returns them all, and reports those for which nothing else stands in.
func (c *comparison) findDangling(ctx context.Context) ([]model.Edge, error) {
	baseUnits := c.unitsWithLosses()
	files := c.now.SortByPath(possibleUsers(c.now, baseUnits))
	fallback := resolve.NewFallback(c.now.World(), baseUnits)
	found, err := parallel.Map(ctx, len(files), func(i int) []check.DanglingUse {
		return check.Dangling(c.now.World(), fallback, c.now.At(files[i]).Unit())
	})
	var former navigate.EdgeList
	for i, danglers := range found {
		for _, d := range danglers {
			old := c.fileOf(d.To.Unit)
			lost, isGone := c.gone[old.SymbolID(d.To.ID)]
			if d.To.ID == 0 || old.SymbolID(d.To.ID) == "" || !isGone && d.Absence != check.Missing {
				continue
			}
			if !isGone {
				lost.old = symbol{Symbol: old.Symbol(d.To.ID), ref: d.To, decl: &d.To.Unit.Decls[d.To.ID]}
			}
			from, site := c.now.Symbol(index.Node{File: files[i], Decl: d.From}), c.now.At(files[i]).Site(d.Pos)
			possible := d.Flags&link.Possible != 0
			former.Add(d.Kind, model.Edge{From: from, To: lost.old.Symbol, Site: site, Possible: possible})
			if !possible {
				level, reason := c.judge(d, lost, old)
				c.report(level, model.Broken{From: from, Site: site, Target: lost.old.ID, Reason: reason})
			}
		}
	}
	return former.Sorted(), err
}

// unitsWithLosses returns the base's version of each file that may have lost a name.
func (c *comparison) unitsWithLosses() []*resolve.Unit {
	files := map[string]bool{}
	for _, lost := range c.gone {
		files[lost.old.File] = true
	}
	for path, old := range c.before {
		if now := c.now.File(path); old != nil && (now == nil || len(changedBindings(old, now)) > 0) {
			files[path] = true // What it passed on or set up may be gone.
		}
	}
	var units []*resolve.Unit
	for _, path := range slices.Sorted(maps.Keys(files)) {
		units = append(units, c.before[path].Unit())
	}
	return units
}

// possibleUsers returns the files that may link differently against the base's version of some files.
func possibleUsers(g *index.Graph, baseUnits []*resolve.Unit) []index.FileID {
	return append(idsOf(g, baseUnits), g.Readers(changedKeys(g, baseUnits))...)
}

// changedKeys returns the keys under which a graph has something else than the base's version of some files had.
func changedKeys(g *index.Graph, baseUnits []*resolve.Unit) []uint64 {
	var keys []uint64
	for _, base := range baseUnits {
		now := g.File(base.Path)
		keys = append(keys, resolve.Changed(base, now.Unit())...)
		if now == nil {
			keys = append(keys, slices.DeleteFunc(base.Marks(), g.World().Has)...)
		}
	}
	return keys
}

// idsOf returns those files of some units that a graph has.
func idsOf(g *index.Graph, units []*resolve.Unit) []index.FileID {
	var ids []index.FileID
	for _, u := range units {
		if id, ok := g.ID(u.Path); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// judge says whether a use of something that is gone fails, and why.
func (c *comparison) judge(d check.DanglingUse, lost change, old *index.File) (check.Level, string) {
	reason, was := goneReason(lost), lost.old.decl
	isRename := lost.how == model.Renamed
	switch {
	case d.Absence == check.Present, d.Expected, stoppedParsing(old, c.now.File(old.Path())):
		return check.Fine, ""
	case c.now.File(old.Path()) == nil && c.tree.IsIgnored(old.Path()): // It is generated from now on.
		return check.Fine, ""
	case d.Absence == check.Caught && (c.editsCatchAll(old) || was.Has(facts.Overrides)):
		return check.Fine, ""
	case d.Absence == check.Caught:
		return check.Suspect, reason + "; this works only if the code that answers to any name serves it"
	case c.subclassHas(lost.old.owner, was.Name) && old.Language().Checker.OpenObjects:
		return check.Suspect, reason + "; this works only for the subclasses that have their own"
	case d.Absence == check.Unseen && (was.Has(facts.Overrides) || check.CallsSuper(lost.old.ref)): // The library's is left.
		return check.Fine, ""
	case d.Absence == check.Unseen && !isPrivate(lost.old) && c.hasNewSupertypes(lost.old): // It was traded for an inherited one.
		return check.Fine, ""
	case d.Absence == check.Unseen && (!isRename || was.Has(facts.Callback|facts.Inferred)) && !isPrivate(lost.old):
		return check.Suspect, reason + "; this works only if a library or generated code supplies it"
	case old.Language().Resolver.PackageImports && c.tree.HasUnread(old.Path()):
		return check.Suspect, reason + "; this works only if a file that knockon does not read supplies it"
	case d.Harmless && (!isRename || was.Has(facts.Inline)):
		return check.Suspect, reason
	case d.Supplied && was.Kind == facts.Field && (!isRename || was.Has(facts.Inline)):
		return check.Suspect, reason + "; this works only if other code has assigned it"
	}
	return check.Broken, reason
}

// hasNewSupertypes reports whether the class of a member of the base now derives from other types.
func (c *comparison) hasNewSupertypes(member symbol) bool {
	id := c.idNow(member.owner)
	n, exists := c.now.Node(model.FileOf(id), id)
	if !exists {
		return false
	}
	old, now := member.ref.Unit, c.now.At(n.File).Unit()
	return !slices.EqualFunc(member.ref.Parent().Decl().Supers, now.Decls[n.Decl].Supers, func(a, b facts.ExprID) bool {
		return old.Fingerprint(a) == now.Fingerprint(b)
	})
}

// editsCatchAll reports whether the change adds or edits a member such as `__getattr__`, as it would to keep an old name working.
func (c *comparison) editsCatchAll(in *index.File) bool {
	for _, names := range in.Language().Checker.CatchAll {
		if slices.ContainsFunc(names, func(name string) bool { return c.editedNames[name] }) {
			return true
		}
	}
	return false
}

// findReassigned reports the uses of a field whose declaration is gone, and which only an assignment such as
// `this.total = 0` now brings about. A compiler refuses that. Elsewhere it works, but is likely to be half a rename.
func (c *comparison) findReassigned(lost change) {
	n, exists := c.now.Node(lost.old.File, lost.old.ID)
	if !exists || lost.old.decl.Kind != facts.Field || !c.now.Decl(n).Has(facts.Inferred) {
		return
	}
	level, reason := check.Suspect, goneReason(lost)+"; this code still uses the old name"
	switch owner := c.now.At(n.File).Unit().Decls[c.now.Decl(n).Parent]; {
	case !lost.old.ref.Unit.Lang.Checker.OpenObjects && (lost.how == model.Renamed || owner.Supers == nil):
		level, reason = check.Broken, goneReason(lost)
	case lost.how != model.Renamed:
		return
	}
	for file, e := range c.now.Uses(n) {
		if link.Positioned.Has(e.Kind) && !e.Possible() {
			from := c.now.Symbol(index.Node{File: file, Decl: e.From})
			c.report(level, model.Broken{From: from, Site: c.now.At(file).Site(e.Pos), Target: lost.old.ID, Reason: reason})
		}
	}
}

// isPrivate reports whether no member of a library can stand in for one, as for a private method or an enum's member.
func isPrivate(s symbol) bool {
	return s.decl.Has(facts.Case|facts.Confined) && !s.ref.Unit.Lang.Resolver.OpenClasses || s.ref.Unit.Lang.Checker.CapitalsExport && !check.Exported(s.ref)
}

// stoppedParsing reports whether a file has gained syntax errors, so that it may only seem to have lost a symbol.
func stoppedParsing(old, now *index.File) bool {
	return now != nil && now.SyntaxErrors() && !old.SyntaxErrors()
}

func goneReason(c change) string {
	switch c.how {
	case model.Renamed:
		return fmt.Sprintf("%s was renamed to %s", c.old.Name, c.Name)
	case model.Moved:
		return fmt.Sprintf("%s was moved to %s", c.old.Name, c.ID)
	case model.Removed:
		return c.old.Name + " was removed"
	}
	return c.old.Name + " still exists, but the import or export that led to it is gone"
}
