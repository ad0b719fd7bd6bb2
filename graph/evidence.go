package graph

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
)

// EvidenceOptions choose what is known from test runs. Paths are absolute.
type EvidenceOptions struct {
	// Coverage are reports to merge. Without any, those that the settings name are used if they are present.
	Coverage []string
	// Recording is a file that [Workspace.Record] wrote, in place of the working tree's own.
	Recording   string
	NoRecording bool
}

// runEvidence is what test runs say of one snapshot. Its parts are worked out when a question first needs them.
type runEvidence struct {
	workspace *Workspace
	plain     *Snapshot
	key       string // Stands for the files that it was read from.
	files     []string
	warnings  []string
	recorded  *evidence.Recorded // Nil if there is none that can be used.

	mu      sync.Mutex
	reports []*reportView
	sources map[string]*evidence.Source
	lapses  map[witness]reach.Lapse // Of the tests that each left out.
}

// WithEvidence returns a snapshot whose answers about tests also rest on coverage reports and on the recording.
// A report that was asked for and cannot be used is an error. Any other trouble is among [Snapshot.EvidenceWarnings].
func (w *Workspace) WithEvidence(ctx context.Context, s *Snapshot, options EvidenceOptions) (*Snapshot, error) {
	s = s.withoutEvidence()
	w.runs.mu.Lock()
	defer w.runs.mu.Unlock()
	paths := options.Coverage
	if len(paths) == 0 {
		paths = w.configuredReports(s)
	}
	recording := w.recordingPath(options)
	key := fmt.Sprint(options, stampsOf(append(slices.Clone(paths), recording)))
	if last := w.runs.last; last != nil && last.evidence.plain == s && last.evidence.key == key {
		return last, nil
	}
	e := &runEvidence{workspace: w, plain: s, key: key, sources: map[string]*evidence.Source{}, lapses: map[witness]reach.Lapse{}}
	for _, path := range append(slices.Clone(paths), recording) {
		if file, inside := w.Rel(path); inside && path != "" {
			e.files = append(e.files, file)
		}
	}
	if err := e.addReports(ctx, paths, len(options.Coverage) > 0); err != nil {
		return nil, err
	}
	if err := e.addRecording(ctx, recording, options.Recording != ""); err != nil {
		return nil, err
	}
	with := *s
	with.evidence = e
	w.runs.last = &with
	return &with, nil
}

func (s *Snapshot) withoutEvidence() *Snapshot {
	if s.evidence == nil {
		return s
	}
	return s.evidence.plain
}

// EvidenceWarnings says why a report or a recording is not used.
func (s *Snapshot) EvidenceWarnings() []string {
	if s.evidence == nil {
		return nil
	}
	return slices.Clone(s.evidence.warnings)
}

// IsEvidence reports whether a file is one of the snapshot's reports, or its recording.
func (s *Snapshot) IsEvidence(file string) bool {
	return s.evidence != nil && slices.Contains(s.evidence.files, file)
}

// CoverageReports returns the names of the reports that are used.
func (s *Snapshot) CoverageReports() (names []string) {
	if s.evidence != nil {
		for _, r := range s.evidence.reports {
			names = append(names, r.name)
		}
	}
	return names
}

// SeenInRuns returns the ids of those of the functions whose reach rests on a run rather than on the source.
func (s *Snapshot) SeenInRuns(ctx context.Context, symbols []Symbol) (map[string]bool, error) {
	observed, err := s.observe(ctx, symbols)
	seen := map[string]bool{}
	for id, verdict := range observed {
		if isKnown(verdict) {
			seen[id] = true
		}
	}
	return seen, err
}

// StaleEvidence says of which functions the reports are out of date or incomplete, so that their reach rests on the source.
func (s *Snapshot) StaleEvidence(ctx context.Context, symbols []Symbol) (edited, unfinished []Symbol, err error) {
	if s.CoverageReports() == nil {
		return nil, nil, nil
	}
	observed, err := s.observe(ctx, symbols)
	s.evidence.mu.Lock()
	defer s.evidence.mu.Unlock()
	for _, of := range symbols {
		switch verdict, _ := s.evidence.reported(ctx, of); {
		case isKnown(observed[of.ID]) && verdict != evidence.Stale:
		case verdict == evidence.Stale:
			edited = append(edited, of)
		case verdict == evidence.Never:
			unfinished = append(unfinished, of)
		}
	}
	return edited, unfinished, err
}

