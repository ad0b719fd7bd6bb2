package store

import (
	"encoding/binary"
	"errors"
	"os"

	bolt "go.etcd.io/bbolt"
)

var (
	errPages   = errors.New("its pages are damaged")
	errVersion = errors.New("another version of knockon wrote it")
)

// The layout of a bbolt branch page.
const (
	pageHeaderSize      = 16
	branchElementSize   = 16
	branchKeySizeOffset = 4
	branchChildOffset   = 8
)

// checkPages finds the damage that recover cannot catch. bbolt follows a cycle
// of branch pages, and frees a page of absurd length, until memory runs out.
// Its own Check would do the same, on another goroutine.
func checkPages(tx *bolt.Tx, file *os.File) error {
	if info, err := file.Stat(); err != nil || info.Size() < tx.Size() {
		return errors.New("it is cut short")
	}
	if tx.DB().Info().PageSize != pageSize {
		return errVersion
	}
	top := uint64(tx.Cursor().Bucket().Root())
	if page, err := tx.Page(int(top)); err != nil || page == nil || page.Type != "leaf" {
		return errPages
	}
	linked := map[uint64]bool{top: true}
	for _, name := range [][]byte{metaBucket, graphBucket, pendingBucket} {
		bucket := tx.Bucket(name)
		if bucket == nil {
			return errPages
		}
		linked[uint64(bucket.Root())] = true
	}
	pages, free, id := int(tx.Size()/pageSize), 0, 2
	starts := make([]bool, pages)
	for ; id < pages; id++ {
		page, err := tx.Page(id)
		if err != nil {
			return err
		}
		switch page.Type {
		case "free":
			free++
			continue
		case "branch":
			elements := make([]byte, page.Count*branchElementSize)
			if _, err := file.ReadAt(elements, int64(id)*pageSize+pageHeaderSize); err != nil || page.Count == 0 {
				return errPages
			}
			for ; len(elements) > 0; elements = elements[branchElementSize:] {
				child := binary.NativeEndian.Uint64(elements[branchChildOffset:])
				if linked[child] || child == 0 || binary.NativeEndian.Uint32(elements[branchKeySizeOffset:]) > bolt.MaxKeySize {
					return errPages
				}
				linked[child] = true
			}
		}
		starts[id] = true
		id += page.OverflowCount
	}
	for child := range linked {
		// A small bucket lies inside its parent's page, and has the root 0.
		if child != 0 && (child >= uint64(pages) || !starts[child]) {
			return errPages
		}
	}
	if id != pages || free != tx.DB().Stats().FreePageN {
		return errPages
	}
	return nil
}
