// Package limits holds the sizes at which knockon changes to the methods for a large repository.
//
// A workspace has one [Limits] value and hands it down. Tests pass small ones, so that a repository of three files takes
// the same paths as Linux does.
package limits

// Limits are the thresholds of one workspace.
type Limits struct {
	// HeldFactBytes is how many bytes of new facts a build holds in memory before it moves them to the disk.
	HeldFactBytes int
	// UnarchivedBytes is how many bytes the store's records may hold before an archive is written.
	UnarchivedBytes int
	// LoneShards is the number of shards from which an index of an archive has each in a block of its own.
	LoneShards int
	// DecodedBytes is about how much decoded data is kept for later use.
	DecodedBytes int
	// GainedKeys is the number of new keys after which the index's table of keys is built anew.
	GainedKeys int

	// IncrementalBytes is the size from which the syntax tree of a text that is being edited is kept.
	IncrementalBytes int

	// BarrelStars is the number of star imports from which a file's stars are followed once, into a table.
	BarrelStars int
	// ClassParts is the number of declarations from which those of one reopened class are thinned out.
	ClassParts int
	// BundleSize is the number of edges from which those of one need, such as a request, are a bundle.
	BundleSize int
	// SharedPairs is the number of a bundle's edges times that of its senders in all files, from which it is stored once.
	SharedPairs int
	// EqualInterfaces is the number of interfaces with the same methods from which a type is linked only to the first.
	EqualInterfaces int
	// ExtendingFiles is the number of files from which their extensions of one name are sorted by type once, into a table.
	ExtendingFiles int

	// ExactReachBytes is the size of a graph, in bytes of facts, up to which each test is followed apart: about 200,000
	// lines of code. Beyond it the tests of a file are followed together, which can only select more.
	ExactReachBytes int
	// OwnSliceVertices is the size up to which a function's own backward slice is solved, and not that of all connected code.
	OwnSliceVertices int
	// LensSliceVertices is the size of a backward slice beyond which a lens in a huge graph does not count tests.
	LensSliceVertices int
}

// Default returns the limits for real use.
func Default() Limits {
	return Limits{
		HeldFactBytes:     96 << 20,
		UnarchivedBytes:   8 << 20,
		LoneShards:        4096,
		DecodedBytes:      320 << 20,
		GainedKeys:        4096,
		IncrementalBytes:  16 << 10,
		BarrelStars:       16,
		ClassParts:        16,
		BundleSize:        16,
		SharedPairs:       4096,
		EqualInterfaces:   32,
		ExtendingFiles:    100,
		ExactReachBytes:   3 << 20,
		OwnSliceVertices:  3000,
		LensSliceVertices: 4000,
	}
}
