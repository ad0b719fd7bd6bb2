// Package changes compares a graph with earlier versions of some of its files: which symbols differ, which uses that
// has broken, what it does to the public API, and what it leaves unused. The package must never know git.
package changes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/check"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/navigate"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A Tree says what the graph cannot of the working tree.
type Tree interface {
	// IsIgnored reports whether version control ignores the path of a deleted file, as it does a generated one.
	IsIgnored(deleted string) bool
	// HasUnread reports whether there is source beside a file that is not in the graph.
	HasUnread(path string) bool
	// UsedUnread finds the symbols of which a file that is not in the graph spells both the name and that of their file.
	UsedUnread(ctx context.Context, symbols []model.Symbol) (isUsed func(model.Symbol) bool, err error)
	// IsEntryPoint reports whether the settings say that a file is run from outside.
	IsEntryPoint(path string) bool
	// UnreadPages returns the files of HTML that are not in the graph.
	UnreadPages() []string
	// Text returns a file's text, or nil.
	Text(path string) []byte
}

// A comparison is the work of one Compare.
type comparison struct {
	base, now  *index.Graph
	before     map[string]*index.File
	tree       Tree
	kept       *Base
	baseTables resolve.Tables // see baseWorld

	changes     []change
	gone        map[string]change   // by old id: what was removed, renamed or moved
	edited      map[string]bool     // the ids of the symbols whose code is new or differs
	editedNames map[string]bool     // their bare names
	added       map[string]bool     // those of them that are new
	movedFrom   map[string][]string // by file: the files from which code was moved to it

	// These are filled as they are asked for, and never from several goroutines.
	subclasses map[index.Node]subclasses
	declaring  map[string]map[string]bool // see familiesDeclaring
	guessed    map[uint64]bool            // the keys that findGuesses has looked for
	contracts  contractFacts

	affected        []index.FileID        // see affectedFiles
	isolated        map[index.FileID]bool // see findIsolated
	broken, suspect []model.Broken
	namesAtBase     map[string]bool                 // see wasUnused
	public          map[string]map[resolve.Ref]bool // see isPublic
}

// manyFiles is the size of a change from which the walks that follow its comparison will meet most of the graph.
const manyFiles = 50

// Compare finds what changed since the given versions of files. A nil version says that the file is new.
func (b *Base) Compare(ctx context.Context, g *index.Graph, before map[string]*index.File, tree Tree) (found model.Changes, err error) {
	c := &comparison{now: g, before: before, tree: tree, kept: b}
	err = parallel.Do(func() (err error) {
		if err = c.findVersions(ctx); err == nil {
			found, err = c.findEffects(ctx)
		}
		return err
	}, func() error {
		if len(before) < manyFiles || g.IsHuge() {
			return nil
		}
		return g.Warm(ctx) // Many steps of a comparison use one core.
	})
	return found, err
}

// findVersions finds the base's graph, and the symbols that differ.
func (c *comparison) findVersions(ctx context.Context) error {
	return parallel.Do(func() (err error) {
		c.base, err = c.kept.update(ctx, c.now, c.before)
		return err
	}, func() error {
		c.changes = compareSymbols(c.now, c.before)
		return nil
	})
}

// findEffects finds what the changed symbols do to the rest.
func (c *comparison) findEffects(ctx context.Context) (result model.Changes, err error) {
	c.indexChanges()
	result = model.Changes{Routes: compareRoutes(c.base, c.now, c.changes), SyntaxErrors: c.syntaxErrors()}
	if result.Former, err = c.findDangling(ctx); err != nil {
		return model.Changes{}, err
	}
	cutOff, err := c.findCutOff(ctx)
	if err != nil {
		return model.Changes{}, err
	}
	result.Former = append(result.Former, cutOff...)
	if err = c.check(ctx); err != nil {
		return model.Changes{}, err
	}
	result.Former = append(result.Former, c.findLostNeeds()...)
	c.findLostLinks()
	c.findNamed()
	result.Broken, result.Suspect = c.verdicts()
	if result.Rebound, err = c.rebound(ctx); err != nil {
		return model.Changes{}, err
	}
	if result.APIBreaks, err = c.findAPIBreaks(ctx); err != nil {
		return model.Changes{}, err
	}
	if result.Orphaned, err = c.findOrphans(ctx); err != nil {
		return model.Changes{}, err
	}
	result.Symbols = c.listed()
	result.Symbols = append(result.Symbols, importChanges(c.now, c.before, result)...)
	slices.SortStableFunc(result.Symbols, func(a, b model.Change) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
	})
	return result, nil
}

