package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

// blockSize is how many bytes of an archive's entries are compressed together. Files that are near each other use the
// same names, so a block takes less room than its entries would alone. A larger one takes longer to read.
const blockSize = 48 << 10

// A block is some consecutive entries of an archive. It is filed under the last of their keys.
type block struct {
	lastKey []byte
	entries wire.Writer // Each is a key and a value.
	starts  []int32     // Of the entries, in a block that was decoded.
}

// blocksOf groups entries. A large entry starts a block of its own, so that reading a small one stays cheap.
// A nil key is no entry, and ends a block.
func blocksOf(entries iter.Seq2[[]byte, []byte]) iter.Seq[block] {
	return func(yield func(block) bool) {
		var gathered wire.Writer
		var lastKey []byte
		for key, value := range entries {
			if len(gathered) > 0 && (key == nil || len(gathered)+len(value) > blockSize) {
				if !yield(block{lastKey: lastKey, entries: slices.Clone(gathered)}) {
					return
				}
				gathered = gathered[:0]
			}
			if key != nil {
				lastKey = key
				gathered.Bytes(key)
				gathered.Bytes(value)
			}
		}
		if len(gathered) > 0 {
			yield(block{lastKey: lastKey, entries: gathered})
		}
	}
}

// get returns a copy of an entry's value.
func (b *block) get(key []byte) ([]byte, error) {
	i, found := slices.BinarySearchFunc(b.starts, key, func(start int32, key []byte) int {
		r := wire.Reader{Data: b.entries[start:]}
		return bytes.Compare(r.Bytes(), key)
	})
	if !found {
		return nil, errRecord
	}
	r := wire.Reader{Data: b.entries[b.starts[i]:]}
	r.Bytes()
	return append([]byte{}, r.Bytes()...), r.Err
}

// Neither constructor fails with these options. A block has a checksum of its own.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return d
	})
)

// The byte after a stored block's checksum says how its entries are kept.
const (
	plain byte = iota
	compressed
)

// encode returns the stored form of a block.
func (b *block) encode(compress bool) []byte {
	stored := make([]byte, crc32.Size, crc32.Size+1+len(b.entries))
	if compress {
		stored = encoder().EncodeAll(b.entries, append(stored, compressed))
	} else {
		stored = append(append(stored, plain), b.entries...)
	}
	binary.LittleEndian.PutUint32(stored, checksum(b.lastKey, stored[crc32.Size:]))
	return stored
}

// decode is the reverse of encode, and reuses the block's memory. A plain block shares that of stored instead.
func (b *block) decode(lastKey, stored []byte) (isPlain bool, err error) {
	if len(stored) <= crc32.Size || !hasValidChecksum(lastKey, stored) {
		return false, errRecord
	}
	form, entries := stored[crc32.Size], stored[crc32.Size+1:]
	if form == compressed {
		entries, err = decoder().DecodeAll(entries, slices.Grow(b.entries[:0], blockSize+blockSize/8))
	}
	b.lastKey, b.entries, b.starts = append(b.lastKey[:0], lastKey...), entries, b.starts[:0]
	for r := (wire.Reader{Data: entries}); len(r.Data) > 0; r.Bytes() {
		b.starts = append(b.starts, int32(len(entries)-len(r.Data)))
		r.Bytes()
	}
	return form != compressed, err
}
