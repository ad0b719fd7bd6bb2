package model

// Changes are how a snapshot's symbols differ from the base's.
type Changes struct {
	Symbols []Change
	Former  []Edge // Uses of symbols that are gone.
	Broken  []Broken
}

// Change is a symbol whose syntax differs from the base's, comments and layout aside. A file is listed when its code
// outside any symbol differs, imports aside.
type Change struct {
	Symbol            // For a removed one, as it was at the base.
	Change ChangeKind // How it differs.
	OldID  string     // For a renamed or moved one.
}

// ChangeKind says how a symbol differs from the base's.
type ChangeKind = string

// The kinds of change.
const (
	Added     ChangeKind = "added"
	Modified  ChangeKind = "modified"
	Signature ChangeKind = "signature"
	Renamed   ChangeKind = "renamed"
	Moved     ChangeKind = "moved"
	Removed   ChangeKind = "removed"
)

// Broken is a use that the change has certainly broken.
type Broken struct {
	From   Symbol
	Site   Site
	Target string // The id of what it uses.
	Reason string
}

// Seeds are what changed: the places where a walk to the dependents or the tests starts.
type Seeds struct {
	Changed    []Symbol
	WholeFiles []string // All their symbols count as changed, and their importers as impacted.
	Former     []Edge   // Uses of removed symbols, from Changes.
}
