package graph

import (
	"context"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/store"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// This file finds the facts that changed files have at the base. It parses git's text only where no graph has had them.

// baseFile is a source file as it is at the base.
type baseFile struct {
	digest repo.Digest
	role   facts.Role
	facts  *index.File // Nil if it is beyond the limits.
}

// is reports whether these are the facts of a git object in a role.
func (f baseFile) is(object repo.Object, role facts.Role) bool {
	return f.facts != nil && f.role == role && f.digest.Is(object.ID)
}

// scanned returns a file as a scan read it.
func (s *scan) scanned(path string) baseFile {
	info := s.files[path]
	return baseFile{info.Digest, info.Role, usable(s.graph.File(path))}
}

// maxReplaced bounds the earlier versions of files that a scan keeps.
const maxReplaced = 2000

// replacedIn returns the versions that a state had of the files that a change replaces or removes. After the first edit
// on a branch, those are the base's.
func (c *changeSet) replacedIn(old *savedState) map[string]baseFile {
	replaced := map[string]baseFile{}
	for _, path := range c.dirty[:min(len(c.dirty), maxReplaced)] {
		if info, ok := old.info(path); ok {
			replaced[path] = baseFile{info.Digest, info.Role, usable(old.graph.File(path))}
		}
	}
	return replaced
}

// readBase makes b.files hold the base's version of just these source files.
func (w *Workspace) readBase(ctx context.Context, b *baseline, paths []string) error {
	files := make(map[string]baseFile, len(paths))
	var missing []string
	for _, path := range paths {
		object := b.tree[path]
		if known, ok := b.files[path]; ok && known.role == b.scan.role(path) {
			files[path] = known
		} else if info := b.scan.files[path]; info.Indexed && info.Digest.Is(object.ID) {
			files[path] = b.scan.scanned(path)
		} else if object.Regular {
			missing = append(missing, path)
		}
	}
	recall := func(known map[string]baseFile) {
		missing = slices.DeleteFunc(missing, func(path string) bool {
			if known[path].is(b.tree[path], b.scan.role(path)) {
				files[path] = known[path]
			}
			return files[path].facts != nil
		})
	}
	if len(missing) > 0 {
		recall(w.storedBase())
	}
	isStored := len(missing) == 0
	recall(b.scan.replaced)
	if err := w.parseBase(ctx, b, missing, files); err != nil {
		return err
	}
	if !isStored {
		w.storeBase(files)
	}
	b.files = files
	return nil
}

// parseBase adds to files what git has of some paths at the base.
func (w *Workspace) parseBase(ctx context.Context, b *baseline, paths []string, files map[string]baseFile) error {
	var ids []repo.ObjectID
	for _, path := range paths {
		ids = append(ids, b.tree[path].ID)
	}
	read := make([]baseFile, len(paths))
	err := w.eachBlob(ctx, ids, func(i int, data []byte) {
		path, digest := paths[i], repo.DigestOf(data)
		read[i] = baseFile{role: b.scan.role(path)}
		if info := b.scan.files[path]; info.Indexed && info.Digest.Plain == digest.Plain {
			read[i] = b.scan.scanned(path)
		} else if data != nil {
			_, parsed := parse(path, data, digest, read[i].role)
			read[i].digest, read[i].facts = digest, usable(parsed)
		}
	})
	for i, path := range paths {
		files[path] = read[i]
	}
	return err
}

func (w *Workspace) storedBase() map[string]baseFile {
	files := map[string]baseFile{}
	for _, r := range w.writer.store.Base() {
		if file, err := index.Load(r.Path, r.Facts); err == nil {
			files[r.Path] = baseFile{r.Digest, r.Role, file}
		}
	}
	return files
}

func (w *Workspace) storeBase(files map[string]baseFile) {
	var records []store.Record
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if f := files[path]; f.facts != nil {
			records = append(records, store.Record{Path: path, FileInfo: store.FileInfo{Digest: f.digest, Role: f.role}, Facts: f.facts.Bytes()})
		}
	}
	_ = w.writer.store.SetBase(records) // Else the next process parses them again.
}

// eachBlob hands git's objects to use, on all cores, while git is still reading the later ones.
func (w *Workspace) eachBlob(ctx context.Context, ids []repo.ObjectID, use func(i int, data []byte)) error {
	type blob struct {
		i    int
		data []byte
	}
	blobs := make(chan blob, 16)
	return parallel.Do(func() error {
		defer close(blobs)
		return w.repo.Blobs(ctx, ids, func(i int, data []byte) { blobs <- blob{i, data} })
	}, func() error {
		err := parallel.For(ctx, len(ids), func(int) error {
			b, open := <-blobs
			if open {
				use(b.i, b.data)
			}
			return nil
		})
		for range blobs { // After a failure, git must not be left waiting.
		}
		return err
	})
}

func usable(facts *index.File) *index.File {
	if facts == nil || facts.Problem() != "" {
		return nil
	}
	return facts
}
