package wire

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A Set is sorted hashes in their stored form, which can be searched without decoding.
type Set struct {
	Data []byte
	// Short says that only the top half of each hash is kept. The set may then seem to have a hash that it lacks.
	Short bool
}

// NewSet stores hashes, which may be repeated and in any order.
func NewSet(hashes []uint64, short bool) Set {
	sorted := slices.Compact(sortedHashes(hashes))
	s := Set{Short: short}
	s.Data = make([]byte, 0, s.width()*len(sorted))
	for _, h := range sorted {
		if short {
			s.Data = binary.LittleEndian.AppendUint32(s.Data, uint32(h>>32))
		} else {
			s.Data = binary.LittleEndian.AppendUint64(s.Data, h)
		}
	}
	return s
}

// sortedHashes returns a sorted copy. Hashes are evenly spread, so grouping them by their top bits leaves little to compare.
func sortedHashes(hashes []uint64) []uint64 {
	groupBits := bits.Len(uint(len(hashes) / 4))
	group := func(h uint64) uint64 { return h >> (64 - groupBits) }
	starts := make([]int32, 1<<groupBits+1)
	for _, h := range hashes {
		starts[group(h)]++
	}
	for i := 1; i < len(starts); i++ { // Each is the end of its group, until the group is filled backwards.
		starts[i] += starts[i-1]
	}
	sorted := make([]uint64, len(hashes))
	for _, h := range hashes {
		starts[group(h)]--
		sorted[starts[group(h)]] = h
	}
	for i := 1; i < len(starts); i++ {
		slices.Sort(sorted[starts[i-1]:starts[i]])
	}
	return sorted
}

func (s Set) width() int {
	if s.Short {
		return 4
	}
	return 8
}

// Kept returns what the set keeps of a hash.
func (s Set) Kept(h uint64) uint64 {
	if s.Short {
		return h >> 32 << 32
	}
	return h
}

// Len returns the number of hashes.
func (s Set) Len() int { return len(s.Data) / s.width() }

// At returns what is Kept of the i-th hash.
func (s Set) At(i int) uint64 {
	if s.Short {
		return uint64(binary.LittleEndian.Uint32(s.Data[4*i:])) << 32
	}
	return binary.LittleEndian.Uint64(s.Data[8*i:])
}

// Has reports whether h is in the set.
func (s Set) Has(h uint64) bool {
	h = s.Kept(h)
	low, high := 0, s.Len()
	for low < high {
		if mid := (low + high) / 2; s.At(mid) < h {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low < s.Len() && s.At(low) == h
}

// Meets reports whether any of the sorted hashes is in the set.
func (s Set) Meets(sorted []uint64) bool {
	if len(sorted)*8 < s.Len() {
		return slices.ContainsFunc(sorted, s.Has)
	}
	for i := range s.Len() {
		at, _ := slices.BinarySearch(sorted, s.At(i))
		if at < len(sorted) && s.Kept(sorted[at]) == s.At(i) {
			return true
		}
		sorted = sorted[at:]
	}
	return false
}
