package baseline

import (
	"context"
	"maps"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/repo"
	"github.com/knockon-lsp/knockon/graph/internal/scan"
	"github.com/knockon-lsp/knockon/graph/internal/store"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// This file finds the facts that changed files have at the base. It parses git's text only where no graph has had them.

// readBase makes b.files hold the base's version of just these source files.
func (c *Cache) readBase(ctx context.Context, b *baseline, paths []string) error {
	files := make(map[string]scan.Parsed, len(paths))
	var missing []string
	for _, path := range paths {
		object := b.tree[path]
		if known, ok := b.files[path]; ok && known.Role == b.scan.Role(path) {
			files[path] = known
		} else if info, _ := b.scan.ScannedInfo(path); info.Indexed && info.Digest.Is(object.ID) {
			files[path] = b.scan.Current(path)
		} else if object.Regular {
			missing = append(missing, path)
		}
	}
	recall := func(version func(path string) scan.Parsed) {
		missing = slices.DeleteFunc(missing, func(path string) bool {
			if known := version(path); known.Facts != nil && known.Role == b.scan.Role(path) && known.Digest.Is(b.tree[path].ID) {
				files[path] = known
			}
			return files[path].Facts != nil
		})
	}
	if len(missing) > 0 {
		stored := c.storedBase()
		recall(func(path string) scan.Parsed { return stored[path] })
	}
	isStored := len(missing) == 0
	recall(b.scan.Replaced)
	if err := c.parseBase(ctx, b, missing, files); err != nil {
		return err
	}
	if !isStored {
		c.storeBase(files)
	}
	b.files = files
	return nil
}

// parseBase adds to files what git has of some paths at the base.
func (c *Cache) parseBase(ctx context.Context, b *baseline, paths []string, files map[string]scan.Parsed) error {
	var ids []repo.ObjectID
	for _, path := range paths {
		ids = append(ids, b.tree[path].ID)
	}
	read := make([]scan.Parsed, len(paths))
	err := c.eachBlob(ctx, ids, func(i int, data []byte) {
		path, digest := paths[i], repo.DigestOf(data)
		read[i] = scan.Parsed{Role: b.scan.Role(path)}
		if info, _ := b.scan.ScannedInfo(path); info.Indexed && info.Digest.Plain == digest.Plain {
			read[i] = b.scan.Current(path)
		} else if data != nil {
			read[i] = c.scanner.Parse(path, data, read[i].Role)
		}
	})
	for i, path := range paths {
		files[path] = read[i]
	}
	return err
}

func (c *Cache) storedBase() map[string]scan.Parsed {
	files := map[string]scan.Parsed{}
	for _, r := range c.scanner.Store.Base() {
		if file, err := stored.LoadFile(r.Path, r.Facts, c.scanner.Limits); err == nil {
			files[r.Path] = scan.Parsed{Digest: r.Digest, Role: r.Role, Facts: file}
		}
	}
	return files
}

func (c *Cache) storeBase(files map[string]scan.Parsed) {
	var records []store.Record
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if f := files[path]; f.Facts != nil {
			records = append(records, store.Record{Path: path, FileInfo: store.FileInfo{Digest: f.Digest, Role: f.Role}, Facts: f.Facts.Bytes()})
		}
	}
	_ = c.scanner.Store.SetBase(records) // Else the next process parses them again.
}

// eachBlob hands git's objects to use, on all cores, while git is still reading the later ones.
func (c *Cache) eachBlob(ctx context.Context, ids []repo.ObjectID, use func(i int, data []byte)) error {
	type blob struct {
		i    int
		data []byte
	}
	blobs := make(chan blob, 16)
	return parallel.Do(func() error {
		defer close(blobs)
		return c.scanner.Repo.Blobs(ctx, ids, func(i int, data []byte) { blobs <- blob{i, data} })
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
