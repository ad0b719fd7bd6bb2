package graph

import (
	"github.com/knockon-lsp/knockon/graph/internal/extract"
	"github.com/knockon-lsp/knockon/graph/internal/model"
)

type (
	// Symbol is a file or a named declaration. Lines count from 1 and columns are byte offsets from 0.
	Symbol = model.Symbol
	// Kind says what a Symbol is.
	Kind = model.Kind
	// Site is where a name is written.
	Site = model.Site
	// Edge is a use of one symbol by another.
	Edge = model.Edge
	// EdgeKind says what an Edge means.
	EdgeKind = model.EdgeKind
	// Dependent is a file that imports another.
	Dependent = model.Dependent
	// Changes are how a snapshot's symbols differ from the base's.
	Changes = model.Changes
	// Change is a symbol whose syntax differs from the base's, comments and layout aside.
	Change = model.Change
	// Broken is a use that the change has broken.
	Broken = model.Broken
	// APIBreak is a public name of a published package that was removed or changed incompatibly.
	APIBreak = model.APIBreak
	// Orphan is a symbol that a change has left unused.
	Orphan = model.Orphan
	// Seeds are what changed.
	Seeds = model.Seeds
	// Leads are what some changed files lead to, by ways that are no edges of the graph.
	Leads = model.Leads
	// TestGroup is all the tests in some files, which a changed file selects.
	TestGroup = model.TestGroup
	// Origin says what makes an edge that no written call makes: route, template, injection, event, string, data, process or run.
	Origin = model.Origin
	// Route is an HTTP route of the repository.
	Route = model.Route
	// RouteChange is a route that was added or removed, or whose handler or middleware is another.
	RouteChange = model.RouteChange
	// Impact is what depends on a change.
	Impact = model.Impact
	// Impacted is a symbol that depends on a change.
	Impacted = model.Impacted
	// Counts sum up the answers about one function.
	Counts = model.Counts
	// FirstUses is the start of the lists of the users of some symbols.
	FirstUses = model.FirstUses
	// Users counts the symbols that use one.
	Users = model.Users
	// Reach says how tests get to a function.
	Reach = model.Reach
	// TestHit is a test that may run changed code.
	TestHit = model.TestHit
)

// The kinds of symbol.
const (
	KindFile     = model.KindFile
	KindFunction = model.KindFunction
	KindMethod   = model.KindMethod
	KindClass    = model.KindClass
	KindVariable = model.KindVariable
	KindTest     = model.KindTest
)

// The kinds of edge.
const (
	Calls      = model.Calls
	References = model.References
	Imports    = model.Imports
	Inherits   = model.Inherits
	Overrides  = model.Overrides
)

// The kinds of change.
const (
	Added     = model.Added
	Modified  = model.Modified
	Signature = model.Signature
	Renamed   = model.Renamed
	Moved     = model.Moved
	Removed   = model.Removed
)

// The kinds of reach.
const (
	ReachDirect   = model.ReachDirect   // A test calls it.
	ReachIndirect = model.ReachIndirect // A resolved path leads from a test to it.
	ReachPossible = model.ReachPossible // Only a guess, or code outside the repository, leads to it.
	ReachNone     = model.ReachNone
)

// Language returns the name of a source file's language, or "" for any other file.
func Language(file string) string { return extract.LanguageName(file) }