func (c *comparison) indexChanges() {
	c.gone, c.edited, c.public = map[string]change{}, map[string]bool{}, map[string]map[resolve.Ref]bool{}
	c.added = map[string]bool{}
	c.editedNames, c.movedFrom = map[string]bool{}, map[string][]string{}
	c.subclasses, c.declaring, c.guessed = map[index.Node]subclasses{}, map[string]map[string]bool{}, map[uint64]bool{}
	for _, ch := range c.changes {
		if ch.how == model.Moved {
			c.movedFrom[ch.File] = append(c.movedFrom[ch.File], ch.old.File)
		}
		if ch.how == model.Removed || ch.how == model.Renamed || ch.how == model.Moved {
			c.gone[ch.old.ID] = ch
		}
		if ch.how != model.Removed {
			c.edited[ch.ID] = true
			c.editedNames[ch.Name] = true
			c.added[ch.ID] = ch.how == model.Added
		}
	}
}

func (c *comparison) listed() []model.Change {
	var list []model.Change
	for _, ch := range c.changes {
		listed := model.Change{Symbol: ch.Symbol, Change: ch.how}
		if ch.how == model.Renamed || ch.how == model.Moved {
			listed.OldID = ch.old.ID
		}
		listed.Unused = ch.how == model.Removed && c.wasUnused(ch)
		if ch.how == model.Moved && ch.decl.Hash != ch.old.decl.Hash { // The edit matters more than the move.
			listed.Change = editOf(ch.old, ch.symbol)
		}
		if listed.Change == model.Signature {
			listed.OldSignature, listed.Signature = ch.old.decl.Header, ch.decl.Header
		}
		if !ch.unlisted {
			list = append(list, listed)
		}
	}
	return list
}

// report notes a use that fails, or probably does.
func (c *comparison) report(level check.Level, use model.Broken) {
	switch level {
	case check.Broken:
		c.broken = append(c.broken, use)
	case check.Suspect:
		c.suspect = append(c.suspect, use)
	}
}

// verdicts returns what was reported, in order. Each site keeps its surest verdict, and of those the first.
func (c *comparison) verdicts() (broken, suspect []model.Broken) {
	taken := map[model.Site]bool{}
	distinct := func(uses []model.Broken) []model.Broken {
		slices.SortStableFunc(uses, func(a, b model.Broken) int { return navigate.CompareSites(a.Site, b.Site) })
		return slices.DeleteFunc(uses, func(use model.Broken) bool {
			repeat := taken[use.Site]
			taken[use.Site] = true
			return repeat
		})
	}
	c.broken = distinct(c.broken)
	type useOnLine struct {
		file, target string
		line         int
	}
	isBroken := map[useOnLine]bool{}
	for _, use := range c.broken {
		isBroken[useOnLine{use.Site.File, use.Target, use.Site.Line}] = true
	}
	saysNoMore := func(use model.Broken) bool { return isBroken[useOnLine{use.Site.File, use.Target, use.Site.Line}] }
	return c.broken, slices.DeleteFunc(distinct(c.suspect), saysNoMore)
}

// idNow returns the id that a symbol of the base has now.
func (c *comparison) idNow(id string) string {
	if lost, ok := c.gone[id]; ok {
		return lost.ID
	}
	return id
}

// fileOf returns the version of a file that a unit is of.
func (c *comparison) fileOf(u *resolve.Unit) *index.File {
	for _, f := range []*index.File{c.before[u.Path], c.now.File(u.Path)} {
		if f.Unit() == u {
			return f
		}
	}
	return c.base.File(u.Path)
}

// importChanges lists the files of which no symbol has changed, but whose changed imports alter what some code means.
func importChanges(g *index.Graph, before map[string]*index.File, found model.Changes) []model.Change {
	explained, affected := map[string]bool{}, map[string]bool{}
	for _, c := range found.Symbols {
		explained[c.File] = true
	}
	for _, e := range found.Rebound {
		affected[e.From.File] = true
	}
	var changes []model.Change
	for path, old := range before {
		now := g.File(path)
		if explained[path] || old == nil || now == nil || len(changedBindings(old, now)) == 0 {
			continue
		}
		isAffected := func(id index.FileID) bool { return affected[g.At(id).Path()] }
		if affected[path] || slices.ContainsFunc(walk.Importers(g, []string{path}, 0), isAffected) {
			changes = append(changes, model.Change{Symbol: now.Symbol(0), Change: model.Modified, ImportsOnly: true})
		}
	}
	return changes
}
