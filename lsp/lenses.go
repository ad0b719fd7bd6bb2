package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
	"github.com/knockon-lsp/knockon/tools/report"
)

// codeLens gives each part of a function's line as a lens of its own, so that each can be clicked.
func (r request) codeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	if r.settings.Lenses == lensesOff {
		return nil, nil
	}
	l, file, err := r.locatorFor(ctx, params.TextDocument.URI)
	if l == nil {
		return nil, ignoringFailure(ctx, err)
	}
	changes := map[string]string{}
	for _, change := range l.changes.Symbols {
		if change.File == file && change.Change != graph.Removed {
			changes[change.ID] = change.Change
		}
	}
	routes := map[string][]string{}
	for _, route := range l.snapshot.RoutesThrough(file) {
		if route.Handler.File == file {
			routes[route.Handler.ID] = append(routes[route.Handler.ID], route.Method+" "+route.Path)
		}
	}
	lost := l.lostGuardsBySymbol()
	var lenses []protocol.CodeLens
	for _, symbol := range l.snapshot.Symbols(file) {
		change := changes[symbol.ID]
		if !isFunction(symbol) || change == "" && r.settings.Lenses != lensesAll {
			lenses = append(lenses, l.lensLine(symbol).withLoss(lost[symbol.ID]).lenses...)
			continue
		}
		counts, err := ask(ctx, l.view, func(s *graph.Snapshot) (graph.Counts, error) { return s.Count(ctx, symbol, tools.WideImpact) })
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		line := l.lensLine(symbol)
		if change != "" {
			line.add(change, commandShowDiff, listReview)
		}
		line.withLoss(lost[symbol.ID]).addCounts(l.diff, routes[symbol.ID], counts)
		lenses = append(lenses, line.lenses...)
	}
	return lenses, nil
}

// ignoringFailure is for requests that editors send unasked. The user has been told once why there is no graph.
func ignoringFailure(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return ctx.Err()
}

// A loss is what a lens says of lost guards, and the symbol whose edit it opens.
type loss struct{ title, edit string }

// lostGuardsBySymbol gives the loss for each handler of an opened route, and for each symbol whose edit opened one.
func (l *locator) lostGuardsBySymbol() map[string]loss {
	lost := map[string]loss{}
	for _, opening := range report.OpeningsOf(l.opened) {
		lost[opening.At.ID] = loss{opening.Subject() + " " + opening.Note, opening.At.ID}
	}
	for _, route := range l.opened {
		lost[route.Handler.ID] = loss{report.LostNote(route.Lost), route.At.ID}
	}
	return lost
}

// A lensLine is the lenses above one symbol.
type lensLine struct {
	symbol graph.Symbol
	name   protocol.Location
	lenses []protocol.CodeLens
}

func (l *locator) lensLine(symbol graph.Symbol) *lensLine {
	return &lensLine{symbol: symbol, name: l.name(symbol)}
}

func (line *lensLine) add(title, command, list string) {
	line.addAbout(line.symbol.ID, title, command, list)
}

func (line *lensLine) addAbout(id, title, command, list string) {
	q := query{List: list, URI: line.name.URI, Position: &line.name.Range.Start, Symbol: id}
	// Each starts one column later, because Neovim shuffles lenses that start together.
	at := line.name.Range
	at.Start.Character += uint32(len(line.lenses))
	at.End.Character = max(at.End.Character, at.Start.Character)
	line.lenses = append(line.lenses, protocol.CodeLens{Range: at, Command: q.command(title, command)})
}

func (line *lensLine) withLoss(lost loss) *lensLine {
	if lost.title != "" {
		line.addAbout(lost.edit, lost.title, commandShowDiff, listReview)
	}
	return line
}

