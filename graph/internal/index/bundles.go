package index

import (
	"cmp"
	"iter"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index/stored"
	"github.com/knockon-lsp/knockon/graph/internal/link"
)

// Where a need leads to many symbols, each edge is stored once for all its senders, as an edge of a bundle in one of their files.
// See stored.BundleID. This file gives the single edges back.

// A BundleID names a bundle in one Graph.
type BundleID = stored.BundleID

// Bundle returns the bundle that an edge of IncomingBundled belongs to, if there is one.
func (e InEdge) Bundle() (BundleID, bool) {
	return BundleID{File: e.From.File, Number: e.other}, e.bundled
}

// Senders yields the declarations that share the edges of a bundle, each with its file, in the order of the paths.
func (g *Graph) Senders(b BundleID) iter.Seq2[FileID, stored.Sender] {
	return func(yield func(FileID, stored.Sender) bool) {
		for _, sharer := range g.Sharers(b) {
			for _, sender := range g.Bundles(sharer.File)[sharer.Number-1] {
				if !yield(sharer.File, sender) {
					return
				}
			}
		}
	}
}

// SentBy returns a bundled edge as one sender has it.
func SentBy(e Edge, sender stored.Sender) Edge {
	e.From, e.Bundle = sender.From, 0
	if link.Positioned.Has(e.Kind) {
		e.Pos = sender.Pos
	}
	return e
}

// heldBundles returns the bundles that a file sends, as their holders name them.
func (g *Graph) heldBundles(in FileID) []BundleID {
	var held []BundleID
	for i := range g.BundleKeys(in) {
		held = append(held, g.Sharers(BundleID{File: in, Number: int32(i + 1)})[0])
	}
	return held
}

// Holders returns the files that hold the edges of the bundles that one sends.
func (g *Graph) Holders(in FileID) []FileID {
	var holders []FileID
	for _, b := range g.heldBundles(in) {
		holders = append(holders, b.File)
	}
	return holders
}

// BundlesInto returns the bundles that have edges into a file.
func (g *Graph) BundlesInto(to FileID) []BundleID {
	if known, ok := g.bundlesInto.Load(to); ok {
		return known.([]BundleID)
	}
	var bundles []BundleID
	for _, from := range g.Sources(to) {
		if g.IsHolder(from) {
			bundles = appendBundles(bundles, from, g.EdgesBetween(from, to))
		}
	}
	g.bundlesInto.Store(to, bundles)
	return bundles
}

// appendBundles appends the bundles that some edges of a file belong to, each once.
func appendBundles(bundles []BundleID, in FileID, edges []Edge) []BundleID {
	var numbers []int32
	for _, e := range edges {
		if e.Bundle != 0 {
			numbers = append(numbers, e.Bundle)
		}
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		bundles = append(bundles, BundleID{File: in, Number: number})
	}
	return bundles
}

// Users returns the files that have edges into one, in the order of their paths. Sources has only the holder of a bundle,
// and this has all that send it.
func (g *Graph) Users(to FileID) []FileID { return g.withSharers(g.Sources(to), g.BundlesInto(to)) }

// OtherSources returns the Sources of a file but itself. The holder of a bundle stands for all who send that, so where the file
// is a holder these are its other Users. The caller may change the slice.
func (g *Graph) OtherSources(to FileID) []FileID {
	sources := g.Sources(to)
	if g.IsHolder(to) {
		sources = g.Users(to)
	}
	return slices.DeleteFunc(slices.Clone(sources), func(from FileID) bool { return from == to })
}

// withSharers returns some sorted files together with those that send any of some bundles.
func (g *Graph) withSharers(files []FileID, bundles []BundleID) []FileID {
	if len(bundles) == 0 {
		return files
	}
	files = slices.Clone(files)
	for _, b := range bundles {
		for _, sharer := range g.Sharers(b) {
			files = append(files, sharer.File)
		}
	}
	return g.SortByPath(files)
}

// SendsInto reports whether a file sends a bundle that has edges into another.
func (g *Graph) SendsInto(from, to FileID) bool {
	sent := g.BundleKeys(from)
	return len(sent) > 0 && slices.ContainsFunc(g.BundlesInto(to), func(b BundleID) bool { return slices.Contains(sent, g.BundleKey(b)) })
}

