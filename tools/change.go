package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph"
)

// The values of a changed symbol's Change field.
const (
	added     = graph.Added
	modified  = graph.Modified
	signature = graph.Signature
	renamed   = graph.Renamed
	moved     = graph.Moved
	removed   = graph.Removed
)

// ChangeInput is the part of a tool's input that chooses a change.
type ChangeInput struct {
	Files, Symbols []string
	Base           string
}

// Change is what a ChangeInput stands for.
type Change struct {
	Base      *Base    // Nil if no base was needed.
	Files     []string // In the order given, else sorted. Not all are code.
	Symbols   []graph.Change
	Broken    []graph.Broken
	Seeds     graph.Seeds
	Warnings  []string
	Routes    []graph.RouteChange
	Suspect   []graph.Broken
	APIBreaks []graph.APIBreak
	Orphaned  []graph.Orphan
	// SyntaxErrors are those that bear on the change.
	SyntaxErrors []graph.SyntaxError

	diff     *graph.Diff   // Nil if there is no base.
	areWhole bool          // The files were named without a base, so they count as changed throughout.
	opened   []OpenedRoute // See locateLostGuards.
}

// FindChange returns what an input stands for. Files alone stand for all their symbols, and with
// a base they narrow the diff. With neither files nor symbols, it is the diff.
func FindChange(ctx context.Context, env Env, in ChangeInput) (*Change, error) {
	c, err := describeChange(ctx, env, in)
	if err != nil {
		return nil, err
	}
	c.Warnings = slices.Concat(c.hiddenUses(ctx, env), c.Warnings)
	return c, ctx.Err()
}

// hiddenUses warns of the files that could not be read, and may use the change. That takes a walk of the graph.
func (c *Change) hiddenUses(ctx context.Context, env Env) []string {
	return env.Snapshot.WarningsAboutImpact(ctx, c.named(), c.Seeds)
}

// describeChange is FindChange without the warnings of hiddenUses.
func describeChange(ctx context.Context, env Env, in ChangeInput) (*Change, error) {
	if err := env.check(0); err != nil {
		return nil, err
	}
	c := &Change{Seeds: graph.Seeds{OldIDs: map[string]string{}}}
	c.areWhole = len(in.Files) > 0 && in.Base == "" && !env.Snapshot.IsCommitted()
	var err error
	switch {
	case c.areWhole:
		err = c.addWholeFiles(ctx, env, in.Files)
	case len(in.Files) > 0 || len(in.Symbols) == 0:
		err = c.addDiff(ctx, env, in)
	}
	if err != nil {
		return nil, err
	}
	if err := c.follow(ctx, env); err != nil {
		return nil, err
	}
	for _, name := range in.Symbols {
		found, err := env.find(ctx, name, "")
		if err != nil {
			return nil, err
		}
		for _, s := range found {
			if s.Kind == graph.KindFile {
				c.addWholeFile(env.Snapshot, s.File)
			} else {
				c.Symbols = append(c.Symbols, graph.Change{Symbol: s, Change: modified})
			}
			c.Files = append(c.Files, s.File)
		}
	}
	c.Files, c.Symbols = distinct(c.Files), distinct(c.Symbols)
	for _, s := range c.Symbols {
		if s.Change != removed && !s.ImportsOnly {
			c.Seeds.Changed = append(c.Seeds.Changed, s.Symbol)
		}
		if s.Change == removed || s.OldID != "" && s.OldID != s.ID {
			c.Seeds.Gone = append(c.Seeds.Gone, cmp.Or(s.OldID, s.ID))
		}
		if s.OldID != "" {
			c.Seeds.OldIDs[s.ID] = s.OldID
		}
		c.Seeds.Files = append(c.Seeds.Files, s.File)
		if s.Unused {
			c.Seeds.Unused = append(c.Seeds.Unused, s.Symbol)
		}
	}
	c.Seeds.Files = distinct(c.Seeds.Files)
	c.Warnings = slices.Concat(c.syntaxWarnings(env.Snapshot), c.Warnings)
	return c, ctx.Err()
}

