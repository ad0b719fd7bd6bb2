package store

import (
	"encoding/binary"
	"errors"
	"math"
	"os"

	bolt "go.etcd.io/bbolt"
)

var (
	errPages   = errors.New("its pages are damaged")
	errVersion = errors.New("another version of knockon wrote it")
)

// The layout of a bbolt file, which is stable across its releases.
const (
	headerSize     = 16 // Of a page: id, flags, count, overflow. Of a bucket: root, sequence.
	elementSize    = 16 // Of a branch: position, key size, child. Of a leaf: flags, position, key size, value size.
	freelistInMeta = 48

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
)

var native = binary.NativeEndian

// checkPages finds the damage that recover cannot catch: bbolt follows a cycle
// of pages, or believes an absurd length, until memory runs out. Its own Check
// would do the same. So the pages must form one tree and a free list, with no
// page in two places. Like bbolt, it panics at much that is wrong.
func checkPages(tx *bolt.Tx, file *os.File) error {
	if err := checkSize(tx, file); err != nil {
		return err
	}
	if tx.DB().Info().PageSize != pageSize {
		return errVersion
	}
	c := checker{file: file, claimed: make([]bool, tx.Size()/pageSize)}
	meta := c.page(uint64(tx.ID()%2), true)
	c.claim(uint64(1 - tx.ID()%2))
	c.freelist(c.page(native.Uint64(meta.body[freelistInMeta-headerSize:]), true))

	buckets := c.page(uint64(tx.Cursor().Bucket().Root()), true)
	expect(buckets.flags == leafPage)
	for i := range buckets.count {
		element := buckets.body[i*elementSize:]
		bucket := element[native.Uint32(element[4:]):][native.Uint32(element[8:]):][:native.Uint32(element[12:])]
		if root := native.Uint64(bucket); root != 0 {
			c.tree(root)
		} else {
			expect(native.Uint16(bucket[headerSize+8:]) == leafPage) // A small bucket holds its page.
		}
	}
	return nil
}

func checkSize(tx *bolt.Tx, file *os.File) error {
	if info, err := file.Stat(); err != nil || info.Size() < tx.Size() {
		return errors.New("it is cut short")
	}
	return nil
}

type checker struct {
	file    *os.File
	claimed []bool
}

type page struct {
	flags uint16
	count int
	body  []byte
}

func expect(sound bool) {
	if !sound {
		panic(errPages)
	}
}

func (c *checker) claim(id uint64) {
	expect(!c.claimed[id])
	c.claimed[id] = true
}

// page claims a page and its overflow. A leaf's body is read only on request.
func (c *checker) page(id uint64, leafBody bool) page {
	read := func(size uint64) []byte {
		data := make([]byte, size)
		_, err := c.file.ReadAt(data, int64(id)*pageSize)
		expect(err == nil)
		return data
	}
	header := read(headerSize)
	p, length := page{flags: native.Uint16(header[8:]), count: int(native.Uint16(header[10:]))}, 1+uint64(native.Uint32(header[12:]))
	for i := range length {
		c.claim(id + i)
	}
	if leafBody || p.flags != leafPage {
		p.body = read(length * pageSize)[headerSize:]
	}
	return p
}

func (c *checker) tree(id uint64) {
	p := c.page(id, false)
	if p.flags == leafPage {
		return
	}
	expect(p.flags == branchPage && p.count > 0)
	for i := range p.count {
		element := p.body[i*elementSize:]
		expect(uint64(native.Uint32(element))+uint64(native.Uint32(element[4:])) <= uint64(len(element)))
		c.tree(native.Uint64(element[8:]))
	}
}

func (c *checker) freelist(p page) {
	expect(p.flags == freelistPage)
	count, ids := uint64(p.count), p.body
	if count == math.MaxUint16 {
		count, ids = native.Uint64(ids), ids[8:]
	}
	for i := range count {
		c.claim(native.Uint64(ids[8*i:]))
	}
}
