package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/cespare/xxhash/v2"
	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"

	"github.com/knockon-lsp/knockon/internal/parallel"
)

// A large graph has the bulk of its data in an archive: a second bbolt file, which is read by key and never changed.
// So a process can keep it open for as long as it likes, and no writer has to wait. The records then hold only what
// has changed since the archive was written.

const (
	archivePrefix   = "archive-"
	archivePageSize = 512 // Half a page is lost for each entry that fills some.
	// Reads of an archive larger than smallArchive may map maxMapped bytes into memory before it is given back.
	smallArchive = 80 << 20
	maxMapped    = 32 << 20
	// chunkSize is about what the system maps in around each place that is read.
	chunkSize = 64 << 10
	// recentBlocks is how many decoded blocks are kept, since a file's neighbours are often read next.
	recentBlocks = 512
)

var entriesBucket = []byte("entries")

// An Archive is an open archive. It is safe for concurrent use, and is closed once nothing refers to it.
type Archive struct {
	name string
	size int64
	db   *bolt.DB

	recent [recentBlocks]blockSlot // By the hash of their last key.

	mu     sync.Mutex
	mapped map[uintptr]bool // The chunks that have been read.
}

// A blockSlot holds one decoded block, whose memory the next one takes over.
type blockSlot struct {
	mu sync.Mutex
	block
}

func openArchive(file string) (archive *Archive, err error) {
	var opened *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverOpened(&err, &opened)
	db, err := bolt.Open(file, 0o600, &bolt.Options{ReadOnly: true, Timeout: lockTimeout, OpenFile: openExisting(&opened)})
	if err != nil {
		return nil, fmt.Errorf("its archive cannot be opened: %v", err) //nolint:errorlint // A missing archive is no missing store.
	}
	archive = &Archive{name: filepath.Base(file), db: db, mapped: map[uintptr]bool{}}
	runtime.AddCleanup(archive, func(db *bolt.DB) { _ = db.Close() }, db)
	return archive, db.View(func(tx *bolt.Tx) error {
		archive.size = tx.Size()
		return checkSize(tx, opened)
	})
}

// Get returns a copy of an entry's value. Any key that is asked for was written, so a missing one is damage.
func (a *Archive) Get(key []byte) (value []byte, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errPages
		}
	}()
	err = a.db.View(func(tx *bolt.Tx) (err error) {
		lastKey, stored := tx.Bucket(entriesBucket).Cursor().Seek(key)
		value, err = a.getFrom(lastKey, stored, key)
		return err
	})
	runtime.KeepAlive(a)
	return value, err
}

// getFrom is Get from one stored block, which it decodes unless that is among the recent ones.
func (a *Archive) getFrom(lastKey, stored, key []byte) ([]byte, error) {
	slot := &a.recent[xxhash.Sum64(lastKey)%recentBlocks]
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.starts != nil && bytes.Equal(slot.lastKey, lastKey) {
		return slot.get(key)
	}
	a.noteRead(stored)
	b := slot.block
	slot.block = block{} // So it stays if decoding fails.
	isPlain, err := b.decode(lastKey, stored)
	if err != nil {
		return nil, err
	}
	if !isPlain && len(b.entries) <= 2*blockSize {
		slot.block = b
	}
	return b.get(key)
}

// noteRead keeps what has been read of a large archive from counting as the process's memory for ever.
func (a *Archive) noteRead(stored []byte) {
	if a.size <= smallArchive {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	start := reflect.ValueOf(stored).Pointer()
	for chunk := start / chunkSize; chunk <= (start+uintptr(len(stored)))/chunkSize; chunk++ {
		a.mapped[chunk] = true
	}
	if len(a.mapped)*chunkSize > maxMapped {
		clear(a.mapped)
		dropMappedPages(a.db, a.size)
	}
}

// writeArchive puts entries, which must be in the order of their keys, in a new archive.
func (s *Store) writeArchive(entries iter.Seq2[[]byte, []byte], size int, compress bool) (*Archive, error) {
	var archive *Archive
	err := s.withNewFile(archivePrefix, func(path string) error {
		err := fillArchive(path, entries, size, compress)
		if err == nil {
			archive, err = openArchive(path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return archive, nil
}

// Spill returns an archive that only this process reads, and that takes up no space once it has ended.
func (s *Store) Spill(entries iter.Seq2[[]byte, []byte], size int) (*Archive, error) {
	archive, err := s.writeArchive(entries, size, false)
	if err == nil {
		_ = os.Remove(filepath.Join(s.dir, archive.name)) // Where an open file cannot be deleted, removeLeftovers gets it later.
	}
	return archive, err
}

func fillArchive(file string, entries iter.Seq2[[]byte, []byte], size int, compress bool) (err error) {
	db, _, err := create(file, archivePageSize, 2*size)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// One batch is compressed and written while the next is gathered.
	writer, failed := errgroup.WithContext(context.Background())
	writer.SetLimit(1)
	defer func() { err = writer.Wait() }()
	for batch := range batchesOf(blocksOf(entries)) {
		if failed.Err() != nil {
			break
		}
		writer.Go(func() error { return parallel.Guard(func() error { return putBlocks(db, batch, compress) }) })
	}
	return nil
}

// batchesOf groups blocks into transactions, of which there is at least one.
func batchesOf(blocks iter.Seq[block]) iter.Seq[[]block] {
	return func(yield func([]block) bool) {
		var batch []block
		size := 0
		for b := range blocks {
			batch, size = append(batch, b), size+len(b.entries)
			if size < batchSize {
				continue
			}
			if !yield(batch) {
				return
			}
			batch, size = nil, 0
		}
		yield(batch)
	}
}

func putBlocks(db *bolt.DB, blocks []block, compress bool) error {
	stored, err := parallel.Map(context.Background(), len(blocks), func(i int) []byte { return blocks[i].encode(compress) })
	if err != nil {
		return err
	}
	return db.Update(func(tx *bolt.Tx) error {
		_, err := tx.CreateBucketIfNotExists(entriesBucket)
		for i := 0; err == nil && i < len(blocks); i++ {
			err = denseBucket(tx, entriesBucket).Put(blocks[i].lastKey, stored[i])
		}
		return err
	})
}
