package stored

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// A FileID is a file's index in a Graph.
//
// The first few ids stand for no file. They are the name buckets, which hold the ends of edges that lead to a name
// rather than to a declaration: the guess "some method called save", or "every file of this package". An edge to a
// name is thereby stored, reversed and walked like any other.
type FileID int32

const nameBuckets = 64

// IsBucket reports whether the id is a name bucket's rather than a file's.
func (id FileID) IsBucket() bool { return id < nameBuckets }

// NameTarget returns the end of an edge that leads to a name.
func NameTarget(key uint64) Target { return Target{FileID(key % nameBuckets), key} }

// A Target is the end of a stored edge. It names a declaration by its Key, which outlives edits that move it.
type Target struct {
	File FileID
	Key  uint64
}

// fileIDs numbers paths. All graphs that descend from one another share it, so an id never changes its meaning.
type fileIDs struct {
	mu     sync.RWMutex
	byHash map[uint64]FileID

	latest atomic.Pointer[archiveIndex] // of the Archive that was last read or written, or nil
}

// pathHash is how stored links name a file. Its top bit keeps it apart from the numbers of the buckets.
func pathHash(path string) uint64 { return xxhash.Sum64String(path) | 1<<63 }

func (s *fileIDs) find(hash uint64) (FileID, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	id, ok := s.byHash[hash]
	return id, ok
}

func (s *fileIDs) add(path string) FileID { return s.addHashes(nil, []uint64{pathHash(path)})[0] }

// addHashes appends to ids that of each of some paths, which it numbers if they are new.
func (s *fileIDs) addHashes(ids []FileID, hashes []uint64) []FileID {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids = slices.Grow(ids, len(hashes))
	for _, hash := range hashes {
		id, ok := s.byHash[hash]
		if !ok {
			id = FileID(nameBuckets + len(s.byHash))
			s.byHash[hash] = id
		}
		ids = append(ids, id)
	}
	return ids
}

// A fileSet has a bit for each FileID of one graph.
type fileSet []uint64

func (g *Graph) newFileSet() fileSet { return make(fileSet, len(g.files)/64+1) }

func (s fileSet) has(id FileID) bool { return s[id/64]&(1<<(id%64)) != 0 }

func (s fileSet) add(id FileID) { s[id/64] |= 1 << (id % 64) }