// follow adds what the changed files lead to by ways that are no edges, such as the code that reads a data file.
func (c *Change) follow(ctx context.Context, env Env) error {
	diff := c.diff
	if c.areWhole {
		diff = nil
	}
	leads, err := env.Snapshot.Follow(ctx, diff, distinct(c.Files))
	c.Seeds.Users = append(c.Seeds.Users, leads.Users...)
	c.Seeds.Tests, c.Seeds.Overruled, c.Seeds.Paths = leads.Tests, leads.Overruled, distinct(c.Files)
	return err
}

// named returns the changed files and symbols, by their old names too.
func (c *Change) named() []graph.Symbol {
	var symbols []graph.Symbol
	for _, file := range c.Files {
		symbols = append(symbols, graph.Symbol{ID: file, Name: path.Base(file), File: file, Kind: graph.KindFile})
	}
	for _, s := range c.Symbols {
		symbols = append(symbols, s.Symbol)
	}
	for _, id := range c.Seeds.Gone { // A use that is left of a renamed symbol has the old name.
		if id != graph.FileOf(id) {
			symbols = append(symbols, graph.Symbol{ID: id, Name: bareName(id), File: graph.FileOf(id)})
		}
	}
	return symbols
}

func (c *Change) addDiff(ctx context.Context, env Env, in ChangeInput) error {
	diff, err := env.Workspace.Diff(ctx, env.Snapshot, cmp.Or(in.Base, env.Base))
	if err != nil {
		return err
	}
	if diff.NoBase != nil {
		return diff.NoBase
	}
	c.Base = &Base{Name: diff.BaseName, Commit: diff.Base}
	c.Warnings = append(c.Warnings, diff.Warnings...)
	c.Files = slices.DeleteFunc(slices.Clone(diff.Files), env.Snapshot.IsEvidence)
	if len(in.Files) > 0 {
		known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(env.Snapshot.Tree(), diff.Files))))
		if c.Files, err = env.files(in.Files, known); err != nil {
			return err
		}
		changed := set(diff.Files)
		c.Files = slices.DeleteFunc(c.Files, func(file string) bool { return !changed[file] })
	}
	c.take(diff, set(c.Files), func(graph.Change) bool { return true })
	return nil
}

// addWholeFiles needs no base. Where there is one, it still tells what these
// files have lost and whom that breaks, which their present text cannot.
func (c *Change) addWholeFiles(ctx context.Context, env Env, inputs []string) error {
	known := env.Snapshot.Tree()
	diff, noDiff := env.Workspace.Diff(ctx, env.Snapshot, env.Base)
	if noDiff == nil {
		known = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, diff.Files))))
	}
	var err error
	if c.Files, err = env.files(inputs, known); err != nil {
		return err
	}
	for _, file := range c.Files {
		c.addWholeFile(env.Snapshot, file)
	}
	if noDiff != nil {
		return nil
	}
	c.take(diff, set(c.Files), func(s graph.Change) bool { return s.Change == removed })
	actual := map[string]graph.Change{}
	for _, s := range diff.Symbols {
		if s.Change != removed {
			actual[s.ID] = s
		}
	}
	for i, s := range c.Symbols {
		if known, ok := actual[s.ID]; ok && s.Change != removed {
			c.Symbols[i] = known
		}
	}
	return nil
}

func (c *Change) addWholeFile(s *graph.Snapshot, file string) {
	symbols := s.Symbols(file)
	if len(symbols) > 0 {
		c.Seeds.WholeFiles = append(c.Seeds.WholeFiles, file)
	}
	for _, symbol := range symbols {
		c.Symbols = append(c.Symbols, graph.Change{Symbol: symbol, Change: modified})
	}
}

