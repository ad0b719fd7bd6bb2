package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/repo"
)

// Record is all that is kept about one file.
type Record struct {
	Path string
	About
	Facts, Links []byte
}

func byPath(a, b Record) int { return strings.Compare(a.Path, b.Path) }

// About describes the text that a file's facts were made from.
type About struct {
	Stamp        repo.Stamp // Zero when it cannot be trusted.
	Digest       repo.Digest
	Test         bool
	SyntaxErrors bool
	Indexed      bool   // The graph has the file, if only to note its Problem.
	Problem      string // Why the file was skipped.
}

const (
	flagTest = 1 << iota
	flagSyntaxErrors
	flagIndexed
	flagPlainDigest
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errRecord  = errors.New("a record fails its checksum")
)

// checksum covers the key too, so a record cannot pass for another file's.
func checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, body)
}

// encode lays a record out as: checksum, flags, stamp, digests, the problem
// and the facts with their lengths, and the links.
func (r *Record) encode() []byte {
	var flags byte
	for bit, set := range []bool{r.Test, r.SyntaxErrors, r.Indexed, r.Digest.Plain != r.Digest.Raw} {
		if set {
			flags |= 1 << bit
		}
	}
	b := make([]byte, crc32.Size, 100+len(r.Problem)+len(r.Facts)+len(r.Links))
	b = append(b, flags)
	for _, n := range []uint64{uint64(r.Stamp.Size), uint64(r.Stamp.Modified), uint64(r.Stamp.Changed), r.Stamp.Inode} {
		b = binary.AppendUvarint(b, n)
	}
	b = append(b, r.Digest.Raw[:]...)
	if flags&flagPlainDigest != 0 {
		b = append(b, r.Digest.Plain[:]...)
	}
	b = append(binary.AppendUvarint(b, uint64(len(r.Problem))), r.Problem...)
	b = append(binary.AppendUvarint(b, uint64(len(r.Facts))), r.Facts...)
	b = append(b, r.Links...)
	binary.LittleEndian.PutUint32(b, checksum([]byte(r.Path), b[crc32.Size:]))
	return b
}

// decode is the reverse of encode. The record keeps slices of value.
func decode(key, value []byte) (Record, error) {
	if len(value) < crc32.Size || binary.LittleEndian.Uint32(value) != checksum(key, value[crc32.Size:]) {
		return Record{}, errRecord
	}
	in := reader{rest: value[crc32.Size:]}
	flags := in.number()
	r := Record{Path: string(key)}
	r.Test, r.SyntaxErrors, r.Indexed = flags&flagTest != 0, flags&flagSyntaxErrors != 0, flags&flagIndexed != 0
	r.Stamp = repo.Stamp{Size: int64(in.number()), Modified: int64(in.number()), Changed: int64(in.number()), Inode: in.number()}
	copy(r.Digest.Raw[:], in.bytes(uint64(len(r.Digest.Raw))))
	r.Digest.Plain = r.Digest.Raw
	if flags&flagPlainDigest != 0 {
		copy(r.Digest.Plain[:], in.bytes(uint64(len(r.Digest.Plain))))
	}
	r.Problem = string(in.bytes(in.number()))
	r.Facts = in.bytes(in.number())
	r.Links = in.bytes(uint64(len(in.rest)))
	return r, in.err
}

type reader struct {
	rest []byte
	err  error
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.err = errRecord
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) bytes(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.err = errRecord
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// A token identifies a set of records: it is the sum of their shares. A writer
// can keep it up in the time of its change, and a lost record alters it.
type token uint64

func share(value []byte) token {
	if len(value) < crc32.Size {
		return 0
	}
	return token(binary.LittleEndian.Uint32(value)) | token(len(value))<<32
}
