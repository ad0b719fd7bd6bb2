package stored

import (
	"maps"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
	"github.com/knockon-lsp/knockon/graph/internal/wire"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
)

// A Draft is the graph that follows an earlier one, while its files are being linked. Until Finish, its edges are not for reading.
type Draft struct {
	*Graph
	// Changed are the files that were added, removed or replaced.
	Changed []FileID
	earlier *Graph
	holders func() holders // Those of the earlier graph, until RenewHolders.
}

// NewDraft starts the graph that has some files put in and some paths removed.
func NewDraft(g *Graph, put []*File, remove []string) *Draft {
	d := &Draft{earlier: g, holders: sync.OnceValue(g.chooseHolders), Graph: &Graph{
		limits: g.limits, ids: g.ids, wiring: g.wiring, connections: g.connections,
		files: slices.Clone(g.files), links: slices.Clone(g.links), sources: slices.Clone(g.sources), includes: slices.Clone(g.includes),
	}}
	for _, path := range remove {
		if id, ok := d.ID(path); ok {
			d.files[id], d.links[id] = nil, nil
			d.Changed = append(d.Changed, id)
		}
	}
	for _, f := range put {
		id := d.ids.add(f.path)
		d.grow(int(id) + 1)
		if old := d.files[id]; old == nil || old.body.digest != f.body.digest {
			d.files[id] = f
			d.Changed = append(d.Changed, id)
		}
	}
	slices.Sort(d.Changed)
	d.Changed = slices.Compact(d.Changed)
	d.keys = g.keys.after(d.Changed, g.files, d.files, g.limits.GainedKeys)
	return d
}

// HasLinks reports whether any file has been linked. In a first build none has.
func (d *Draft) HasLinks() bool {
	return slices.ContainsFunc(d.links, func(l *links) bool { return l != nil })
}

// ForgetIncludes makes the draft resolve the includes of some files again.
func (d *Draft) ForgetIncludes(files []FileID) {
	for _, id := range files {
		d.includes[id] = new(includeList)
	}
}

// IncludesDiffer reports whether a file includes other files than it did in the earlier graph.
func (d *Draft) IncludesDiffer(id FileID) bool {
	return !slices.Equal(d.earlier.includesOf(id), d.includesOf(id))
}

// Linked is what the linker and the framework packs found in one file.
type Linked struct {
	unit   *resolve.Unit
	edges  []link.Edge
	reads  wire.Set
	offers []byte
	needs  wiring.Needs
}

// NewLinked gathers the results of linking a file.
func NewLinked(unit *resolve.Unit, edges []link.Edge, reads []uint64, offers wiring.Offers, needs wiring.Needs) *Linked {
	for _, symbol := range offers.Serving() {
		reads = append(reads, routeKey(symbol))
	}
	for _, e := range edges {
		if e.To.Unit == nil && link.Positioned.Has(e.Kind) {
			reads = append(reads, nameUseKey(e.Key))
		}
	}
	return &Linked{unit, edges, wire.NewSet(reads, true), encodeIfAny(offers), needs}
}

// HasNeeds reports whether the file's edges are complete only once its needs are matched.
func (l *Linked) HasNeeds() bool { return !l.needs.Empty() }

// SetLinks stores a file's edges, with those that its needs lead to. So if it has needs, RenewWiring must come first.
// Different goroutines may set different files.
func (d *Draft) SetLinks(id FileID, file *Linked) error {
	matched := d.match(id, file.needs)
	d.addHeld(id, &matched)
	l, err := d.loadLinks(d.files[id].path, encodeLinks(file, matched), nil)
	if d.links[id] == nil || d.links[id].body.digest != l.body.digest { // Equal links stay, with all that is decoded of them.
		d.links[id] = l
	}
	return err
}

// RenewWiring makes a new table of offers if any file's have changed. It reports whether needs may now lead elsewhere, which
// they do not if routes have only moved down their file. The waiting files are linked, but not yet set.
func (d *Draft) RenewWiring(waiting map[FileID]*Linked) (matchesMayDiffer bool) {
	isStale := false
	for id := range FileID(len(d.files)) {
		now, before := d.offersDigest(id, waiting), d.earlier.offersDigest(id, nil)
		if now == before {
			continue
		}
		isStale = true
		matchesMayDiffer = matchesMayDiffer || now == 0 || before == 0 || !d.offersNow(id, waiting).SameButForLines(d.earlier.Offers(id))
	}
	if isStale {
		d.renewWiring(waiting)
	}
	return matchesMayDiffer
}

func (d *Draft) offersNow(id FileID, waiting map[FileID]*Linked) wiring.Offers {
	if file := waiting[id]; file != nil {
		return must(wire.Unmarshal[wiring.Offers](file.offers))
	}
	return d.Offers(id)
}

// HasNeeds reports whether a file had needs when its links were last set.
func (d *Draft) HasNeeds(id FileID) bool {
	return d.links[id] != nil && d.links[id].wiring.hasNeeds
}

// MatchesDiffer reports whether a file's stored needs now lead to other edges than it has.
func (d *Draft) MatchesDiffer(id FileID) bool {
	return d.match(id, d.Needs(id)).digest() != d.links[id].wiring.matched
}

// Finish completes the graph. It returns the paths whose Records differ from the earlier graph's, removed ones aside, and
// the files and buckets that have other declarations, other senders of bundles, or other edges into them.
func (d *Draft) Finish() (rewritten []string, dirty []FileID) {
	gained, lost := map[FileID][]FileID{}, map[FileID][]FileID{} // by target: its sources
	isDirty := map[FileID]bool{}
	for id := range FileID(len(d.files)) {
		before, now := d.earlier.linksAt(id), d.links[id]
		if f := d.files[id]; f != nil && (f != d.earlier.At(id) || now != before) {
			rewritten = append(rewritten, f.path)
		}
		if !SameOutline(d.earlier.At(id), d.files[id]) {
			isDirty[id] = true
		}
		if before == now {
			continue
		}
		if !slices.Equal(d.BundleKeys(id), d.earlier.BundleKeys(id)) {
			d.connections = new(Connections)
		}
		if !SameSenders(d.Graph, d.earlier, id) {
			isDirty[id] = true
		}
		had, has := before.targetsOrNil(), now.targetsOrNil()
		for _, to := range had {
			if !slices.Contains(has, to) {
				lost[to] = append(lost[to], id)
				isDirty[to] = true
			} else if !isDirty[to] && !slices.EqualFunc(before.into(to), now.into(to), Edge.SameButForPosition) {
				isDirty[to] = true
			}
		}
		for _, to := range has {
			if !slices.Contains(had, to) {
				gained[to] = append(gained[to], id)
				isDirty[to] = true
			}
		}
	}
	for id := range isDirty {
		d.updateSources(id, gained[id], lost[id])
	}
	return rewritten, slices.Collect(maps.Keys(isDirty))
}

// updateSources changes the list of files that have edges into one. The lost ones are sorted.
func (d *Draft) updateSources(to FileID, gained, lost []FileID) {
	if gained == nil && lost == nil {
		return
	}
	if !to.IsBucket() {
		d.connections = new(Connections)
	}
	all := append(append([]FileID{}, d.Sources(to)...), gained...) // never nil, which would mean "as archived"
	d.sources[to] = d.SortByPath(slices.DeleteFunc(all, func(from FileID) bool {
		_, isLost := slices.BinarySearch(lost, from)
		return isLost
	}))
}
