package wiring

import (
	"slices"
	"strings"
	"sync"
)

// indexes let a need find its offers without trying them all. Most questions match no need, so each is built on first use.
type indexes struct {
	routesOnce sync.Once
	routes     routeIndex
	channels   sync.Map // from a channel to its *channelIndex
	namesakes  sync.Map // from a member's Key to its namesakes
	spelled    sync.Map // from a Key that is a path or has a hole to its offers
	routeSteps sync.Map // from a *FullRoute to its *routeSteps
	wide       sync.Map // from a packEntry, or a Request or a Need without its place, to its *wideNeed
}

// A channelIndex finds the offers of one channel by the start of their names.
type channelIndex struct {
	// names are sorted. A file is there with each end of its path: as /shop/cart.html, and as /cart.html.
	names []placedName
	roles map[Role]bool // Those that some offer has.
}

// A placedName is a name with the place of its offer in the channel.
type placedName struct {
	name  string
	place int
}

func (t *Table) channelIndex(channel string) *channelIndex {
	if known, ok := t.indexes.channels.Load(channel); ok {
		return known.(*channelIndex)
	}
	x := &channelIndex{roles: map[Role]bool{}}
	for place, offer := range t.channel[channel] {
		x.roles[offer.Role] = true
		if channel != Files {
			x.names = append(x.names, placedName{offer.Name, place})
			continue
		}
		path := "/" + offer.Name
		for i := range len(path) {
			if path[i] == '/' {
				x.names = append(x.names, placedName{path[i:], place})
			}
		}
	}
	slices.SortFunc(x.names, func(a, b placedName) int { return strings.Compare(a.name, b.name) })
	t.indexes.channels.Store(channel, x)
	return x
}

// offersSpelled returns the offers of a channel whose names are some pieces with any text between them.
func (t *Table) offersSpelled(channel string, pieces []string) []Offer {
	names := t.channelIndex(channel).names
	first, _ := slices.BinarySearchFunc(names, pieces[0], func(n placedName, start string) int { return strings.Compare(n.name, start) })
	var places []int
	for _, n := range names[first:] {
		if !strings.HasPrefix(n.name, pieces[0]) {
			break
		}
		if Spells(pieces, n.name) {
			places = append(places, n.place)
		}
	}
	slices.Sort(places)
	var offers []Offer
	for _, place := range slices.Compact(places) {
		offers = append(offers, t.channel[channel][place])
	}
	return offers
}
