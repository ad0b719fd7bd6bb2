package stored

import (
	"slices"
	"sync"
)

// This file decides which bundles are shared, and which file holds each. That depends on the heads of all files, so an update
// first sets links as the earlier graph decided, and then again for the few files that this wronged.

// A weight is the number of edges that one file would need for a bundle which is not shared.
type weight struct {
	key   uint64
	pairs int
}

// holders has the holder of each bundle by its key, or notShared.
type holders map[uint64]FileID

const notShared FileID = -1

// isShared takes an unknown bundle to be shared, since that costs least.
func (h holders) isShared(key uint64) bool { return h[key] != notShared }

func (g *Graph) weightsOf(id FileID) []weight {
	if l := g.linksAt(id); l != nil {
		return l.wiring.weights
	}
	return nil
}

func (g *Graph) chooseHolders() holders {
	chosen, pairs := holders{}, map[uint64]int{}
	for id, f := range g.Files() {
		for _, w := range g.weightsOf(id) {
			pairs[w.key] += w.pairs
			if first, ok := chosen[w.key]; !ok || f.path < g.files[first].path {
				chosen[w.key] = id
			}
		}
	}
	for key := range chosen {
		if pairs[key] < g.limits.SharedPairs {
			chosen[key] = notShared
		}
	}
	return chosen
}

// RenewHolders decides anew, once all files have their links. It returns the files whose links must be set again.
func (d *Draft) RenewHolders() []FileID {
	if !d.weightsDiffer() {
		return nil
	}
	before := d.holders()
	d.holders = sync.OnceValue(d.chooseHolders)
	now := d.holders()
	var wronged []FileID
	for id := range d.Files() {
		differs := func(w weight) bool {
			return before.isShared(w.key) != now.isShared(w.key) || (before[w.key] == id) != (now[w.key] == id)
		}
		if slices.ContainsFunc(d.weightsOf(id), differs) {
			wronged = append(wronged, id)
		}
	}
	return wronged
}

func (d *Draft) weightsDiffer() bool {
	for id := range FileID(len(d.files)) {
		if d.links[id] != d.earlier.linksAt(id) && !slices.Equal(d.weightsOf(id), d.earlier.weightsOf(id)) {
			return true
		}
	}
	return false
}