// SingleEdges returns the edges that start in a file, with those of its bundles for each sender that is wanted. With
// nil, all are.
func (g *Graph) SingleEdges(in FileID, wanted func(from facts.DeclID, at facts.Pos) bool) []Edge {
	return g.unbundle(in, g.Edges, wanted)
}

// unbundle returns the edges of a file that pick gives, with a copy of each bundled one for every sender that is wanted.
// It also asks pick for the edges of the bundles' holders.
func (g *Graph) unbundle(in FileID, pick func(FileID) []Edge, wanted func(from facts.DeclID, at facts.Pos) bool) []Edge {
	if len(g.BundleKeys(in)) == 0 {
		return pick(in)
	}
	type sameEdge struct {
		from   facts.DeclID
		to     Target
		kind   link.Kind
		flags  link.Flags
		origin link.Origin
	}
	edges := slices.DeleteFunc(slices.Clone(pick(in)), func(e Edge) bool { return e.Bundle != 0 })
	made := map[sameEdge]bool{}
	for _, e := range edges {
		if e.Origin != link.Written {
			made[sameEdge{e.From, e.To, e.Kind, e.Flags, e.Origin}] = true
		}
	}
	bundles := bundledEdges{pick: pick}
	for _, s := range g.sendingsOf(in, wanted) {
		for _, e := range bundles.of(s.bundle) {
			if key := (sameEdge{s.From, e.To, e.Kind, e.Flags, e.Origin}); !made[key] {
				made[key] = true
				edges = append(edges, SentBy(e, s.Sender))
			}
		}
	}
	return edges
}

// A sending is a sender with one of its bundles, as the holder names that.
type sending struct {
	stored.Sender
	bundle BundleID
}

// sendingsOf returns, by rank, those of the declarations in a file that have a wanted one. With nil, all are wanted.
func (g *Graph) sendingsOf(in FileID, wanted func(from facts.DeclID, at facts.Pos) bool) []sending {
	var sendings []sending
	isWanted := map[facts.DeclID]bool{}
	senders := g.Bundles(in)
	for i, bundle := range g.heldBundles(in) {
		for _, sender := range senders[i] {
			sendings = append(sendings, sending{sender, bundle})
			if wanted == nil || wanted(sender.From, sender.Pos) {
				isWanted[sender.From] = true
			}
		}
	}
	sendings = slices.DeleteFunc(sendings, func(s sending) bool { return !isWanted[s.From] })
	slices.SortStableFunc(sendings, func(a, b sending) int { return cmp.Compare(a.Rank, b.Rank) })
	return sendings
}

// bundledEdges sorts the edges that pick gives for a holder by their bundles, once for each holder.
type bundledEdges struct {
	pick     func(holder FileID) []Edge
	byHolder map[FileID]map[int32][]Edge
}

func (x *bundledEdges) of(b BundleID) []Edge {
	if x.byHolder == nil {
		x.byHolder = map[FileID]map[int32][]Edge{}
	}
	if x.byHolder[b.File] == nil {
		byNumber := map[int32][]Edge{}
		for _, e := range x.pick(b.File) {
			if e.Bundle != 0 {
				byNumber[e.Bundle] = append(byNumber[e.Bundle], e)
			}
		}
		x.byHolder[b.File] = byNumber
	}
	return x.byHolder[b.File][b.Number]
}

// Incoming returns the edges into a declaration or a name. An override among them may be of a whole group of interfaces,
// so see Overrides and Overridden.
func (g *Graph) Incoming(n Node) []InEdge {
	edges := g.IncomingBundled(n)
	if !g.incomingOf(n.File).hasBundles || !slices.ContainsFunc(edges, func(e InEdge) bool { return e.bundled }) {
		return edges
	}
	var single []InEdge
	for _, e := range edges {
		bundle, isBundled := e.Bundle()
		if !isBundled {
			single = append(single, e)
			continue
		}
		for in, sender := range g.Senders(bundle) {
			single = append(single, InEdge{From: Node{in, sender.From}, Kind: e.Kind, Flags: e.Flags, Origin: e.Origin})
		}
	}
	return single
}
