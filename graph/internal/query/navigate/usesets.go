package navigate

import (
	"iter"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/link"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/dispatch"
)

// useSets splits the uses that Incoming finds into sets that many targets share, and reads each set once. For example, the
// uses of Circle.area are those that name it, the guesses of `area`, and those of Shape.area. Square.area shares the last two.
type useSets struct {
	graph  *index.Graph
	byName map[uint64]*useSet
	byBase map[index.Node]*baseUses
	// By the method of the leader of some equal interfaces: the uses of them all, and the overrides that they share.
	byGroup   map[index.Node]*baseUses
	overrides map[index.Node]*useSet
	byBundle  map[bundledUses]*useSet
}

// bundledUses names the edges of one kind in a bundle, which are the same for each of its targets.
type bundledUses struct {
	bundle index.BundleID
	kind   link.Kind
}

// A useSet holds edges that users see, imports aside.
type useSet struct {
	byUser map[index.Node][]use
}

// A use is a stored edge with the file that holds it.
type use struct {
	index.Edge
	in     index.FileID
	site   model.Site
	inTest bool   // its user is test code
	via    string // the id of the overridden method that it names, or ""
}

// baseUses are the uses of a method that may mean an override of it.
type baseUses struct {
	all   *useSet
	wide  *useSet                  // those on a receiver that may be of any subclass
	under map[index.Node][]*useSet // the others, by each class that their receiver may be of
}

func newUseSets(g *index.Graph) *useSets {
	return &useSets{
		graph: g, byName: map[uint64]*useSet{}, byBase: map[index.Node]*baseUses{},
		byGroup: map[index.Node]*baseUses{}, overrides: map[index.Node]*useSet{}, byBundle: map[bundledUses]*useSet{},
	}
}

// of returns the sets that together hold the uses of a symbol. None is empty.
func (s *useSets) of(n index.Node) []*useSet {
	sets := s.ownSets(n)
	for _, name := range s.graph.At(n.File).NameKeys(n.Decl) {
		if s.byName[name] == nil {
			s.byName[name] = s.collect(s.graph.Guesses([]uint64{name}))
		}
		sets = append(sets, s.byName[name])
	}
	if leader, ok := s.graph.Leader(n); ok {
		if s.overrides[leader] == nil {
			s.overrides[leader] = s.collectOverrides(leader)
		}
		sets = append(sets, s.overrides[leader])
	}
	bases, leaders := dispatch.BasesAndLeaders(s.graph, n)
	for _, leader := range leaders {
		if s.byGroup[leader] == nil {
			s.byGroup[leader] = s.collectBases(dispatch.GroupBases(s.graph, leader)...)
		}
		sets = append(sets, s.byGroup[leader].reaching(dispatch.Owners(s.graph, n))...)
	}
	for _, base := range bases {
		if s.byBase[base] == nil {
			s.byBase[base] = s.collectBases(base)
		}
		sets = append(sets, s.byBase[base].reaching(dispatch.Owners(s.graph, n))...)
	}
	return slices.DeleteFunc(sets, func(set *useSet) bool { return len(set.byUser) == 0 })
}

// reaching returns the uses that may mean the override which some classes have. Nil stands for any class.
func (b *baseUses) reaching(owners []index.Node) []*useSet {
	if owners == nil {
		return []*useSet{b.all}
	}
	sets := []*useSet{b.wide}
	for _, owner := range owners {
		for _, set := range b.under[owner] {
			if !slices.Contains(sets, set) {
				sets = append(sets, set)
			}
		}
	}
	return sets
}

// ownSets returns the sets of the uses that name a symbol, without the overrides of its whole group of interfaces.
// It reads only the files that use the symbol, and not all that use its file. A schema may have a thousand of each.
func (s *useSets) ownSets(n index.Node) []*useSet {
	sets := []*useSet{{}}
	incoming := s.graph.IncomingBundled(n)
	for i, first := range incoming {
		if in := first.From.File; i == 0 || in != incoming[i-1].From.File {
			for _, e := range s.graph.BundledOnto(in, n) {
				if e.Bundle != 0 {
					sets = append(sets, s.setOfBundle(in, e))
				} else if !index.IsOfGroup(e) {
					sets[0].add(s.graph, in, e, "")
				}
			}
		}
	}
	return sets
}