func isKnown(verdict evidence.Verdict) bool {
	return verdict == evidence.Ran || verdict == evidence.Never
}

// withVerdict corrects the reach that the source shows.
func withVerdict(static Reach, verdict evidence.Verdict) Reach {
	switch {
	case verdict == evidence.Never:
		return ReachNone
	case verdict == evidence.Ran && static != ReachDirect:
		return ReachIndirect
	}
	return static
}

func (s *Snapshot) hasEvidence() bool { return s.CoverageReports() != nil || s.recorded() != nil }

func (s *Snapshot) observeAll(ctx context.Context) (map[string]evidence.Verdict, error) {
	if !s.hasEvidence() {
		return nil, nil
	}
	var symbols []Symbol
	for _, file := range s.Files() {
		symbols = append(symbols, s.Symbols(file)...)
	}
	return s.observe(ctx, symbols)
}

// A witness is a run, which may have shown that some functions never ran.
type witness interface {
	// isNewer reports whether a declaration was edited after the run, and isUnrun whether it is a test that did not pass in it.
	isNewer(ctx context.Context, n index.Node) bool
	isUnrun(ctx context.Context, n index.Node) bool
}

// lapseOf says how a run missed a declaration. Up to a tenth of the tests count as exceptions.
func (e *runEvidence) lapseOf(ctx context.Context, run witness, n index.Node) reach.Lapse {
	switch {
	case run.isNewer(ctx, n):
		return reach.Omission
	case !run.isUnrun(ctx, n):
		return reach.NoLapse
	case e.lapses[run] != reach.NoLapse:
		return e.lapses[run]
	}
	var files []string
	for _, file := range e.plain.graph.Files() {
		if file.HasTests() {
			files = append(files, file.Path())
		}
	}
	tests := reach.TestsOf(e.plain.graph, TestGroup{Files: files})
	all := len(tests)
	unrun := len(slices.DeleteFunc(tests, func(test index.Node) bool { return !run.isUnrun(ctx, test) }))
	lapse := reach.Exception
	if 10*unrun > all {
		lapse = reach.Omission
	}
	if ctx.Err() == nil {
		e.lapses[run] = lapse
	}
	return lapse
}

// observe returns by id what the runs say of some functions. That one never ran holds only while nothing that the run
// missed can lead to it.
func (s *Snapshot) observe(ctx context.Context, symbols []Symbol) (map[string]evidence.Verdict, error) {
	if !s.hasEvidence() {
		return nil, nil
	}
	e := s.evidence
	e.mu.Lock()
	defer e.mu.Unlock()
	verdicts := map[string]evidence.Verdict{}
	unrun := map[witness][]Symbol{}
	for _, of := range symbols {
		if _, exists := s.graph.Node(of.File, of.ID); !exists || !of.HasBody || of.InTest {
			continue
		}
		switch verdict, by := e.strongest(ctx, of); verdict {
		case evidence.Ran:
			verdicts[of.ID] = verdict
		case evidence.Never:
			unrun[by] = append(unrun[by], of)
		}
	}
	for by, symbols := range unrun {
		lapseOf := func(n index.Node) reach.Lapse { return e.lapseOf(ctx, by, n) }
		reached, err := s.caches.reach.ReachedFrom(ctx, s.graph, s.graph.NodesOf(symbols...), lapseOf)
		if err != nil {
			return nil, err
		}
		for i, of := range symbols {
			if !reached[i] {
				verdicts[of.ID] = evidence.Never
			}
		}
	}
	return verdicts, ctx.Err()
}

// strongest returns the greater of the reports' verdict and the recording's, with its witness.
func (e *runEvidence) strongest(ctx context.Context, of Symbol) (evidence.Verdict, witness) {
	verdict, by := e.reported(ctx, of)
	if e.recorded != nil && e.recorded.Verdict(of.ID) >= verdict {
		return e.recorded.Verdict(of.ID), recordedRun{e}
	}
	return verdict, by
}

// source returns a file as the snapshot has it, or nil.
func (e *runEvidence) source(file string) *evidence.Source {
	if _, known := e.sources[file]; !known {
		e.sources[file] = e.workspace.source(e.plain, file)
	}
	return e.sources[file]
}

func (e *runEvidence) warn(format string, args ...any) {
	e.warnings = append(e.warnings, strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}
