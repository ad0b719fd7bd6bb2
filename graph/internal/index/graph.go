// Package index is the linked graph as queries see it: files, declarations, and the edges into and out of each.
//
// It only reads. Package index/build makes the next graph, which shares all that did not change, and index/stored holds
// the encoded data. None of the three opens a file, or knows a question or its cache. Those are in the packages under query.
package index

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/limits"
)

// A Graph is a set of files and the edges between them. It never changes.
//
// The stored graph has each edge with the file where it starts. This type adds declarations as Nodes, and the edges into them.
type Graph struct {
	*stored.Graph
	topology      *Topology
	incoming      []atomic.Pointer[incoming] // by FileID; nil until it is needed
	incomingBytes *atomic.Int64              // about what those hold
	bundlesInto   sync.Map                   // from a FileID to its []BundleID
	warming       sync.Mutex
	bytes         atomic.Int64 // see Bytes; 0 until it is asked for
}

// The parts of a graph.
type (
	File        = stored.File
	FileID      = stored.FileID
	Edge        = stored.Edge
	Target      = stored.Target
	Connections = stored.Connections
)

// A Node is a declaration in one Graph, or a name in a bucket. The Decl of a file itself is 0.
type Node struct {
	File FileID
	Decl facts.DeclID
}

// A Topology is a token that graphs share while the same declarations lead to the same declarations. For example, an
// edit that changes a number, or only moves code down, keeps it. Queries key their caches by it.
type Topology struct{ _ byte }

// Empty returns a graph with no files.
func Empty(limits limits.Limits) *Graph {
	files, _ := stored.Restore(0, nil, nil, limits) // There is nothing to decode.
	return New(files)
}

// New returns the graph of some stored files.
func New(files *stored.Graph) *Graph {
	return &Graph{Graph: files, topology: new(Topology), incoming: make([]atomic.Pointer[incoming], files.Size()), incomingBytes: new(atomic.Int64)}
}

// Next returns the graph that follows an earlier one. It keeps what that knew of all files but the dirty ones, which have
// other declarations, senders or incoming edges now.
func Next(earlier *Graph, files *stored.Graph, dirty []FileID) *Graph {
	g := &Graph{Graph: files, topology: earlier.topology, incoming: make([]atomic.Pointer[incoming], files.Size()), incomingBytes: earlier.incomingBytes}
	for id := range FileID(len(earlier.incoming)) {
		g.incoming[id].Store(earlier.unfilledIncomingOf(id))
	}
	for _, id := range dirty {
		g.incoming[id].Store(nil)
	}
	if len(dirty) > 0 {
		g.topology = new(Topology)
	}
	g.trimIncoming()
	return g
}

// Bytes returns about the size of all facts in their stored form.
func (g *Graph) Bytes() int {
	if g.bytes.Load() == 0 {
		size := 0
		for _, f := range g.Files() {
			size += f.Size()
		}
		g.bytes.Store(int64(size))
	}
	return int(g.bytes.Load())
}

// IsHuge reports whether the graph is too large to hold, so that each question should read only its own part.
func (g *Graph) IsHuge() bool { return g.Bytes() > g.World().Limits().DecodedBytes/4 }

// Topology returns the token of the graph's shape.
func (g *Graph) Topology() *Topology { return g.topology }

// SameApartFrom reports whether two graphs that share their ids differ in nothing but positions and the edges that
// leave one declaration. That is so while a user edits the body of one function.
func (g *Graph) SameApartFrom(other *Graph, n Node) bool {
	if g.topology == other.topology {
		return true
	}
	if g.Size() != other.Size() {
		return false
	}
	for id := range FileID(g.Size()) {
		if !stored.SameOutline(g.At(id), other.At(id)) {
			return false
		}
		rest := func(in *Graph) []Edge {
			return slices.DeleteFunc(slices.Clone(in.Edges(id)), func(e Edge) bool { return Node{id, e.From} == n && e.Bundle == 0 })
		}
		if g.At(id) == nil || g.SameEdges(other.Graph, id) {
			continue
		}
		if !slices.EqualFunc(rest(g), rest(other), Edge.SameButForPosition) || !stored.SameSenders(g.Graph, other.Graph, id) {
			return false
		}
	}
	return true
}
