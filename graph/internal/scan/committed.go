package scan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// A Committed is the files of a commit, or of the one that is about to be made.
type Committed struct {
	Files  map[string]repo.Object
	Parent string // A revision.
}

// Staged returns the view of what is in git's index.
func (w *Scanner) Staged(ctx context.Context, v *View) (*View, error) {
	staged, err := w.Repo.Index(ctx)
	if err != nil {
		return nil, err
	}
	suspects, err := w.Repo.SuspectsInIndex(ctx)
	if err != nil {
		return nil, err
	}
	return w.viewOf(ctx, v, v, &Committed{staged, "HEAD"}, suspects)
}

// AtCommit returns the view of a commit. The settings and the runners' configuration stay as they are today.
// It is quickest to make from a view that is near, such as the next commit's.
func (w *Scanner) AtCommit(ctx context.Context, v, near *View, commit repo.Commit) (*View, error) {
	files, err := w.Repo.Tree(ctx, commit.ID)
	if err != nil {
		return nil, err
	}
	suspects, err := w.Repo.Suspects(ctx, commit.ID)
	if err != nil {
		return nil, err
	}
	return w.viewOf(ctx, v, near, &Committed{files, commit.Parent}, suspects)
}

// viewOf lays committed files over the working tree's view, as if they were unsaved text. The suspects are the tracked
// files that may differ. The result is not published, and the store does not keep it. Its graph is updated from that of
// near, which is any view of the same scan.
func (w *Scanner) viewOf(ctx context.Context, v, near *View, committed *Committed, suspects []string) (*View, error) {
	view := &View{
		Scan: v.Scan, Repo: v.Repo, Generation: v.Generation, Committed: committed, storeFailure: v.storeFailure,
		edits: map[string]version{}, unsaved: map[string][]byte{},
	}
	maps.Copy(view.edits, v.edits)
	wanted := map[string]*index.File{} // The facts of each file in which the graphs may differ.
	for file := range near.edits {
		wanted[file] = v.Graph.File(file)
	}
	var files []string
	var ids []repo.ObjectID
	for _, file := range w.differing(v, committed, suspects) {
		view.edits[file], wanted[file] = version{gone: true}, nil
		if object := committed.Files[file]; object.Regular {
			files = append(files, file)
			ids = append(ids, object.ID)
		}
	}
	err := w.Repo.Blobs(ctx, ids, func(i int, data []byte) {
		file, digest := files[i], repo.DigestOf(data)
		info, isKnown := near.Info(file)
		switch {
		case !v.Wants(file):
			info = store.FileInfo{Digest: digest}
		case isKnown && info.Digest == digest:
			wanted[file] = near.Graph.File(file)
		default:
			info, wanted[file] = w.parse(file, data, digest, v.Role(file))
		}
		view.edits[file], view.unsaved[file] = version{FileInfo: info}, data
	})
	if err != nil {
		return nil, err
	}
	view.Graph, err = changesTo(near.Graph, wanted).apply(ctx, near.Graph, nil)
	if err != nil {
		return nil, fmt.Errorf("linking the committed files: %w", err)
	}
	return view, nil
}

// changesTo returns what makes a graph have some files. It must lack those that are nil.
func changesTo(g *index.Graph, wanted map[string]*index.File) *changeSet {
	var change changeSet
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		switch file := wanted[path]; file {
		case g.File(path):
		case nil:
			change.remove = append(change.remove, path)
		default:
			change.put = append(change.put, file)
		}
	}
	return &change
}

// differing returns the files that a view has otherwise than they are committed.
func (w *Scanner) differing(v *View, committed *Committed, suspects []string) []string {
	files := slices.Concat(suspects, v.Listing.Untracked, v.files.paths(), slices.Collect(maps.Keys(v.edits)))
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		if info, ok := v.Info(file); ok && info.Indexed {
			return info.Digest.Is(committed.Files[file].ID)
		}
		return w.Repo.Holds(file, committed.Files[file])
	})
}