// take adds the part of a diff that concerns some files.
func (c *Change) take(diff *graph.Diff, files map[string]bool, wanted func(graph.Change) bool) {
	for _, s := range diff.Symbols {
		if (files[s.File] || files[graph.FileOf(s.OldID)]) && wanted(s) {
			c.Symbols = append(c.Symbols, s)
		}
	}
	changed := set(diff.Files)
	for _, edge := range diff.Former {
		if files[edge.To.File] || !changed[edge.To.File] {
			c.Seeds.Former = append(c.Seeds.Former, edge)
		}
	}
	c.diff = diff
	// The cause of a rebound use may be a file that did not change, as when an import is turned towards it.
	anyChanged := slices.ContainsFunc(diff.Files, func(file string) bool { return files[file] })
	for _, edge := range diff.Rebound {
		if files[edge.To.File] || files[edge.From.File] || !changed[edge.To.File] && anyChanged {
			c.Seeds.Users = append(c.Seeds.Users, edge)
		}
	}
	whole := !slices.ContainsFunc(diff.Files, func(file string) bool { return !files[file] })
	for _, route := range diff.Routes {
		if whole || files[route.File] || files[route.Handler.File] {
			c.Routes = append(c.Routes, route)
		}
	}
	c.takeBreaks(diff, files, whole)
}

// files resolves paths among the sorted known ones. A folder stands for its files.
func (e Env) files(inputs, known []string) ([]string, error) {
	var files []string
	for _, input := range inputs {
		meanings, err := e.meanings(input)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, file := range meanings {
			if _, ok := slices.BinarySearch(known, file); ok || e.Snapshot.WhyAbsent(file) != "" {
				files = append(files, file)
				break
			}
			prefix := strings.TrimPrefix(file+"/", "./")
			for i, _ := slices.BinarySearch(known, prefix); i < len(known) && strings.HasPrefix(known[i], prefix); i++ {
				files = append(files, known[i])
			}
			if len(files) > before {
				break
			}
		}
		if len(files) == before {
			return nil, e.unknownFile(input, meanings, known)
		}
	}
	return distinct(files), nil
}

// outsideGraph returns the changed files that the graph does not read as code.
func (c *Change) outsideGraph(s *graph.Snapshot) []string {
	return slices.DeleteFunc(slices.Clone(c.Files), func(file string) bool { return s.Language(file) != "" && s.WhyAbsent(file) == "" })
}

// unfollowed adds a warning of the changed files that lead to no code, and for which a fallback is all that is known.
func (c *Change) unfollowed(consequence string) []string {
	var files []string
	for _, group := range c.Seeds.Tests {
		if group.IsFallback() {
			files = append(files, group.Cause)
		}
	}
	if len(files) == 0 {
		return c.Warnings
	}
	return append(slices.Clip(c.Warnings), mayBeIncomplete(consequence, files))
}

func mayBeIncomplete(what string, unfollowed []string) string {
	return fmt.Sprintf("%s may be incomplete, because the graph cannot follow a change to %s", what, some(unfollowed))
}

func set[T comparable](list []T) map[T]bool {
	members := make(map[T]bool, len(list))
	for _, member := range list {
		members[member] = true
	}
	return members
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(member T) bool {
		repeat := seen[member]
		seen[member] = true
		return repeat
	})
}

// editedText returns the lines that are in only one of the two versions of the changed files.
func (c *Change) editedText(ctx context.Context, s *graph.Snapshot) (string, error) {
	const maxFiles, maxBytes = 200, 1 << 18
	if c.diff == nil || c.areWhole {
		return "", nil
	}
	files := c.Files[:min(len(c.Files), maxFiles)]
	before, err := c.diff.Texts(ctx, files)
	var edited strings.Builder
	for _, file := range files {
		surplus := map[string]int{}
		for line := range strings.Lines(before[file]) {
			surplus[strings.TrimSpace(line)]--
		}
		now, _ := s.Text(file)
		for line := range strings.Lines(now) {
			surplus[strings.TrimSpace(line)]++
		}
		for _, line := range slices.Sorted(maps.Keys(surplus)) {
			if surplus[line] != 0 && edited.Len() < maxBytes && !graph.IsProse(file) {
				edited.WriteString(line + "\n")
			}
		}
	}
	return edited.String(), err
}
