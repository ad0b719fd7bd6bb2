package tools

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
)

type nodeLine struct {
	Type        string      `json:"type"`
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	Kind        graph.Kind  `json:"kind"`
	File        string      `json:"file"`
	Line        int         `json:"line"`
	EndLine     int         `json:"end_line"`
	Reach       graph.Reach `json:"reach,omitempty"`
	ReachReason string      `json:"reach_reason,omitempty"`
	Evidence    string      `json:"evidence,omitempty"`
	InTest      bool        `json:"in_test,omitempty"`
}

type edgeLine struct {
	Type       string         `json:"type"`
	Kind       graph.EdgeKind `json:"kind"`
	From       string         `json:"from"`
	To         string         `json:"to"`
	File       string         `json:"file"`
	Line       int            `json:"line"`
	Confidence string         `json:"confidence"`
	Origin     graph.Origin   `json:"origin,omitempty"`
}

// Export writes the graph as JSON Lines: the nodes and then the edges, each by
// file and line. The same source gives the same bytes.
func Export(ctx context.Context, env Env, out io.Writer) error {
	if err := env.check(0); err != nil {
		return err
	}
	return env.Workspace.Ask(ctx, env.Snapshot, func(s *graph.Snapshot) (err error) {
		env.Snapshot = s
		env, err = env.WithEvidence(ctx)
		if err != nil {
			return err
		}
		return export(ctx, env.Snapshot, out)
	})
}

func export(ctx context.Context, s *graph.Snapshot, out io.Writer) error {
	reach, err := s.ReachOfAll(ctx) // It decodes the whole graph, so damage shows before anything is written.
	if err != nil {
		return err
	}
	var symbols []graph.Symbol
	for _, file := range s.Files() {
		symbols = append(symbols, s.Symbols(file)...)
	}
	seen, err := s.SeenInRuns(ctx, symbols)
	if err != nil {
		return err
	}
	possible := slices.DeleteFunc(symbols, func(of graph.Symbol) bool { return reach(of) != graph.ReachPossible })
	_, reasons, err := s.ExplainReach(ctx, possible)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, 1<<16)
	for _, lines := range []func(file string) []any{
		func(file string) []any { return nodeLines(s.Symbols(file), reach, reasons, seen) },
		func(file string) []any { return edgeLines(s.Edges(file)) },
	} {
		encoder := json.NewEncoder(buffered)
		encoder.SetEscapeHTML(false)
		for _, file := range s.Files() {
			for _, line := range lines(file) {
				if err := cmp.Or(encoder.Encode(line), ctx.Err()); err != nil {
					return err
				}
			}
		}
	}
	return buffered.Flush()
}

func nodeLines(symbols []graph.Symbol, reach func(graph.Symbol) graph.Reach, reasons map[string]string, seen map[string]bool) (lines []any) {
	for _, s := range slices.SortedStableFunc(slices.Values(symbols), func(a, b graph.Symbol) int { return a.Line - b.Line }) {
		line := nodeLine{Type: "node", ID: s.ID, Name: s.Name, Kind: s.Kind, File: s.File, Line: s.Line, EndLine: s.EndLine, InTest: s.InTest}
		if s.Kind == graph.KindFunction || s.Kind == graph.KindMethod {
			line.Reach, line.ReachReason = reach(s), reasons[s.ID]
		}
		if seen[s.ID] {
			line.Evidence = Run
		}
		lines = append(lines, line)
	}
	return lines
}

func edgeLines(edges []graph.Edge) (lines []any) {
	sorted := make([]edgeLine, len(edges))
	for i, e := range edges {
		sorted[i] = edgeLine{"edge", e.Kind, e.From.ID, e.To.ID, e.Site.File, e.Site.Line, confidence(e.Possible), e.Origin}
	}
	slices.SortFunc(sorted, func(a, b edgeLine) int {
		return cmp.Or(a.Line-b.Line, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To),
			cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(a.Origin, b.Origin))
	})
	for _, line := range slices.Compact(sorted) {
		lines = append(lines, line)
	}
	return lines
}
