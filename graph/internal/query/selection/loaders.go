package selection

import (
	"math/big"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/cycles"
	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/query/walk"
)

// A loadGroup is some files that load each other. Whatever loads one loads them all, so they share their tests.
type loadGroup = cycles.Component[loader]

// A loader is a file, or a junction between the files that send a bundle and those that its edges lead into.
type loader struct {
	file   index.FileID
	bundle index.BundleID // Zero for a file.
}

func (l loader) isFile() bool { return l.bundle == index.BundleID{} }

// loading holds what is known of who loads which file. If a package imports its thousand modules, the tests that load the
// package are found once, and not for each module.
type loading struct {
	loaders map[index.FileID][]index.FileID
	groups  *cycles.Finder[loader]
	tests   map[*loadGroup]*big.Int // A bit for each of the testFiles.
	lists   map[string][]string     // The paths of such bits, by their bytes.
}

func newLoading(s *suite) loading {
	return loading{map[index.FileID][]index.FileID{}, cycles.NewFinder(s.before), map[*loadGroup]*big.Int{}, map[string][]string{}}
}

func (s *suite) loadersOf(file index.FileID) []index.FileID {
	loaders, known := s.loading.loaders[file]
	if !known {
		loaders = walk.Loaders(s.graph, file)
		s.loading.loaders[file] = loaders
	}
	return loaders
}

// before returns the loaders that lead straight to one.
func (s *suite) before(l loader) []loader {
	var found []loader
	if !l.isFile() {
		for _, sharer := range s.graph.Sharers(l.bundle) {
			found = append(found, loader{file: sharer.File})
		}
		return found
	}
	for _, file := range s.loadersOf(l.file) {
		found = append(found, loader{file: file})
	}
	for _, bundle := range s.graph.BundlesInto(l.file) {
		found = append(found, loader{bundle: bundle})
	}
	return found
}

func (s *suite) groupOf(file index.FileID) *loadGroup { return s.loading.groups.Of(loader{file: file}) }

// filesOf returns the members of a group that are files.
func filesOf(group *loadGroup) []index.FileID {
	var files []index.FileID
	for _, member := range group.Members {
		if member.isFile() {
			files = append(files, member.file)
		}
	}
	return files
}

// testFilesLoading returns the test files in whose process any of some files may be loaded. Equal answers share one list.
func (s *suite) testFilesLoading(files ...index.FileID) []string {
	bits := new(big.Int)
	for _, file := range files {
		bits.Or(bits, s.bitsOfTestsLoading(s.groupOf(file)))
	}
	key := string(bits.Bytes())
	tests, known := s.loading.lists[key]
	if !known {
		for i := int(bits.TrailingZeroBits()); i < bits.BitLen(); i++ {
			if bits.Bit(i) == 1 {
				tests = append(tests, s.testFiles()[i])
			}
		}
		s.loading.lists[key] = tests
	}
	return tests
}

func (s *suite) bitsOfTestsLoading(group *loadGroup) *big.Int {
	if bits, known := s.loading.tests[group]; known {
		return bits
	}
	var own []string
	for _, id := range filesOf(group) {
		if file := s.graph.At(id); file.HasTests() {
			own = append(own, file.Path())
		}
		if s.view.IsEntry(s.graph, id) {
			own = append(own, s.runWith(id)...)
		}
	}
	bits := new(big.Int)
	for _, file := range own {
		i, _ := slices.BinarySearch(s.testFiles(), file)
		bits.SetBit(bits, i, 1)
	}
	for _, loaders := range group.Next {
		bits.Or(bits, s.bitsOfTestsLoading(loaders))
	}
	s.loading.tests[group] = bits
	return bits
}