func (s *useSets) setOfBundle(in index.FileID, bundled index.Edge) *useSet {
	key := bundledUses{index.BundleID{File: in, Number: bundled.Bundle}, bundled.Kind}
	if s.byBundle[key] == nil {
		s.byBundle[key] = &useSet{}
		for file, sender := range s.graph.Senders(key.bundle) {
			e := index.SentBy(bundled, sender)
			e.Bundle = sender.Rank + 1 // See usesBy.
			s.byBundle[key].add(s.graph, file, e, "")
		}
	}
	return s.byBundle[key]
}

func (s *useSets) collectOverrides(leader index.Node) *useSet {
	set := &useSet{}
	for in, e := range s.graph.OwnUses(leader) {
		if index.IsOfGroup(e) {
			set.add(s.graph, in, e, "")
		}
	}
	return set
}

// usesBy returns one user's uses in some sets. As in Graph.SingleEdges, a bundled edge gives way to the same one made before.
func usesBy(user index.Node, sets []*useSet) []use {
	var all []use
	for _, set := range sets {
		all = append(all, set.byUser[user]...)
	}
	isRepeat := func(u use) bool {
		return u.Bundle != 0 && slices.ContainsFunc(all, func(other use) bool {
			isSame := other.From == u.From && other.Kind == u.Kind && other.Flags == u.Flags && other.Origin == u.Origin
			return isSame && other.via == "" && other.Bundle < u.Bundle
		})
	}
	return slices.DeleteFunc(slices.Clone(all), isRepeat)
}

func (s *useSets) collect(edges iter.Seq2[index.FileID, index.Edge]) *useSet {
	set := &useSet{}
	for in, e := range edges {
		set.add(s.graph, in, e, "")
	}
	return set
}

func (s *useSets) collectBases(bases ...index.Node) *baseUses {
	g := s.graph
	uses := &baseUses{all: &useSet{}, wide: &useSet{}, under: map[index.Node][]*useSet{}}
	byReceiver := map[index.Node]*useSet{}
	for _, base := range bases {
		via := g.Symbol(base).ID
		for in, e := range g.OwnUses(base) {
			if !index.Dispatches(e.Kind, e.Flags) {
				continue
			}
			set := uses.wide
			if e.Flags&link.Narrowed != 0 {
				receiver := g.Resolve(e.Other)
				if byReceiver[receiver] == nil {
					byReceiver[receiver] = uses.setFor(dispatch.Subclasses(g, receiver))
				}
				set = byReceiver[receiver]
			}
			set.add(g, in, e, via)
			uses.all.add(g, in, e, via)
		}
	}
	return uses
}

// setFor returns the set for the uses on a receiver that may be of some classes. Nil stands for any class.
func (b *baseUses) setFor(classes []index.Node) *useSet {
	if classes == nil {
		return b.wide
	}
	set := &useSet{}
	for _, class := range classes {
		b.under[class] = append(b.under[class], set)
	}
	return set
}

func (set *useSet) add(g *index.Graph, in index.FileID, e index.Edge, via string) {
	if !link.Shown.Has(e.Kind) || e.Kind == link.Imports {
		return
	}
	if set.byUser == nil {
		set.byUser = map[index.Node][]use{}
	}
	from := g.Shown(user(g, index.Node{File: in, Decl: e.From}, e.Kind))
	if e.Kind == link.Overrides { // It is a fact, and comes from the overriding method.
		from, e.Flags = g.Shown(g.Resolve(e.Other)), e.Flags&^link.Possible
	}
	set.byUser[from] = append(set.byUser[from], use{e, in, g.At(in).Site(e.Pos), g.Decl(from).Has(facts.InTest), via})
}
