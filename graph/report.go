package graph

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path"
	"sync"
	"time"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/evidence/coverage"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// A report is a coverage file, with what is known of the source that its tests ran. No format says which that was.
type report struct {
	name    string
	stamp   string
	failure error // If set, there is nothing else.
	parts   map[string]*coverage.File
	reportNote
	trees map[string]map[string]repo.Object // By commit: those of Head and Earlier.

	versions sync.Map // By path: its []pastVersion.
}

// A reportNote is the working tree as it was when a report was first seen. It is kept beside the graph, since a file
// that is edited again no longer shows what uncommitted text the tests ran.
type reportNote struct {
	Stamp string
	Made  time.Time
	// A file that was older than the report is what its tests ran: the text in Uncommitted, or else that of Head.
	Head        string
	Uncommitted map[string]keptText
	// Later files were written after the report. Earlier are the commits that may have been checked out before that.
	Later   map[string]bool
	Earlier []string
}

type keptText struct {
	Digest repo.Digest
	Text   []byte // Nil beyond maxKeptText.
}

// maxKeptText bounds a note, which outside git holds all the source.
const maxKeptText = 64 << 20

// openReport reads a report, unless the workspace has this version of it.
func (w *Workspace) openReport(ctx context.Context, s *Snapshot, abs string) *report {
	stamp := stampsOf([]string{abs})
	if known := w.runs.reports[abs]; known != nil && known.stamp == stamp {
		return known
	}
	r := &report{name: w.nameOf(abs), stamp: stamp}
	r.failure = w.readReport(ctx, s, abs, r)
	return r
}

func (w *Workspace) readReport(ctx context.Context, s *Snapshot, abs string, r *report) error {
	data, err := readEvidence(abs)
	if err != nil {
		return err
	}
	parsed, err := coverage.Parse(repo.Text(data))
	if err != nil {
		return err
	}
	r.parts, err = parsed.Match(w.Root(), path.Dir(r.name), s.Files())
	if err != nil {
		return err
	}
	name := fmt.Sprintf("report-%.8x", sha256.Sum256([]byte(abs)))
	noted := gob.NewDecoder(bytes.NewReader(w.writer.store.Note(name))).Decode(&r.reportNote) == nil
	if noted && r.Stamp == r.stamp && w.readTrees(ctx, r) == nil {
		return nil
	}
	if err := w.noteReport(ctx, s, abs, parsed.Made, r); err != nil {
		return err
	}
	var note bytes.Buffer
	if gob.NewEncoder(&note).Encode(r.reportNote) == nil {
		_ = w.writer.store.SetNote(name, note.Bytes()) // Without it, more evidence counts as stale.
	}
	return nil
}

func (w *Workspace) readTrees(ctx context.Context, r *report) (err error) {
	r.trees = map[string]map[string]repo.Object{}
	for _, commit := range append([]string{r.Head}, r.Earlier...) {
		if r.trees[commit] == nil && err == nil {
			r.trees[commit], err = w.repo.Tree(ctx, commit)
		}
	}
	return err
}

// noteReport looks at the working tree for a report that is new.
func (w *Workspace) noteReport(ctx context.Context, s *Snapshot, abs string, stated time.Time, r *report) (err error) {
	r.reportNote = reportNote{Stamp: r.stamp, Uncommitted: map[string]keptText{}, Later: map[string]bool{}}
	r.Made, r.Earlier, err = w.dateReport(ctx, abs, stated)
	if err == nil {
		r.Head, err = w.repo.Head(ctx)
	}
	if err == nil {
		err = w.readTrees(ctx, r)
	}
	if err != nil {
		return err
	}
	size := 0
	for _, file := range s.Files() {
		info, _ := s.info(file)
		if info.Stamp == (repo.Stamp{}) {
			info.Stamp, _ = w.repo.Stamp(file)
		}
		if info.Stamp.Modified > r.Made.UnixNano() {
			r.Later[file] = true
			continue
		}
		if info.Digest.Is(r.trees[r.Head][file].ID) && s.unsaved[file] == nil {
			continue
		}
		text, _ := w.repo.Read(file) // A file that cannot be read matches no later version.
		kept := keptText{Digest: repo.DigestOf(text)}
		if size += len(text); size <= maxKeptText {
			kept.Text = text
		}
		r.Uncommitted[file] = kept
	}
	return ctx.Err()
}

// dateReport returns when a report's tests ran, and what was checked out then. A report that was copied or downloaded
// is newer than its run, so the time in it counts if it falls within the repository's history.
func (w *Workspace) dateReport(ctx context.Context, abs string, stated time.Time) (time.Time, []string, error) {
	info, err := os.Stat(abs)
	if err != nil {
		return time.Time{}, nil, err
	}
	const writing = 2 * time.Second
	if !stated.IsZero() && info.ModTime().Sub(stated) > writing {
		if heads, err := w.repo.HeadsAt(ctx, stated); len(heads) > 0 || err != nil {
			return stated, heads, err
		}
	}
	heads, err := w.repo.HeadsAt(ctx, info.ModTime())
	if len(heads) > 0 || err != nil {
		return info.ModTime(), heads, err
	}
	first, err := w.repo.FirstCommit(ctx)
	if first != "" {
		heads = []string{first}
	}
	return info.ModTime(), heads, err
}

// isUnchanged reports whether a text is the one that the tests ran, as far as can be told.
func (r *report) isUnchanged(file string, now repo.Digest) bool {
	if kept, ok := r.Uncommitted[file]; ok {
		return kept.Digest.Plain == now.Plain
	}
	commits := r.commitsFor(file)
	for _, commit := range commits {
		if !now.Is(r.trees[commit][file].ID) {
			return false
		}
	}
	return len(commits) > 0
}

func (r *report) commitsFor(file string) []string {
	if r.Later[file] {
		return r.Earlier
	}
	return []string{r.Head}
}

// A pastVersion is a file as the tests may have run it.
type pastVersion struct {
	facts  *index.File
	source *evidence.Source
}

// pastVersions returns those of a file. It returns none if any of them is not to be had.
func (w *Workspace) pastVersions(ctx context.Context, s *Snapshot, r *report, file string) []pastVersion {
	if known, ok := r.versions.Load(file); ok {
		return known.([]pastVersion)
	}
	var texts [][]byte
	if kept, ok := r.Uncommitted[file]; ok {
		texts = append(texts, kept.Text)
	} else {
		for _, commit := range r.commitsFor(file) {
			texts = append(texts, w.baseText(ctx, &Diff{tree: r.trees[commit]}, file))
		}
	}
	var versions []pastVersion
	for _, text := range texts {
		_, facts := parse(file, text, repo.Digest{}, s.scan.role(file))
		if text == nil || usable(facts) == nil {
			versions = nil
			break
		}
		versions = append(versions, pastVersion{facts, evidence.NewSource(facts, repo.Text(text))})
	}
	if ctx.Err() == nil {
		r.versions.Store(file, versions)
	}
	return versions
}
