package graph

import (
	"context"
	"fmt"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// A reportView is a report as it applies to one snapshot. The lock of its runEvidence guards it.
type reportView struct {
	*report
	evidence      *runEvidence
	measured      map[string]*evidence.Measured
	edited, unrun declSets
}

// addReports opens reports, and keeps them with the latest first.
func (e *runEvidence) addReports(ctx context.Context, paths []string, asked bool) error {
	opened := map[string]*report{}
	for _, path := range paths {
		r := e.workspace.openReport(ctx, e.plain, path)
		opened[path] = r
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case r.failure != nil && asked:
			return fmt.Errorf("cannot use the coverage report %s: %w", r.name, r.failure)
		case r.failure != nil:
			e.warn("the coverage report %s is not used: %v", r.name, r.failure)
		default:
			e.reports = append(e.reports, &reportView{r, e, map[string]*evidence.Measured{}, declSets{}, declSets{}})
		}
	}
	e.workspace.runs.reports = opened
	slices.SortStableFunc(e.reports, func(a, b *reportView) int { return b.Made.Compare(a.Made) })
	return nil
}

// reported merges what the reports say of a symbol, and returns the latest that says so.
func (e *runEvidence) reported(ctx context.Context, of Symbol) (verdict evidence.Verdict, by *reportView) {
	for _, r := range e.reports {
		if m := r.measure(ctx, of.File); m != nil && m.Verdict(of.ID) > verdict {
			verdict, by = m.Verdict(of.ID), r
		}
	}
	return verdict, by
}

// measure returns what the report says of a file, or nil if it leaves the file out.
func (r *reportView) measure(ctx context.Context, file string) *evidence.Measured {
	part := r.parts[file]
	if part == nil || r.measured[file] != nil {
		return r.measured[file]
	}
	s, now := r.evidence.plain, r.evidence.source(file)
	if now == nil {
		return nil
	}
	info, _ := s.info(file)
	if r.isUnchanged(file, info.Digest) {
		r.measured[file] = evidence.Measure(part, now, now)
		return r.measured[file]
	}
	var earlier []*evidence.Source
	for _, version := range r.evidence.workspace.pastVersions(ctx, s, r.report, file) {
		earlier = append(earlier, version.source)
	}
	m := evidence.Guess(part, earlier, now)
	if !r.Later[file] && len(earlier) == 1 {
		m = evidence.Measure(part, earlier[0], now)
	}
	if ctx.Err() == nil {
		r.measured[file] = m
	}
	return m
}

// declSets holds some declarations of each file that has been asked about.
type declSets map[index.FileID]map[facts.DeclID]bool

func (sets declSets) has(ctx context.Context, n index.Node, fill func(context.Context, index.FileID, map[facts.DeclID]bool)) bool {
	set, known := sets[n.File]
	if !known {
		set = map[facts.DeclID]bool{}
		fill(ctx, n.File, set)
	}
	if ctx.Err() == nil {
		sets[n.File] = set
	}
	return set[n.Decl]
}

func (r *reportView) isNewer(ctx context.Context, n index.Node) bool {
	return r.edited.has(ctx, n, r.addEdited)
}

func (r *reportView) isUnrun(ctx context.Context, n index.Node) bool {
	return r.unrun.has(ctx, n, r.addUnrunTests)
}

func (r *reportView) addEdited(ctx context.Context, id index.FileID, found map[facts.DeclID]bool) {
	s := r.evidence.plain
	now := s.graph.At(id)
	if info, _ := s.info(now.Path()); Language(now.Path()) == "" || r.isUnchanged(now.Path(), info.Digest) {
		return
	}
	versions := r.evidence.workspace.pastVersions(ctx, s, r.report, now.Path())
	if versions == nil {
		versions = []pastVersion{{}}
	}
	for _, version := range versions {
		for _, n := range s.graph.NodesOf(evidence.Edited(version.facts, now)...) {
			found[n.Decl] = true
		}
	}
}

// addUnrunTests finds the tests that were no part of the run. Most reports leave test code out, but a test that calls
// a function which never ran cannot have run to its end.
func (r *reportView) addUnrunTests(ctx context.Context, id index.FileID, found map[facts.DeclID]bool) {
	g := r.evidence.plain.graph
	if !g.At(id).HasTests() {
		return
	}
	verdictOf := func(n index.Node) evidence.Verdict {
		verdict, _ := r.evidence.reported(ctx, g.Symbol(n))
		return verdict
	}
	measured := map[facts.DeclID]bool{}
	for _, n := range g.Nodes(g.At(id).Path()) {
		if g.Info(n).Kind == facts.Test {
			verdict := verdictOf(n)
			measured[n.Decl] = isKnown(verdict)
			found[n.Decl] = verdict == evidence.Never
		}
	}
	for _, e := range g.Edges(id) {
		from := index.Node{File: id, Decl: e.From}
		if e.Kind != link.Calls || e.Flags&link.Possible != 0 || measured[e.From] || !g.Info(from).Has(facts.InTest) {
			continue
		}
		for _, to := range g.Ends(e) {
			found[e.From] = found[e.From] || !isOverridden(g, to) && verdictOf(to) == evidence.Never
		}
	}
}

// isOverridden reports whether a call of a method may run another instead.
func isOverridden(g *index.Graph, n index.Node) bool {
	return slices.ContainsFunc(g.Incoming(n), func(e index.InEdge) bool { return e.Kind == link.Overrides })
}
