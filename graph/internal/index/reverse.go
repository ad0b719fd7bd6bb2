package index

import (
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// This file fills an incoming, by reversing the stored edges into its file.

// A reversal finds the edges into files. It looks for those of each file apart, until that has cost about as much as
// sorting all of the graph's would.
type reversal struct {
	looked atomic.Int64              // how many sections were looked for
	all    func() [][]stored.Section // nil for a huge graph
}

func newReversal(files *stored.Graph) *reversal {
	return &reversal{all: sync.OnceValue(func() [][]stored.Section {
		if files.IsHuge() {
			return nil
		}
		return stored.AllSections(files)
	})}
}

// looksPerFile is the number of sections, for each file of a graph, after which all are sorted.
const looksPerFile = 8

func (r *reversal) sectionsInto(g *Graph, id FileID) []stored.Section {
	if r.looked.Load() > looksPerFile*int64(g.Size()) && r.all() != nil {
		return r.all()[id]
	}
	sections := stored.SectionsInto(g.Graph, id)
	r.looked.Add(int64(len(sections)))
	return sections
}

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
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// About how many bytes the parts of an incoming take.
const (
	bytesPerInEdge   = 16
	bytesPerDeclInfo = 36
)

// bytesPerStoredEdge is about what an edge takes in a section.
const bytesPerStoredEdge = 8

func (in *incoming) fill(g *Graph, id FileID) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.filled.Load() {
		return
	}
	room := scratchPool.Get().(*scratch)
	defer scratchPool.Put(room)
	in.collect(room, g.reversal.sectionsInto(g, id))
	if id.IsBucket() {
		in.placeAtNames(room)
	} else {
		in.listDecls(g.At(id))
		in.placeAtDecls(room, g.At(id))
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
	edges = slices.Grow(edges, size/bytesPerStoredEdge)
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
func (in *incoming) placeAtDecls(room *scratch, f *File) {
	for i := range room.runs {
		room.runs[i].to = f.DeclWithKey(room.runs[i].key)
	}
	for i := range room.grouped {
		in.noteGroup(f.DeclWithKey(room.grouped[i].To.Key), &room.grouped[i])
	}
}

// listDecls describes the declarations of a file.
func (in *incoming) listDecls(f *File) {
	decls := f.Outline().Decls
	in.decls = make([]DeclInfo, len(decls))
	for id := range decls {
		d := &decls[id]
		keys := f.NameKeys(facts.DeclID(id))
		in.decls[id] = DeclInfo{d.Flags, facts.HashText(d.Name), d.Parent, int32(len(in.keys)), uint8(min(len(keys), math.MaxUint8)), d.Kind}
		in.keys = append(in.keys, keys...)
	}
}
