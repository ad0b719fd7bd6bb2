package index

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/hashmap"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/internal/parallel"
)

// This file fills an incoming, by reversing the stored edges into its file.

// Warm reverses the edges ahead of a walk that will need most of them, on all cores. It reads the files in the order in which
// they are stored, and so each stored block once.
func (g *Graph) Warm(ctx context.Context) error {
	g.warming.Lock()
	defer g.warming.Unlock()
	var buckets, files []FileID
	for id := range FileID(g.Size()) {
		switch {
		case g.filledIncomingOf(id) != nil:
		case id.IsBucket():
			buckets = append(buckets, id)
		case g.At(id) != nil && g.At(id).Size() < largeFile:
			files = append(files, id)
		}
	}
	sectionsInto := func(id FileID) []stored.Section { return stored.SectionsInto(g.Graph, id) }
	if len(files) > g.Size()/4 {
		all, err := stored.AllSections(ctx, g.Graph)
		if err != nil {
			return err
		}
		sectionsInto = func(id FileID) []stored.Section { return all[id] }
	}
	unfilled := append(buckets, g.SortByPath(files)...)
	return parallel.For(ctx, len(unfilled), func(i int) error {
		g.unfilledIncomingOf(unfilled[i]).fill(g, unfilled[i], sectionsInto(unfilled[i]))
		return nil
	})
}

// largeFile is the size of the facts from which Warm leaves a file alone. Such a one, as a rule a generated header, has
// blocks of its own, and thousands of declarations that few walks get to.
const largeFile = 512 << 10

// A run is some edges that stand together and have one target.
type run struct {
	key        uint64
	to         facts.DeclID
	start, end int32
}

// scratch is the memory that filling one incoming needs only for a moment.
type scratch struct {
	decoded []Edge
	edges   []InEdge
	runs    []run
	grouped []Edge // see noteGroup
	decls   []facts.Decl
	byKey   hashmap.Map[uint64, facts.DeclID]
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// About how many bytes the parts of an incoming take.
const (
	bytesPerInEdge   = 16
	bytesPerDeclInfo = 28
)

func (in *incoming) fill(g *Graph, id FileID, sections []stored.Section) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.filled.Load() {
		return
	}
	room := scratchPool.Get().(*scratch)
	defer scratchPool.Put(room)
	in.collect(room, sections)
	if id.IsBucket() {
		in.placeAtNames(room)
	} else {
		decls := g.Decls(id, &room.decls)
		in.listDecls(g.At(id), decls)
		in.placeAtDecls(room, decls)
	}
	in.group(room)
	g.incomingBytes.Add(int64(bytesPerInEdge*len(in.edges) + bytesPerDeclInfo*len(in.decls)))
	in.filled.Store(true)
}

// collect decodes the edges into a file. Two calls of one function by one caller count once.
func (in *incoming) collect(room *scratch, sections []stored.Section) {
	edges, runs := room.edges[:0], room.runs[:0]
	room.grouped = nil
	size := 0
	for _, section := range sections { // This also has the processor fetch their scattered bytes side by side.
		size += section.Size()
	}
	edges = slices.Grow(edges, size/stored.BytesPerStoredEdge)
	for _, section := range sections {
		var last InEdge
		room.decoded = section.AppendEdges(room.decoded[:0])
		for i := range room.decoded {
			e := &room.decoded[i]
			if i == 0 || e.To.Key != room.decoded[i-1].To.Key {
				runs = append(runs, run{key: e.To.Key, start: int32(len(edges)), end: int32(len(edges))})
				last = InEdge{}
			}
			next := InEdge{From: Node{section.From, e.From}, Kind: e.Kind, Flags: e.Flags, Origin: e.Origin}
			if link.Grouping.Has(e.Kind) {
				room.grouped = append(room.grouped, *e)
			}
			walked := e.Kind != link.ImportsName && !link.Grouping.Has(e.Kind)
			if walked && link.HasOther(e.Kind, e.Flags) {
				next.other = in.addOther(e.Other)
			}
			if e.Bundle != 0 {
				next.other, next.bundled = e.Bundle, true
				in.hasBundles = true
			}
			if walked && next != last {
				edges = append(edges, next)
				runs[len(runs)-1].end++
			}
			last = next
		}
	}
	room.edges, room.runs = edges, runs
}

// addOther returns the place of an edge's third declaration among the others.
func (in *incoming) addOther(other Target) int32 {
	if len(in.others) == 0 || in.others[len(in.others)-1] != other {
		in.others = append(in.others, other)
	}
	return int32(len(in.others) - 1)
}

// noteGroup keeps an edge between equal interfaces apart from those that walks take.
func (in *incoming) noteGroup(method facts.DeclID, e *Edge) {
	if in.leaders == nil {
		in.leaders, in.groups = map[facts.DeclID]Target{}, map[facts.DeclID][]Target{}
	}
	if e.Kind == link.Follows {
		in.leaders[method] = e.Other
	} else {
		in.groups[method] = append(in.groups[method], e.Other)
	}
}

// group orders the edges by target, with a counting sort.
func (in *incoming) group(room *scratch) {
	in.starts = make([]int32, len(in.names)+len(in.decls)+2)
	for _, r := range room.runs {
		in.starts[r.to+2] += r.end - r.start
	}
	for i := 1; i < len(in.starts); i++ {
		in.starts[i] += in.starts[i-1]
	}
	in.edges = make([]InEdge, len(room.edges))
	for _, r := range room.runs {
		in.starts[r.to+1] += int32(copy(in.edges[in.starts[r.to+1]:], room.edges[r.start:r.end]))
	}
}

// placeAtNames lists the names of a bucket, and finds that of each run.
func (in *incoming) placeAtNames(room *scratch) {
	places := map[uint64]facts.DeclID{}
	for _, r := range room.runs {
		places[r.key] = 0
	}
	in.names = slices.Sorted(maps.Keys(places))
	for place, key := range in.names {
		places[key] = facts.DeclID(place)
	}
	for i := range room.runs {
		room.runs[i].to = places[room.runs[i].key]
	}
	in.places = places
}

// placeAtDecls finds the declaration of each run.
func (in *incoming) placeAtDecls(room *scratch, decls []facts.Decl) {
	room.byKey.Reset()
	room.byKey.Reserve(len(decls))
	for id := range decls {
		room.byKey.Set(decls[id].Key, decls[id].Key, facts.DeclID(id))
	}
	declWithKey := func(key uint64) facts.DeclID {
		id, _ := room.byKey.Get(key, key)
		return id
	}
	for i := range room.runs {
		room.runs[i].to = declWithKey(room.runs[i].key)
	}
	for i := range room.grouped {
		in.noteGroup(declWithKey(room.grouped[i].To.Key), &room.grouped[i])
	}
}

// listDecls describes the declarations of a file.
func (in *incoming) listDecls(f *File, decls []facts.Decl) {
	in.decls = make([]DeclInfo, len(decls))
	for id := range decls {
		d := &decls[id]
		in.decls[id] = DeclInfo{d.Flags, facts.HashText(d.Name), d.Parent, d.Kind}
		in.keys = append(in.keys, link.GuessKeys(f.Language(), d)...)
		if in.keys == nil {
			continue
		}
		if in.keyStarts == nil {
			in.keyStarts = make([]int32, len(decls)+1)
		}
		in.keyStarts[id+1] = int32(len(in.keys))
	}
}