func (line *lensLine) addCounts(diff *graph.Diff, routes []string, counts graph.Counts) {
	if len(routes) == 1 {
		line.add(routes[0], commandShow, listRoutes)
	} else if len(routes) > 1 {
		line.add(fmt.Sprintf("%s and %d more", routes[0], len(routes)-1), commandShow, listRoutes)
	}
	users := tools.UserCounts{Callers: counts.Callers, References: counts.References, Possible: counts.PossibleCallers}.WithCutOff(diff, line.symbol)
	if len(routes) == 0 || users != (tools.UserCounts{}) {
		line.add(users.String(), commandShow, listCallers)
	}
	if counts.Impacted > 0 {
		line.add(impactTitle(counts.Impacted, counts.Files), commandShow, listImpacted)
	}
	line.add(testsTitle(counts), commandShow, listTests)
	if counts.Tests > 0 || counts.Uncounted {
		line.add("run tests", commandRunTests, listTests)
	}
}

func impactTitle(functions, files int) string {
	switch {
	case functions == 0:
		return "impacts nothing"
	case functions >= tools.WideImpact:
		return "impacts widely"
	}
	return fmt.Sprintf("impacts %d in %s", functions, counted(files, "file"))
}

func testsTitle(counts graph.Counts) string {
	if counts.Uncounted {
		return "find its tests"
	}
	if counts.Tests == 0 && counts.Reach == graph.ReachPossible {
		return "possibly tested" // Through code outside the repository.
	}
	title := tools.TestCounts(counts.Tests-counts.PossibleTests, counts.PossibleTests)
	switch {
	case counts.FromRun && counts.Reach == graph.ReachNone:
		return "never ran in the tests"
	case counts.Recorded:
		return title + " (recorded run)"
	case counts.FromRun && counts.Tests == 0:
		return "ran in the tests"
	case counts.FromRun:
		return title + " (seen to run)"
	}
	return title
}

// actionKind is a source action, so editors list it when asked and show no light bulb on every line.
const actionKind protocol.CodeActionKind = "source.knockon"

// codeAction offers what the lenses do, and a little more, to editors that have no lenses or no plugin.
func (r request) codeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	if only := params.Context.Only; len(only) > 0 && !slices.ContainsFunc(only, func(kind protocol.CodeActionKind) bool {
		return strings.HasPrefix(string(actionKind)+".", string(kind)+".")
	}) {
		return nil, nil
	}
	l, file, err := r.locatorFor(ctx, params.TextDocument.URI)
	if l == nil {
		return nil, ignoringFailure(ctx, err)
	}
	subjects := l.subjectsAt(file, params.Range.Start)
	if len(subjects) == 0 {
		return nil, nil
	}
	var actions []protocol.CodeAction
	add := func(command protocol.Command) {
		actions = append(actions, protocol.CodeAction{Title: command.Title, Kind: new(actionKind), Command: command})
	}
	about := func(list, id string) query {
		return query{List: list, URI: params.TextDocument.URI, Position: &params.Range.Start, Symbol: id}
	}
	root := string(l.folder.uri(""))
	if symbol := subjects[0]; symbol.Kind != graph.KindFile {
		name := shortID(symbol.ID)
		add(about(listCallers, symbol.ID).command("Show callers of "+name, commandShow))
		add(about(listImpacted, symbol.ID).command("Show what "+name+" impacts", commandShow))
		add(about(listTests, symbol.ID).command("Show tests that reach "+name, commandShow))
		add(about(listTests, symbol.ID).command("Run tests that reach "+name, commandRunTests))
		add(newCommand("Mark the blast radius of "+name, commandBlastRadius, map[string]any{"root": root, "symbols": []string{symbol.ID}}))
	}
	add(about(listDependents, "").command("Show dependents of "+file, commandShow))
	if l.diffFailure == nil && slices.Contains(l.diff.Files, file) {
		add(about(listReview, "").command("Show the edit", commandShowDiff))
	}
	if l.diffFailure == nil {
		add(about(listReview, "").command("Review the changes", commandShow))
	}
	if l.isMarked {
		add(newCommand("Clear knockon's marks", commandClear, map[string]any{"root": root}))
	}
	return actions, nil
}

func newCommand(title, name string, input any) protocol.Command {
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{rawJSON(input)}}
}
