package selection

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/model"
)

// A list gathers the selected tests. A test that is added twice keeps the first way, and is possible only if it was both times.
type list struct {
	*suite
	why, isOrdered bool
	hits           []model.TestHit
	places         map[string]int     // by id
	closeness      map[string]float64 // by id; see reach.Slice.Closeness
	whole          map[string]bool    // The files of which all tests are there. True if none of them is only possible.
	added          map[listID]bool    // The same for lists of files.
}

func newList(s *suite, why bool) *list {
	return &list{
		suite: s, why: why, places: map[string]int{}, closeness: map[string]float64{}, whole: map[string]bool{}, added: map[listID]bool{},
	}
}

func (l *list) add(hit model.TestHit) {
	if i, ok := l.places[hit.ID]; ok {
		l.hits[i].Possible = l.hits[i].Possible && hit.Possible
		return
	}
	l.places[hit.ID] = len(l.hits)
	l.hits = append(l.hits, hit)
}

// addChosen adds tests of the graph. An entry file stands for the tests that run with it, and they come last, so that a
// test with a way of its own is explained by that.
func (l *list) addChosen(tests []chosenTest) {
	l.hits = slices.Grow(l.hits, len(tests))
	if len(l.places) == 0 {
		l.places = make(map[string]int, len(tests))
	}
	for _, test := range tests {
		if !test.isEntry() {
			hit := model.TestHit{Symbol: l.graph.Symbol(test.Node), Possible: test.Possible, FromRun: test.byRun, Way: test.way}
			l.add(hit)
			if test.closeness != 0 {
				l.closeness[hit.ID] += test.closeness
			}
		}
	}
	for _, test := range tests {
		if test.isEntry() {
			l.addFiles(l.runWith(test.File), test.Possible, test.way)
		}
	}
}

// addFiles adds all the tests of some files. The way leads from each of them to the change.
func (l *list) addFiles(files []string, possible bool, way []string) {
	if sure, added := l.added[idOf(files)]; sure || added && possible {
		return
	}
	l.added[idOf(files)] = !possible
	for _, file := range files {
		if sure, added := l.whole[file]; sure || added && possible {
			continue
		}
		l.whole[file] = !possible
		for test := range l.testsIn(file) {
			hit := model.TestHit{Symbol: test, Possible: possible}
			if l.why {
				hit.Way = slices.Compact(append([]string{test.ID}, way...))
			}
			l.add(hit)
		}
	}
}

// addWidening adds a widening's tests, all as only possible.
func (l *list) addWidening(w widening) {
	for i := range w.tests {
		w.tests[i].Possible = true
	}
	l.addChosen(w.tests)
	for _, group := range w.groups {
		l.addFiles(group.files, true, group.way)
	}
}

// size returns the number of tests that a widening takes.
func (s *suite) size(w widening) int {
	lists := map[listID][]string{}
	for _, group := range w.groups {
		lists[idOf(group.files)] = group.files
	}
	for _, test := range w.tests {
		if test.isEntry() {
			files := s.runWith(test.File)
			lists[idOf(files)] = files
		}
	}
	var longest []string // It is counted as a whole, and of the others only what it lacks.
	for _, files := range lists {
		if len(files) > len(longest) {
			longest = files
		}
	}
	delete(lists, idOf(longest))
	others := map[string]bool{}
	isCounted := func(file string) bool {
		_, found := slices.BinarySearch(longest, file)
		return found || others[file]
	}
	count := s.countTests(longest)
	for _, files := range lists {
		for _, file := range files {
			if !isCounted(file) {
				others[file] = true
				count += s.countTestsIn(file)
			}
		}
	}
	for _, test := range w.tests {
		if !test.isEntry() && !isCounted(s.graph.At(test.File).Path()) {
			count++
		}
	}
	return count
}

// countTests returns the number of tests in some files.
func (s *suite) countTests(files []string) int {
	count, known := s.counts[idOf(files)]
	if !known {
		for _, file := range files {
			count += s.countTestsIn(file)
		}
		s.counts[idOf(files)] = count
	}
	return count
}
