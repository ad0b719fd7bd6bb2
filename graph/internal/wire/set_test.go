package wire_test

import (
	"math"
	"slices"
	"testing"

	"github.com/knockon-lsp/knockon/graph/internal/wire"
)

func TestASetHasEachHashOnceAndInOrder(t *testing.T) {
	hashes := []uint64{math.MaxUint64, 0, 1, 0}
	for i := range uint64(1000) {
		hashes = append(hashes, i*0x9E3779B97F4A7C15, hashes[i/3])
	}
	for _, count := range []int{0, 1, 4, 9, len(hashes)} {
		set := wire.NewSet(hashes[:count], false)
		var got []uint64
		for i := range set.Len() {
			got = append(got, set.At(i))
		}
		if want := slices.Compact(slices.Sorted(slices.Values(hashes[:count]))); !slices.Equal(got, want) {
			t.Errorf("of %d hashes: got %x, want %x", count, got, want)
		}
	}
}
