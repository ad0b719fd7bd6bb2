package store

import (
	"bytes"
	"errors"
	"os"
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

// Graph is the set of records that a store should hold.
type Graph interface {
	Len() int
	Paths() []string // Sorted.
	Record(path string) (Record, bool)
}

// Save makes the store hold g and nothing pending. Dirty names every path whose
// record was added, changed or removed since the last Load or Save.
func (s *Store) Save(g Graph, dirty []string) error {
	s.sweep()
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

func (s *Store) update(tx *bolt.Tx, g Graph, dirty []string) (token, error) {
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
		if record, ok := g.Record(path); ok {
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
	return sum, putToken(tx, sum)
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
			if err := bucket.Put([]byte(record.Path), record.encode()); err != nil {
				return err
			}
		}
		return nil
	})
}

type noGraph struct{}

func (noGraph) Len() int                     { return 0 }
func (noGraph) Paths() []string              { return nil }
func (noGraph) Record(string) (Record, bool) { return Record{}, false }

// rewrite puts g in a new file.
func (s *Store) rewrite(g Graph) error {
	var sum token
	err := s.replace(func(temporary string) error {
		options := &bolt.Options{Timeout: lockTimeout, NoSync: true, NoGrowSync: true, PageSize: pageSize}
		if runtime.GOOS != "windows" { // There the file grows to the size of the map.
			options.InitialMmapSize = g.Len() * recordRoom
		}
		db, err := bolt.Open(temporary, 0o600, options)
		if err != nil {
			return err
		}
		db.AllocSize = growthStep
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
					record, _ := g.Record(paths[0])
					value := record.encode()
					size, sum = size+len(value), sum+share(value)
					if err := bucket.Put([]byte(record.Path), value); err != nil {
						return err
					}
				}
				return errors.Join(tx.Bucket(metaBucket).Put(versionKey, s.version), putToken(tx, sum))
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

// filled returns a bucket that fills its pages; bbolt leaves them half empty.
func filled(tx *bolt.Tx, name []byte) *bolt.Bucket {
	bucket := tx.Bucket(name)
	bucket.FillPercent = 1
	return bucket
}
