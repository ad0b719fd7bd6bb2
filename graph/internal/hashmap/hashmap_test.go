package hashmap_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
)

func TestAMapAgreesWithGosOwnAcrossResets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	hash := func(key int) uint64 { return uint64(key / 3) } // Each is shared by three keys.
	var m hashmap.Map[int, int]
	for _, size := range []int{0, 5000, 3, 200} {
		m.Reset()
		m.Reserve(size / 10)
		want := map[int]int{}
		var order []int
		for range size {
			key := random.IntN(size)
			count, isNew := m.Put(hash(key), key)
			if isNew {
				order = append(order, key)
			}
			*count++
			want[key]++
		}
		for key := range 5000 {
			if got, ok := m.Get(hash(key), key); got != want[key] || ok != (want[key] > 0) {
				t.Fatalf("size %d: key %d has %d, %v; want %d", size, key, got, ok, want[key])
			}
		}
		if m.Len() != len(want) || !slices.Equal(slices.Collect(m.Keys()), order) {
			t.Errorf("size %d: the keys are not the %d that were added, in their order", size, len(want))
		}
	}
}
