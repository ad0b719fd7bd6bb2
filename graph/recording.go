package graph

import (
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/evidence/recording"
	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// A keptRecording is one version of a recording's file.
type keptRecording struct {
	stamp     string
	recording *recording.Recording
	failure   error
}

func (w *Workspace) openRecording(path string) (*recording.Recording, error) {
	stamp := stampsOf([]string{path})
	if w.runs.recording == nil || w.runs.recording.stamp != stamp {
		kept := &keptRecording{stamp: stamp}
		var data []byte
		data, kept.failure = readEvidence(path)
		if kept.failure == nil {
			kept.recording, kept.failure = recording.Decode(data)
		}
		w.runs.recording = kept
	}
	return w.runs.recording.recording, w.runs.recording.failure
}

// addRecording relates a recording to the snapshot, and finds the tests that have been outdated since it was made.
func (e *runEvidence) addRecording(ctx context.Context, path string, asked bool) error {
	w, s := e.workspace, e.plain
	if _, err := os.Stat(path); err != nil && !asked {
		return nil
	}
	kept, failure := w.openRecording(path)
	var recorded *evidence.Recorded
	if failure == nil {
		tree, err := e.tree(ctx)
		if err != nil {
			return err
		}
		recorded = evidence.Relate(kept, tree)
		if recorded.IsForeign() {
			failure = errors.New("it seems to be of another repository, since none of its tests is here")
		}
	}
	if failure != nil {
		e.warn("the recording %s is not used, so the answer is static: %v; `knockon tests --record` makes a new one", w.nameOf(path), failure)
		return nil
	}
	data := slices.DeleteFunc(slices.Concat(recorded.Data, recorded.NewData), func(file string) bool { return slices.Contains(e.files, file) })
	slices.Sort(data)
	leads, err := w.Follow(ctx, s, nil, data)
	if err != nil {
		return err
	}
	// A new file that nothing is known to read, such as a log, would otherwise outdate every test.
	groups := slices.DeleteFunc(leads.Tests, func(g TestGroup) bool { return g.Fallback != "" && kept.Files[g.Cause] == nil })
	seeds := Seeds{Changed: recorded.Edited, Gone: recorded.Gone, Users: leads.Users, Tests: groups}
	outdated, err := s.caches.reach.Tests(ctx, s.graph, seeds, recorded)
	recorded.Outdate(outdated)
	e.recorded = recorded
	return err
}

func (s *Snapshot) recorded() *evidence.Recorded {
	if s.evidence == nil {
		return nil
	}
	return s.evidence.recorded
}

// HasRecording reports whether the snapshot's answers rest on a recording.
func (s *Snapshot) HasRecording() bool { return s.recorded() != nil }

// A recordedRun is the recording as a witness.
type recordedRun struct{ *runEvidence }

func (r recordedRun) doubt(n index.Node) recording.Doubt {
	if r.plain.graph.Info(n).Kind != facts.Test {
		return "" // Edited code has outdated its tests.
	}
	return r.recorded.Doubt(r.plain.graph.Symbol(n).ID)
}

func (r recordedRun) isNewer(_ context.Context, n index.Node) bool {
	return r.doubt(n) == recording.Outdated
}

func (r recordedRun) isUnrun(_ context.Context, n index.Node) bool {
	return r.doubt(n) != "" && r.doubt(n) != recording.Uncollected
}

// An objectCache has the object ids of the files that a scan listed and did not read.
type objectCache struct {
	scan *scan
	ids  map[string]string
}

// tree describes the snapshot's working tree, without the reports and the recording.
func (e *runEvidence) tree(ctx context.Context) (evidence.Tree, error) {
	w, s := e.workspace, e.plain
	if w.runs.objects.scan != s.scan {
		ids, err := w.objectsOfData(ctx, s.scan)
		if err != nil {
			return evidence.Tree{}, err
		}
		w.runs.objects = objectCache{s.scan, ids}
	}
	objects := maps.Clone(w.runs.objects.ids)
	for file, info := range s.scan.files {
		objects[file] = hex.EncodeToString(info.Digest.Plain[:])
	}
	for file, v := range s.edits {
		objects[file] = hex.EncodeToString(v.Digest.Plain[:])
		if v.gone {
			delete(objects, file)
		}
	}
	for _, file := range e.files {
		delete(objects, file)
	}
	source := func(file string) *evidence.Source {
		if Language(file) == "" {
			return nil
		}
		return w.source(s, file)
	}
	return evidence.Tree{Graph: s.graph, Objects: objects, Source: source}, nil
}

// objectsOfData takes the ids from git, and reads only the files that may differ from HEAD's.
func (w *Workspace) objectsOfData(ctx context.Context, scan *scan) (map[string]string, error) {
	head, err := w.repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := w.repo.Tree(ctx, head)
	if err != nil {
		return nil, err
	}
	suspects := map[string]bool{}
	if head != "" {
		files, err := w.repo.Suspects(ctx, head)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			suspects[file] = true
		}
	}
	ids := map[string]string{}
	for _, file := range slices.Concat(scan.listing.Tracked, scan.listing.Untracked) {
		object, committed := tree[file]
		if _, inGraph := scan.files[file]; inGraph {
			continue
		}
		if committed && (!suspects[file] || w.repo.Holds(file, object)) {
			ids[file] = hex.EncodeToString([]byte(object.ID))
		} else if data, err := w.repo.Read(file); err == nil {
			digest := repo.DigestOf(data)
			ids[file] = hex.EncodeToString(digest.Plain[:])
		}
	}
	return ids, ctx.Err()
}
