// Package store keeps one working tree's graph in a bbolt file, one record for
// each source file, for any number of processes at once. A large graph has an Archive too.
//
// The file always holds exactly one graph. A token sums the records'
// checksums. A writer that finds the token it last saw writes only what it
// changed; otherwise another process has written, and it compares every record.
// Large changes go to a new file that is renamed into place, which needs no
// lock and compacts the store.
//
// The file is open only while it is read or written, and never synced. It is a
// cache: a killed process cannot tear a transaction, and what a power cut
// tears fails the checksums of the file and of each record.
//
// The package must never know what facts and links mean.
package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	lockTimeout    = 500 * time.Millisecond
	smallestRecord = 32 // Bytes.
)

var (
	metaBucket  = []byte("meta")
	graphBucket = []byte("graph")
	versionKey  = []byte("version")
	tokenKey    = []byte("token")
	countKey    = []byte("count")
	archiveKey  = []byte("archive")
)

var errVersion = errors.New("another version of knockon wrote it")

// Store is the cache of one working tree. It is not safe for concurrent use.
type Store struct {
	root, dir     string
	version       []byte
	maxUnarchived int      // The bytes that the records may hold before an archive is written.
	seen          token    // Of the graph that this process last read or wrote.
	count         int      // Its number of records.
	unusable      bool     // The file must be replaced, not updated.
	archive       *Archive // That this process last read or wrote, or nil.
}

// Contents is what a store holds.
type Contents struct {
	Graph   []Record // Sorted by path.
	Pending []Record // Facts that an interrupted build had not yet linked.
	Archive *Archive // That the records of Graph go with, or nil.
}

// Path returns the name of the store's file.
func (s *Store) Path() string { return filepath.Join(s.dir, fileName) }

// Load reads the store. A missing one is empty. After an error, which says what
// is wrong with the file, the next write replaces it.
func (s *Store) Load() (Contents, error) {
	s.seen, s.count, s.unusable, s.archive = 0, 0, false, nil
	if s.dir == "" {
		return Contents{}, nil
	}
	if _, err := os.Stat(s.Path()); err != nil && !s.adopt() {
		return Contents{Pending: s.pending()}, nil
	}
	contents, err := s.read(s.Path())
	if errors.Is(err, bolterrors.ErrTimeout) {
		contents, err = s.readCopy()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Contents{}, nil
	}
	if err != nil {
		s.Distrust()
		return Contents{}, err
	}
	contents.Pending = s.pending()
	return contents, nil
}

// Distrust makes the next write replace the file.
func (s *Store) Distrust() { s.unusable, s.archive = true, nil }

func (s *Store) read(file string) (contents Contents, err error) {
	err = s.transact(file, false, func(tx *bolt.Tx) error {
		var kept arena // What the records hold must outlive the transaction.
		contents.Graph = make([]Record, 0, min(storedNumber(tx, countKey), uint64(tx.Size())/smallestRecord))
		var sum token
		err := tx.Bucket(graphBucket).ForEach(func(key, value []byte) error {
			if int64(len(value)) > tx.Size() || len(key) > bolt.MaxKeySize {
				return errRecord
			}
			record, err := decode(key, value)
			record.Facts, record.Links = kept.copyOf(record.Facts), kept.copyOf(record.Links)
			contents.Graph = append(contents.Graph, record)
			sum += tokenOf(value)
			return err
		})
		if err != nil {
			return errRecord
		}
		if sum != storedToken(tx) {
			return errors.New("records are missing")
		}
		if !slices.IsSortedFunc(contents.Graph, byPath) {
			return errPages
		}
		if name := storedArchive(tx); name != "" {
			contents.Archive, err = openArchive(filepath.Join(s.dir, filepath.Base(name)))
		}
		s.seen, s.count, s.archive = sum, len(contents.Graph), contents.Archive
		return err
	})
	return contents, err
}

// An arena is the unused rest of a piece of memory that many short values share. It saves an allocation for each.
type arena []byte

func (a *arena) copyOf(value []byte) []byte {
	const size = 32 << 10
	if len(value) > size/16 {
		return bytes.Clone(value)
	}
	if len(value) > len(*a) {
		*a = make(arena, size)
	}
	n := copy(*a, value)
	value, *a = (*a)[:n:n], (*a)[n:]
	return value
}

// readCopy gets around a process that was stopped while it held the lock. The
// copy then takes the file's place, so that nobody else has to wait.
func (s *Store) readCopy() (Contents, error) {
	var contents Contents
	err := s.replace(func(temporary string) error {
		data, err := os.ReadFile(s.Path())
		if err == nil {
			err = os.WriteFile(temporary, data, 0o600)
		}
		if err == nil {
			contents, err = s.read(temporary)
		}
		return err
	})
	return contents, err
}

// transact opens an existing store and runs one transaction on it. bbolt
// answers a damaged page with a panic or a memory fault; both become errors.
func (s *Store) transact(file string, write bool, run func(*bolt.Tx) error) (err error) {
	var opened *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverOpened(&err, &opened)
	db, err := bolt.Open(file, 0o600, &bolt.Options{
		ReadOnly: !write, Timeout: lockTimeout, NoSync: true, NoGrowSync: true,
		OpenFile: openExisting(&opened),
	})
	if err != nil {
		return err
	}
	db.AllocSize = growthStep
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.View(func(tx *bolt.Tx) error { return verifyChecksum(tx, opened) }); err != nil {
		return err
	}
	tx, err := db.Begin(write)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It fails only after a commit.
	if !bytes.Equal(tx.Bucket(metaBucket).Get(versionKey), s.version) {
		return errVersion
	}
	if err := run(tx); err != nil || !write {
		return err
	}
	if err := putChecksum(opened, noChecksum); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return renewChecksum(db, opened)
}

// recoverOpened turns bbolt's panic into an error, and releases the file that it had opened. Defer it.
func recoverOpened(err *error, opened **os.File) {
	if recover() != nil {
		*err = errPages
		release(*opened)
	}
}

// openExisting returns an OpenFile for bbolt that refuses a missing or empty file, of which bbolt would make a new store.
// It also notes the file in opened.
func openExisting(opened **os.File) func(string, int, os.FileMode) (*os.File, error) {
	return func(name string, flag int, mode os.FileMode) (*os.File, error) {
		file, err := os.OpenFile(name, flag&^os.O_CREATE, mode)
		if err != nil {
			return nil, err
		}
		if info, err := file.Stat(); err != nil || info.Size() == 0 {
			return nil, errors.Join(errors.New("it is empty"), file.Close())
		}
		*opened = file
		return file, nil
	}
}

// storedArchive returns the name of the archive that the records go with, or "".
func storedArchive(tx *bolt.Tx) string { return string(tx.Bucket(metaBucket).Get(archiveKey)) }

func (s *Store) archiveName() string {
	if s.archive == nil {
		return ""
	}
	return s.archive.name
}

func storedToken(tx *bolt.Tx) token {
	return token(storedNumber(tx, tokenKey))
}

func storedNumber(tx *bolt.Tx, key []byte) uint64 {
	return binary.LittleEndian.Uint64(tx.Bucket(metaBucket).Get(key))
}

// putTotals notes the token and the number of the records.
func putTotals(tx *bolt.Tx, t token, count int) error {
	put := func(key []byte, n uint64) error {
		return tx.Bucket(metaBucket).Put(key, binary.LittleEndian.AppendUint64(nil, n))
	}
	return errors.Join(put(tokenKey, uint64(t)), put(countKey, uint64(count)))
}
