// Package wire reads and writes the varints and strings of which stored facts and links are made.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged says that bytes were not written by the matching encoder.
var ErrDamaged = errors.New("stored graph data is damaged")

// A Writer appends to itself.
type Writer []byte

// Int writes a number that is not negative.
func (w *Writer) Int(n int) { w.Uint64(uint64(uint32(n))) }

// Uint64 writes a number of any size.
func (w *Writer) Uint64(n uint64) {
	// Unlike binary.AppendUvarint, these appends store only the new length, which the garbage collector need not see.
	for ; n >= 0x80; n >>= 7 {
		*w = append(*w, byte(n)|0x80)
	}
	*w = append(*w, byte(n))
}

// Hash writes eight bytes.
func (w *Writer) Hash(h uint64) { *w = binary.LittleEndian.AppendUint64(*w, h) }

// Delta writes a number of either sign.
func (w *Writer) Delta(n int32) { w.Int(int(uint32(n<<1) ^ uint32(n>>31))) }

// String writes a length and the bytes.
func (w *Writer) String(s string) {
	w.Int(len(s))
	*w = append(*w, s...)
}

// Bytes writes a length and the bytes.
func (w *Writer) Bytes(b []byte) {
	w.Int(len(b))
	*w = append(*w, b...)
}

// A Reader consumes bytes. After an error it gives zeros, and Err says so.
type Reader struct {
	Data []byte
	Err  error
}

// Fail marks the data as damaged.
func (r *Reader) Fail() { r.Data, r.Err = nil, ErrDamaged }

// Int reads what Writer.Int wrote.
func (r *Reader) Int() int {
	if len(r.Data) > 0 && r.Data[0] < 0x80 {
		n := r.Data[0]
		r.Data = r.Data[1:]
		return int(n)
	}
	n, size := binary.Uvarint(r.Data)
	if size <= 0 || n>>32 != 0 {
		r.Fail()
		return 0
	}
	r.Data = r.Data[size:]
	return int(n)
}

// Uint64 reads what Writer.Uint64 wrote.
func (r *Reader) Uint64() uint64 {
	n, size := binary.Uvarint(r.Data)
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.Data = r.Data[size:]
	return n
}

// Hash reads eight bytes.
func (r *Reader) Hash() uint64 {
	if len(r.Data) < 8 {
		r.Fail()
		return 0
	}
	h := binary.LittleEndian.Uint64(r.Data)
	r.Data = r.Data[8:]
	return h
}

// Below reads a number that must be less than limit.
func (r *Reader) Below(limit int) int {
	n := r.Int()
	if n >= limit {
		r.Fail()
		return 0
	}
	return n
}

// Count reads the length of a list whose items take at least a byte each.
func (r *Reader) Count() int { return r.Below(len(r.Data)) }

// Delta reads what Writer.Delta wrote.
func (r *Reader) Delta() int32 {
	n := uint32(r.Int())
	return int32(n>>1) ^ -int32(n&1)
}

// Bytes reads what Writer.Bytes or Writer.String wrote, without copying it.
func (r *Reader) Bytes() []byte {
	n := r.Int()
	if n > len(r.Data) {
		r.Fail()
		return nil
	}
	b := r.Data[:n:n]
	r.Data = r.Data[n:]
	return b
}
