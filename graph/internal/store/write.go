package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	bolt "go.etcd.io/bbolt"
)

const (
	pageSize   = 1024     // Half a page is lost for every two records.
	growthStep = 32 << 10 // bbolt would double the file.
	batchSize  = 4 << 20  // Bytes in one transaction of a rewrite, to bound its memory.
	recordRoom = 16 << 10 // Address space for each record. Whenever the map grows, bbolt copies all that it has yet to write.
	spareSize  = 1 << 20  // Unused bytes that are never worth a rewrite.
)

var errRewrite = errors.New("a new file is cheaper")

// Records is the set of records that a store should hold.
type Records interface {
	Len() int
	Paths() []string // Sorted.
	// Record leaves out what the archive, which may be nil, holds.
	Record(path string, beside *Archive) (Record, bool)
}

// A Graph is Records whose bulk can go in an Archive.
type Graph interface {
	Records
	// Unarchived returns the size of the bulk that the archive, which may be nil, does not hold.
	Unarchived(beside *Archive) int
	// Entries yields the contents of a new archive in the order of their keys, and MoveTo is told once that is written.
	Entries() iter.Seq2[[]byte, []byte]
	MoveTo(*Archive)
}

// Save makes the store hold g and nothing pending. Dirty names every path whose
// record was added, changed or removed since the last Load or Save.
func (s *Store) Save(g Graph, dirty []string) error {
	defer s.sweep()
	if err := s.renewArchive(g); err != nil {
		return err
	}
	if !s.unusable && len(dirty) <= g.Len()/2 {
		var sum token
		err := s.transact(s.Path(), true, func(tx *bolt.Tx) (err error) {
			sum, err = s.update(tx, g, dirty)
			return err
		})
		if err == nil {
			s.seen, s.count = sum, g.Len()
			return nil
		}
	}
	// A missing, locked, damaged or wasteful file: all have the same cure.
	return s.rewrite(g)
}

// renewArchive writes an archive once the records would hold too much. That grows with the archive, so that a large
// one is seldom written.
func (s *Store) renewArchive(g Graph) error {
	var size int
	if _, err := os.Stat(filepath.Join(s.dir, s.archiveName())); err != nil {
		s.archive = nil
	} else if s.archive != nil {
		size = int(s.archive.size)
	}
	unarchived := g.Unarchived(s.archive)
	if unarchived <= max(MaxUnarchived, size/64) {
		return nil
	}
	archive, err := s.writeArchive(g.Entries(), size+unarchived)
	if err != nil {
		s.unusable = true // It lacks this change.
		return err
	}
	s.archive = archive
	g.MoveTo(archive)
	return nil
}

func (s *Store) update(tx *bolt.Tx, g Graph, dirty []string) (token, error) {
	if storedArchive(tx) != s.archiveName() {
		return 0, errRewrite
	}
	if spare := int64(tx.DB().Stats().FreeAlloc); spare > max(spareSize, tx.Size()/4) {
		return 0, errRewrite
	}
	if key, _ := tx.Bucket(pendingBucket).Cursor().First(); key != nil {
		return 0, errRewrite
	}
	bucket, sum, count := filled(tx, graphBucket), storedToken(tx), s.count
	if sum != s.seen {
		dirty, count = g.Paths(), 0
		if err := bucket.ForEach(func(key, _ []byte) error {
			if len(key) > bolt.MaxKeySize {
				return errPages
			}
			dirty, count = append(dirty, string(key)), count+1
			return nil
		}); err != nil {
			return 0, err
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(dirty))) {
		key := []byte(path)
		old := bucket.Get(key)
		if old != nil {
			sum, count = sum-share(old), count-1
		}
		var err error
		if record, ok := g.Record(path, s.archive); ok {
			value := record.encode()
			sum, count = sum+share(value), count+1
			if !bytes.Equal(old, value) {
				err = bucket.Put(key, value)
			}
		} else {
			err = bucket.Delete(key)
		}
		if err != nil {
			return 0, err
		}
	}
	if count != g.Len() {
		return 0, errPages // A damaged branch page has hidden a key.
	}
	return sum, putTotals(tx, sum, count)
}

// Keep adds facts that are not linked yet, so that an interrupted build can
// resume. The graph in the store stays as it is.
func (s *Store) Keep(records []Record) error {
	if _, err := os.Stat(s.Path()); err != nil || s.unusable {
		if err := s.rewrite(noGraph{}); err != nil {
			return err
		}
		// The records that the caller knows, if any, are gone from the file.
		s.seen = ^token(0)
	}
	slices.SortFunc(records, byPath)
	return s.transact(s.Path(), true, func(tx *bolt.Tx) error {
		bucket := filled(tx, pendingBucket)
		for _, record := range records {
			key := binary.BigEndian.AppendUint64(nil, uint64(tx.ID())) // Else each write would move most earlier records.
			if err := bucket.Put(append(key, record.Path...), record.encode()); err != nil {
				return err
			}
		}
		return nil
	})
}

type noGraph struct{}

func (noGraph) Len() int                               { return 0 }
func (noGraph) Paths() []string                        { return nil }
func (noGraph) Record(string, *Archive) (Record, bool) { return Record{}, false }

// rewrite puts g in a new file.
func (s *Store) rewrite(g Records) error {
	var sum token
	err := s.replace(func(temporary string) error {
		db, err := create(temporary, pageSize, g.Len()*recordRoom)
		if err != nil {
			return err
		}
		paths := g.Paths()
		for first := true; err == nil && (first || len(paths) > 0); first = false {
			err = db.Update(func(tx *bolt.Tx) error {
				for _, name := range [][]byte{metaBucket, graphBucket, pendingBucket} {
					if _, err := tx.CreateBucketIfNotExists(name); err != nil {
						return err
					}
				}
				bucket := filled(tx, graphBucket)
				for size := 0; size < batchSize && len(paths) > 0; paths = paths[1:] {
					record, _ := g.Record(paths[0], s.archive)
					value := record.encode()
					size, sum = size+len(value), sum+share(value)
					if err := bucket.Put([]byte(record.Path), value); err != nil {
						return err
					}
				}
				meta := tx.Bucket(metaBucket)
				return errors.Join(meta.Put(versionKey, s.version), meta.Put(archiveKey, []byte(s.archiveName())), putTotals(tx, sum, g.Len()))
			})
		}
		return errors.Join(err, db.Close())
	})
	s.seen, s.count, s.unusable = sum, g.Len(), err != nil
	if err == nil {
		s.trim(otherBuilds)
	}
	return err
}

// create opens a new file, with address space for about what it will hold.
func create(file string, pageSize, room int) (*bolt.DB, error) {
	options := &bolt.Options{Timeout: lockTimeout, NoSync: true, NoGrowSync: true, PageSize: pageSize}
	if runtime.GOOS != "windows" { // There the file grows to the size of the map.
		options.InitialMmapSize = room
	}
	db, err := bolt.Open(file, 0o600, options)
	if err == nil {
		db.AllocSize = growthStep
	}
	return db, err
}

// filled returns a bucket that fills its pages; bbolt leaves them half empty.
func filled(tx *bolt.Tx, name []byte) *bolt.Bucket {
	bucket := tx.Bucket(name)
	bucket.FillPercent = 1
	return bucket
}
