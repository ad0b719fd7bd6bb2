package load

import (
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/evidence/recording"
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/query/selection"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
)

// A keptRecording is one version of a recording's file.
type keptRecording struct {
	stamp     string
	recording *recording.Recording
	failure   error
}

func (l *Loader) openRecording(path string) (*recording.Recording, error) {
	stamp := stampsOf([]string{path})
	if l.recording == nil || l.recording.stamp != stamp {
		kept := &keptRecording{stamp: stamp}
		var data []byte
		data, kept.failure = Read(path)
		if kept.failure == nil {
			kept.recording, kept.failure = recording.Decode(data)
		}
		l.recording = kept
	}
	return l.recording.recording, l.recording.failure
}

// addRecording relates a recording to the view, and finds the tests that have been outdated since it was made.
func (l *Loader) addRecording(ctx context.Context, selector selection.Selector, overlay *evidence.Overlay, path string, asked bool) error {
	if _, err := os.Stat(path); err != nil && !asked {
		return nil
	}
	kept, failure := l.openRecording(path)
	var recorded *evidence.Recorded
	if failure == nil {
		tree, err := l.tree(ctx, selector.View, overlay)
		if err != nil {
			return err
		}
		recorded = evidence.Relate(kept, tree)
		if recorded.IsForeign() {
			failure = errors.New("it seems to be of another repository, since none of its tests is here")
		}
	}
	if failure != nil {
		warn(overlay, "the recording %s is not used, so the answer is static: %v; `knockon tests --record` makes a new one", l.NameOf(path), failure)
		return nil
	}
	selector.Recorded = recorded
	outdated, err := selector.Outdated(ctx, overlay.Files)
	recorded.Outdate(outdated)
	overlay.Recorded = recorded
	return err
}

// An objectCache has the object ids of the files that a scan listed and did not read.
type objectCache struct {
	scan *scan.Scan
	ids  map[string]string
}

// Tree describes a view's working tree, without an overlay's reports and recording.
func (l *Loader) Tree(ctx context.Context, v *scan.View, overlay *evidence.Overlay) (evidence.Tree, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tree(ctx, v, overlay)
}

func (l *Loader) tree(ctx context.Context, v *scan.View, overlay *evidence.Overlay) (evidence.Tree, error) {
	if l.objects.scan != v.Scan {
		ids, err := l.objectsOfData(ctx, v.Scan)
		if err != nil {
			return evidence.Tree{}, err
		}
		l.objects = objectCache{v.Scan, ids}
	}
	objects := maps.Clone(l.objects.ids)
	for file, info := range v.Scanned() {
		objects[file] = hex.EncodeToString(info.Digest.Plain[:])
	}
	for file, digest := range v.Edited() {
		if digest == nil {
			delete(objects, file)
		} else {
			objects[file] = hex.EncodeToString(digest.Plain[:])
		}
	}
	for _, file := range overlay.Files {
		delete(objects, file)
	}
	source := func(file string) *evidence.Source {
		if extract.LanguageName(file) == "" {
			return nil
		}
		if facts, text := v.Source(file); facts != nil {
			return evidence.NewSource(facts, text)
		}
		return nil
	}
	return evidence.Tree{Graph: v.Graph, Objects: objects, Source: source}, nil
}

// objectsOfData takes the ids from git, and reads only the files that may differ from HEAD's.
func (l *Loader) objectsOfData(ctx context.Context, s *scan.Scan) (map[string]string, error) {
	head, err := l.scanner.Repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := l.scanner.Repo.Tree(ctx, head)
	if err != nil {
		return nil, err
	}
	suspects := map[string]bool{}
	if head != "" {
		files, err := l.scanner.Repo.Suspects(ctx, head)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			suspects[file] = true
		}
	}
	ids := map[string]string{}
	for _, file := range slices.Concat(s.Listing.Tracked, s.Listing.Untracked) {
		object, committed := tree[file]
		if _, inGraph := s.ScannedInfo(file); inGraph {
			continue
		}
		if committed && (!suspects[file] || l.scanner.Repo.Holds(file, object)) {
			ids[file] = hex.EncodeToString([]byte(object.ID))
		} else if data, err := l.scanner.Repo.Read(file); err == nil {
			digest := repo.DigestOf(data)
			ids[file] = hex.EncodeToString(digest.Plain[:])
		}
	}
	return ids, ctx.Err()
}
