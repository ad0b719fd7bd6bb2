package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

const (
	// cardsWithDiff bounds the symbols and files of a page that have a diff. The rest are only named.
	cardsWithDiff = 1000
	// namedOnCard bounds a card's users, and its tests.
	namedOnCard = 25
)

// A card is one changed symbol, or one file that is not code, on the page.
type card struct {
	Anchor, Name, Place     string
	Reasons                 []string
	OldSignature, Signature string
	Added, Removed          int
	Rows                    []diffRow
	CutRows                 int
	Folded                  bool // Test code and generated code start closed.

	UserCounts, TestCounts string // Empty where they were not looked for.
	Users                  []tools.Caller
	Tests                  []tools.Test
	MoreUsers, MoreTests   int
}

// cards returns the changed symbols in the order to read them, and the anchor of each id.
func (r Review) cards() ([]card, map[string]string) {
	reasons, uncovered := map[tools.ChangedSymbol][]string{}, map[string][]tools.UncoveredLines{}
	for _, p := range r.Analysis.ReviewPriorities {
		reasons[p.ChangedSymbol] = p.Reasons
	}
	for _, u := range r.Analysis.Uncovered {
		uncovered[u.ID] = append(uncovered[u.ID], u)
	}
	var cards []card
	anchors := map[string]string{}
	for i, c := range r.Analysis.Changed {
		edit := cmp.Or(c.Edit, &tools.Edit{})
		k := card{
			Anchor: fmt.Sprint("change-", i+1), Name: Name(c.ID), Place: place{file: c.File, line: c.Line}.String(), Reasons: reasons[c],
			OldSignature: c.OldSignature, Signature: c.Signature, Added: c.LinesAdded, Removed: c.LinesRemoved, Folded: c.InTest || edit.Generated,
		}
		if c.Kind == graph.KindFile {
			k.Name = "Top level of " + c.File
		}
		if k.Reasons == nil {
			k.Reasons = []string{c.Change}
		}
		if i < cardsWithDiff {
			k.Rows, k.CutRows = diffRows(edit.Lines, c.Kind != graph.KindFile)
		}
		for j, row := range k.Rows {
			k.Rows[j].Uncovered = slices.ContainsFunc(uncovered[c.ID], func(u tools.UncoveredLines) bool { return row.New >= u.StartLine && row.New <= u.EndLine })
		}
		if details, ok := cmp.Or(r.Details, &tools.Details{}).Symbols[c.ID]; ok && c.Change != graph.Removed {
			k.addDetails(details)
		}
		cards, anchors[c.ID] = append(cards, k), k.Anchor
	}
	return cards, anchors
}

func (k *card) addDetails(d tools.SymbolDetails) {
	possible := 0
	for _, test := range d.Tests {
		if test.Confidence == tools.Possible {
			possible++
		}
	}
	k.UserCounts, k.TestCounts = d.Counts.String(), tools.TestCounts(len(d.Tests)-possible, possible)
	k.Users, k.MoreUsers = d.Users[:min(len(d.Users), namedOnCard)], max(0, len(d.Users)-namedOnCard)
	k.Tests, k.MoreTests = d.Tests[:min(len(d.Tests), namedOnCard)], max(0, len(d.Tests)-namedOnCard)
}

// fileCards returns the changed files that are not in the graph.
func (r Review) fileCards() []card {
	var cards []card
	for i, file := range r.Analysis.NotAnalysed {
		k := card{Anchor: fmt.Sprint("file-", i+1), Name: file, Folded: true}
		lines := cmp.Or(r.Details, &tools.Details{}).Files[file]
		for _, l := range lines {
			if l.Old == 0 {
				k.Added++
			} else if l.New == 0 {
				k.Removed++
			}
		}
		if i < cardsWithDiff {
			k.Rows, k.CutRows = diffRows(lines, false)
		}
		cards = append(cards, k)
	}
	return cards
}
